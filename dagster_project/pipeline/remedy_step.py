"""Computes the remedies step: makes each candidate policy, and has the population respond to it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from dagster_project.pipeline.population import WholePopulation
from models.checks import Check
from models.errors import InputError, suggestion
from models.frames import Frames, Row, stack
from models.policy.scorer import Scorer
from models.policy.user_model import UserModel
from models.remedies.remedy_checks import check_challengers, check_made, check_volumes, is_off_volume
from models.responders.game import Game
from models.responders.learned import FEWEST_ANSWERS
from models.responders.responder import ADVISOR, LEARNED, PopulationResponder
from models.responders.theories import THEORIES
from models.study.impact import Remedies
from warehouse import tables as t

if TYPE_CHECKING:
    from models.remedies.candidates import Candidate

BEST_CASE = (
    "a best case: it knows the outcomes of the rejected, and is judged by the h that labelled its rows"
)
TOLD = "the advice was given on today's decision, and is not asked for again"
OFF_VOLUME = "it does not accept as many as today, so its other figures are not like for like"
BORROWED = "the training rows, and anyone who was not asked, borrow the advice of similar agents"
IN_SAMPLE = "your model may have been trained on these people, which would flatter it"


@dataclass(frozen=True)
class RemedyPlan:
    """What a study asks for in one setting."""

    keys: Remedies
    verify: Sequence[str] | None = None
    ignore: Sequence[str] | None = None
    challengers: Mapping[str, UserModel] = field(default_factory=dict)
    told: Sequence[str] = ()
    """The advisors that hear the policy's decision."""

    @property
    def fingerprint(self) -> list[Any]:
        challengers = {name: model.fingerprint for name, model in self.challengers.items()}
        return [self.keys.model_dump(), self.verify, self.ignore, challengers, self.told]

    def unloaded(self) -> "RemedyPlan":
        """Copy it without what has been loaded, for a worker that loads the bytes itself."""
        return replace(self, challengers={name: replace(model) for name, model in self.challengers.items()})


@dataclass(frozen=True)
class _Trial:
    """One remedy's rows against one responder."""

    policy: Row
    before: pl.DataFrame
    after: list[pl.DataFrame]
    """For the responder, and for each of its replicates."""


@dataclass
class RemedyTrials:
    whole: WholePopulation
    plan: RemedyPlan
    _lacking: list[str] = field(default_factory=list)

    def tables(self) -> Frames:
        checks = check_challengers({name: checks for name, (_, checks) in self._challengers.items()})
        responders = [] if any(check.blocks for check in checks) else self._responders()
        trials = [trial for responder in responders for trial in self._against(responder)]
        off = [
            "{remedy} against {responder}".format(**it.policy) for it in trials if it.policy["is_off_volume"]
        ]
        checks += [check_made(self._lacking), *[check_volumes(off)] * bool(trials)]
        return {
            t.REMEDY_POLICIES.name: pl.DataFrame([it.policy for it in trials], infer_schema_length=None),
            t.REMEDY_SCORES.name: stack(it.before for it in trials),
            t.REMEDY_RESPONSES.name: stack(rows for it in trials for rows in it.after),
            t.REMEDY_CHECKS.name: pl.DataFrame(checks),
        }

    def _responders(self) -> Iterator[PopulationResponder]:
        known = {it.name: it for it in self.whole.responders}
        advice = {name: it for it in self.whole.advice for name in (it.advisor, f"{LEARNED}:{it.advisor}")}
        most_harmful = self.whole.tables[t.POPULATION_RESPONDERS].filter("is_most_harmful")["responder"]
        against = self.plan.keys.against or [*most_harmful, THEORIES[0].name]
        for name in dict.fromkeys(advice[it].name if it in advice else it for it in against):
            # Even one who answered the population is carried to the training rows, which set the thresholds.
            if name in advice and (needed := FEWEST_ANSWERS - int(advice[name].would_adopt.sum())) > 0:
                self._lacking.append(f"{advice[name].advisor} needs {needed} more answers")
            elif name in known:
                yield known[name]
            else:
                self._lacking.append(f"{name} does not respond here. {suggestion(name, known)}".rstrip(". "))

    def _against(self, responder: PopulationResponder) -> Iterator[_Trial]:
        from models.remedies.candidates import Candidate, RemedyMaker  # scikit-learn is slow to import
        from models.remedies.refitting import find_refitter

        whole, plan, scaling = self.whole, self.plan, self.whole.tables.scaling
        people = whole.training, whole.people
        maker = RemedyMaker(
            whole.game, whole.outcomes, *people, responder, whole.adoption, plan.keys.adoption
        )
        typical = dict(zip(scaling.features, scaling.by_feature("fill", 0), strict=True))
        yield self._try(Candidate("current", whole.game), responder)
        candidates = [
            Candidate("stricter", whole.game),
            *(maker.verified(it) for it in (self._weak_spot if plan.verify is None else plan.verify)),
            *(maker.ignored(it, typical) for it in (self._weak_spot if plan.ignore is None else plan.ignore)),
            *(Candidate(name, game) for name, (game, _) in self._challengers.items()),
        ]
        yield from (self._try(maker.at_volume(it), responder) for it in candidates)
        if not (refit := find_refitter(whole.game.scorer, scaling, whole.balanced_on)):
            return
        if not whole.game.moves.is_causal.all() and self._has_other_inputs:
            with self._unless_it_fails("causal_only"):
                yield self._try(maker.at_volume(maker.causal_only(refit, typical)), responder)
        with self._unless_it_fails("retrained"):
            yield from [self._try(it, responder) for it in maker.retrained(refit, plan.keys.rounds)]

    @contextmanager
    def _unless_it_fails(self, remedy: str) -> Iterator[None]:
        """Go on without a remedy whose model cannot be fitted, or then meets a category that it never saw."""
        try:
            yield
        except InputError as error:
            self._lacking.append(
                f"{remedy} is left out, as a refitted copy failed: {error.__cause__ or error}"
            )

    def _try(self, candidate: "Candidate", responder: PopulationResponder) -> _Trial:
        game, people = candidate.game, self.whole.people
        key = {"remedy": pl.lit(candidate.name), "round": pl.lit(candidate.round)}
        before = people.people.select(
            "record_number",
            responder=pl.lit(responder.name),
            score_before=game.scorer(game.scorer.seen(people)),
            is_accepted=game.accepts(people),
            **key,
        )
        after = [it.rows().with_columns(**key) for it in self.whole.responses(game, responder)]
        volume, today = self._volume(before, after), self.whole.is_accepted.mean()
        is_off = candidate.name != "current" and is_off_volume(volume, today, before.height)
        return _Trial(self._describe(candidate, responder, is_off), before, after)

    @property
    def _has_other_inputs(self) -> bool:
        """Whether any input is left once the features that are not causal are gone."""
        return not self.whole.tables.features.filter(
            "is_in_model", pl.col("is_causal").fill_null(True)
        ).is_empty()

    @cached_property
    def _weak_spot(self) -> list[str]:
        """The feature that is not causal and lets most people in by itself, if any does."""
        tables = self.whole.tables
        moves = tables[t.SINGLE_MOVES].join(tables.features.filter(is_causal=False), "feature", "semi")
        return (
            moves["feature"]
            .value_counts()
            .sort("count", "feature", descending=[True, False])["feature"][:1]
            .to_list()
        )

    @cached_property
    def _challengers(self) -> dict[str, tuple[Game, list[Check]]]:
        from models.policy.fit import try_challenger

        tables, found = self.whole.tables, {}
        for name, model in self.plan.challengers.items():
            try:
                scorer, checks, inputs = try_challenger(
                    tables.user_policy(model), tables.scaling, tables.keeps_gaps
                )
            except InputError as error:
                raise InputError(f"challengers.{name}: {error}") from error
            found[name] = Game(scorer, tables.moves_with(inputs)), checks
        return found

    def _describe(self, candidate: "Candidate", responder: PopulationResponder, is_off: bool) -> Row:
        scorer, is_refitted = candidate.game.scorer, candidate.name in ("retrained", "causal_only")
        has_holdout = not self.whole.people.people["is_held_out"].has_nulls()
        caveats = {
            OFF_VOLUME: is_off,
            BORROWED: responder.kind == ADVISOR.responder_kind and candidate.name != "current",
            BEST_CASE: candidate.name == "retrained",
            TOLD: responder.name.removeprefix(f"{LEARNED}:") in self.plan.told
            and candidate.name != "current",
            IN_SAMPLE: scorer.policy and not (is_refitted or has_holdout),
        }
        return {
            "responder": responder.name,
            "remedy": candidate.name,
            "round": candidate.round,
            "adoption": float(self.plan.keys.adoption),
            "own_threshold": scorer.own_threshold,
            "threshold_unit": scorer.unit,
            "accepts_if": scorer.rule if is_refitted else scorer.rule + self._held(scorer),
            "is_off_volume": is_off,
            "caveat": "; ".join(text for text, applies in caveats.items() if applies) or None,
        }

    def _held(self, scorer: Scorer) -> str:
        """Say at which value an ignored input is held, since the threshold is right for that value alone."""
        held = [
            (self.whole.tables.features.row(column, named=True), it) for column, it in scorer.held.items()
        ]
        return "".join(
            f" with it held at {row['levels'][int(value)] if row['levels'] else f'{value:.12g}'}"
            for row, value in held
        )

    def _volume(self, before: pl.DataFrame, after: Sequence[pl.DataFrame]) -> float:
        """Work out the share accepted, for the check. The views compute it again, with its interval."""
        is_accepted = before["is_accepted"].to_numpy().astype(float)
        adopts = self.whole.adoption.would_adopt(is_accepted == 1)
        shares = self.whole.adoption.share_of(self.whole.people, self.plan.keys.adoption)[adopts]
        if after:
            is_accepted[adopts] += shares * (after[0]["is_accepted_after"].to_numpy() - is_accepted[adopts])
        return float(np.mean(is_accepted))
