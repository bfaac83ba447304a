"""A first run with the default advisor on the reference copies: its time, its memory and its advice.

    python benchmarks/default_advisor.py DATA_FOLDER

The model is fetched and reduced to 4 bits before the clock starts.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import PROGRAM, measure, show

from models.advisors.embedded.model import load_model
from models.advisors.embedded.model_cache import ModelCache
from models.progress import Progress
from models.study.advisor import EMBEDDED_MODEL
from warehouse.home import Home, cache_folder
from warehouse.reader import reading

ADVICE = """
select setting, valid, asked, estimate, ci_low, ci_high, distinct_share
from advice_quality
join (select setting, responder, estimate, ci_low, ci_high from score_increase) using (setting, responder)
join (select setting, responder, distinct_share from advice_diversity) using (setting, responder)
order by setting
"""


def main(data: Path, folder: Path) -> None:
    load_model(EMBEDDED_MODEL, ModelCache(cache_folder() / "models"), Progress())
    cost = measure(PROGRAM, "run", "--offline", "--data", data, folder=folder)
    show("with the default advisor", cost.seconds, 480, " s")
    show("with the default advisor, memory", cost.gigabytes, 5, " GB")
    with reading(Home(folder / "results")) as reader:
        rows = reader.query(ADVICE).records()
    valid = sum(row["valid"] for row in rows) / sum(row["asked"] for row in rows)
    show("its valid replies", 100 * valid, 95, "%", at_least=True)
    helped = [row for row in rows if row["estimate"] > 0 and row["distinct_share"] >= 0.5]
    show("settings with a gain and distinct advice", len(helped), 4, "", at_least=True)
    for row in rows:
        print(
            "  {setting}: {estimate:.3f} [{ci_low:.3f}, {ci_high:.3f}], {distinct_share:.0%} distinct".format(
                **row
            )
        )


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).resolve(), Path(temporary))
