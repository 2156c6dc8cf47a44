import pytest

from tmcli.errors import InputError

CLEAN = 'text,label\n"The café was shut, sadly",bad\nFair price and quick,good\n"She said ""no""\nand left",bad\n'
TEXTS = ["The café was shut, sadly", "Fair price and quick", 'She said "no"\nand left']
LABELS = [("bad",), ("good",), ("bad",)]
BODY = CLEAN.partition("\n")[2]


def separated(by):
    return CLEAN.replace(",label", f"{by}label").replace(",bad", f"{by}bad").replace(",good", f"{by}good")


SAVED_AS = {
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "pipes": separated("|"),
    "spaces after commas": separated(", "),
    "separator hint": "sep=;\n" + separated(";"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "blank rows": "\n\n" + CLEAN.replace("good\n", "good\n\n,\n  \n"),
    "title": "Reviews of 2024\n\n" + CLEAN,
    "padded title": "Reviews of 2024,\n" + CLEAN,
    "wide title": "Report,2024\nExported by,Bob\n" + CLEAN,
    "two header rows": "Details,Values\n" + CLEAN,
    "no header": BODY,
    "unknown names": "Inhalt,Wertung\n" + BODY,
    "capitals": " TEXT ,Label\n" + BODY,
    "repeated header": CLEAN.replace("good\n", "good\ntext,label\n"),
    "padding": CLEAN.replace("label", "label,,").replace("bad", "bad,,").replace("good", "good,,"),
    "no last line end": CLEAN.rstrip(),
}


@pytest.mark.parametrize("variant", SAVED_AS)
def test_a_file_as_really_saved_reads_like_a_clean_one(read, write, variant):
    found = read(write("a.csv", SAVED_AS[variant]))
    assert (found.text, found.labels) == (TEXTS, LABELS)


def test_words_that_look_like_missing_values_or_numbers_stay(read, write):
    found = read(write("a.csv", "id,text,label\n007,null,NA\n"))
    assert (found.id, found.text, found.labels) == (["007"], ["null"], [("NA",)])


def test_lines_count_title_blank_and_continued_rows(read, write):
    found = read(write("a.csv", 'Export\ntext,label\n"a\nb",x\n\nc,y\n'))
    assert found.line == [3, 6]
    assert "title" in found.notes


@pytest.mark.parametrize("later", ["plain words", 'ends in a quote"', 'has "two" quotes'])
def test_a_tsv_row_with_an_open_quote_is_one_row(read, write, later):
    found = read(write("a.tsv", f'text\tlabel\n"never closed\tx\n{later}\ty\n'))
    assert found.text == ['"never closed', later]


def test_an_open_quote_in_csv_names_its_first_line_and_costs_only_that_line(read, write, small_blocks):
    path = write("a.csv", 'text,label\nfine,x\n"never closed,x\n' + "more words,y\n" * 100)
    with pytest.raises(InputError, match=r"a\.csv, line 3: a quote opens.*--skip-bad"):
        read(path)
    found = read(path, skip_bad=True)
    assert [(bad.line, bad.record) for bad in found.rejected] == [(3, '"never closed,x')]
    assert found.line == [2, *range(4, 104)]


@pytest.mark.parametrize("row", ["one, too many,x", "short"])
def test_a_row_of_another_width_is_malformed(read, write, row):
    path = write("a.csv", f"text,label\nfine,x\n{row}\nalso fine,y\n")
    with pytest.raises(InputError, match="line 3: the row has"):
        read(path)
    assert read(path, skip_bad=True).text == ["fine", "also fine"]


def test_text_that_spilled_into_padding_is_joined(read, write):
    found = read(write("a.csv", "label,text,,\nx,one two,,\ny,well, then, no\nx,three four,,\n"))
    assert found.text == ["one two", "well, then, no", "three four"]
    assert "spilled" in found.notes


def test_a_spill_that_shifts_the_label_is_malformed(read, write):
    with pytest.raises(InputError, match="line 3"):
        read(write("a.csv", "text,label,\none two three,x,\nwell, then,y\nthree four five,x,\n"))


def test_commas_in_a_single_column_are_text(read, write):
    found = read(write("a.csv", 'text\nwell, yes\n"no, not"\n"so" it goes, on\n'))
    assert found.text == ["well, yes", "no, not", '"so" it goes, on']


def test_a_label_that_is_also_a_column_name_is_no_header(read, write):
    found = read(write("a.csv", "question,where is my parcel\nreview,it works very well\nquestion,can I pay later\n"))
    assert found.labels == [("question",), ("review",), ("question",)]


def test_header_flags_and_positions_override(read, write):
    assert read(write("a.csv", "text,label\nb,c\n"), header=False, text=("1",)).text == ["text", "b"]
    assert read(write("b.csv", "a~b\nc~d\n"), header=True, delimiter="~", text=("B",)).text == ["d"]


def test_row_names_as_r_writes_them(read, write):
    found = read(write("a.tsv", '"text"\t"label"\n"1"\t"one"\t"x"\n"3"\t"two"\t"y"\n'))
    assert (found.text, found.labels) == (["one", "two"], [("x",), ("y",)])


def test_a_very_long_cell(read, write):
    text = "word\n" * 900_000
    assert read(write("a.csv", f'text,label\n"{text}",x\nnext,y\n')).text == [text, "next"]


def test_a_row_of_totals_is_pointed_out(read, write):
    assert "totals" in read(write("a.csv", "text,score\nfine,1.5\nTotal,1.5\n")).notes


@pytest.mark.parametrize("header", ["id,text,label", '"id","text","label"'])
@pytest.mark.parametrize("rows", [2, 40_000])
def test_joined_files_with_byte_order_marks(read, write, header, rows):
    one = f"\ufeff{header}\r\n" + "1,the parcel came very late,x\r\n" * rows
    assert read(write("both.csv", one + one)).labels == [("x",)] * 2 * rows
