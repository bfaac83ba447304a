"""Gives an earlier release's warehouse today's views, in a temporary copy. The home is not touched."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from warehouse.carry_over import copy_published
from warehouse.dbt_runner import build_views
from warehouse.home import Home
from warehouse.publish import replace_published
from warehouse.store import Store


@contextmanager
def upgraded(home: Home) -> Iterator[Home]:
    with TemporaryDirectory(prefix="counterplay-") as folder:
        (copy := Home(Path(folder))).create()
        with closing(Store(copy.working)) as store:
            copy_published(home, store)
            build_views(copy, store)
            replace_published(copy, store)
        yield copy
