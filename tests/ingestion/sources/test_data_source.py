"""Files, then downloads from a loopback server, then a stand-in."""

import gzip
import hashlib

import pytest

from ingestion.sources.data_source import find_source
from ingestion.sources.downloads import Downloader
from models.errors import InputError
from models.study.setting import Download
from models.study.study_file import load_study
from tests.support.runs import Recorder
from tests.support.servers import RESET, Answer, LoopbackServer, dead_address

LAW = b"lsat,ugpa,sex,pass_bar\n" + b"30,3.1,1,1\n" * 100


class Host(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.files, self.asked = {"/good.csv": Answer(LAW)}, []

    def answer(self, method, path, headers, body):
        self.asked.append(path)
        return self.files.get(path, Answer("gone", 404))


@pytest.fixture
def host():
    with Host() as server:
        yield server


def find(folder, *downloads, offline=False, progress=None, name="law_school"):
    downloads = [Download(url=download) if isinstance(download, str) else download for download in downloads]
    changes = {"downloads": downloads, "like": name if name == "law_school" else None}
    setting = load_study().settings["law_school"].model_copy(update=changes)
    downloader = Downloader(folder / "cache", progress or Recorder(), downloads)
    return find_source(name, setting, folder / "data", downloader, offline)


def cached_files(folder):
    return [path.name for path in (folder / "cache").rglob("*") if path.is_file()]


def test_files_come_first_and_notes_beside_them_are_passed_over(tmp_path, host):
    folder = tmp_path / "data" / "law_school"
    (folder / "more").mkdir(parents=True)
    for name in ("b.csv", "more/a.csv", "README.txt", ".DS_Store"):
        (folder / name).write_bytes(LAW)
    source = find(tmp_path, f"{host.address}/good.csv")
    assert source.origin == "file"
    assert source.files == (folder / "b.csv", folder / "more/a.csv")
    assert host.asked == []


def test_a_download_shows_progress_and_is_cached_even_for_offline_runs(tmp_path, host):
    url, progress = f"{host.address}/good.csv", Recorder()
    source = find(tmp_path, url, progress=progress)
    assert source.places == [{"location": url, "sha256": hashlib.sha256(LAW).hexdigest()}]
    assert progress.tasks == [("Downloading good.csv", len(LAW))]
    assert find(tmp_path, url) == find(tmp_path, url, offline=True) == source
    assert source.origin == "download"
    assert host.asked == ["/good.csv"]


def test_offline_asks_no_server(tmp_path, host):
    assert find(tmp_path, f"{host.address}/good.csv", offline=True).origin == "synthetic"
    assert host.asked == []


@pytest.mark.parametrize(
    ("name", "answer", "why"),
    [
        ("a.csv", Answer("gone", 503), "HTTP 503"),
        ("a.csv", Answer("<html>Down for maintenance</html>"), "a web page"),
        ("a.zip", Answer("<html>Down for maintenance</html>"), "not a zip file"),
        ("a.csv", Answer(b"other,columns\n1,2\n"), "no column 'LSAT'"),
        ("a.csv", Answer(b""), "the file is empty"),
        ("a.csv", Answer(LAW, headers={"content-length": 9999, "connection": "close"}), "broke off"),
        ("a.csv.gz", Answer(gzip.compress(LAW)[:-10]), "cannot be read"),
        ("a.csv", RESET, "no connection"),
    ],
)
def test_a_bad_download_is_never_kept_and_the_next_address_is_tried(tmp_path, host, name, answer, why):
    host.files[f"/{name}"] = answer
    source = find(tmp_path, f"{host.address}/{name}")
    assert source.origin == "synthetic"
    assert cached_files(tmp_path) == []
    assert why in source.why_synthetic
    assert find(tmp_path, f"{host.address}/{name}", f"{host.address}/good.csv").origin == "download"
    assert cached_files(tmp_path) == ["good.csv"]


def test_a_checksum_is_held_to(tmp_path, host):
    url = f"{host.address}/good.csv"
    assert "checksum differs" in find(tmp_path, Download(url=url, sha256="0" * 64)).why_synthetic
    assert cached_files(tmp_path) == []
    assert find(tmp_path, Download(url=url, sha256=hashlib.sha256(LAW).hexdigest())).origin == "download"


def test_without_a_network_a_stand_in_says_why(tmp_path):
    source = find(tmp_path, f"{dead_address()}/a.csv", f"{dead_address()}/b.csv")
    assert source.origin == "synthetic"
    assert source.why_synthetic.count("127.0.0.1: no connection") == 2


def test_a_users_setting_has_no_stand_in(tmp_path):
    with pytest.raises(InputError, match="mine: no data: no files in"):
        find(tmp_path, name="mine")


def test_a_broken_link_is_reported_rather_than_replaced(tmp_path):
    (tmp_path / "data" / "law_school").mkdir(parents=True)
    (tmp_path / "data" / "law_school" / "a.csv").symlink_to("unmounted")
    with pytest.raises(InputError, match=r"a\.csv: cannot be read"):
        _ = find(tmp_path).places
