"""Tables 1 to 3 of Xie, Rauch and Zhang, "How Strategic Agents Respond" (arXiv 2501.16355)."""

from functools import partial

import numpy as np
import polars as pl

from models.frames import Frames, Matrix
from models.people.moves import Movers
from models.responders.game import Game
from models.responders.responder import Responder, ResponderKind, by_efforts
from models.study.study_file import BUILTIN_FOLDER

FILES = {"published_efforts": "published_mean_efforts.csv", "published_results": "published_results.csv"}


def published_figures(paper_setting: str | None) -> Frames:
    """Read the printed figures for one setting. They are empty for a setting that the paper does not have."""
    return {
        table: pl.read_csv(BUILTIN_FOLDER / file)
        .filter(setting=paper_setting or "")
        .rename(
            {"responder": "published_responder", "value": "published", "mean_effort": "published"},
            strict=False,
        )
        for table, file in FILES.items()
    }


def published_responders(efforts: pl.DataFrame) -> list[Responder]:
    """Make a responder for each model in these rows of `published_efforts`."""
    models = efforts.filter(pl.col("published_responder") != "theory")
    return [
        Responder(
            f"published:{model}",
            ResponderKind.PUBLISHED,
            by_efforts(partial(_follow, dict(rows["feature", "published"].rows()))),
        )
        for (model,), rows in models.group_by("published_responder", maintain_order=True)
    ]


def _follow(means: dict[str, float], game: Game, movers: Movers) -> Matrix:
    return np.tile([means.get(feature, 0.0) for feature in game.levers.names], (len(movers), 1))
