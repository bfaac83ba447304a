"""Makes each candidate policy, and has the population respond to it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import starmap

import numpy as np
import polars as pl

from models.checks import Check
from models.errors import InputError, suggestion
from models.frames import Frames, Mask, Row, stack
from models.people.moves import apply
from models.people.people import People
from models.policy.scaling import Scaling
from models.policy.user.model_scorer import ModelScorer
from models.responders.game import Game
from models.responders.responder import Responder, ResponderKind
from models.responders.theories import THEORIES
from models.scenarios.population import Adopters, Population
from models.scenarios.remedies.candidates import Candidate, RemedyMaker
from models.scenarios.remedies.plan import RemedyPlan
from models.scenarios.remedies.refitting import Refitter, refit_regression
from models.scenarios.remedies.remedy_checks import (
    check_challengers,
    check_made,
    check_volumes,
    is_off_volume,
)
from models.scenarios.remedies.user_refitting import refit_user_model
from models.study.impact import Verification

BEST_CASE = (
    "a best case: it knows the outcomes of the rejected, and is judged by the model that labelled its rows"
)
TOLD = "the advice was given on today's decision, and is not asked for again"
OFF_VOLUME = "it does not accept as many as today, so its other figures are not like for like"
BORROWED = "the training rows, and anyone who was not asked, borrow the advice of similar agents"
DRAWN = "your model cannot be given weights, so its rows were drawn by weight, which adds some noise"
IN_SAMPLE = "your model may have been trained on these people, which would flatter it"


@dataclass(frozen=True)
class _Result:
    """One remedy's rows against one responder."""

    policy: Row
    before: pl.DataFrame
    after: list[pl.DataFrame]
    """For the responder, and for each of its replicates."""


@dataclass
class RemedyComparison:
    whole: Population
    training: People
    scaling: Scaling
    plan: RemedyPlan
    challengers: Mapping[str, tuple[Game, list[Check]]]
    """Each with its own checks."""

    single_moves: pl.DataFrame
    most_harmful: str
    _lacking: list[str] = field(default_factory=list)

    def tables(self) -> Frames:
        checks = check_challengers({name: checks for name, (_, checks) in self.challengers.items()})
        responders = [] if any(check.blocks for check in checks) else self._responders()
        results = [result for responder in responders for result in self._against(responder)]
        off = [
            "{remedy} against {responder}".format(**it.policy) for it in results if it.policy["is_off_volume"]
        ]
        return {
            "remedy_policies": pl.DataFrame([it.policy for it in results], infer_schema_length=None),
            "remedy_scores": stack(it.before for it in results),
            "remedy_responses": stack(rows for it in results for rows in it.after),
            "remedy_checks": pl.DataFrame(
                [
                    *checks,
                    check_made(self._lacking),
                    *([check_volumes(off)] if results and self.plan.keys.same_volume else []),
                ]
            ),
        }

    def _responders(self) -> Iterator[Responder]:
        known = {it.name: it for it in self.whole.responders}
        advice = {
            name: it
            for it in self.whole.advice
            for name in (it.advisor, f"{ResponderKind.LEARNED}:{it.advisor}")
        }
        against = self.plan.keys.against or [self.most_harmful, THEORIES[0].name]
        for name in dict.fromkeys(advice[it].name if it in advice else it for it in against):
            # Even one who answered the population is carried to the training rows, which set the thresholds.
            if name in advice and (needed := advice[name].needed_to_learn):
                self._lacking.append(f"{advice[name].advisor} needs {needed} more answers")
            elif name in known:
                yield known[name]
            else:
                self._lacking.append(f"{name} does not respond here. {suggestion(name, known)}".rstrip(". "))

    def _against(self, responder: Responder) -> Iterator[_Result]:
        today, plan = self.whole.game, self.plan
        typical = {name: row["fill"] for name, row in self.scaling.by_feature.items()}
        maker = RemedyMaker(
            self.whole, self.training, typical, responder, plan.keys.adoption, plan.keys.same_volume
        )
        yield self._try(Candidate("current", today), responder)
        others = [lever.name for lever in today.levers.listed if not lever.is_causal]
        lies = [lever.name for lever in today.levers if lever.is_misreport]
        # Whoever has really moved passes any check, so by default only a misreport is verified.
        checks = dict.fromkeys(self._weakest(lies) or lies[:1], Verification())
        candidates = [
            Candidate("stricter", today),
            *starmap(maker.verified, (checks if plan.verify is None else plan.verify).items()),
            *map(maker.ignored, self._weakest(others) if plan.ignore is None else plan.ignore),
            *(Candidate(name, game) for name, (game, _) in self.challengers.items()),
        ]
        yield from (self._try(maker.at_volume(it), responder) for it in candidates)
        if not (refit := self._refit):
            return
        if others and typical.keys() - set().union(*map(today.levers.fed_by, others)):
            with self._unless_it_fails("causal_only"):
                yield self._try(maker.at_volume(maker.causal_only(refit)), responder)
        with self._unless_it_fails("retrained"):
            yield from [self._try(it, responder) for it in maker.retrained(refit, plan.keys.rounds)]

    @cached_property
    def _refit(self) -> Refitter | None:
        """How to refit today's policy. A card, coefficients or a function have no fit to repeat."""
        scorer = self.whole.game.policy.scorer
        if not scorer.keys:
            return refit_regression(self.scaling, self.whole.outcomes.prior)
        if isinstance(scorer, ModelScorer) and scorer.keys.file:
            try:
                return refit_user_model(scorer, self.training, self.whole.people)
            except InputError as error:
                self._lacking.append(f"retrained and causal_only are left out, as {error}")
        return None

    @contextmanager
    def _unless_it_fails(self, remedy: str) -> Iterator[None]:
        """Go on without a remedy whose model cannot be fitted, or then meets a category that it never saw."""
        try:
            yield
        except InputError as error:
            self._lacking.append(
                f"{remedy} is left out, as a refitted copy failed: {error.__cause__ or error}"
            )

    def _weakest(self, levers: Sequence[str]) -> list[str]:
        """Name the one of these levers that lets most people in by itself, if any does."""
        people = self.whole.people
        weights = people.records.select("record_number", weight=people.weights / people.weights.mean())
        moves = self.single_moves.filter(pl.col("feature").is_in(levers)).join(weights, "record_number")
        uncaught = pl.col("weight") * (1 - pl.col("caught_share").fill_null(0))
        admitted = moves.group_by("feature").agg(uncaught.sum().round(6))
        return admitted.sort("weight", "feature", descending=[True, False])["feature"][:1].to_list()

    def _try(self, candidate: Candidate, responder: Responder) -> _Result:
        whole, keys = (
            self.whole,
            {"responder": responder.name, "remedy": candidate.name, "round": candidate.round},
        )
        decision, responses = (
            candidate.game.policy.decide(whole.people.columns),
            whole.responses(candidate.game, responder),
        )
        before = whole.people.records.select(
            "record_number",
            **{name: pl.lit(value) for name, value in keys.items()},
            score_before=decision.scores,
            is_accepted=decision.is_accepted,
        )
        after, volume = [], float(np.average(decision.is_accepted, weights=(weights := whole.people.weights)))
        for number, adopters in enumerate(responses):
            rows = adopters.rows(**keys, replicate=number)
            if candidate.check_cost is not None:
                sent = apply(adopters.response.after, whole.game.is_counted)
                rows = rows.with_columns(is_checked=candidate.game.policy.decide(sent).is_accepted)
            after.append(rows)
            volume += 0 if number else self._gained(decision.is_accepted, adopters) / weights.sum()
        today = np.average(whole.is_accepted, weights=weights)
        is_off = candidate.game is not whole.game and is_off_volume(volume, today, whole.people.worth())
        return _Result(keys | self._describe(candidate, responder, is_off), before, after)

    def _describe(self, candidate: Candidate, responder: Responder, is_off: bool) -> Row:
        policy, is_changed = candidate.game.policy, candidate.game is not self.whole.game
        has_holdout = not self.whole.people.records["is_held_out"].has_nulls()
        caveats = {
            OFF_VOLUME: is_off,
            BORROWED: responder.kind is ResponderKind.ADVISOR and is_changed,
            BEST_CASE: candidate.round > 0,
            DRAWN: candidate.is_refitted and self._refit and self._refit.draws_rows,
            TOLD: responder.advisor in self.plan.told and is_changed,
            IN_SAMPLE: policy.scorer.keys and not (candidate.is_refitted or has_holdout),
        }
        return {
            "adoption": float(self.plan.keys.adoption),
            "own_threshold": policy.own_threshold,
            "threshold_unit": policy.scorer.unit,
            "accepts_if": policy.accepts_if + ("" if candidate.is_refitted else self._held(policy.held)),
            "is_off_volume": is_off,
            "check_cost": candidate.check_cost,
            "caveat": "; ".join(text for text, applies in caveats.items() if applies) or None,
        }

    def _held(self, held: Mapping[str, float]) -> str:
        """Say at which value an ignored input is held, since the threshold is right for that value alone."""
        levels = dict(self.training.features["feature", "levels"].rows())
        is_alone = len(held) == 1
        held = {name: it for name, it in held.items() if is_alone or self._is_read(name, it)}
        words = {name: levels[name][int(it)] if levels[name] else f"{it:.12g}" for name, it in held.items()}
        values = [f"{'it' if is_alone else name} held at {it}" for name, it in words.items()]
        return f" with {', '.join(values)}" if values else ""

    def _is_read(self, name: str, value: float) -> bool:
        """Say whether an input matters to today's policy, which may see a lever through a ratio alone."""
        decide, columns = self.whole.game.policy.decide, self.whole.people.columns
        return bool((decide(columns.replacing({name: value})).scores != decide(columns).scores).any())

    def _gained(self, is_accepted: Mask, adopters: Adopters) -> float:
        """Count how many more are accepted, for the check. The views compute it again, with its interval."""
        shares = self.whole.adoption.share_of(adopters.people, self.plan.keys.adoption)
        gained = adopters.response.acceptance - is_accepted[self.whole.adoption.would_adopt(is_accepted)]
        return float(adopters.people.weights * shares @ gained)
