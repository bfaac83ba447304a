"""Which embedded models are at hand, and whether this machine has the memory and the disk for them."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from models.errors import first_line
from models.study.advisor import EMBEDDED_MODEL

KEPT_FORM = "4-bit-1"
"""The folder of a kept model. It holds the graph, so the number goes up when the graph changes."""

CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


@dataclass(frozen=True)
class Needs:
    """In gigabytes."""

    download: float = 0
    converted: float = 0
    memory: float = 0


NEEDS = {
    EMBEDDED_MODEL: Needs(download=6.2, converted=2.1, memory=2.5),
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": Needs(download=3.5, converted=6.7, memory=8),
    "HuggingFaceTB/SmolLM2-360M-Instruct": Needs(download=0.8, converted=1.4, memory=2),
    "HuggingFaceTB/SmolLM2-135M-Instruct": Needs(download=0.3, converted=0.5, memory=1),
}
"""The models that are known to run, best first."""


def is_quantised(name: str) -> bool:
    """Say whether a model runs at 4 bits. The others' stored replies were given at full precision."""
    return name == EMBEDDED_MODEL


@dataclass(frozen=True)
class ModelCache:
    folder: Path
    offline: bool = False

    def kept(self, name: str) -> Path:
        return self.folder / name.replace("/", "--") / KEPT_FORM

    def has(self, name: str) -> bool:
        from models.advisors.embedded.hub import downloaded  # the hub's client is slow to import

        return self.kept(name).exists() or downloaded(name) is not None

    def obstacle(self, name: str) -> str | None:
        """Say why a model cannot be used now."""
        try:
            self._require(name, NEEDS.get(name, Needs()))
        except Exception as error:  # the hub's errors share no base class
            return first_line(error)
        return None

    def fallback(self) -> str | None:
        """Find the best model that can be used without a download."""
        return next((name for name in NEEDS if self.has(name) and not self.obstacle(name)), None)

    def _require(self, name: str, needs: Needs) -> None:
        from models.advisors.embedded.hub import download_folder, require_on_hub

        is_at_hand = self.has(name)
        if self.offline and not is_at_hand:
            raise FileNotFoundError("it is not in the cache, and --offline downloads nothing")
        if (free := free_memory()) < needs.memory:
            raise MemoryError(f"it needs {needs.memory:g} GB of memory, and {free:.1f} GB are free")
        if self.kept(name).exists():
            return
        hub = _existing(download_folder())
        own = _existing(self.folder if is_quantised(name) else Path(tempfile.gettempdir()))
        download = 0 if is_at_hand else needs.download
        shares_disk = hub.stat().st_dev == own.stat().st_dev
        for place, size in ((hub, download), (own, needs.converted + download * shares_disk)):
            if (free := shutil.disk_usage(place).free / 1e9) < size:
                raise OSError(f"it needs {size:.1f} GB of disk in {place}, and {free:.1f} GB are free")
        if not is_at_hand:
            require_on_hub(name)


def free_memory() -> float:
    """Give the free memory in gigabytes. In a container, the machine's own figure may be far more."""
    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # there is no limit
        free = min(free, int(CONTAINER_LIMIT.read_text()) - psutil.Process().memory_info().rss)
    return float(free / 1e9)


def _existing(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if each.exists())
