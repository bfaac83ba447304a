"""Gets a model's files from the Hugging Face cache, else from the hub."""

import io
from pathlib import Path
from typing import Any

from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from tqdm import tqdm

from models.progress import Progress

WEIGHTS = "model.safetensors"
FILES = ("config.json", "tokenizer.json", WEIGHTS)
TIMEOUT_SECONDS = 5


def fetch(name: str, offline: bool, progress: Progress) -> Path:
    """Find or download the model's files, all of one revision, and give their folder."""
    cached = [try_to_load_from_cache(name, file) for file in FILES]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent
    if offline:
        raise FileNotFoundError("it is not in the cache, and --offline downloads nothing")

    # This fails at once without a network, where a download would retry for half a minute.
    size = get_hf_file_metadata(hf_hub_url(name, WEIGHTS), timeout=TIMEOUT_SECONDS).size
    with progress.task(f"Downloading {name}", size) as task:

        class Forwarding(tqdm):  # type: ignore[misc]
            def __init__(self, **arguments: Any) -> None:
                super().__init__(**arguments | {"file": io.StringIO()})

            def update(self, n: int = 1) -> None:
                task.advance(n)

        folder = Path(hf_hub_download(name, FILES[0], tqdm_class=Forwarding)).parent
        for file in FILES[1:]:
            hf_hub_download(name, file, revision=folder.name, tqdm_class=Forwarding)
    return folder
