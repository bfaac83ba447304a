"""Tables 1 to 3 of Xie, Rauch and Zhang, "How Strategic Agents Respond" (arXiv 2501.16355)."""

import polars as pl

from models.frames import Frames
from models.study.loading import BUILTIN_FOLDER

FILES = {"published_efforts": "published_mean_efforts.csv", "published_results": "published_results.csv"}


def published_figures(tables: Frames) -> Frames:
    """The printed figures for one setting. They are empty for a setting that the paper does not have."""
    setting = tables["settings"]["paper_setting"].item()
    return {
        table: pl.read_csv(BUILTIN_FOLDER / file)
        .filter(setting=setting or "")
        .rename(
            {"responder": "published_responder", "value": "published", "mean_effort": "published"},
            strict=False,
        )
        for table, file in FILES.items()
    }
