from .engine.cards import CLUBS, DIAMONDS, HEARTS, SPADES
from .errors import InputError
from .experiments.explain import disagreements, mistakes, overrules, stranded_cards, variant_effects
from .experiments.hinting import hints
from .experiments.replays import Replay, replay
from .experiments.rule_effects import crib_sheet, firing, position_effects, rule_worth, rules
from .experiments.simulation import simulate
from .experiments.solving import solve, winnable_share
from .games.aces_up.game import AcesUp
from .games.base import Game
from .games.deal_files import format_deal, read_deals
from .games.klondike.game import Klondike
from .games.quiddler.game import Quiddler
from .playing.own_rules import load_rules, rule
from .report import plots
from .stats.figures import compare, win_rates
from .strategies.rulebook import Rule
from .strategies.strategy import Strategy
from .study.calls import run_study, search
from .study.run import SearchResult
from .version import __version__

__all__ = [
    "CLUBS",
    "DIAMONDS",
    "HEARTS",
    "SPADES",
    "AcesUp",
    "Game",
    "InputError",
    "Klondike",
    "Quiddler",
    "Replay",
    "Rule",
    "SearchResult",
    "Strategy",
    "__version__",
    "compare",
    "crib_sheet",
    "disagreements",
    "firing",
    "format_deal",
    "hints",
    "load_rules",
    "mistakes",
    "overrules",
    "plots",
    "position_effects",
    "read_deals",
    "replay",
    "rule",
    "rule_worth",
    "rules",
    "run_study",
    "search",
    "simulate",
    "solve",
    "stranded_cards",
    "variant_effects",
    "win_rates",
    "winnable_share",
]
