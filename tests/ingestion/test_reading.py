import gzip
import io
import zipfile

import polars as pl
import pytest

from ingestion.reading import read_tables
from models.errors import InputError

CSV = b"a,b,note\n1,x,\n2.5,y,hello\n"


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


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    return read_tables(tmp_path / name, ["a", "b"])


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
        ("packed.zip", zipped(**{"in/data.csv": CSV, "README.txt": "", "__MACOSX/._data.csv": ""})),
        ("lines.jsonl", b'{"a": 1, "b": "x"}\n\n{"b": "y", "a": 2.5, "c": {}}'),
        ("columns.parquet", parquet()),
    ],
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
        ("short.csv", CSV + b"3,z\n", "data row 3 has 2 fields"),
        ("open_quote.csv", CSV.replace(b"x,", b'x,"oops'), "data row 1 opens a quote"),
        ("twice.csv", b"a,b,a\n1,2,3\n", "2 columns are named 'a'"),
        ("page.csv", b"<!DOCTYPE html><p>Not found", "a web page"),
        ("wide.csv", CSV.decode().encode("utf-16"), "not UTF-8"),
        ("latin.csv", CSV.replace(b"y", b"\xe9"), "column 'b' holds neither numbers nor UTF-8 text"),
        ("half.csv.gz", gzip.compress(CSV * 99)[:-12], "cannot be read"),
        ("half.zip", zipped(**{"data.csv": CSV})[:-30], "cannot be read"),
        ("half.parquet", parquet()[:-9], "cannot be read"),
        ("notes.zip", zipped(**{"guide.pdf": ""}), "holds no data file"),
        ("sheet.ods", CSV, "not a kind of file that can be read"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, name, content, message):
    with pytest.raises(InputError) as caught:
        read(tmp_path, name, content)
    assert name in str(caught.value)
    assert message in str(caught.value)
