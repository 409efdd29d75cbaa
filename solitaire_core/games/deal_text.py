"""The deals in a text. Keep the lines that hold cards, gather them into decks, and put each in dealing order."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, pairwise, permutations

from solitaire_core.engine.cards import RANKS, Deck, card_names
from solitaire_core.errors import InputError, counted, shorten
from solitaire_core.files import reading, tables
from solitaire_core.games import microsoft
from solitaire_core.games.deal_forms import DIGITS, is_klondikes
from solitaire_core.games.game import Game
from solitaire_core.games.typed_positions import TypedLine, label_of, typed_line
from solitaire_core.games.views import DealtPile, Layout

_COMMENT = re.compile(rf"^\s*#\d.*|{tables.COMMENT_SIGN}(?!\d).*")  # "Deal #3" has none.
_GAME_NUMBER = re.compile(r"\W*((deal|game|seed|hand|deck|board)\W*(no|number)?\W*)?\d+[\s.:)=*-]*", re.IGNORECASE)
_INDEX = re.compile(r'\W*(\d+)"?[.),;\s|]')
_ROW = re.compile(r'(?!\W*0\W+1\W+2\W+3|\W*1\W+2\W+3\W+4)\W*\d+"?[,;\t|]')  # It has an index. A header may count too.
_ERROR_VALUE = re.compile(rf'"?({tables.SPREADSHEET_ERROR}|nan\b|NaN\b|<NA>)')  # pandas writes the last three.
_DIGITS_IN_A_ROW = re.compile(r"(?<!\d)(\d{3} ?){20,}")
_JSON = json.JSONDecoder(object_pairs_hook=reading.plain_keys)
_SOLVITAIRE_LABELS = {
    "hole": "foundations",
    "foundations": "foundations",
    "reserve": "reserve",
    "waste": "waste",
    "cells": "cells",
}
_LETTERED = {
    f"{n:{width}}{suit}": rank + suit for n, rank in enumerate(RANKS, 1) for suit in "CDHS" for width in ("", "02")
}
_BY_DIGITS = {digits: card for card, digits in DIGITS.items()}


def _spell_digits(run: re.Match[str]) -> str:
    return "".join(f" {_BY_DIGITS.get(digits, digits)} " for digits in re.findall(r"\d{3}", run[0]))


def _refuse(line: TypedLine, cause: str) -> InputError:
    return InputError(f"line {line.number}: {cause}.")


def _is_out_of_order(header: str) -> bool:
    """Whether it numbers a deal's cards in another order, as sorting "card1", "card2" and "card10" does."""
    numbers = [int(digits) for digits in re.findall(r"\d{1,3}", header)]
    return len(set(numbers)) > 40 and numbers != sorted(numbers)


def _json_lines(value: object) -> list[str]:
    """JSON as the lines that a person would type."""
    if isinstance(value, dict) and isinstance(value.get("tableau_piles"), list):  # Solvitaire's
        talon = card_names(re.sub("[<>]", "", str(value.get("stock", ""))))[::-1]
        others = [f"{label}: {value[key]}" for key, label in _SOLVITAIRE_LABELS.items() if value.get(key)]
        return [
            *(f": {pile}" for pile in value["tableau_piles"]),
            *others,
            f"talon: {' '.join(talon)}" if talon else "",
        ]
    if not isinstance(value, list | dict):
        return [str(value)]
    items = list(value.values()) if isinstance(value, dict) else value
    large = [item for item in items if isinstance(item, list | dict) or len(str(item)) > 90]
    if not large:
        if isinstance(value, dict) and _is_out_of_order(" ".join(value)):
            raise ValueError("the cards are not in the order of their keys. Put them in dealing order")
        return ["\t".join(map(str, items))]
    return [line for item in (large if isinstance(value, dict) else items) for line in _json_lines(item)]


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    number, start = 1, 0
    while start < len(text):
        if opening := tables.JSON_OPENING.match(text, start):
            with reading.parsing(f"line {number}", "JSON", text):
                value, end = _JSON.raw_decode(text, opening.end())
                reading.check_depth(value)
                lines = _json_lines(value)
        else:
            end = text.find("\n", start) + 1 or len(text)
            line = _COMMENT.sub("", text[start:end]) if text.find("#", start, end) >= 0 else text[start:end]
            lines = line.split("], [")  # Python prints a list of lists so.
        yield from ((number, line.strip()) for line in lines)
        number += text.count("\n", start, end)
        start = end


def _read_line(game: Game, spellings: set[str], number: int, line: str) -> TypedLine | None:
    """A whole deal, a part of one, or a line of text, which has no `names`. An empty row or pile is None."""
    size = game.deck.dealt
    if len(words := card_names(line)) == size and spellings.issuperset(words):
        return TypedLine(number, "", line, words)
    if _DIGITS_IN_A_ROW.search(line) and is_klondikes(game.view.layout):
        line = _DIGITS_IN_A_ROW.sub(_spell_digits, line)
    # In a row of a table, the deal is in one cell or in a run of cells.
    parts = (card_names(part) for part in [line.replace(":", " "), *re.split("[,;\t|:]", line)] if len(part) > size)
    runs = {tuple(run) for part in parts for is_card, run in groupby(part, spellings.__contains__) if is_card}
    deals = [list(run) for run in runs if len(run) == size]
    if len(deals) > 1:
        raise InputError(f"line {number}: this row holds several deals. Give each a line of its own.")
    if deals:
        return TypedLine(number, "", line, deals[0])
    index = _INDEX.match(line)
    pile = typed_line(number, f"{index[1]}:{line[index.end() :]}" if index else line)
    if pile.label == "foundations" and re.search(r"[CDHS]-\w", " ".join(pile.names)):
        raise _refuse(
            pile, "cards are on the foundations, so this is a game in progress and not a deal. Give it as a position"
        )
    if 2 * sum(name in spellings for name in pile.names) > min(len(pile.names), size):
        return pile._replace(label="") if re.match(r"(deal|game|seed)\b", pile.label) else pile
    is_empty = not index and not re.search(r"\w", "".join(pile.names)) and not re.match(r"deal|game", pile.label)
    return None if is_empty else TypedLine(number, "", line, [])


def _no_deal(deck: Deck, line: TypedLine, headings: Iterable[TypedLine]) -> InputError:
    if header := next((each for each in headings if tables.heads_results(each.text)), None):
        return _refuse(header, "this is a table of results, with a row of no cards. Give the deals' file, or seed")
    if _GAME_NUMBER.fullmatch(line.text):
        advice = "Write Microsoft's as ms:617, or have that program write out the cards. Put # before a label"
        return _refuse(line, f"{line.text[:60]!r} is a game number, and each program shuffles in its own way. {advice}")
    return _refuse(line, f"{shorten(line.text)!r} holds no deal. Cards are written like {deck.cards[0]}")


def without_header_and_index(text: str) -> str:
    """The entries of a typed list, or of a table of one column. An index must count from 0 or 1."""
    rows = [line for _, line in numbered_lines(text) if line]
    if rows and re.fullmatch(r"\D*|\W*0", rows[0]) and not _ERROR_VALUE.match(rows[0]):
        rows.pop(0)  # pandas heads a Series with 0.
    first = 0 if rows and rows[0].startswith("0") else 1
    for place, row in enumerate(rows):
        if (index := _INDEX.match(row)) and index[1] == str(first + place) and row[index.end() :]:
            rows[place] = row[index.end() :]
    return "\n".join(rows)


def _lines_of_cards(game: Game, text: str) -> Iterator[TypedLine]:
    """Any title, header or label may stand above the first deal. Later, only one with the same words may."""
    deck = game.deck
    spellings = {*deck.cards, *(numbered for numbered, card in _LETTERED.items() if card in deck.code_of)}
    lines = filter(None, (_read_line(game, spellings, number, line) for number, line in numbered_lines(text)))
    headings: dict[str, TypedLine] = {}
    has_begun = False
    for line, following in pairwise(chain(lines, [typed_line(0, "")])):
        if line.names:
            has_begun = True
            yield line
            continue
        if _is_out_of_order(line.text):
            raise _refuse(line, "the columns are not in the order of their numbers. Put them in dealing order")
        if microsoft.MENTION.search(line.text) and not 0 < len(following.names) < deck.dealt:
            raise _refuse(
                line,
                f"{shorten(line.text)!r} may be a label, or name Microsoft's deals. Put # before a label. "
                "Give Microsoft's numbers with nothing else, as in 'ms:617, ms:1-10'",
            )
        words = re.sub(r"[\W\d]", "", line.text.lower())
        labels_nothing = _GAME_NUMBER.fullmatch(line.text) and not following.names
        is_a_row = _ROW.match(line.text) or _ERROR_VALUE.match(line.text)
        if is_a_row or labels_nothing or (has_begun and words not in headings):
            raise _no_deal(deck, line, headings.values())
        headings.setdefault(words, line)
    if headings and not has_begun:
        raise _no_deal(deck, next(iter(headings.values())), headings.values())


def _decks(lines: Iterable[TypedLine], size: int) -> Iterator[list[TypedLine]]:
    """The lines of each deal. One that is short is not filled up from the next."""
    gathered: list[TypedLine] = []
    count = 0
    for line in lines:
        starts_another = len(line.names) == size or count + len(line.names) > size + size // 4
        if count >= size or (count and starts_another):
            yield gathered
            gathered, count = [], 0
        gathered.append(line)
        count += len(line.names)
    if gathered:
        yield gathered


def _fault(deck: Deck, cards: list[str]) -> str:
    """Why some cards are not a deal, if they are not."""
    if strangers := [card for card in cards if card not in deck.code_of]:
        return f"no such card: {shorten(' '.join(strangers))}. Cards are written like {deck.cards[0]}"
    extra = Counter(cards) - Counter(deck.cards)
    missing = Counter(deck.cards) - Counter(cards)
    faults = [f"{counted(len(cards), 'cards')}, not {deck.dealt}"] if len(cards) != deck.dealt else []
    faults += [f"given twice or too often: {' '.join(extra)}"] if extra else []
    faults += [f"missing: {' '.join(missing.elements())}"] if missing and not deck.left_out else []
    what = f"the {deck.dealt} cards dealt from the {len(deck.cards)}" if deck.left_out else "the whole deck"
    return "; ".join(faults) + f". A deal is {what}, face-down cards too" if faults else ""


def _could_be_wrapped(layout: Layout, lines: list[TypedLine]) -> bool:
    """Lines in dealing order are of one length, or too long for piles, or are the rows as they are dealt."""
    *lengths, last = (len(line.names) for line in lines)
    if any(line.label or line.face_down for line in lines):
        return {*lengths, last} == {1}  # a numbered card on each line
    heights = [len(pile.places) for pile in layout.values() if not pile.is_a_stock] or [0]
    is_even = len(set(lengths)) == 1 and last <= lengths[0]
    columns = [len(pile.places) for pile in next(groupby(layout.values(), lambda pile: pile.group))[1]]
    rows = [sum(height > row for height in columns) for row in range(max(columns))]
    return is_even or min(lengths) > max(heights) or [*lengths, last][: len(rows)] == rows


def _fits(layout: Layout, lines: list[TypedLine]) -> list[list[tuple[DealtPile, TypedLine]]]:
    """Each way to give every pile its line. Lines without a label take a group's piles in order."""
    # PySol's "foundations" is whichever pile the cards are played to.
    bare = [line for line in lines if line.label in ("", "foundations")]
    stocks = [name for name, pile in layout.items() if pile.is_a_stock]
    talon = {"talon": stocks[0]} if len(stocks) == 1 and "talon" not in layout else {}
    named = {talon.get(line.label) or label_of(line, layout): line for line in lines if line not in bare}
    labelled = [(layout[name], line) for name, line in named.items()]
    free = [pile for name, pile in layout.items() if name not in named]
    groups = [list(piles) for _, piles in groupby(free, lambda pile: pile.group)]
    ways = (labelled + list(zip(chain(*order), bare, strict=False)) for order in permutations(groups))
    fitting = [way for way in ways if len(free) == len(bare) and all(len(a.places) == len(b.names) for a, b in way)]
    return [way for way in fitting if all(a.is_played_to for a, b in way if b.label == "foundations")] or fitting


def _dealing_order(layout: Layout, lines: list[TypedLine]) -> list[int]:
    """For each typed card, its place in the deal."""
    is_wrapped = _could_be_wrapped(layout, lines)
    fits = [] if is_wrapped and lines[0].label else _fits(layout, lines)
    if is_wrapped and not fits:
        return list(range(sum(len(line.names) for line in lines)))
    advice = f"Write the deal on one line in dealing order, or label each pile, as in '{next(iter(layout))}:'"
    if not fits:
        typed = " ".join(str(len(line.names)) for line in lines)
        dealt = " ".join(str(len(pile.places)) for pile in layout.values())
        raise _refuse(lines[0], f"these lines hold {typed} cards, and the game's piles are dealt {dealt}. {advice}")
    if is_wrapped or len(fits) > 1:
        raise _refuse(lines[0], f"these lines are ambiguous, since they could be dealt in more than one way. {advice}")
    places = []
    for pile, line in sorted(fits[0], key=lambda pair: lines.index(pair[1])):
        if not line.label and pile.places != sorted(pile.places) and pile.is_a_stock:
            raise _refuse(
                line, f"label this stock 'talon:' if its first card is dealt first, or '{pile.group}:' if last"
            )
        if pile.bottom not in ("", line.names[0]):
            raise _refuse(line, f"this pile must start with {pile.bottom}")
        if max(line.face_down, default=-1) >= pile.face_down:
            raise _refuse(line, f"this pile is dealt {pile.face_down} face down. List it from its bottom card")
        places += sorted(pile.places) if line.label == "talon" else pile.places
    return places


def deals_in(game: Game, text: str) -> Iterator[list[str]]:
    """Each deal's cards, in dealing order."""
    layout = game.view.layout
    whole = sorted(game.deck.cards)
    for lines in _decks(_lines_of_cards(game, text), game.deck.dealt):
        cards = [name for line in lines for name in line.names]
        if not any(card[0] in "AJQK" for card in cards):  # Beside an AS, a 1H is only a slip.
            cards = [_LETTERED.get(card, card) for card in cards]
        if (sorted(cards) != whole or game.deck.left_out) and (fault := _fault(game.deck, cards)):
            raise _refuse(lines[0], fault)
        if layout and len(lines) > 1:
            cards = [card for _, card in sorted(zip(_dealing_order(layout, lines), cards, strict=True))]
        yield cards
