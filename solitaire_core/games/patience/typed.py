"""A described game's position as text, and the checks that its piles could have come about."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import count, pairwise
from typing import Any

import numpy as np

from solitaire_core.engine.card_sets import UNSEEN
from solitaire_core.engine.cards import NO_CARD, STANDARD_DECK, card_name
from solitaire_core.engine.compiling import kernel
from solitaire_core.engine.loops import NO_MOVE, State
from solitaire_core.errors import InputError, counted, one_of
from solitaire_core.games import typed_positions as typed
from solitaire_core.games.patience import boards, legal, offers, tables
from solitaire_core.games.patience import state as s
from solitaire_core.games.patience.description import BASE, FLIP, Description, Group, MoveRule
from solitaire_core.games.patience.position import all_cards, name_of, pile_names
from solitaire_core.games.patience.words import spoken
from solitaire_core.games.typed_positions import UNKNOWN
from solitaire_core.games.views import NONE_KNOWN, DealtPile, Known, Layout
from solitaire_core.strategies.catalogue import UNLIMITED

_LAST_MOVES = {"progress": offers.ONWARD, "sideways": offers.SIDEWAYS, "back": offers.BACK}
_next_forced_move = kernel(legal.next_forced_move)


def _dealt_face_down(game: Description, group: Group, place: int) -> int:
    """Outside a stock, the last card dealt turns up at once. A named card is face down if it is under one that is."""
    if group.name in game.stocks:
        return group.size
    down = group.face_down(place)
    return down + bool(group.cards) if down > 0 else 0


def layout(game: Description) -> Layout:
    """The cards that the description names are put last in a deal, or first if it could skip a twin instead."""
    order = [pile for pile, _ in tables.dealing_order(game)]
    first = game.deck.unshuffled
    spare_places = count(0 if first else len(order))
    piles = {}
    for pile, (name, (group, place)) in enumerate(zip(pile_names(game), game.piles, strict=True)):
        places = [next(spare_places)] if group.cards else []
        places += [dealt for dealt, target in enumerate(order, first) if target == pile]
        is_a_stock = group.name in game.stocks
        bottom = group.cards[place] if group.cards else ""
        if places:
            listed = places[::-1] if is_a_stock else places
            face_down = _dealt_face_down(game, group, place)
            piles[name] = DealtPile(
                group.name, listed, face_down, is_a_stock, bottom, group.name not in game.clear and not is_a_stock
            )
    widths = {group.name: group.count for group in game.groups}
    return dict(sorted(piles.items(), key=lambda item: (item[1].is_played_to, -widths[item[1].group])))


@lru_cache(maxsize=256)
def _placings(game: Description, kind: MoveRule) -> np.ndarray:
    """Whether a kind of move can put a card (the column) on another or, in the row NO_CARD, in a space."""
    placings = np.zeros((64, 64), bool)
    if not kind.is_ordinary or kind.partners or (kind.beside and kind.lift != "top"):
        placings[:] = True
    elif kind.beside:
        placings[:] = game.fits(kind).any(axis=0)
    else:
        placings[:] = game.fits(kind)
        placings[NO_CARD] = game.for_a_space(kind)
    return placings


def _may_lie_on(game: Description, group: Group) -> np.ndarray:
    """The same for all moves to a group, and for the cards that they carry along."""
    possible = np.zeros((64, 64), bool)
    for kind in (kind for kind in game.kinds if group.name in kind.targets):
        possible |= _placings(game, kind)
        possible[NO_CARD + 1 :] |= kind.lift == "any"
    return possible


def _could_be_face_down(game: Description, piles: list[list[int]]) -> str:
    """With no card marked as face down, the first that may be so. Cards that are built on each other are face up."""
    doubtful = []
    for name, (group, place), cards in zip(pile_names(game), game.piles, piles, strict=True):
        down = 0 if group.name in game.stocks else _dealt_face_down(game, group, place)
        if UNKNOWN in cards[:down]:
            return ""
        builds = [_placings(game, kind) for kind in game.ordinary_kinds if group.name in kind.targets]
        for under, over in pairwise(cards[: down + 1]):
            if not any(placings[under, over] for placings in builds):
                doubtful.append(f"{card_name(under)} in {name}")
    return doubtful[0] if doubtful else ""


def _fault_in_the_face_down(game: Description, pile: int, cards: list[int], face_up: list[int]) -> str:
    group, place = game.piles[pile]
    down = _dealt_face_down(game, group, place)
    hidden = _hidden(face_up)
    if hidden == len(cards) > 0:
        return "has its last card on top, so that is face up and cannot be unknown"
    # Elsewhere, as in a waste, ?? may stand for a card that was seen and is forgotten.
    if group.name in game.columns or cards[:hidden] != face_up[:hidden]:
        if hidden > down:
            return f"has {hidden} face-down cards; it is dealt only {down}"
        if any(face_up[bool(group.cards) : hidden]):
            return "has a face-down card on a face-up one"
    return ""


def _fault_in_the_order(game: Description, pile: int, cards: list[int], hidden: int) -> str:
    """A pile is what is left of the cards that were dealt to it, and then cards that moves put there."""
    group, place = game.piles[pile]
    dealt = group.heights[place] if hidden >= _dealt_face_down(game, group, place) else hidden + 1
    has_lost_its_first = bool(group.cards) and cards[:1] != [STANDARD_DECK.code_of[group.cards[place]]]
    is_never_left = not any(group.name in kind.origins for kind in game.kinds)
    if has_lost_its_first and (is_never_left or hidden):
        return f"must start with {group.cards[place]}"
    if is_never_left and len(cards) < group.heights[place]:
        return f"is dealt {counted(group.heights[place], 'cards')}, and no move takes any from it"
    lengths = {kind.length for kind in game.kinds if group.name in kind.targets}
    if is_never_left and len(lengths) == 1 and min(lengths) and (len(cards) - dealt) % min(lengths):
        return f"has {counted(len(cards), 'cards')}, and cards come to it only {min(lengths)} at a time"
    may_lie_on = _may_lie_on(game, group)
    for row in range(0 if has_lost_its_first else dealt, len(cards)):
        if not may_lie_on[NO_CARD + 1 :].any() and row:
            return f"has {counted(len(cards), 'cards')}, more than it could be dealt or given"
        if cards[row] == UNKNOWN:
            continue
        unders = [name for name, under in game.deck.code_of.items() if may_lie_on[under, cards[row]]]
        if not row:
            if not may_lie_on[NO_CARD, cards[0]]:
                return f"cannot start with {card_name(cards[0])}: no move puts that in a space there"
        elif cards[row - 1] == UNKNOWN and row > _dealt_face_down(game, group, place) and len(unders) == 1:
            return f"can only have {unders[0]} under {card_name(cards[row])}, so name that"
        elif cards[row - 1] != UNKNOWN and not may_lie_on[cards[row - 1], cards[row]]:
            return f"has {card_name(cards[row])} on {card_name(cards[row - 1])}, where no move could have put it"
    return ""


def _fault_in_a_picture(game: Description, pile: int, piles: list[list[int]], face_up: list[int]) -> str:
    group, place = game.piles[pile]
    over = [pile_names(game)[other] for other in game.covering(pile) if piles[other]]
    if len(face_up) > 1:
        return "is one card of a picture, and cannot hold more"
    if over and not face_up:
        return f"is empty, but its card could not have left while {over[0]} lay on it"
    if face_up and (face_up[0] == UNKNOWN) != bool(over and group.down[place]):
        return "is face up, so name its card" if face_up[0] == UNKNOWN else "is still face down, so write ?? or <8S>"
    return ""


def _fault_in_the_base(game: Description, group: Group, piles: list[list[int]]) -> str:
    """If one card set the base and only that rank starts a pile, all piles start alike."""
    starting = {
        kind.space if kind.is_ordinary and kind.tests_its_target else "any"
        for kind in game.kinds
        if group.name in kind.targets
    }
    bottoms = [card_name(piles[pile][0]) for pile in game.piles_in([group.name]) if piles[pile] and piles[pile][0]]
    if starting - {"none"} == {BASE} and group.size == 1 and len({card[0] for card in bottoms}) > 1:
        return f"The {spoken(group.name)} start with {' '.join(bottoms)}, and must all start with one rank."
    return ""


def _hidden(face_up: list[int]) -> int:
    return max((row + 1 for row, card in enumerate(face_up) if card == UNKNOWN), default=0)


def _check_the_groups(game: Description, piles: list[list[int]]) -> None:
    if unnamed := Counter(game.named_cards) - Counter(card_name(card) for pile in piles for card in pile if card):
        raise InputError(f"{min(unnamed)} is laid out before the deal, so it cannot be unknown. Name it.")
    for group in game.groups:
        if fault := _fault_in_the_base(game, group, piles):
            raise InputError(fault)
        feeding = [other for other in game.groups if group.name in game.reachable(other.name, game.kinds)]
        held = sum(len(piles[pile]) for pile in game.piles_in([other.name for other in feeding]))
        if held > (dealt := sum(other.size for other in feeding)):
            names = " and the ".join(spoken(other.name) for other in feeding)
            raise InputError(
                f"There are {held} cards in the {names}, more than the {dealt} that could be dealt or given."
            )


def _faults(game: Description, piles: list[list[int]], face_up: list[list[int]]) -> Iterator[str]:
    for pile, (name, (group, place)) in enumerate(zip(pile_names(game), game.piles, strict=True)):
        if group.is_open and piles[pile][-1:] == [UNKNOWN]:
            yield f"The pile '{name}' is open, so name its top card, which comes last."
        if group.picture and (fault := _fault_in_a_picture(game, pile, piles, face_up[pile])):
            yield f"The pile '{name}' {fault}."
        if group.name in game.stocks or group.picture:
            continue
        fault = _fault_in_the_face_down(game, pile, piles[pile], face_up[pile])
        if fault := fault or _fault_in_the_order(game, pile, piles[pile], _hidden(face_up[pile])):
            marks = ", and write a face-down one as <8S> or ??" if _dealt_face_down(game, group, place) else ""
            yield f"The pile '{name}' {fault}. List all of a pile's cards, from its bottom one{marks}."


def _needs_the_pass(game: Description, piles: list[list[int]]) -> bool:
    """Flipping a deck that one deal turns whole shows nothing new. A deck that is whole and unseen is in pass 1."""
    (deal,) = (kind for kind in game.moves if kind.passes != 1)
    (stock,) = game.piles_in(deal.sources)
    (waste,) = game.piles_in(deal.targets)
    unturned = piles[stock][:-1] if game.piles[stock][0].is_open else piles[stock]
    is_whole_and_unseen = len(piles[stock]) == game.piles[stock][0].size and set(unturned) == {UNKNOWN}
    if is_whole_and_unseen and not any(game.piles[waste][0].down):
        return False
    others = [kind for kind in game.kinds if kind != deal and kind.name != FLIP]
    has_other_uses = any(
        deal.targets[0] in (*kind.targets, kind.beside) or deal.sources[0] in kind.origins for kind in others
    )
    return has_other_uses or len(piles[stock] + piles[waste]) > deal.turn


def _laid(game: Description, empty: State, piles: list[list[int]], face_up: list[list[int]]) -> tuple[State, Known]:
    """A face-down card is laid as unseen, unless every player knows it from the description."""
    places = count(len(game.named_cards))
    laid, hidden = [], []
    known: dict[int, int] = {}
    for (group, _), cards, ups in zip(game.piles, piles, face_up, strict=True):
        pile = list(cards)
        for row, card in enumerate(cards):
            if ups[row] == UNKNOWN and not (row == 0 and card and card_name(card) in group.cards):
                place = next(places)
                pile[row] = UNSEEN + place
                known |= {place: card} if card else {}
        laid.append(pile)
        hidden.append(max(len(cards) - group.is_open, 0) if group.name in game.stocks else _hidden(ups))
    state = empty.copy()
    tables.lay(state, game, laid, hidden)
    return state, known


def read(game: Description, empty: State, text: str) -> tuple[State, Known]:
    """`empty` is a state of this game with no card laid."""
    names = pile_names(game)
    others = [label for label in boards.OTHER_LABELS if game.passes != 1 or label not in typed.PASS_LABELS]
    lines = typed.labelled_lines(boards.with_our_labels(game, text), (*names, *others))
    piles = [typed.cards_on(lines[name]) for name in names]
    face_up = [typed.face_up_cards_on(lines[name]) for name in names]
    for stock in game.piles_in(game.stocks):
        if game.piles[stock][0].is_open:
            face_up[stock][-1:] = piles[stock][-1:]
    typed.check_is_the_deck(dict(zip(names, piles, strict=True)), _faults(game, piles, face_up), game.deck)
    _check_the_groups(game, piles)
    if (line := lines["face down"]).number:
        one_of(f"word on line {line.number}:", line.text, ["none"])
        if any(UNKNOWN in face_up[pile] for pile in game.piles_in(game.columns)):
            raise InputError(f"Line {line.number} says that no card is face down, but some are. Leave it out.")
    elif doubtful := _could_be_face_down(game, face_up):
        raise InputError(
            f"Is {doubtful} face down? Cards are dealt so there, and no column has one marked. Write each "
            "face-down card as <8S>, or as ?? if it is unknown. If all are face up, add the line 'face down: none'."
        )
    state, known = _laid(game, empty, piles, face_up)
    table = state["table"]
    if game.passes != 1:
        limit = None if game.passes == UNLIMITED else int(game.passes)
        is_needed = _needs_the_pass(game, piles)
        table["pass_number"], table["moved"], table["retrying"] = typed.read_the_pass(lines, limit, is_needed)
    if (line := lines["last move"]).number:
        table["last_step"] = _LAST_MOVES[one_of(f"word on line {line.number}:", line.text, _LAST_MOVES)]
    if (move := _next_forced_move(state["rules"], table)) != NO_MOVE:
        card = name_of(game, s.card_in(move))
        kind = game.kinds[s.kind_in(move)]
        where = f"{'with' if kind.partners else 'to'} {names[s.target_in(move)]}"
        raise InputError(f"{card} has the forced move '{kind.name}', {where}. Make that first.")
    return state, known


def write(game: Description, state: State, known: Known = NONE_KNOWN) -> str:
    table = state["table"]
    lines: dict[str, Any] = {}
    if game.passes != 1:
        lines |= typed.pass_lines(int(table["pass_number"]), bool(table["moved"]), bool(table["retrying"]))
    if table["last_step"] >= offers.SIDEWAYS:
        lines["last move"] = ["back" if table["last_step"] == offers.BACK else "sideways"]
    face_up = []
    for pile, (name, codes) in enumerate(zip(pile_names(game), all_cards(game, state), strict=True)):
        group, place = game.piles[pile]
        marked = 0 if group.name in game.stocks else min(table["hidden"][pile], _dealt_face_down(game, group, place))
        cards = [game.faces[code % 64] if code < UNSEEN else known.get(code - UNSEEN, UNKNOWN) for code in codes]
        lines[name] = [typed.card_text(card, row < marked or codes[row] >= UNSEEN) for row, card in enumerate(cards)]
        face_up.append([UNKNOWN] * marked + cards[marked:])
    if _could_be_face_down(game, face_up):
        lines["face down"] = ["none"]
    return typed.written(lines)
