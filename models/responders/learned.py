"""Carries an advisor's replies to people who were not asked: each borrows the move of a similar agent.

A model's mean prediction would give everyone middling advice, and let too few or too many past a threshold.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from models.frames import Mask, Matrix, Places
from models.people.columns import Columns
from models.people.people import People
from models.people.split import draws
from models.responders.game import Game
from models.responders.responder import Choice
from models.responders.response import Response
from models.responders.theories import unit_effort
from models.study.input_tables import Role

FEWEST_ANSWERS = 20
"""Among those who would adopt."""

UNHEARD_ANSWERS = 3
"""By the rule of three, what none of n answers says may yet be said in 3 of n."""

TREES, SMALLEST_LEAF = 30, 3
REPLICATES, FOLDS, DRAWS_PER_FOLD = 20, 5, 10


def answers_lacking(answers: int) -> int:
    return max(FEWEST_ANSWERS - answers, 0)


@dataclass(frozen=True)
class LearnedAdvice:
    today: Game
    """Similarity is judged under today's policy, so a person's advice is the same under any other."""

    asked: People
    replies: Choice
    seed: int
    donors: Places | None = None
    """The agents who lend their moves, if not all do. One may be listed twice."""

    unheard_effort: float | None = None
    """In a replicate, how far a few people go theory's way, on advice that no agent happened to get."""

    def __call__(self, _: Game, people: People) -> Choice:
        """Give those who were asked their own reply, and anyone else a borrowed move."""
        numbers = self.asked.records["record_number"]
        own = (
            people.records["record_number"]
            .replace_strict(numbers, range(len(numbers)), default=-1)
            .to_numpy()
        )
        efforts, aims = self.replies.efforts[own], self.replies.aims[own]
        if (is_other := own < 0).any():
            borrowed = self.borrow(people.take(is_other), self.seed)
            efforts[is_other], aims[is_other] = borrowed.efforts, borrowed.aims
        return Choice(efforts, aims)

    def borrow(self, people: People, seed: int) -> Choice:
        """Draw for each person an agent from their leaf of one of the trees, and take that agent's move."""
        levers, (forest, donors, donors_leaves) = self.today.levers, self._forest
        random = draws(people.records["record_number"], seed)
        trees = random % TREES
        leaves = forest.apply(self._describe(people.columns))[np.arange(len(people)), trees] * TREES + trees
        first, last = np.searchsorted(donors_leaves, leaves), np.searchsorted(donors_leaves, leaves, "right")
        lenders = donors[first + random // TREES % (last - first)]

        efforts, movers = self.replies.efforts[lenders], levers.movers(people.columns, are_capped=True)
        to_aims = movers.towards(self._ends[lenders])
        # Whoever is past a number's aim already stays put.
        is_moved = np.where(levers.is_ordered, efforts * to_aims > 0, efforts != 0)
        efforts = np.where(self._lends_aims, to_aims * is_moved, efforts)
        aims = np.where(self._lends_aims & (efforts != 0), self._ends[lenders], np.nan)
        is_unheard = draws(people.records["record_number"], seed + 2**32) % self._answers < UNHEARD_ANSWERS
        if self.unheard_effort is not None and is_unheard.any():
            way = unit_effort(self.today, self.today.movers(people.columns.take(is_unheard)))
            efforts[is_unheard], aims[is_unheard] = self.unheard_effort * way, np.nan
        return Choice(efforts, aims)

    def replicates(self) -> Iterator[Self]:
        """Learn again from agents who are drawn with replacement. Those with one profile go together.

        Drawing alone is sure that advice which nobody got is never given. So in turn, a few people get none,
        or advice as strong as any that was heard or that theory allows.
        """
        random, count, levers = np.random.default_rng(self.seed), self._answers, self.today.levers
        strongest = max(levers.effort_limit, levers.length(self.replies.efforts).max())
        for number in range(1, REPLICATES + 1):
            times = np.bincount(random.integers(count, size=count), minlength=count)
            donors = np.repeat(np.arange(len(self._profiles)), times[self._profiles])
            yield replace(self._from(donors, self.seed + number), unheard_effort=strongest * (number % 2))

    def out_of_fold(self) -> pl.DataFrame:
        """Set each agent's own reply beside what they would have borrowed without it, over several draws."""
        game, charged, found = self.today, self.today.levers.charged, []
        folds = np.random.default_rng(self.seed).permutation(self._answers)[self._profiles] % FOLDS
        for fold in np.unique(folds):
            is_held = folds == fold
            others = np.flatnonzero(~is_held if not is_held.all() else is_held)
            people = self.asked.take(is_held)
            real = self.replies.efforts[is_held]
            learned, mean = self._from(others, self.seed), charged(self.replies.efforts[others]).mean(axis=0)
            for draw in range(DRAWS_PER_FOLD):
                borrowed = learned.borrow(people, self.seed + draw)
                decision = Response(game, game.movers(people.columns), borrowed).decision
                found.append(
                    people.records.select("record_number").with_columns(
                        learned_score=decision.scores,
                        learned_acceptance=decision.is_accepted.astype(float),
                        learned_distance=game.levers.length(borrowed.efforts - real),
                        mean_distance=np.linalg.norm(mean - charged(real), axis=1),
                    )
                )
        return pl.concat(found).group_by("record_number").mean()

    def _from(self, donors: Places, seed: int) -> Self:
        return replace(self, seed=seed, donors=donors)

    @property
    def _answers(self) -> int:
        return int(self._profiles.max()) + 1

    @cached_property
    def _ends(self) -> Matrix:
        movers, efforts = self.today.levers.movers(self.asked.columns, are_capped=True), self.replies.efforts
        return movers.values + efforts * movers.strides(efforts)

    @cached_property
    def _lends_aims(self) -> Mask:
        """For each lever, whether similar agents agree more on where they move to than on how far."""
        (_, donors, leaves), levers, efforts = self._forest, self.today.levers, self.replies.efforts
        is_pair = (np.diff(leaves) == 0) & (np.diff(self._profiles[donors]) != 0)
        one, other = donors[:-1][is_pair], donors[1:][is_pair]
        on_aim = np.abs(self._ends[one] - self._ends[other]) / [lever.stride for lever in levers]
        votes = np.sign(np.round(np.abs(efforts[one] - efforts[other]) - on_aim, 9))
        return np.asarray(
            ~levers.is_ordered | (np.nansum(votes * (efforts[one] * efforts[other] != 0), axis=0) > 0)
        )

    @cached_property
    def _profiles(self) -> Places:
        """Each agent's profile by number. Agents with the same one share a reply."""
        return np.unique(
            np.nan_to_num(self._inputs(self.asked.columns), nan=-np.inf), axis=0, return_inverse=True
        )[1]

    @cached_property
    def _forest(self) -> tuple[Any, Places, Places]:
        """The forest, and the donors of all its trees in the order of their leaves, with those leaves."""
        from sklearn.ensemble import RandomForestRegressor  # scikit-learn is slow to import

        levers = self.today.levers
        donors = np.arange(len(self.asked)) if self.donors is None else self.donors
        efforts, described = (
            levers.charged(self.replies.efforts[donors]),
            self._describe(self.asked.columns.take(donors)),
        )
        switches = [
            efforts[:, number] * (self._ends[donors, number] == category)
            for number, lever in enumerate(levers)
            for category in lever.switches
        ]
        targets = np.column_stack([efforts[:, levers.is_ordered], *switches])
        forest = RandomForestRegressor(TREES, min_samples_leaf=SMALLEST_LEAF, random_state=self.seed % 2**32)
        forest.fit(described, targets[:, 0] if targets.shape[1] == 1 else targets)
        leaves = (forest.apply(described) * TREES + np.arange(TREES)).ravel()
        order = np.argsort(leaves, kind="stable")
        return forest, np.repeat(donors, TREES)[order], leaves[order]

    def _describe(self, people: Columns) -> Matrix:
        return np.column_stack([self._inputs(people), self.today.policy.decide(people).scores])

    def _inputs(self, people: Columns) -> Matrix:
        """Leave out what only formulas read, since no advisor saw it."""
        names = self.asked.features.filter(pl.col("role") != Role.HELPER)["feature"]
        return np.column_stack([people[name] for name in names])
