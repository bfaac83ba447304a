"""Downloads a setting's data into the user's cache. Only a whole, readable file is kept there."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pooch
import requests

from models.digests import digest
from models.errors import InputError
from models.progress import Progress
from models.study.source import Download

TIMEOUT_SECONDS = (3, 60)  # to connect, and between bytes
CHUNK_BYTES = 1 << 18


class DownloadError(Exception):
    """The message says why the file could not be had."""


class Downloader:
    """Remembers what failed, so that a machine without a network waits twice, not once for each address."""

    def __init__(self, folder: Path, progress: Progress, planned: Iterable[Download] = ()) -> None:
        self._folder, self.progress = folder, progress
        self._unprobed = {download.url for download in planned if not self.cached(download)}
        self._failures: dict[str, str] = {}

    def cached(self, download: Download) -> Path | None:
        path = self._path(download)
        return path if path.is_file() else None

    def fetch(self, download: Download, verify: Callable[[Path], object]) -> Path:
        """Download a file into the cache. `verify` raises an InputError unless it is the data wanted."""
        self._unprobed.discard(download.url)
        if download.url not in self._failures:
            try:
                return self._retrieve(download, verify)
            except requests.ConnectionError:
                self._failures[download.url] = "no connection"
                self._probe_the_rest()
            except requests.HTTPError as error:
                self._failures[download.url] = f"HTTP {error.response.status_code}"
            except requests.RequestException:
                self._failures[download.url] = "the transfer broke off"
            except InputError as error:
                self._failures[download.url] = f"not the expected data ({str(error).split(': ', 1)[-1]})"
            except ValueError:
                self._failures[download.url] = "the checksum differs"
        raise DownloadError(f"{urlsplit(download.url).hostname}: {self._failures[download.url]}")

    def _retrieve(self, download: Download, verify: Callable[[Path], object]) -> Path:
        path = self._path(download)

        def transfer(url: str, temporary: str, _: object) -> None:
            with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response:
                response.raise_for_status()
                size = int(response.headers.get("content-length", 0)) or None
                bar = self.progress.task(f"Downloading {path.name}", size, is_in_bytes=True)
                with bar as task, Path(temporary).open("wb") as file:
                    for chunk in response.iter_content(CHUNK_BYTES):
                        task.advance(file.write(chunk))
            # A file is read by its suffix, which pooch's temporary name lacks.
            named = Path(temporary).rename(f"{temporary}-{path.name}")
            try:
                verify(named)
            finally:
                named.rename(temporary)

        pooch.get_logger().setLevel("WARNING")
        return Path(
            pooch.retrieve(download.url, download.sha256, path.name, path.parent, downloader=transfer)
        )

    def _probe_the_rest(self) -> None:
        def connects(url: str) -> bool:
            try:
                requests.head(url, timeout=TIMEOUT_SECONDS[0])
            except requests.RequestException as error:
                return not isinstance(error, requests.ConnectionError)
            return True

        urls, self._unprobed = sorted(self._unprobed), set()
        with ThreadPoolExecutor(len(urls) or 1) as pool:
            answers = zip(urls, pool.map(connects, urls), strict=True)
            self._failures |= {url: "no connection" for url, is_up in answers if not is_up}

    def _path(self, download: Download) -> Path:
        name = Path(urlsplit(download.url).path).name
        name = name if Path(name).suffix else f"{name}.{'zip' if download.member else 'csv'}"
        return self._folder / digest(download.url, download.sha256)[:16] / name
