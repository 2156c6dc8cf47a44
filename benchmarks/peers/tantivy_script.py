"""tantivy, from JSON Lines to an index on disk and a TREC run: tantivy_script.py CORPUS QUERIES RUN [boolean]"""

import json
import os
import sys

import tantivy


def main(corpus, queries, run, syntax=None):
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("text", tokenizer_name="en_stem")
    builder.add_unsigned_field("row", fast=True, stored=True)
    os.mkdir("tantivy-index")
    index = tantivy.Index(builder.build(), path="tantivy-index")
    writer, ids = index.writer(), []
    with open(corpus, "rb") as lines:
        for row in map(json.loads, lines):
            document = tantivy.Document(text=f"{row['title']} {row['text']}" if "title" in row else row["text"])
            document.add_unsigned("row", len(ids))
            writer.add_document(document)
            ids.append(row.get("id") or row["_id"])
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher = index.searcher()
    words = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(tantivy.Filter.lowercase())
    words = words.filter(tantivy.Filter.stopword("english")).build()
    with open(queries, "rb") as lines, open(run, "w") as file:
        for query in map(json.loads, lines):
            text = query["text"] if syntax else " ".join(words.analyze(query["text"]))
            parsed = index.parse_query(text, ["text"])
            hits = searcher.search(parsed, 10, count=False).hits
            rows = searcher.fast_field_values("row", [address for _, address in hits])
            id = query.get("id") or query["_id"]
            for rank, ((score, _), row) in enumerate(zip(hits, rows, strict=True), 1):
                print(id, "Q0", ids[row], rank, score, "tantivy", file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
