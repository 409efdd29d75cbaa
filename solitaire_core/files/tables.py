"""Lists as people keep them: in JSON, in a table whose header names its columns, or typed a line at a time."""

import re
from collections.abc import Collection, Iterable, Sequence
from io import StringIO
from typing import Any

import pandas as pd

from solitaire_core.errors import InputError, plain_name, shorten
from solitaire_core.files import reading

Line = tuple[int, str]  # its number and its text
JSON_OPENING = re.compile(r'[ \t,]*(?=\{|\[[\s\[]*[{"\]])')
SPREADSHEET_ERROR = r"#(?:N/A|[A-Z/0]+[!?])"  # such as #REF!
COMMENT_SIGN = rf"(?!{SPREADSHEET_ERROR})#(?![,;\t]\w)"  # As a column's heading, it is no comment either.
_BULLET_OR_RULING = re.compile(r"^(\d+[.):](\s+|(?=[A-Za-z]))|[-=:|+,;\s]+$|[-*•]\s+)")
_MOST_TITLES = 10


def _row(cells: Iterable[object]) -> str:
    return "\t".join(re.sub('[\t\n"]', " ", str(cell)) if cell is not None else "" for cell in cells)


def json_lines(value: object) -> list[str]:
    """JSON as the lines of a table. The keys of records become its header."""
    if isinstance(value, dict):
        lists = [item for item in value.values() if isinstance(item, list | dict)]
        if len(lists) > 1:
            raise InputError("this JSON holds several lists, so it is ambiguous. Keep just the one that you mean.")
        return json_lines(lists[0]) if lists else list(map(_row, value.items()))
    items: list[Any] = value if isinstance(value, list) else [value]
    if items and all(isinstance(item, dict) for item in items):
        return [_row(items[0]), *(_row(map(item.get, items[0])) for item in items)]
    return [_row(item) if isinstance(item, list) else str(item or "") for item in items]


def lines_of(text: str) -> list[Line]:
    """The lines that hold something, without comments, and without the numbers or bullets of a typed list."""
    if JSON_OPENING.match(text.lstrip()):
        lines = json_lines(reading.parse_table(text, "it", "JSON", exact_keys=True))
    else:
        lines = re.sub(rf'("[^"\n]*")|{COMMENT_SIGN}.*', r"\1", text).split("\n")
    bare = (_BULLET_OR_RULING.sub("", line.strip(" ")) for line in lines)
    numbered = [(number, line) for number, line in enumerate(bare, 1) if line]
    if any(heads_results(line) for _, line in numbered[:-1][:5]):
        raise InputError("this is a table of results. Give the list itself, such as a study's best.json.")
    return numbered


def _separator(line: str) -> str:
    return next((sign for sign in "\t;|" if sign in line), ",")


def cells_of(line: str) -> list[str]:
    sign = re.escape(_separator(line))
    return [cell.strip(' "') for cell in re.findall(rf'(?:^|{sign})((?:"[^"]*"|[^{sign}])*+)', line)]


def heads_results(line: str) -> bool:
    names = set(map(plain_name, cells_of(line)))
    return bool(names & {"won", "verdict", "win_rate", "wins"} and names & {"deal", "strategy"}) and "rule" not in names


def _has_a_number(line: str) -> bool:
    return any(re.match(r"[-+.]?\d", cell) for cell in cells_of(line))


def _is_a_header(line: str, headings: Collection[str]) -> bool:
    """Beside a count, a heading's word is an entry."""
    names = [plain_name(cell) for cell in cells_of(line)]
    return any(names[1:]) and any(name in headings for name in names) and not _has_a_number(line)


def _check_has_one_header(lines: list[Line], top: int, headings: Collection[str]) -> None:
    """A title does not fill a row. A row of just text, above rows with numbers, gives units or more headings."""
    width = len(cells_of(lines[top][1]))
    for place, (number, line) in enumerate(lines[: top + 2]):
        is_full = len(list(filter(None, cells_of(line)))) == width
        below = [_has_a_number(each) for _, each in lines[place + 1 : place + 4]]
        gives_units = is_full and any(below) and all(below) and not _has_a_number(line)
        if (place < top and is_full) or (place > top and (gives_units or _is_a_header(line, headings))):
            advice = "Keep one header, at the top. If this is an entry, move it further down."
            raise InputError(f"line {number}: {shorten(line)!r} may be a second header. {advice}")


def column(lines: list[Line], headings: Sequence[str]) -> list[Line] | None:
    """The cells under the first of `headings` that a table's header has, or None if there is no such header."""
    top = next((place for place, (_, line) in enumerate(lines[:_MOST_TITLES]) if _is_a_header(line, headings)), None)
    if top is None:
        return None
    _check_has_one_header(lines, top, headings)
    start, header = lines[top]
    names = [plain_name(cell) for cell in cells_of(header)]
    place = next(names.index(heading) for heading in headings if heading in names)
    separator = _separator(header)
    body = {number: line.rstrip(separator) for number, line in lines[top:] if line != header}
    # The lines stay where they were, so that an error of pandas names the right one.
    rows = [header if number == start else body.get(number, "") for number in range(1, lines[-1][0] + 1)]
    try:
        table = pd.read_csv(
            StringIO("\n".join(rows)), sep=separator, header=None, dtype=str, na_filter=False, skipinitialspace=True,
            usecols=None if place else [0],  # A row with too many cells cannot shift the first.
        )  # fmt: skip
    except pd.errors.ParserError as error:
        cause = str(error).rpartition(": ")[2].strip()
        raise InputError(f"{cause}. A quote is never closed, or a cell that holds {separator!r} needs some.") from None
    return list(zip(body, table[place][1:].str.strip(), strict=False))


def below_a_lone_heading(lines: list[Line], headings: Collection[str]) -> list[Line]:
    """Drop the heading of a single column, and any title of several words above it."""
    names = [plain_name(line.strip('",;|:\t ')) for _, line in lines[:_MOST_TITLES]]
    places = [place for place, name in enumerate(names) if name in headings]
    if not places or not all(re.match(r"\D\S* \w", title) for _, title in lines[: places[0]]):
        return lines
    if places[0] + 1 in places:
        raise InputError(f"line {lines[places[1]][0]} may be a second heading. Keep one, and put an entry below it.")
    return lines[places[0] + 1 :]
