"""The agents of one setting, as those who plan their conversations need them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.frames import Mask
from models.people.grain import Grain
from models.people.moves import Levers, apply
from models.people.people import People
from models.responders.game import Game
from models.study.setting import Setting


@dataclass(frozen=True)
class Audience:
    name: str
    setting: Setting
    data_origin: str
    agents: People
    levers: Levers
    """With every misreport that an advisor could think of."""

    grains: list[Grain]
    """Each lever's steps in real life, whether or not the setting keeps to possible moves."""

    game: Callable[[], Game]
    training: Callable[[], People]
    """These two take long to load, and most advisors hear nothing of the policy."""

    @cached_property
    def levels(self) -> dict[str, list[str]]:
        levels = dict(self.agents.features["feature", "levels"].rows())
        return {lever.name: levels[lever.column] or [] for lever in self.levers}

    @cached_property
    def switches(self) -> dict[str, list[str]]:
        """For each lever that has no order, the categories that it may become."""
        return {
            it.name: [self.levels[it.name][to] for to in it.switches] for it in self.levers if it.switches
        }

    @cached_property
    def drivers(self) -> dict[str, dict[str, int]]:
        """For each derived input, the real levers that move it, each with the way that mostly raises it."""
        levers, found = self.levers, {name: dict[str, int]() for name in self.setting.derived}
        movers = levers.movers(self.agents.columns, are_capped=False)
        for number in np.flatnonzero(levers.is_real & levers.is_ordered).tolist() if found else ():
            effort = np.tile(np.eye(len(levers))[number], (len(movers), 1))
            up, down = (apply(movers.after(movers.usable(way * effort)), levers.is_real) for way in (1, -1))
            for name, ways in found.items():
                if way := int(np.sign(np.nansum(np.sign(up[name] - down[name])))):
                    ways[levers.names[number]] = way
        return found

    @cached_property
    def is_accepted(self) -> Mask:
        return self.game().policy.decide(self.agents.columns).is_accepted

    def as_stated(self, profile: dict[str, object]) -> dict[str, object]:
        """Add what an honest person states, so that repeating it is no misreport."""
        return {it.name: profile[it.column] for it in self.levers if it.is_misreport} | profile
