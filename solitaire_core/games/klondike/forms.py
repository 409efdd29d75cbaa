"""Klondike deals as other tools write them."""

import json
import re
from collections.abc import Iterator

from solitaire_core import files
from solitaire_core.cards import RANKS
from solitaire_core.deal_files import card_names
from solitaire_core.errors import InputError
from solitaire_core.game import DealForm

Read = Iterator[tuple[int, list[str]]]
_SUITS = "CDHS"
_DEALING_ORDER = [(column, row) for row in range(7) for column in range(row, 7)]
_STOCK = re.compile(r"talon\s*:", re.IGNORECASE)
_JSON_SPACE = re.compile(r"[\s,\[\]]*")


def _columns(cards: list[str]) -> list[list[str]]:
    place = dict(zip(_DEALING_ORDER, cards, strict=False))
    return [[place[column, row] for row in range(column + 1)] for column in range(7)]


def _from_layout(line: int, columns: list[list[str]], stock: list[str]) -> tuple[int, list[str]]:
    sizes = [len(column) for column in columns]
    if sizes != [1, 2, 3, 4, 5, 6, 7]:
        found = ", ".join(map(str, sizes[:10])) or "no"
        raise InputError(f"line {line}: the columns hold {found} cards, not 1 to 7. Give face-down cards too.")
    return line, [columns[column][row] for column, row in _DEALING_ORDER] + stock


def _read_digits(text: str) -> Read:
    """Klondike-Solver: two digits for the rank and one for the suit, in dealing order."""
    names = {f"{rank:02}{suit}": r + s for rank, r in enumerate(RANKS, 1) for suit, s in enumerate(_SUITS, 1)}
    for number, line in files.content_lines(text):
        digits = "".join(line.split())
        yield number, [names.get(digits[i : i + 3], digits[i : i + 3]) for i in range(0, len(digits), 3)]


def _write_digits(cards: list[str]) -> str:
    return "".join(f"{RANKS.index(card[0]) + 1:02}{_SUITS.index(card[1]) + 1}" for card in cards)


def _read_pysol(text: str) -> Read:
    """PySol: the stock after "Talon:", then a column a line with face-down cards in angle brackets."""
    start, stock, columns = 0, None, []
    for number, line in files.content_lines(text):
        cards = card_names(_STOCK.sub("", line).replace("<", " ").replace(">", " "))
        if not _STOCK.match(line):
            columns.append(cards)
            continue
        if stock is not None:
            yield _from_layout(start, columns, stock)
        start, stock, columns = number, cards, []
    yield _from_layout(start, columns, stock or [])


def _write_pysol(cards: list[str]) -> str:
    columns = [" ".join([*(f"<{card}>" for card in column[:-1]), column[-1]]) for column in _columns(cards)]
    return "\n".join([" ".join(["Talon:", *cards[28:]]), *columns])


def _json_cards(line: int, pile: object) -> list[str]:
    if not isinstance(pile, list) or not all(isinstance(card, str) for card in pile):
        raise InputError(f'line {line}: "stock" and each of "tableau piles" must be a list of card names.')
    return card_names(" ".join(pile))


def _read_solvitaire(text: str) -> Read:
    """Solvitaire: an object for each deal. Face-down suits are in lower case; the stock's last card is first."""
    text = re.sub(r"(?m)^[ \t]*#.*", "", text)
    decoder, line, end, counted = json.JSONDecoder(object_pairs_hook=files.plain_keys), 1, 0, 0
    while (start := _JSON_SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            layout, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise InputError(f"line {getattr(error, 'lineno', line)}: not valid JSON: {error}.") from None
        if not isinstance(layout, dict) or not isinstance(layout.get("tableau_piles"), list):
            raise InputError(f'line {line}: a Solvitaire deal needs "tableau piles" and "stock".')
        columns = [_json_cards(line, pile) for pile in layout["tableau_piles"]]
        yield _from_layout(line, columns, _json_cards(line, layout.get("stock"))[::-1])


def _write_solvitaire(cards: list[str]) -> str:
    cards = [card.replace("T", "10") for card in cards]
    piles = [[*(card[:-1] + card[-1].lower() for card in column[:-1]), column[-1]] for column in _columns(cards)]
    return json.dumps({"tableau piles": piles, "stock": cards[:27:-1]})


FORMS = {
    "klondike-solver": DealForm(lambda text: bool(re.match(r"[0-9 ]{12}", text)), _read_digits, _write_digits),
    "pysol": DealForm(lambda text: bool(_STOCK.match(text)), _read_pysol, _write_pysol),
    "solvitaire": DealForm(lambda text: bool(re.match(r"\[?\s*\{", text)), _read_solvitaire, _write_solvitaire),
}
