"""What the planner counts in a position, and what each count is worth to it in a game with no weights of its own."""

from solitaire_core.games.patience.description import Description
from solitaire_core.strategies.catalogue import UNLIMITED
from solitaire_core.strategies.rules import Weight

# Each name with its usual weight, the lowest and highest that a search tries, and what it counts.
_COUNTS = {
    "scored": (2.0, 0, 10, "each card scored"),
    "moves": (-0.3, -2, 0, "each move of a card on the way"),
    "deals": (-0.4, -4, 0, "each deal on the way"),
    "flips": (-3.0, -15, 0, "each flip on the way, if passes are limited"),
    "spaces": (0.6, -5, 10, "each empty column"),
    "any_space": (0.0, -5, 10, "having any empty column"),
    "one_run": (-1.0, -5, 5, "each column whose cards could all be lifted together, and which a deal would bury"),
    "easy_columns": (0.0, -5, 30, "each column, times 0.7 for every lift that it would take to empty it"),
    "free_cells": (1.0, 0, 10, "each empty cell"),
    "face_down": (-9.0, -15, 0, "each face-down card that is still covered"),
    "deep_face_down": (-1.0, -10, 5, "a tenth of the square of that number, in each column"),
    "on_face_down": (0.0, -3, 2, "each face-up card in a column that has such a card"),
    "misfits": (-3.0, -10, 2, "each card that lies on a known one which it does not fit"),
    "breaks": (-5.0, -10, 2, "each card that fits the one under it, but cannot be lifted with it"),
    "high_joints": (
        0.5,
        -5,
        5,
        "a tenth of the rank of each card that fits the one under it and can be lifted with it",
    ),
    "high_bottoms": (0.3, -5, 5, "a tenth of the rank of each column's bottom card, if it is known"),
    "over_lower": (-0.5, -6, 2, "each card above a lower one in its column"),
    "over_lower_in_suit": (-0.4, -6, 2, "each card above a lower one of its suit"),
    "over_its_place": (-0.3, -6, 2, "each card that does not fit where it lies, above one that it could be built on"),
    "over_due": (-0.3, -3, 1, "each card above one that could score now"),
    "on_follower": (0.0, -4, 4, "each card that lies on one which could score on it"),
    "over_its_rank": (0.0, -4, 4, "each card above one of its rank"),
    "tall_columns": (-0.2, -5, 2, "a tenth of the square of each column's height"),
    "tall_foundations": (0.0, -3, 1, "a tenth of the square of each foundation's height"),
    "free_cards": (0.5, -3, 6, "each card of a picture that is free or gone"),
    "in_deck": (-2.5, -6, 6, "each card in the stock or its waste"),
    "in_waste": (0.0, -6, 3, "each card in a waste that gives cards back"),
    "in_reserve": (-3.0, -10, 3, "each card in a pile of `clear` that no move adds to, beside the columns"),
    "openings": (0.2, -0.5, 1, "each unseen card that a top card could then score on or pair with"),
    "landings": (0.15, -0.5, 1, "each unseen card that could be built on a top card, or in a space"),
    "scarcity": (-1.0, -15, 2, "for each rank, its cards to score, squared, over the cards that they could score on"),
}
USUAL_WEIGHTS = {name: usual for name, (usual, *_) in _COUNTS.items()}


def building_groups(game: Description) -> set[str]:
    """The groups in play on whose cards others can be built."""
    targets = {name for kind in game.building_kinds if kind.rank != "none" for name in kind.targets}
    return targets & game.columns


def reserves(game: Description) -> set[str]:
    given_cards = {name for kind in game.kinds for name in kind.targets}
    return game.columns.difference(given_cards, game.pictures) if building_groups(game) else set()


def _meaningless(game: Description) -> set[str]:
    builds = bool(building_groups(game))
    has_unseen = game.has_hidden_cards or bool(game.stocks)
    has_tall_piles = bool(game.columns.difference(game.pictures, game.cells))
    hides_in_piles = any(any(game.group(name).down) for name in game.columns.difference(game.pictures))
    by_rank = any(
        kind.suit == "any" and not kind.length and not kind.only and kind.rank != "any" for kind in game.scoring_kinds
    )
    has_foundations = any(kind.suit != "any" and kind.tests_its_target for kind in game.scoring_kinds)
    gives_back = any(game.wastes & set(kind.origins) for kind in game.ordinary_kinds)
    needs = {
        "moves": game.can_be_undone,
        "deals": bool(game.stocks),
        "flips": game.passes not in (1, UNLIMITED),
        "one_run": any(kind.lift.endswith("run") for kind in game.building_kinds)
        and any(kind.turn and game.columns & set(kind.targets) for kind in game.kinds),
        "easy_columns": any(kind.lift.endswith("run") for kind in game.building_kinds),
        "spaces any_space": has_tall_piles,
        "free_cells": bool(game.cells),
        "face_down": game.has_hidden_cards,
        "deep_face_down on_face_down": hides_in_piles,
        "misfits high_joints over_its_place": builds,
        "high_bottoms over_lower over_lower_in_suit": has_tall_piles and not by_rank,
        "breaks": any(kind.lift == "suited run" for kind in game.building_kinds) and game.suits > 1,
        "over_due": has_tall_piles and (has_foundations or by_rank),
        "on_follower": has_tall_piles and by_rank,
        "over_its_rank tall_columns": has_tall_piles,
        "tall_foundations": has_foundations,
        "free_cards": bool(game.pictures),
        "in_deck": gives_back,
        "in_waste": gives_back,
        "in_reserve": bool(reserves(game)),
        "openings": has_unseen and (by_rank or any(kind.partners for kind in game.kinds)),
        "landings": has_unseen and builds,
        "scarcity": by_rank,
    }
    return {name for names, is_met in needs.items() if not is_met for name in names.split()}


def weights_of(game: Description) -> dict[str, Weight]:
    """Those that mean something in this game."""
    meaningless = _meaningless(game)
    return {
        name: Weight(words, low, high, remembers=name in ("openings", "landings", "scarcity"))
        for name, (_, low, high, words) in _COUNTS.items()
        if name not in meaningless
    }
