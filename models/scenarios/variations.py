"""Has the population respond with one assumption changed at a time, to see which would overturn the verdict.

Impact has the study's other adoptions, no causal lever and the declined's odds already.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from models.frames import Frames, stack
from models.people.levers import Lever
from models.responders.responder import Choice, Responder
from models.scenarios.population import Adopters, Population

REACHES = {"half": 0.5, "twice": 2.0}
LOWER_ADOPTION = 1 / 3


def measure_variations(whole: Population, responder: Responder, today: Sequence[Adopters]) -> Frames:
    """Fill the variations' tables. `today` has the responder's adopters, and then each replicate's."""
    if not (adoption := whole.adoption.of_verdict):
        return {}
    listed, responses = [], []
    for number, (assumption, variation, share, adopters) in enumerate(
        _variations(whole, responder, today, adoption), 1
    ):
        keys = {"responder": responder.name, "variation_number": number}
        listed.append(keys | {"assumption": assumption, "variation": variation, "adoption": share})
        responses += [it.rows(**keys, replicate=replicate) for replicate, it in enumerate(adopters)]
    return {"variations": pl.DataFrame(listed), "variation_responses": stack(responses)}


def _variations(
    whole: Population, responder: Responder, today: Sequence[Adopters], adoption: float
) -> Iterator[tuple[str, str | None, float, Sequence[Adopters]]]:
    game, shares = whole.game, [it for it in whole.adoption.shares if it]
    if min(shares) == adoption:
        yield "adoption", None, float(f"{adoption * LOWER_ADOPTION:.3g}"), today
    if max(shares) == adoption < 1:
        yield "adoption", None, 1.0, today
    for variation, factor in REACHES.items():
        yield "reach", variation, adoption, [_stretched(whole, responder, it, factor) for it in today]
    if (game.levers.is_real & ~game.levers.is_causal).any():
        causal = replace(game, levers=game.levers.changed(_as_causal))
        yield (
            "causality",
            "all",
            adoption,
            [whole.respond(causal, it.people, it.response.choice) for it in today],
        )


def _as_causal(lever: Lever) -> Lever:
    return replace(lever, is_causal=not lever.is_misreport)


def _stretched(whole: Population, responder: Responder, today: Adopters, factor: float) -> Adopters:
    """Have every effort go further. Whoever optimises chooses again, and an aim stays what it was."""
    game = replace(
        whole.game, levers=whole.game.levers.changed(lambda it: it.stretched(factor)), is_rough=True
    )
    if responder.is_optimising:
        return whole.respond(game, today.people, responder.choose(game, today.people))
    choice = today.response.choice
    is_aimed = ~np.isnan(choice.aims) & game.levers.is_ordered
    return whole.respond(
        game, today.people, Choice(choice.efforts / np.where(is_aimed, factor, 1), choice.aims)
    )
