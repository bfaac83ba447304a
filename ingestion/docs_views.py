"""Great Expectations' page views, with their templates compiled once, and not anew for each dataset."""

from typing import Any

from great_expectations.render.view.view import DefaultJinjaIndexPageView, DefaultJinjaPageView
from jinja2.bccache import Bucket, BytecodeCache

_compiled: dict[str, bytes] = {}


class _InMemory(BytecodeCache):
    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(_compiled.get(bucket.key, b""))

    def dump_bytecode(self, bucket: Bucket) -> None:
        _compiled[bucket.key] = bucket.bytecode_to_string()


class PageView(DefaultJinjaPageView):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.env.bytecode_cache = _InMemory()


class IndexView(PageView, DefaultJinjaIndexPageView):
    pass
