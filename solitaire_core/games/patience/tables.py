"""A description as the tables that the kernels read, and piles of cards as a table."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from solitaire_core.engine.card_sets import UNSEEN, stored
from solitaire_core.engine.cards import ACE, KING, NO_CARD, STANDARD_DECK
from solitaire_core.engine.compiling import Record
from solitaire_core.engine.loops import State
from solitaire_core.games.patience.description import BASE, CARDS, LIFTS, Description, MoveRule
from solitaire_core.games.patience.state import NO_LIMIT, STATE, spot_of
from solitaire_core.strategies.catalogue import UNLIMITED


def set_of(members: Iterable[int]) -> int:
    return sum(1 << int(member) for member in members)


def as_sets(holds: np.ndarray) -> np.ndarray:
    """Each row of truths, by code, as a set of codes."""
    return holds @ (1 << np.arange(64))


def set_of_groups(game: Description, names: Iterable[str]) -> int:
    return set_of(game.groups.index(game.group(name)) for name in names)


def _is_the_same_either_way(game: Description, kind: MoveRule) -> bool:
    """Whether a pair could be taken in either order, and nothing ever depends on which card lies on top."""
    fits = game.fits(kind)
    is_read = kind.targets[0] in game.groups_that_matter
    return kind.sources == kind.partners and not kind.only and not is_read and (fits == fits.T).all()


def _add_tests(rules: Record, game: Description, number: int, kind: MoveRule) -> None:
    fits = game.fits(kind)
    fits[NO_CARD] = game.for_a_space(kind)
    rules["takes"][number] = as_sets(fits)
    rules["goes_on"][number] = as_sets(fits.T)
    rules["only"][number] = as_sets(game.of_rank(kind.only))
    placed = rules["takes"][number] & rules["only"][number]
    places = rules["goes_on"][number] * game.of_rank(kind.only)
    for name in kind.targets:
        rules["settles"][game.groups.index(game.group(name))] |= placed if kind.tests_its_target else -1
    if kind in game.building_kinds:
        rules["builds"] |= placed
        rules["places"] |= places
    if kind in game.scoring_kinds:
        rules["followers"] |= placed
        rules["leaders"] |= places
    if kind.partners:
        rules["partners"] |= placed | places
    if kind in game.gathering_kinds:
        rules["joins"] |= rules["goes_on"][number] & rules["suit"]


def _add_kind(rules: Record, game: Description, number: int, kind: MoveRule) -> None:
    for field in ("sources", "targets", "tested"):
        rules[field][number] = set_of(game.piles_in(getattr(kind, field)))
    rules["turn"][number] = kind.turn
    rules["no_spaces"] |= kind.no_spaces << number
    if not kind.is_ordinary:
        rules["dealing"] |= 1 << number
        return
    traits = {
        "ordinary": True,
        "forced": kind.forced,
        "scoring": kind in game.scoring_kinds,
        "chaining": kind in game.scoring_kinds and kind.length <= 1,
        "only_shifting": kind.sources == kind.targets and len(kind.sources) == 1 and not game.gathering_kinds,
        "beside": kind.beside,
        "pairs": kind.partners,
        "either_way": _is_the_same_either_way(game, kind),
        "based": kind.space == BASE,
        "gathering": kind in game.gathering_kinds,
    }
    for trait, holds in traits.items():
        rules[trait] |= bool(holds) << number
    rules["reaches_far"] |= bool(kind.forced or kind.length or kind.space == BASE or not kind.tests_its_target)
    rules["source_groups"][number] = set_of_groups(game, kind.sources)
    rules["lift"][number] = LIFTS.index(kind.lift)
    rules["length"][number] = kind.length
    _add_tests(rules, game, number, kind)


def _add_cards(rules: Record, game: Description) -> None:
    faces, is_a_card = game.faces, game.of_rank("")
    both_are_cards = is_a_card & is_a_card[:, None]
    rules["ace_rank"] = KING + 1 if game.aces == "high" else ACE
    heights = np.where(faces % 16 == ACE, rules["ace_rank"], faces % 16)
    rules["face"] = faces
    rules["twins"] = as_sets(both_are_cards & (faces == faces[:, None]))
    rules["suit"] = as_sets(both_are_cards & (faces // 16 == faces[:, None] // 16))
    rules["lower"] = as_sets(both_are_cards & (heights < heights[:, None]))


def _add_piles(rules: Record, game: Description) -> None:
    closed = [name for name in game.stocks if not game.group(name).is_open]
    groups = {"clear": game.clear, "stocks": game.stocks, "closed": closed, "columns": game.columns}
    for field, names in (groups | {"pictures": game.pictures, "cells": game.cells}).items():
        rules[field] = set_of(game.piles_in(names))
    rules["piles"] = set_of(range(len(game.piles)))
    rules["groups"] = set_of(range(len(game.groups)))
    rules["clear_groups"] = set_of_groups(game, game.clear)
    rules["column_groups"] = set_of_groups(game, game.columns)
    for pile, (group, _) in enumerate(game.piles):
        far = [other.name for other in game.groups if game.is_one_way(group.name, other.name)]
        rules["group"][pile] = game.groups.index(group)
        rules["same_group"][pile] = set_of(game.piles_in([group.name]))
        rules["one_way"][pile] = set_of(game.piles_in(far))
        rules["covered_by"][pile] = set_of(game.covering(pile))
        rules["covers"][game.covering(pile)] |= 1 << pile
        rules["beneath"][game.covering(pile)] |= 1 << pile | rules["beneath"][pile]


def _scores_in_any_order(game: Description) -> bool:
    has_one_home = len({kind.targets for kind in game.scoring_kinds}) == 1
    return has_one_home and all(map(game.builds_foundations, game.scoring_kinds)) and not game.has_twins


def without_cards(game: Description) -> State:
    state = np.zeros(1, STATE)[0]
    rules = state["rules"]
    rules["key"] = int.from_bytes(hashlib.blake2b(game.text.encode(), digest_size=8).digest(), signed=True)
    rules["size"], rules["has_twins"], rules["leave"] = game.size, game.has_twins, game.leave
    rules["passes"] = NO_LIMIT if game.passes == UNLIMITED else game.passes
    rules["named"] = stored(_numbered(game, [STANDARD_DECK.encode(game.named_cards)])[0])
    rules["scores_in_any_order"] = _scores_in_any_order(game)
    _add_cards(rules, game)
    _add_piles(rules, game)
    for number, kind in enumerate(game.kinds):
        _add_kind(rules, game, number, kind)
    return state


def dealing_order(game: Description) -> list[tuple[int, bool]]:
    """For each card dealt, its pile and whether it is face up."""
    order = []
    for group in game.groups:
        for row, (place, pile) in product(range(max(group.heights)), enumerate(game.piles_in([group.name]))):
            if row < group.down[place] + group.up[place]:
                order.append((pile, row >= group.face_down(place) and group.name not in game.stocks))
    return order


def _deck(game: Description) -> list[int]:
    return [64 * deck + code for deck in range(game.decks) for code in CARDS.tolist()]


def _numbered(game: Description, piles: Iterable[Iterable[int]]) -> list[list[int]]:
    """Give each seen card the next number that shows its face."""
    free: dict[int, list[int]] = {}
    for card in _deck(game):
        free.setdefault(game.faces[card % 64], []).append(card)
    return [[face if face >= UNSEEN else free[face].pop(0) for face in pile] for pile in piles]


def lay(state: State, game: Description, faces: Sequence[Sequence[int]], hidden: Sequence[int] = ()) -> None:
    """Fill an empty table with piles, each from its bottom card.

    So many cards of each are `hidden`. By default those are a stock's, and all that lies under an unseen card.
    """
    table, piles = state["table"], _numbered(game, faces)
    face_up, tops = [], []
    for pile, cards in enumerate(piles):
        last_unseen = max((row + 1 for row, card in enumerate(cards) if card >= UNSEEN), default=0)
        usual = len(cards) if game.piles[pile][0].name in game.stocks else last_unseen
        down = hidden[pile] if hidden else usual
        for row, card in enumerate(cards):
            table["under"][card] = cards[row - 1] if row else NO_CARD
            if card < UNSEEN:
                table["spot"][card] = spot_of(pile, row)
        table["top"][pile] = cards[-1] if cards else NO_CARD
        table["size"][pile], table["hidden"][pile] = len(cards), down
        face_up += cards[down:]
        if not cards:
            table["empty"] |= 1 << pile
        elif any(piles[other] for other in game.covering(pile)):
            table["covered"] |= 1 << pile
        else:
            table["bared"] |= (down == len(cards)) << pile
            tops.append(cards[-1])
    for number, group in enumerate(game.groups if piles else ()):
        table["in_group"][number] = stored(card for pile in game.piles_in([group.name]) for card in piles[pile])
    table["face_up"] = stored(face_up)
    table["tops"] = stored(tops)
    table["unseen"] = stored(set(_deck(game)).difference(*piles))
    table["left"] = sum(table["size"][game.piles_in(game.clear)].tolist())
    table["pass_number"] = 1


def lay_the_opening(state: State, game: Description) -> None:
    """Lay all but the cards that are dealt face up, which differ from deal to deal. Those are counted already."""
    piles = [[STANDARD_DECK.code_of[card] for card in group.cards[place : place + 1]] for group, place in game.piles]
    order = dealing_order(game)
    heights = list(map(len, piles))
    for place, (pile, is_face_up) in enumerate(order):
        state["rules"]["dealt_to"][place] = spot_of(pile, heights[pile]) if is_face_up else -1
        heights[pile] += 1
        if not is_face_up:
            piles[pile].append(UNSEEN + len(game.named_cards) + place)
    for stock in game.piles_in(game.stocks):
        piles[stock].reverse()
    lay(state, game, piles)
    table = state["table"]
    table["size"][: len(heights)] = heights
    table["empty"] &= ~set_of({pile for pile, _ in order})
    table["covered"] = set_of(pile for pile in range(len(piles)) if game.covering(pile))
    table["bared"] &= state["rules"]["stocks"]
    table["left"] = sum(group.size for group in game.groups if group.name in game.clear)
