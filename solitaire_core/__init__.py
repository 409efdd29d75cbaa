"""Solitaire Lab: play, search and compare solitaire strategies.

The names in `__all__` are the public interface. The modules behind them may change.
"""

from importlib import import_module
from typing import Any

from solitaire_core.version import __version__

# Each name is imported on first use, since Numba, Optuna and seaborn take seconds between them.
_NAMES = {
    "cards": "CLUBS DIAMONDS HEARTS SPADES",
    "deal_files": "format_deal read_deals",
    "errors": "InputError",
    "explain": "crib_sheet disagreements firing mistakes overrules position_effects rule_worth rules "
    "stranded_cards variant_effects",
    "games": "AcesUp Klondike Quiddler",
    "hinting": "hints",
    "own_rules": "load_rules rule",
    "replays": "replay",
    "searching.study": "run_study search",
    "simulation": "simulate",
    "solving": "solve winnable_share",
    "stats": "compare win_rates",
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
