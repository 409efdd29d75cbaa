"""Solitaire Lab: play, search and compare solitaire strategies.

The names in `__all__` are the public interface. The modules behind them may change.
"""

from importlib import import_module
from typing import Any

from solitaire_core.version import __version__

# Each name is imported on first use, since Numba, Optuna and seaborn take seconds between them.
_NAMES = {
    "engine.cards": "CLUBS DIAMONDS HEARTS SPADES",
    "games.deal_files": "format_deal read_deals",
    "errors": "InputError",
    "experiments.explain": "crib_sheet disagreements firing mistakes overrules position_effects rule_worth rules "
    "stranded_cards variant_effects",
    "games.registry": "AcesUp Klondike Quiddler",
    "experiments.hinting": "hints",
    "playing.own_rules": "load_rules rule",
    "experiments.replays": "replay",
    "study.run": "run_study search",
    "experiments.simulation": "simulate",
    "experiments.solving": "solve winnable_share",
    "stats.figures": "compare win_rates",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = ["__version__", "plots", *_HOMES]


def __getattr__(name: str) -> Any:
    if name == "plots":
        return import_module(f"{__name__}.report.plots")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
