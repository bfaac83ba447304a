"""The errors that the Python API raises. Their messages are the command line's."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from counterplay.api.results import Results


class CounterplayError(Exception):
    """The base of the others."""


class InputError(CounterplayError):
    """A bad option, study, data or query, for which the command line exits with 2."""


class RunError(CounterplayError):
    """A failed check, or work that could not be finished, for which the command line exits with 1."""


class IncompleteAdviceError(RunError):
    """An advisor failed or reached the budget. The rest was published, and is in `results`."""

    results: "Results"
