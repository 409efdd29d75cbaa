"""The rules or weights in a text of several lines: a typed list, a table or JSON."""

import re
from itertools import zip_longest

from solitaire_core.errors import InputError, plain_name
from solitaire_core.files import tables
from solitaire_core.files.tables import Line
from solitaire_core.strategies.catalogue import Catalogue
from solitaire_core.strategies.rule_words import rule_named, words_of

_RULE_HEADINGS = ("rule", "rules", "rule_name", "name", "category", "rule_number", "number", "strategy", "order")
_PLACE_HEADINGS = ("position", "priority", "rank")


def _without_numbering(game: Catalogue, lines: list[Line]) -> list[Line]:
    """Lines such as `1 deal` are numbered if each has two words, and the first ones count up from 0 or 1."""
    rows = [words_of(game, line) for _, line in lines]
    counting = [str(number) for number in range(len(rows) + 1)]
    if len(rows) < 2 or {*map(len, rows)} != {2} or [row[0] for row in rows] not in (counting[1:], counting[:-1]):
        return lines
    words = [word for row in rows for word in row]
    if "0" not in words and any(row[1][0].isdigit() for row in rows) and len(set(words)) == len(words):
        raise InputError(
            "the first column may number the lines or list rules, which is ambiguous. "
            "Write the rules on one line, or number the lines as '1.', '2.' and so on."
        )
    return [(number, row[1]) for (number, _), row in zip(lines, rows, strict=True)]


def listed_rules(game: Catalogue, text: str) -> list[Line]:
    """The text that names rules, in each line or each row of a table."""
    lines = tables.lines_of(text)
    headings = [heading for heading in _RULE_HEADINGS if not rule_named(game, heading)]
    cells = tables.column(lines, headings)
    if cells is None:
        lines = tables.below_a_lone_heading(lines, [*headings, "0"])  # pandas heads a Series with 0.
        return _without_numbering(game, [(number, re.sub(r"[|\t]", " ", line)) for number, line in lines])
    if empty := [number for number, cell in cells if not cell]:
        raise InputError(f"line {empty[0]} has no rule. Fill it in, or delete the row.")
    for heading in _PLACE_HEADINGS:
        places = [int(cell) for _, cell in tables.column(lines, [heading]) or () if cell.isdecimal()]
        if places != sorted(places):
            raise InputError(f"the rows are not in the order of their {heading}, which is ambiguous. Sort them by it.")
    return cells


def _weight_pair(game: Catalogue, cells: list[str]) -> str:
    """One row as `name=value`. It may be typed as several such pairs already."""
    numbers = [cell for cell in cells if re.fullmatch(r"[-+\d.,eE]*\d", cell)]
    named = [cell for cell in cells if plain_name(cell) in game.weights]
    if not named or len(cells) == 1:
        return re.sub(r"(?<=\w)\s*:\s*|(?<=[A-Za-z])\s+(?=[-+.\d])", "=", " ".join(cells))
    values = numbers[1:] if len(numbers) > 1 and cells[0].isdecimal() else numbers  # A row may start with its index.
    if len(values) != 1:
        problem = "several values, which is ambiguous. Keep one column of them" if values else "no number beside it"
        raise InputError(f"the weight {named[0]} has {problem}.")
    return f"{named[0]}={values[0].replace(',', '.')}"


def listed_weights(game: Catalogue, text: str) -> str:
    """A file's weights, as `name=value` pairs. They may be typed so, or stand in two columns or two rows."""
    rows = [tables.cells_of(line) for _, line in tables.lines_of(text.replace("−", "-"))]
    while len(rows) > 1 and not any(re.search(r"[\d=]", cell) or plain_name(cell) in game.weights for cell in rows[0]):
        rows.pop(0)  # This row is a title or a header.
    marks = {mark for cells in rows for cell in cells for mark in re.findall(r"(?<=\d)[.,](?=\d)", cell)}
    if len(marks) > 1:
        raise InputError("the numbers have both points and commas, which is ambiguous. Leave out marks of thousands.")
    if len(rows) == 2 and all(plain_name(cell) in game.weights for cell in rows[0] if cell):
        if any(rows[1][len(rows[0]) :]):
            raise InputError("there are more values than names. Keep one under each, and write decimals with a point.")
        return " ".join(_weight_pair(game, list(pair)) for pair in zip_longest(*rows, fillvalue="") if pair[0])
    return " ".join(_weight_pair(game, list(filter(None, cells))) for cells in rows)
