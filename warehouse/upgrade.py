"""Reads today's views from any warehouse. One of an earlier format gets them in a temporary copy."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from warehouse.connections import FORMAT_VERSION
from warehouse.home import Home
from warehouse.reader import Reader, reading


@contextmanager
def reading_todays_views(home: Home) -> Iterator[Reader]:
    with reading(home) as reader:
        if reader.format_version == FORMAT_VERSION:
            yield reader
            return
    from warehouse.carry_over import copy_published  # polars and dbt are slow to import
    from warehouse.dbt_runner import build_views
    from warehouse.publish import replace_published
    from warehouse.store import Store

    with TemporaryDirectory(prefix="counterplay-") as folder:
        (copy := Home(Path(folder))).create()
        with closing(Store(copy.working)) as store:
            copy_published(home, store)
            build_views(copy, store)
            replace_published(copy, store)
        with reading(copy) as reader:
            yield reader
