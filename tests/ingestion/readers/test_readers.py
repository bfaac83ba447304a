import bz2
import gzip
import io
import lzma
import zipfile

import openpyxl
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlwt
from backports import zstd

from ingestion.readers import limits
from ingestion.readers.files import read_tables
from ingestion.readers.table import Query
from models.errors import InputError
from models.study.source import Format

CSV = b"a,b,note\n1,x,\n2.5,y,hello\n"
ROWS = [["a", "b"], [1, "x"], [2.5, "y"]]


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def parquet():
    buffer = io.BytesIO()
    pl.DataFrame({"a": ["1", "2.5"], "b": ["x", "y"]}).write_parquet(buffer)
    return buffer.getvalue()


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def old_workbook(rows):
    book, buffer = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("data")
    for y, row in enumerate(rows):
        for x, value in enumerate(row):
            sheet.write(y, x, value)
    book.save(buffer)
    return buffer.getvalue()


def read(tmp_path, name, content, **style):
    (tmp_path / name).write_bytes(content)
    return read_tables(tmp_path / name, Query(["a", "b"], Format(**style)))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", CSV),
        ("tabs.tsv", CSV.replace(b",", b"\t")),
        ("windows.CSV", b"\xef\xbb\xbf" + CSV.replace(b"\n", b"\r\n")),
        ("old_mac.csv", CSV.replace(b"\n", b"\r")),
        ("blank_lines.csv", b"\n" + CSV.replace(b"\n", b"\n\n")),
        ("spaced.csv", CSV.replace(b"a,b", b" A , B").replace(b",y", b", y ")),
        ("quoted.csv", CSV.replace(b"hello", b'"two\nlines, and ""quotes"""')),
        ("inches.csv", CSV.replace(b"x,", b'x,5" nail')),
        ("unused_latin.csv", CSV.replace(b"hello", b"caf\xe9")),
        ("packed.csv.gz", gzip.compress(CSV)),
        ("packed.csv.xz", lzma.compress(CSV)),
        ("packed.csv.bz2", bz2.compress(CSV)),
        ("packed.csv.zst", zstd.compress(CSV)),
        ("packed.zip", zipped(**{"in/data.csv": CSV, "README.txt": "", "__MACOSX/._data.csv": ""})),
        ("lines.jsonl", b'{"a": 1, "b": "x"}\n\n{"b": "y", "a": 2.5, "c": {}}'),
        ("columns.parquet", parquet()),
        ("semicolons.csv", b"sep=;\n" + CSV.replace(b",", b";")),
        ("comma_in_a_name.csv", b"a;b;income, gross\n1;x;3,5\n2.5;y;4\n"),
        ("pipes.txt", CSV.replace(b",", b"|")),
        ("wide.csv", CSV.decode().encode("utf-16")),
        ("unmarked.csv", CSV.decode().encode("utf-16-be")),
        ("wide.csv.gz", gzip.compress(CSV.decode().encode("utf-16"))),
        ("titled.csv", b"Applicants, 2026\n,,\n# Source: a\n\n" + CSV),
        ("fenced.csv", b"```csv\n" + CSV + b"```\n"),
        ("empty_rows.csv", CSV.replace(b"\n2", b"\n,,\n  \n2") + b",,\n,\n"),
        ("trailing.csv", CSV.replace(b"\n", b",\n")),
        ("trailing_in_rows.csv", b"a,b\n1,x,\n2.5,y,\n"),
        ("trailing_in_header.csv", b"a,b,\n1,x\n2.5,y\n"),
        ("index.csv", b",a,b\n0,1,x\n1,2.5,y\n"),
        ("spaced_quotes.csv", b'"a", "b"\n"1", "x"\n"2.5", "y\x00"\n'),
        ("marked.jsonl", b'\xef\xbb\xbf{"a": 1, "b": "x"}\r\n{"b": "y", "a": 2.5}'),
        ("book.xlsx", workbook(data=ROWS)),
        ("later.xlsx", workbook(notes=[["About a"]], data=[["Title"], [], *([None, *row] for row in ROWS)])),
        ("old.xls", old_workbook(ROWS)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_same_table_in_any_wrapping(tmp_path, name, content):
    [table] = read(tmp_path, name, content)
    assert {name: cells.to_list() for name, cells in table.columns.items()} == {
        "a": ["1", "2.5"],
        "b": ["x", "y"],
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.csv", b"", "the file is empty"),
        ("empty.csv.gz", gzip.compress(b" \n"), "the file is empty"),
        ("header.csv", b"a,b\n", "no rows of data"),
        ("cut.jsonl", b'{"a": 1}\n{"a": ', "data row 2 is not JSON"),
        ("list.jsonl", b'[{"a": 1}]', "data row 1 is not a JSON object"),
        ("long.csv", CSV + b"1,000,x,\n", "data row 3 has 4 fields and the header 3"),
        ("note.csv", CSV + b",,\nnote\n", "data row 3 has 1 fields"),
        ("notes.csv", CSV + b"note\n" * 200, "data row 3 has 1 fields"),
        ("short.csv", CSV + b"3,z\n", "data row 3 has 2 fields"),
        ("open_quote.csv", CSV.replace(b"x,", b'x,"oops'), "data row 1 opens a quote"),
        ("twice.csv", b"a,b,a\n1,2,3\n", "2 columns are named 'a'"),
        ("page.csv", b"<!DOCTYPE html><p>Not found", "a web page"),
        ("book.csv", workbook(data=ROWS), "Give it the suffix of what it is"),
        ("half.xlsx", workbook(data=ROWS)[:-99], "cannot be read as a workbook"),
        ("years.xlsx", workbook(one=ROWS, two=ROWS), "List those to read in the setting's format.sheets"),
        ("columns.csv", b"a,b" + b",c" * 5000 + b"\n1", "more than 5,000 columns"),
        ("cell.csv", CSV.replace(b"y", b"y" * 100_001), "more than 100,000 bytes in a cell of 'b'"),
        ("row.csv", CSV + b"3,z," + b"n" * 10**7 + b"\n", "more than 4,194,304 bytes in a row"),
        ("half.csv.gz", gzip.compress(CSV * 99)[:-12], "cannot be read"),
        ("half.zip", zipped(**{"data.csv": CSV})[:-30], "cannot be read"),
        ("half.parquet", parquet()[:-9], "cannot be read"),
        ("notes.zip", zipped(**{"guide.pdf": ""}), "holds no data file"),
        ("sheet.ods", CSV, "not a kind of file that can be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, name, content, message):
    with pytest.raises(InputError) as caught:
        read(tmp_path, name, content)
    assert name in str(caught.value)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("text", "encoding", "style"),
    [("café €", "cp1252", {}), ("Москва", "cp1251", {"encoding": "windows-1251"})],
)
def test_legacy_encodings_give_their_own_letters(tmp_path, text, encoding, style):
    [table] = read(tmp_path, "old.csv", f"a,b\n1,{text}\n".encode(encoding), **style)
    assert table.columns["b"].to_list() == [text]


@pytest.mark.parametrize("name", ["old.csv", "old.jsonl"])
@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        (["Москва", "Санкт-Петербург", "Новосибирск", "высшее образование"], "cp1251"),
        (["東京都", "大阪府", "会社員", "ひとり暮らし"], "shift_jis"),
        (["München", "Zürich", "São Paulo", "Besançon"], "cp1252"),
    ],
)
def test_text_is_read_rightly_or_its_encoding_is_asked_for(tmp_path, name, words, encoding):
    line = "1,{}\n" if name.endswith("csv") else '{{"a": 1, "b": "{}"}}\n'
    text = "a,b\n" * name.endswith("csv") + "".join(map(line.format, words * 10))
    style = {} if encoding == "cp1252" else {"encoding": encoding}
    if style:  # it is refused, or said to have been read as Western text
        try:
            said = read(tmp_path, name, text.encode(encoding))[0].encoding_note
        except InputError as error:
            said = str(error)
        assert "format.encoding" in said
    [table] = read(tmp_path, name, text.encode(encoding), **style)
    assert table.columns["b"].to_list() == words * 10


def test_a_small_parquet_file_that_expands_hugely_is_refused(tmp_path):
    cells = pl.select(a=pl.repeat("x" * 90_000, 10_000, dtype=pl.Categorical), b=1)
    cells.write_parquet(buffer := io.BytesIO())
    with pytest.raises(InputError, match="bytes unpacked"):
        read(tmp_path, "bomb.parquet", buffer.getvalue())


def test_formatted_empty_cells_far_to_the_right_are_passed_over(tmp_path):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for number, row in enumerate(ROWS, start=1):
        book.active.append(row)
        book.active.cell(number, 16_384).number_format = "0.00"
    book.save(buffer)
    [table] = read(tmp_path, "wide.xlsx", buffer.getvalue())
    assert table.header == ["a", "b"]
    assert table.height == 2


def test_row_numbers_that_r_leaves_out_of_the_header_shift_no_column(tmp_path):
    [table] = read(tmp_path, "r.csv", b"a,b\n1,7,x\n2,8,y\n3,9,z\n")
    assert table.columns["a"].to_list() == ["7", "8", "9"]


def test_the_sheets_that_the_study_lists_are_read(tmp_path):
    tables = read(tmp_path, "years.xlsx", workbook(one=ROWS, two=ROWS[:2], old=ROWS), sheets=["one", "two"])
    assert [table.height for table in tables] == [2, 1]


def test_a_spreadsheet_error_or_an_uncomputed_formula_is_no_empty_cell(tmp_path):
    [table] = read(
        tmp_path, "book.xlsx", workbook(data=[*ROWS, ["#DIV/0!", "x"], ["=1+1", "x"], [None, "x"]])
    )
    assert table.columns["a"].to_list()[2:] == ["#DIV/0!", "=1+1", ""]


@pytest.mark.parametrize("name", ["bomb.csv.gz", "bomb.zip"])
def test_an_archive_that_expands_without_reason_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 10**6)
    content = b"a,b\n" + b"1,x\n" * 10**6
    with pytest.raises(InputError, match="bytes unpacked"):
        read(tmp_path, name, zipped(**{"a.csv": content}) if name == "bomb.zip" else gzip.compress(content))


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", CSV), ("a.parquet", parquet()), ("a.jsonl", b"{}\n{}")]
)
def test_too_many_rows_are_refused(tmp_path, monkeypatch, name, content):
    monkeypatch.setattr(limits, "MOST_ROWS", 1)
    with pytest.raises(InputError, match="more than 1 rows"):
        read(tmp_path, name, content)


@pytest.mark.parametrize(("suffix", "kind"), [(".dta", "dta"), (".xpt", "xport"), (".sav", "sav")])
def test_the_files_of_stata_sas_and_spss_are_read(tmp_path, suffix, kind):
    frame = pd.DataFrame({"a": [0, 2.5, None], "b": ["x", "é", "z"], "unused": 1})
    getattr(pyreadstat, f"write_{kind}")(frame, path := tmp_path / f"people{suffix}")
    [table] = read_tables(path, Query(["a", "b"]))
    assert table.columns["a"].to_list() == ["0", "2.5", ""]
    assert table.columns["b"].to_list() == ["x", "é", "z"]
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match="cannot be read"):
        read_tables(path, Query(["a"]))


def test_stata_labels_name_categories_and_leave_amounts_alone(tmp_path):
    frame = pd.DataFrame({"home": [1, 2], "pay": [-9, 40], "rate": pd.Series([0.1, 42.9], dtype="float32")})
    labels = {"home": {1: "rent", 2: "own"}, "pay": {-9: "refused"}}
    frame.to_stata(tmp_path / "a.dta", write_index=False, value_labels=labels)
    [table] = read_tables(tmp_path / "a.dta", Query(None))
    assert pl.DataFrame(table.columns).rows() == [("rent", "-9", "0.1"), ("own", "40", "42.9")]
    assert table.single_precision == ["rate"]


@pytest.mark.parametrize(
    ("lines", "rows"),
    [
        ("1,5,x\nNorth Total,5,\n2,6,y\nSouth Total,6,\nGrand Total,11,", [2, 4, 5]),
        ("1,5,\nNorth Total,5,\n2,6,\n3,6,y\nSouth Total,12,", [2, 5]),
        ("1,5,\nSubtotal,5,\n2,6,\n3,6,y\nSubtotal,12,", [2, 5]),
        ("Ann,5,x\nMax,6,y", []),
        ("total,5,x\npartial,6,\ntotal,7,y", []),
        ("Disability total,5,\npartial,6,\nDisability total,7,\nnone,8,", []),
    ],
)
def test_totals_are_told_from_people(tmp_path, lines, rows):
    (tmp_path / "a.csv").write_text(f"who,a,b\n{lines}")
    assert read_tables(tmp_path / "a.csv", Query(["a", "b"]))[0].total_rows == rows
