"""A described game's position as people see it: its piles by name, and its moves in words."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np

from solitaire_core.engine.card_sets import UNSEEN, members
from solitaire_core.engine.cards import ACE, KING, STANDARD_DECK, card_name
from solitaire_core.engine.loops import State
from solitaire_core.errors import counted
from solitaire_core.games import typed_positions as typed
from solitaire_core.games.patience import state as s
from solitaire_core.games.patience import tables
from solitaire_core.games.patience.description import FLIP, Description, MoveRule
from solitaire_core.games.patience.words import spoken


def name_of(game: Description, card: int) -> str:
    return card_name(game.faces[card % 64]) if card < UNSEEN else typed.UNSEEN


@lru_cache(maxsize=256)
def pile_names(game: Description) -> list[str]:
    """A pile of the group "columns" is "column 3", unless the singular is another group's name."""
    names, taken = [], {group.name for group in game.groups}
    for group, place in game.piles:
        singular = re.sub(r"(?<=[^s_])s$", "", group.name)
        word = spoken(group.name if singular in taken else singular)
        names.append(f"{word} {place + 1}" if group.count > 1 else spoken(group.name))
    return names


def all_cards(game: Description, state: State) -> list[list[int]]:
    """Each pile, from its bottom card."""
    under, piles = state["table"]["under"].tolist(), []
    for card in state["table"]["top"][: len(game.piles)].tolist():
        pile = []
        while card:
            pile.append(card)
            card = under[card]
        piles.append(pile[::-1])
    return piles


def _names(game: Description, cards: list[int]) -> list[str]:
    return [name_of(game, card) for card in cards]


def _forced(game: Description, before: State, after: State, moved: list[int], targets: list[int]) -> str:
    """Where forced moves took cards. Those that were `moved` on purpose went to the `targets`."""
    old = all_cards(game, before)
    cards = all_cards(game, after)
    arrivals: dict[str, list[str]] = {}
    for pile in game.piles_in({group for kind in game.kinds if kind.forced for group in kind.targets}):
        lay_there = set(old[pile]).difference(moved) | set(moved if pile in targets else ())
        # A card that has only been turned up has a new number, at its old height.
        turned = {card for card, was in zip(cards[pile], old[pile], strict=False) if was >= UNSEEN}
        if new := [card for card in cards[pile] if card not in lay_there | turned]:
            arrivals.setdefault(spoken(game.piles[pile][0].name), []).extend(_names(game, new))
    return "".join(f"; then {' '.join(names)} to {group}" for group, names in arrivals.items())


def _narrate_a_deal(game: Description, kind: MoveRule, before: State, after: State | None) -> tuple[str, list[int]]:
    text = f"Deal ({kind.name})" if sum(bool(other.turn) for other in game.kinds) > 1 else "Deal"
    if after is None:
        return text, []
    old, new = before["table"], after["table"]
    (stock,) = game.piles_in(kind.sources)
    is_new = set(members(new["face_up"])).difference(members(old["face_up"])) | {int(old["top"][stock])}
    piles = all_cards(game, after)
    shown = [card for pile in piles for card in pile if card in is_new and card not in piles[stock]]
    # Forced moves may have uncovered further cards, which a state cannot tell from the dealt ones.
    if (new["hidden"] != old["hidden"]).sum() > 1:
        text += ", which shows"
    return " ".join([text, *_names(game, shown)]), shown


def _narrate_a_move(game: Description, before: State, move: int) -> tuple[str, list[int]]:
    kind = game.kinds[s.kind_in(move)]
    card = s.card_in(move)
    target = s.target_in(move)
    names = pile_names(game)
    piles = all_cards(game, before)
    source = int(before["table"]["spot"][card]) >> 7
    moved = piles[source][piles[source].index(card) :]
    start, end = game.piles[source][0].name, game.piles[target][0].name
    alike = [
        other for other in game.chosen_kinds if start in other.sources and end in (other.partners or other.targets)
    ]
    which = f" ({kind.name})" if len(alike) > 1 else ""
    subject = name_of(game, card)
    if kind.partners:
        partner = piles[target][-1]
        return f"Pair {subject} from {names[source]} with {name_of(game, partner)} from {names[target]}{which}", [
            card,
            partner,
        ]
    if len(moved) > 1:  # Twins in one pile differ only by the cards on them.
        subject += f" and the {counted(len(moved) - 1, 'cards') if game.has_twins else 'cards'} on it"
    return f"Move {subject} from {names[source]} to {names[target]}{which}", moved


def narrate(game: Description, before: State, move: int, after: State | None) -> tuple[str, list[str]]:
    kind = game.kinds[s.kind_in(move)]
    if kind.name == FLIP:
        return f"Flip the {spoken(kind.sources[0])} over for pass {before['table']['pass_number'] + 1}", []
    text, moved = _narrate_a_deal(game, kind, before, after) if kind.turn else _narrate_a_move(game, before, move)
    if after is not None:
        targets = game.piles_in(kind.targets) if kind.turn or kind.partners else [s.target_in(move)]
        text += _forced(game, before, after, moved, targets)
    return text, _names(game, moved)


def why_lost(game: Description, state: State) -> str:
    stocked = any(state["table"]["size"][pile] for pile in game.piles_in(game.stocks))
    return "The strategy has no move" + (", and no rule that deals here." if stocked else ".")


def _groups(game: Description, state: State) -> dict[str, tuple[tuple[str, ...], ...]]:
    groups: dict[str, tuple[tuple[str, ...], ...]] = {group.name: () for group in game.groups}
    for (group, _), cards in zip(game.piles, all_cards(game, state), strict=True):
        groups[group.name] += (tuple(_names(game, cards)),)
    return groups


def _seen(game: Description, state: State) -> tuple[str, ...]:
    faces = [game.faces[card % 64] for pile in all_cards(game, state) for card in pile if card < UNSEEN]
    return tuple(map(card_name, sorted(faces)))


def fields(game: Description) -> dict[str, Callable[[State], Any]]:
    return {
        "piles": partial(_groups, game),
        "pass_number": lambda state: int(state["table"]["pass_number"]),
        "seen": partial(_seen, game),
    }


def opening_features(game: Description, deals: np.ndarray) -> dict[str, np.ndarray]:
    for named in STANDARD_DECK.encode(game.named_cards):
        is_skipped = np.arange(deals.shape[1]) == (deals == named).argmax(axis=1)[:, None]
        deals = deals[~is_skipped].reshape(len(deals), -1)
    ranks = deals & 15
    is_face_up = np.array([is_face_up for _, is_face_up in tables.dealing_order(game)], bool)
    return {
        f"{side}_{name}": (ranks[:, among] == rank).sum(axis=1)
        for side, among in (("showing", is_face_up), ("hidden", ~is_face_up))
        for name, rank in (("aces", ACE), ("kings", KING))
    }
