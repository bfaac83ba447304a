"""Gets a model's files from the Hugging Face cache, else from the hub."""

import io
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import (
    constants,
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
)
from huggingface_hub.errors import EntryNotFoundError
from rich.filesize import decimal
from tqdm import tqdm

from models.progress import Progress, Task

CONFIG, TOKENIZER = "config.json", "tokenizer.json"
WEIGHTS, INDEX = "model.safetensors", "model.safetensors.index.json"
TIMEOUT_SECONDS = 5


def weight_files(folder: Path) -> list[Path]:
    """List the files of a model's weights: one, or the shards that its index names."""
    if not (folder / INDEX).exists():
        return [folder / WEIGHTS]
    shards = json.loads((folder / INDEX).read_text(encoding="utf-8"))["weight_map"].values()
    return [folder / name for name in sorted(set(shards))]


def download_folder() -> Path:
    return Path(constants.HF_HUB_CACHE)


def downloaded(name: str) -> Path | None:
    """Find the folder of a model whose files are all in the cache."""
    if not isinstance(config := try_to_load_from_cache(name, CONFIG), str):
        return None
    folder = Path(config).parent
    return folder if all(file.exists() for file in (folder / TOKENIZER, *weight_files(folder))) else None


def require_on_hub(name: str) -> None:
    """Fail at once without a network, where a download would retry for half a minute."""
    get_hf_file_metadata(hf_hub_url(name, CONFIG), timeout=TIMEOUT_SECONDS)


def fetch(name: str, progress: Progress) -> Path:
    """Find or download the model's files, all of one revision, and give their folder."""
    if found := downloaded(name):
        return found
    folder = Path(hf_hub_download(name, CONFIG, tqdm_class=_Silent)).parent
    with suppress(EntryNotFoundError):  # its weights may be one file
        hf_hub_download(name, INDEX, revision=folder.name, tqdm_class=_Silent)
    missing = [file.name for file in (folder / TOKENIZER, *weight_files(folder)) if not file.exists()]
    size = sum(
        get_hf_file_metadata(hf_hub_url(name, file, revision=folder.name)).size or 0 for file in missing
    )
    progress.tell(f"{name} is a download of {decimal(size)}. To go without it, use --no-llm.")
    with progress.task(f"Downloading {name}", size, is_in_bytes=True) as task:
        for file in missing:
            hf_hub_download(name, file, revision=folder.name, tqdm_class=forwarding_to(task))
    return folder


def forwarding_to(task: Task) -> Any:
    """Make a kind of progress bar that advances a task."""

    class Forwarding(_Silent):
        def update(self, n: int = 1) -> None:
            task.advance(n)

        def update_transfer(self, n: int = 1) -> None:
            """Ignore the bytes on the wire, which a Xet download reports beside those that it writes."""

        def set_transfer_postfix_str(self, *arguments: Any, **options: Any) -> None:
            """Ignore their speed too."""

    return Forwarding


class _Silent(tqdm):  # type: ignore[misc]
    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments | {"file": io.StringIO()})
