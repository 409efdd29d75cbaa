"""Telling from a description alone that no deal can be won."""

from functools import lru_cache

import numpy as np

from solitaire_core.engine.cards import STANDARD_DECK
from solitaire_core.games.patience.description import CARDS, Description, Group, MoveRule


@lru_cache(maxsize=1024)
def why_unwinnable(game: Description) -> str:
    """Why no deal can be won, if the description makes that plain. It is never said of a game that can be won."""
    filled = {group.name for group in game.groups if group.size}
    usable = list[MoveRule]()
    for _ in game.kinds:
        usable = [kind for kind in game.kinds if filled & set(kind.sources) and _can_place(game, kind, filled)]
        filled |= {target for kind in usable for target in kind.targets}
    cause = _trapped_cards(game, usable) or _lack_of_room(game, usable)
    if not cause:
        return ""
    idle = [kind.name for kind in game.moves if kind not in usable]
    advice = f" The move '{idle[0]}' can never be made: check its space and its rank." if idle else ""
    return f"{game.name} cannot be won: {cause}{advice}"


def _trapped_cards(game: Description, usable: list[MoveRule]) -> str:
    trapped = [group for group in game.groups if group.size and game.reachable(group.name, usable) <= set(game.clear)]
    if sum(group.size for group in trapped) <= game.leave:
        return ""
    return f"no moves take the cards of {' and '.join(group.name for group in trapped)} out of the groups in clear."


def _lack_of_room(game: Description, usable: list[MoveRule]) -> str:
    outside = [group for group in game.groups if group.name not in game.clear]
    rooms, arrivals = zip(*(_room_in(game, group, usable) for group in outside), strict=True)
    room = min(sum(rooms), sum(group.size for group in outside) + np.any(arrivals, axis=0).sum())
    if game.size - room <= game.leave:
        return ""
    names = " and ".join(group.name for group in outside)
    return (
        f"a win needs {game.size - game.leave} cards outside the groups in clear, and {names} can hold at most {room}. "
        "Check the count of those piles, and the tests of the moves to them."
    )


def _room_in(game: Description, group: Group, usable: list[MoveRule]) -> tuple[int, np.ndarray]:
    """The most cards that a group could hold in any deal, and which cards of the deck could be moved to it."""
    arriving = [kind for kind in usable if group.name in kind.targets]
    if any(not kind.is_ordinary or not kind.tests_its_target or kind.lift == "any" for kind in arriving):
        return game.size, np.ones(game.size, bool)  # These bring cards that no test holds back.
    deck = np.tile(CARDS, game.decks)
    fits = np.zeros((game.size, game.size), bool)
    fills_a_space = np.zeros(game.size, bool)
    for kind in arriving:
        fits |= game.fits(kind)[np.ix_(deck, deck)]
        fills_a_space |= game.for_a_space(kind)[deck]
    may_follow, tallest = _piles_built(fits)
    can_be_emptied = any(group.name in kind.origins for kind in usable)
    room, arrivals = 0, np.zeros(game.size, bool)
    for place, height in enumerate(group.heights):
        first = fills_a_space & (can_be_emptied or not height)  # the cards that may start this pile afresh
        dealt_top = np.full(game.size, height > 0)
        if group.cards and height == 1:
            dealt_top = np.equal(game.faces[deck], STANDARD_DECK.code_of[group.cards[place]])
        room += max(tallest[first].max(initial=0), height - 1 + tallest[dealt_top].max(initial=0))
        arrivals |= first | may_follow[first | dealt_top].any(axis=0)
    return room, arrivals


def _piles_built(fits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each card, those that could come to lie above it, and a limit on the size of a pile built from it."""
    may_follow = fits.copy()
    for card in range(len(fits)):
        may_follow[may_follow[:, card]] |= may_follow[card]
    reach = may_follow | np.eye(len(fits), dtype=bool)
    tallest = np.zeros(len(fits), int)
    for card in np.argsort(reach.sum(axis=1)):
        # Cards that could each follow the other may all be used, before a card from which there is no way back.
        circle = reach[card] & reach[:, card]
        tallest[card] = circle.sum() + tallest[reach[card] & ~circle].max(initial=0)
    return may_follow, tallest


def _can_place(game: Description, kind: MoveRule, filled: set[str]) -> bool:
    has_a_match = bool(game.fits(kind)[:, game.of_rank(kind.only)].any() and filled.intersection(kind.tested))
    return not kind.is_ordinary or kind.space != "none" or has_a_match
