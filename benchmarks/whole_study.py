"""Times the whole study, the embedded model included, in a new home, and sets it against its limits.

    python benchmarks/whole_study.py DATA_FOLDER

The model must be in the cache already. Memory is the peak of the process and its children together.
"""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

LIMIT_SECONDS, LIMIT_BYTES = 240, 5e9


def main(data: Path) -> None:
    program = Path(sys.executable).with_name("counterplay")
    with TemporaryDirectory() as folder:
        started, peak = time.monotonic(), 0
        run = psutil.Popen(
            [program, "run", "--offline", "--data", data], cwd=folder, stdout=subprocess.DEVNULL
        )
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in (run, *run.children(recursive=True))))
            time.sleep(0.1)
        seconds = time.monotonic() - started
        answers = "select sum(valid) from advice_quality"
        count = subprocess.check_output([program, "sql", answers, "--format", "csv"], cwd=folder).split()[-1]
    print(f"answers {count.decode()} of 100")
    print(f"time    {seconds:.0f} s, {seconds / LIMIT_SECONDS:.2f} of the limit")
    print(f"memory  {peak / 1e9:.1f} GB, {peak / LIMIT_BYTES:.2f} of the limit")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
