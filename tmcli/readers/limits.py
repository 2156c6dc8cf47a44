"""Bounds on what is read, so that a damaged file or an archive bomb is refused before it fills the memory."""

MB = 1 << 20

# One cell, one line or the text of one document.
DOCUMENT_BYTES = 64 * MB
# A file that is parsed in one piece, such as a PDF or a workbook; also what a workbook or DOCX may unpack to.
WHOLE_FILE_BYTES = 1024 * MB
# JSON lists and objects within one another.
NESTING = 64
# Compressed data may grow by this ratio, and to this size whatever the ratio. Text grows about fourfold.
UNPACK_RATIO = 200
UNPACK_FREE_BYTES = 256 * MB

# How much is read at a time, and so about the size of a batch.
BLOCK_BYTES = 2 * MB

TOO_LONG = f"a document is over the limit of {DOCUMENT_BYTES // MB} MB; cut it into smaller ones"
TOO_DEEP = f"lists and objects are nested over the limit of {NESTING} levels"
TOO_LARGE = f"the file is over the limit of {WHOLE_FILE_BYTES // MB} MB for its format; cut it into smaller ones"
