"""The embedded advisor: loads its model, and has it answer requests in batches."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from models.advisors.calls import FormatName, Reply, Request
from models.advisors.embedded.chat import Chat
from models.advisors.embedded.conversion import ORIGIN, convert
from models.advisors.embedded.decoder import Decoder
from models.advisors.embedded.hub import TOKENIZER, fetch, weight_files
from models.advisors.embedded.labelling import TASK, label_answer
from models.advisors.embedded.model_cache import ModelCache, is_quantised
from models.advisors.embedded.scripts import write_aims, write_efforts
from models.advisors.embedded.writer import Writer, Written
from models.progress import Progress

BATCH_SIZES = {FormatName.EFFORTS: 10, FormatName.AIMS: 10, FormatName.TEXT: 4, FormatName.READING: 3}
"""Memory grows with a batch's tokens, and free text has many."""

SCRIPTS = {FormatName.EFFORTS: write_efforts, FormatName.AIMS: write_aims, FormatName.READING: label_answer}


class EmbeddedModel:
    def __init__(self, folder: Path) -> None:
        """Load a folder that `convert` wrote."""
        self._origin = (folder / ORIGIN).read_text(encoding="utf-8")
        self.decoder = Decoder(folder)
        self.chat = Chat(folder / TOKENIZER, self.decoder.shape.can_think)

    def answer(self, requests: Sequence[Request]) -> Iterator[tuple[Request, Reply]]:
        for _, alike in groupby(requests, key=lambda request: request.system):
            waiting = list(alike)
            prompts = list(map(self._prompt, waiting))
            shared = len([*takewhile(lambda tokens: len(set(tokens)) == 1, zip(*prompts, strict=False))])
            prefix = self.decoder.prefix(prompts[0][: shared - 1])
            for start in range(0, len(waiting), size := BATCH_SIZES[waiting[0].format]):
                batch, asked = waiting[start : start + size], prompts[start : start + size]
                state, unread = self.decoder.start(prefix, len(batch)), [it[shared - 1 :] for it in asked]
                writer, script = (
                    Writer(self.chat, self.decoder, state, unread, batch),
                    SCRIPTS.get(batch[0].format),
                )
                texts = (
                    writer.follow([script(self.chat, it) for it in batch])
                    if script
                    else writer.write_freely()
                )
                for request, prompt, written in zip(batch, asked, texts, strict=True):
                    yield request, self._reply(request, len(prompt), written)

    def _prompt(self, request: Request) -> list[int]:
        """A reader's script feeds it the answer, a phrase at a time."""
        is_reading = request.format == FormatName.READING
        return self.chat.prompt((replace(request, user=TASK) if is_reading else request).messages)

    def _reply(self, request: Request, input_tokens: int, written: Written) -> Reply:
        return Reply(
            content=written.text,
            finish_reason="length" if written.is_cut_off else "stop",
            served_model=f"{request.model}@{self._origin}",
            input_tokens=input_tokens,
            output_tokens=len(self.chat.encode(written.text)),
            cost_usd=0.0,
        )


def load_model(name: str, model_cache: ModelCache, progress: Progress) -> EmbeddedModel:
    """Load a model, after downloading and converting it if need be. Only a 4-bit form is kept."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = model_cache.kept(name) if is_quantised(name) else Path(temporary, "model")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name("lock")):
            if not folder.exists():
                _prepare(name, folder, progress)
        with progress.task(f"Loading {name}"):
            return EmbeddedModel(folder)


def _prepare(name: str, folder: Path, progress: Progress) -> None:
    source, draft = fetch(name, progress), folder.with_name("draft")
    shutil.rmtree(draft, ignore_errors=True)
    doing = f"Reducing {name} to 4 bits, once" if is_quantised(name) else f"Converting {name}"
    with progress.task(
        doing, sum(file.stat().st_size for file in weight_files(source)), is_in_bytes=True
    ) as task:
        convert(source, draft, is_quantised(name), task)
    draft.rename(folder)
