"""Solitaire Lab: play, search and compare solitaire strategies.

The names in `__all__` are the public interface. The modules behind them may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from solitaire_core.cards import CLUBS, DIAMONDS, HEARTS, SPADES
from solitaire_core.deal_files import format_deal, read_deals
from solitaire_core.errors import InputError
from solitaire_core.explain import (
    crib_sheet,
    disagreements,
    firing,
    mistakes,
    overrules,
    position_effects,
    rule_worth,
    rules,
    stranded_cards,
    variant_effects,
)
from solitaire_core.games import AcesUp, Klondike, Quiddler
from solitaire_core.hinting import hints
from solitaire_core.own_rules import load_rules, rule
from solitaire_core.replays import replay
from solitaire_core.simulation import simulate
from solitaire_core.solving import solve, winnable_share
from solitaire_core.stats import compare, win_rates
from solitaire_core.version import __version__

if TYPE_CHECKING:
    from solitaire_core.report import plots
    from solitaire_core.searching.study import run_study, search

__all__ = [
    "CLUBS", "DIAMONDS", "HEARTS", "SPADES", "AcesUp", "InputError", "Klondike", "Quiddler", "__version__",
    "compare", "crib_sheet", "disagreements", "firing", "format_deal", "hints", "load_rules", "mistakes",
    "overrules", "plots", "position_effects", "read_deals", "replay", "rule", "rule_worth", "rules",
    "run_study", "search", "simulate", "solve", "stranded_cards", "variant_effects", "win_rates",
    "winnable_share",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    """Optuna and seaborn take seconds to import, so they wait until they are needed."""
    if name == "plots":
        return import_module("solitaire_core.report.plots")
    if name in ("run_study", "search"):
        return getattr(import_module("solitaire_core.searching.study"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
