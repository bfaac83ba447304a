"""The errors that the Python API raises. Their messages are the command line's."""


class CounterplayError(Exception):
    """The base of the others."""


class InputError(CounterplayError):
    """A bad option, study, data or query, for which the command line exits with 2."""


class RunError(CounterplayError):
    """A failed check, or work that could not be finished, for which the command line exits with 1."""
