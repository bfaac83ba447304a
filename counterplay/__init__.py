"""What happens to a scoring policy when the people it scores ask an LLM how to beat it?

    results = counterplay.run("study.toml", no_llm=True)
    results.sql("from impact")

Importing this package must stay cheap, and must import none of the others: a user may have a `models` too.
"""

from counterplay.api.exceptions import CounterplayError, InputError, RunError
from counterplay.api.functions import open, run, sweep
from counterplay.api.results import Estimate, IncompleteAdviceError, Results, SweepResults
from counterplay.api.what_if import WhatIf

__all__ = [
    "CounterplayError",
    "Estimate",
    "IncompleteAdviceError",
    "InputError",
    "Results",
    "RunError",
    "SweepResults",
    "WhatIf",
    "open",
    "run",
    "sweep",
]
