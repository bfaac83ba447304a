"""How often the default advisor names the same aim at 4 bits as at full precision.

    python benchmarks/precision.py DATA_FOLDER

Both answer the first six agents of each setting. Full precision needs 12 GB of temporary disk and 16 GB of
memory, so `make bench` leaves this out.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from planned_requests import planned_requests

from models.advisors.embedded.conversion import convert
from models.advisors.embedded.hub import fetch
from models.advisors.embedded.model import EmbeddedModel, load_model
from models.advisors.embedded.model_cache import ModelCache
from models.progress import Progress, Task
from models.study.advisor import EMBEDDED_MODEL
from warehouse.home import cache_folder


def main(data: Path, folder: Path) -> None:
    requests = planned_requests("advisors.local.agents = 6", data)

    def moves(model: EmbeddedModel) -> np.ndarray:
        """List how far each reply moves each feature."""
        found = []
        for request, reply in model.answer(requests):
            for name, aim in json.loads(reply.content).items():
                number = request.levels[name].index if request.levels[name] else float
                found.append(0 if aim is None else number(aim) - number(request.profile[name]))
        return np.array(found)

    small = moves(load_model(EMBEDDED_MODEL, ModelCache(cache_folder() / "models"), Progress()))
    convert(fetch(EMBEDDED_MODEL, Progress()), folder / "full", False, Task())
    full = moves(EmbeddedModel(folder / "full"))
    print(f"Of {len(full)} aims in {len(requests)} replies, {np.mean(small == full):.0%} are the same.")
    alike, opposite = np.mean(np.sign(small) == np.sign(full)), np.mean(small * full < 0)
    print(f"{alike:.0%} go the same way, and {opposite:.0%} opposite ways.")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).resolve(), Path(temporary))
