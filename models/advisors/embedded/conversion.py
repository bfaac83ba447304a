"""Turns a model's files from the hub into a folder that the decoder loads."""

import shutil
from pathlib import Path

import ml_dtypes
import numpy as np
from safetensors import safe_open

from models.advisors.embedded.graph import Architecture, Floats, write_graph
from models.advisors.embedded.hub import CONFIG, TOKENIZER, weight_files
from models.progress import Task

EMBEDDINGS, ORIGIN = "embeddings.npy", "origin.txt"


def convert(source: Path, target: Path, is_quantised: bool, task: Task) -> None:
    """Write the graph, its weights and all else that a run needs. The task advances by the source's bytes."""
    shape = Architecture.read(source / CONFIG)
    files: dict[str, Path] = {}
    for path in weight_files(source):
        with safe_open(path, framework="numpy") as file:
            files |= dict.fromkeys(file.keys(), path)

    def stored(name: str) -> Floats:
        # An open file keeps all that was read from it in memory, so it is opened for each tensor.
        with safe_open(files[name], framework="numpy") as file:
            tensor: Floats = file.get_tensor(name)
        task.advance(tensor.nbytes)
        return tensor

    target.mkdir(parents=True)
    for name in (CONFIG, TOKENIZER):
        shutil.copyfile(source / name, target / name)
    (target / ORIGIN).write_text(source.name[:12] + (" at 4 bits" if is_quantised else ""), encoding="utf-8")
    embeddings = stored("model.embed_tokens.weight")
    # numpy's format has no name for bfloat16.
    np.save(
        target / EMBEDDINGS,
        embeddings.view(np.uint16) if embeddings.dtype == ml_dtypes.bfloat16 else embeddings,
    )
    del embeddings
    write_graph(target, shape, lambda name: stored(name).astype(np.float32), is_quantised)


def open_embeddings(folder: Path) -> Floats:
    """Map the embeddings into memory. Only the rows of tokens that occur are ever read."""
    embeddings: Floats = np.load(folder / EMBEDDINGS, mmap_mode="r")
    return embeddings.view(ml_dtypes.bfloat16) if embeddings.dtype == np.uint16 else embeddings
