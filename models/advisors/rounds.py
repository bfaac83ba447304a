"""A round of conversations, and where it leaves the agents. Moves add up, from people's original values."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from models.advisors.advice import Advice
from models.advisors.audience import Audience
from models.advisors.calls import Reply, Request
from models.advisors.consultation import Call
from models.advisors.verdicts import Verdict, judge
from models.frames import Matrix
from models.people.moves import Movers
from models.people.people import People
from models.responders.responder import Choice
from models.responders.response import Response

NO_ADVICE = Advice({}, 0)


@dataclass(frozen=True)
class Turn:
    """One question, with what has come of it so far."""

    call: Call
    row: int
    """The agent's place among the agents."""

    profile: dict[str, object]
    reply: Reply | None = None
    reading: Request | None = None
    readers_reply: Reply | None = None

    @property
    def awaited(self) -> Request | None:
        """The request whose reply is missing."""
        return self.call.request if not self.reply else None if self.readers_reply else self.reading

    @cached_property
    def verdict(self) -> Verdict | None:
        if not self.reply or self.awaited:
            return None
        if not (self.reading and self.readers_reply):
            return judge(self.call.request, self.reply)
        read = judge(self.reading, self.readers_reply)
        return read if read.advice else Verdict("invalid", f"by its reader: {read.reason}")

    @property
    def advice(self) -> Advice | None:
        return self.verdict.advice if self.verdict else None


@dataclass(frozen=True)
class Round:
    audience: Audience
    vague_effort: float
    turns: list[Turn]
    before: "Round | None" = None

    def then(self, turns: list[Turn]) -> "Round":
        return replace(self, turns=turns, before=self)

    @cached_property
    def followers(self) -> list[Turn]:
        """The first turn of each conversation that began with valid advice."""
        return self.before.followers if self.before else [it for it in self.turns if it.advice]

    @cached_property
    def advised(self) -> list[Turn | None]:
        """For each follower, their turn in this round, if it gave valid advice."""
        valid = {it.call.thread: it for it in self.turns if it.advice}
        return [valid.get(it.call.thread) for it in self.followers]

    @cached_property
    def people(self) -> People:
        return self.audience.agents.take(np.array([it.row for it in self.followers], dtype=np.intp))

    @cached_property
    def choice(self) -> Choice:
        """All that each follower has set out to do by the end of this round."""
        levers = self.audience.levers
        movers = levers.movers(self.people.columns, are_capped=True)
        earlier = self.before.choice if self.before else Choice.of_efforts(np.zeros(movers.values.shape))
        made, ways = movers.usable(earlier.efforts), self._matrix("directions", 0)
        each = zip(self.audience.grains, movers.after(made).values.T, ways.T, strict=True)
        steps = np.column_stack([grain.has_steps * grain.step_from(at, way) for grain, at, way in each])
        one_step = np.abs(movers.towards(movers.values + ways * steps))
        added = self._matrix("efforts", 0) + ways * np.maximum(self.vague_effort, one_step)

        named = self._matrix("aims", np.nan)
        is_barred = (
            ~levers.is_ordered & (named != movers.values) & (movers.usable(movers.towards(named)) == 0)
        )
        named[is_barred & (made != 0)] = np.nan  # a switch that cannot be made undoes none
        aims = np.where(np.isnan(named) & (added == 0), earlier.aims, named)
        efforts = np.where(added == 0, earlier.efforts, made + added)
        if not levers.is_real.all():
            true = movers.true_values(levers.efforts_to(self.people.columns, aims, otherwise=efforts))
            untruths = self._matrix("untruths", np.nan) + movers.after(made).values - movers.values
            untruths = np.where(np.isnan(named), aims - movers.true_values(earlier.efforts), untruths)
            aims = _beyond_the_truth(movers, true, aims, untruths)
        return Choice(levers.efforts_to(self.people.columns, aims, otherwise=efforts), aims)

    @cached_property
    def response(self) -> Response:
        game = self.audience.game()
        return Response(game, game.movers(self.people.columns), self.choice)

    def _matrix(self, part: str, default: float) -> Matrix:
        names = self.audience.levers.names
        given = [getattr((turn and turn.advice) or NO_ADVICE, part) for turn in self.advised]
        return np.array([[it.get(name, default) for name in names] for it in given], float).reshape(
            -1, len(names)
        )


def _beyond_the_truth(movers: Movers, true: Matrix, aims: Matrix, untruths: Matrix) -> Matrix:
    """Put each misreport on top of the `true` value, if it is known by how much it is untrue.

    Where it is a target that the real move has passed, the truth is stated.
    """
    is_passed = (aims - true) * (aims - movers.values) < 0
    stated = np.where(np.isnan(untruths), np.where(is_passed, true, aims), true + untruths)
    return np.where(~movers.levers.is_real & movers.levers.is_ordered, stated, aims)
