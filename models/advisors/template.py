"""A Jinja template of a message, built in or a user's. It is read once, and filled in a sandbox."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import jinja2
from jinja2 import nodes
from jinja2.meta import find_undeclared_variables
from jinja2.sandbox import ImmutableSandboxedEnvironment

from models.errors import InputError, listing

FOLDER = Path(__file__).parent / "prompts"
SANDBOX = ImmutableSandboxedEnvironment(
    loader=jinja2.FileSystemLoader(FOLDER), undefined=jinja2.StrictUndefined, trim_blocks=True
)


@dataclass(frozen=True)
class Template:
    path: Path
    text: str

    @classmethod
    def read(cls, name: str, built_in: Mapping[str, str]) -> Self:
        """Read the built-in template of this name, or else the file at this path."""
        path = FOLDER / built_in[name] if name in built_in else Path(name)
        try:
            return cls(path, path.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise InputError(
                f"{path}: cannot read the prompt: {error.strerror}. Built in: {listing(built_in)}."
            ) from error
        except UnicodeDecodeError as error:
            raise InputError(f"{path}: not UTF-8 text. Save the prompt as UTF-8.") from error

    @cached_property
    def variables(self) -> set[str]:
        with self._naming_faults():
            return find_undeclared_variables(self._tree)

    @cached_property
    def includes_another(self) -> bool:
        return any(self._tree.find_all((nodes.Include, nodes.Extends)))

    def keys_of(self, variable: str) -> set[str]:
        """Find the keys that it looks up in a dictionary, as `variable.key` or `variable["key"]`."""
        own = nodes.Name(variable, "load")
        dotted = {it.attr for it in self._tree.find_all(nodes.Getattr) if it.node == own}
        indexes = [it.arg for it in self._tree.find_all(nodes.Getitem) if it.node == own]
        return dotted - {*dir(dict)} | {str(it.value) for it in indexes if isinstance(it, nodes.Const)}

    def fill(self, **variables: object) -> str:
        with self._naming_faults():
            text = self._compiled.render(variables)
        if not text.strip():
            raise InputError(f"{self.path}: the prompt is empty.")
        return text

    @cached_property
    def _tree(self) -> nodes.Template:
        with self._naming_faults():
            return SANDBOX.parse(self.text)

    @cached_property
    def _compiled(self) -> jinja2.Template:
        return SANDBOX.from_string(self.text)

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except jinja2.TemplateNotFound as error:
            raise InputError(f"{self.path}: the prompt names an unknown template, {error}.") from error
        except Exception as error:  # a template's expressions can raise anything
            line = f"line {error.lineno}: " if isinstance(error, jinja2.TemplateSyntaxError) else ""
            raise InputError(f"{self.path}: {line}the prompt cannot be filled in: {error}") from error


TemplateReader = Callable[[str, Mapping[str, str]], Template]


class FrozenTemplates(dict[str, Template]):
    """Reads each template once, so that a later edit gets into no run or sweep that has begun."""

    def read(self, name: str, built_in: Mapping[str, str]) -> Template:
        key = built_in.get(name, name)
        if key not in self:
            self[key] = Template.read(name, built_in)
        return self[key]


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
