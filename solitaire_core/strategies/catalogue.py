"""The part of a game that its strategies are read against: its rules or weights, and its named strategies."""

import json
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from solitaire_core.errors import InputError, one_of
from solitaire_core.files import reading
from solitaire_core.stats.objectives import MEAN_SCORE, VEGAS_RETURN, WIN_RATE, Stake
from solitaire_core.strategies.planner import PLANNER, Planner
from solitaire_core.strategies.rules import Rule, Weight
from solitaire_core.strategies.sentences import Language

Variant = dict[str, int | str | bool]  # the settings that tell a game from another of its kind

TUNED, SHORT, LEARNED, RANDOM = "tuned", "short", "learned", "random"
WEIGHTS_SUFFIX, WEIGHTS_OPENING = ".npz", b"PK\x03\x04"  # how the file of a learned player is known
UNLIMITED = "unlimited"  # A setting with no limit has this value.


def pass_limit(given: object) -> int | str:
    text = str(given).strip().lower()
    if text in (UNLIMITED, "inf"):
        return UNLIMITED
    if text.isdecimal() and len(text) < 10 and int(text):
        return int(text)
    raise InputError(
        f"passes must be a whole number of 1 or more, or 'unlimited', not {given!r}. With no redeal, it is 1."
    )


@cache
def _index_of_winners() -> dict[str, dict[str, list[dict[str, Any]]]]:
    return tomllib.loads((reading.shipped("studies") / "winners" / "index.toml").read_text(encoding="utf-8"))


def _winner_file(name: str, entry: Mapping[str, Any]) -> Path:
    return reading.shipped("studies") / "winners" / name / f"{entry['study']}.json"


def _fits(entry: Mapping[str, Any], variant: Variant) -> bool:
    has_the_settings = entry.get("settings", {}).items() <= variant.items()
    lowest = entry.get("at_least", {})
    return has_the_settings and all(variant[key] == UNLIMITED or variant[key] >= lowest[key] for key in lowest)


@dataclass(frozen=True)
class Catalogue(ABC):
    """Every `Game` is one."""

    own_rules: Sequence[Rule] = field(default=(), kw_only=True, repr=False)

    name: ClassVar[str]
    title: ClassVar[str]
    named: ClassVar[Mapping[str, str]]  # strategies that no search found, with the source's own first
    stake: ClassVar[Stake | None] = None
    can_learn: ClassVar[bool] = False  # whether the lab has a learned player for it

    # A game is played either by a list of rules or by weights.
    language: ClassVar[Language | None] = None
    book: ClassVar[Sequence[Rule]] = ()  # the numbered rules
    weights: ClassVar[Mapping[str, Weight]] = {}
    planner_weights: ClassVar[Mapping[str, Weight]] = {}  # A described game has a planner too.

    @property
    @abstractmethod
    def default_effort(self) -> int:
        """Look-ahead's samples for each choice."""

    @property
    def variant(self) -> Variant:
        return {}

    @property
    def house_rules(self) -> Variant:
        """The part of the variant that a shipped strategy was not made for, and can still play."""
        return {}

    @property
    def typed_name(self) -> str:
        """What the command line and the index of shipped strategies call it. A user's own description has none."""
        return self.name

    @property
    def rules_key(self) -> str:
        """A user's own rule can be played in the games that have the same key as the one that it was written for."""
        return self.name

    def planner(self, is_shipped: bool = True) -> Planner:
        """With the game's shipped weights, if it has any and they are wanted, or else with the usual ones."""
        raise InputError(f"{self.title} has no planner, which is for described games. See docs/patience.md.")

    def flaw(self, rules: Sequence[Rule]) -> str:
        """Why a list can never finish a game, if that is so."""
        return ""

    @property
    def rules(self) -> tuple[Rule, ...]:
        return (*self.book, *self.own_rules)

    @property
    def source_strategy(self) -> str:
        return next(iter(self.named))

    @property
    def winner_index(self) -> dict[str, list[dict[str, Any]]]:
        """For each name, the studies whose winners it may stand for. A variant gets the first that fits."""
        return _index_of_winners().get(self.typed_name, {})

    @property
    def winners(self) -> dict[str, Path]:
        """The file of each list or set of weights that is shipped for this variant."""
        files = {}
        for name, entries in self.winner_index.items():
            entry = next(entry for entry in entries if _fits(entry, self.variant))
            if "study" in entry and name != PLANNER:
                files[name] = _winner_file(name, entry)
        return files

    @property
    def winners_of_all_variants(self) -> list[Path]:
        index = self.winner_index
        return [
            _winner_file(name, entry) for name in index for entry in index[name] if "study" in entry and name != PLANNER
        ]

    @property
    def shipped_planner(self) -> dict[str, float]:
        """The weights that a study found, with the effort that the index gives them."""
        for entry in self.winner_index.get(PLANNER, ()):
            return json.loads(_winner_file(PLANNER, entry).read_bytes())[PLANNER] | entry["effort"]
        return {}

    @property
    def learned_file(self) -> Path:
        """Where this variant's shipped weights are, if it has any."""
        settings = [value for key, value in self.variant.items() if key not in self.house_rules and self.can_learn]
        name = "-".join(map(str, [self.name, *settings]))
        return reading.shipped("studies") / LEARNED / f"{name}.npz"

    def strategy_names(self) -> list[str]:
        learned = [LEARNED] if self.learned_file.is_file() else []
        planner = [PLANNER] if self.planner_weights else []
        return [*self.named, *self.winners, *learned, *planner, RANDOM]

    def objective_name(self, given: str) -> str:
        """What a player can aim at: the win rate or the mean score, of which the return is another name."""
        names = [WIN_RATE.name, MEAN_SCORE.name, *([VEGAS_RETURN.name] if self.stake else [])]
        return WIN_RATE.name if one_of("objective for a player", given, names) == WIN_RATE.name else MEAN_SCORE.name
