"""Runs expectations through Great Expectations, and writes their results as its Data Docs."""

import os
import re
import shutil
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl


class Validation:
    """The expectations on one dataset. Text that enters them must have been through `inert`."""

    def __init__(self) -> None:
        self._results: list[Any] = []

    def expect(self, columns: Mapping[str, pl.Series], kind: str, **arguments: Any) -> Any:
        """Run the expectation `Expect<kind>`. Great Expectations takes pandas frames only."""
        import pandas as pd

        frame = pd.DataFrame({name: cells.to_numpy() for name, cells in columns.items()})
        expectation = getattr(_library().expectations, f"Expect{kind}")(**arguments, catch_exceptions=False)
        self._results.append(_batches().get_batch({"dataframe": frame}).validate(expectation))
        return self._results[-1]

    def write_docs(self, folder: Path) -> None:
        gx = _library()
        from great_expectations.core import ExpectationSuiteValidationResult, RunIdentifier
        from great_expectations.data_context.types import resource_identifiers as identifiers

        passed, count = sum(bool(result.success) for result in self._results), len(self._results)
        run = RunIdentifier(run_name="counterplay")
        statistics = {
            "evaluated_expectations": count,
            "successful_expectations": passed,
            "unsuccessful_expectations": count - passed,
            "success_percent": 100 * passed / count if count else None,
        }
        meta = {
            "run_id": run,
            "great_expectations_version": gx.__version__,
            "expectation_suite_name": "dataset",
        }
        outcome = ExpectationSuiteValidationResult(
            0 < passed == count, self._results, "dataset", statistics=statistics, meta=meta
        )
        shutil.rmtree(folder, ignore_errors=True)
        context = gx.get_context(mode="ephemeral")
        key = identifiers.ValidationResultIdentifier(
            identifiers.ExpectationSuiteIdentifier("dataset"), run, "rows"
        )
        context.validation_results_store.set(key, outcome)
        store = {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(folder)}
        index = {"class_name": "DefaultSiteIndexBuilder"}
        context.add_data_docs_site(
            "site", {"class_name": "SiteBuilder", "site_index_builder": index, "store_backend": store}
        )
        context.build_data_docs(site_names=["site"])


def inert(text: str) -> str:
    """Escape text for Data Docs, which treat it as HTML and as a template. Different texts still differ."""
    return re.sub(r"[^\w .-]", lambda mark: f"({ord(mark[0])})", text)


def _library() -> Any:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    import great_expectations

    return great_expectations


@cache
def _batches() -> Any:
    context = _library().get_context(mode="ephemeral")
    context.variables.progress_bars = {"globally": False}
    asset = context.data_sources.add_pandas("counterplay").add_dataframe_asset("dataset")
    return asset.add_batch_definition_whole_dataframe("rows")
