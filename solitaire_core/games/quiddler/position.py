"""A Quiddler position as a user reads or types it."""

from typing import Any

import numpy as np

from solitaire_core.engine.cards import card_names
from solitaire_core.errors import InputError, shorten
from solitaire_core.games.quiddler import mechanics as m
from solitaire_core.games.quiddler.deck import CODE, COPIES, KINDS, NAMES, SIZE
from solitaire_core.games.quiddler.mechanics import Table
from solitaire_core.games.typed import Line, labelled_lines, written


def _cards(line: Line) -> list[int]:
    names = [name for name in card_names(line.text) if name != "-"]
    if strangers := [name for name in names if name not in CODE]:
        advice = "Put a space between cards; the double ones are QU, IN, ER, CL and TH."
        raise InputError(f"Line {line.number}: no such card: {shorten(strangers[0])}. {advice}")
    return sorted(CODE[name] for name in names)


def read(text: str, hand_size: int) -> Table:
    lines = labelled_lines(text, ("hand", "gone"), dict.fromkeys(("played", "used", "discards", "discarded"), "gone"))
    hand, gone = _cards(lines["hand"]), _cards(lines["gone"])
    in_deck = COPIES - np.bincount(hand + gone, minlength=KINDS)
    if in_deck.min() < 0:
        card = int(in_deck.argmin())
        raise InputError(
            f"The position has {NAMES[card]} {COPIES[card] - in_deck[card]} times; the deck has {COPIES[card]}."
        )
    if len(hand) != (full := min(hand_size, SIZE - len(gone))):
        advice = "List the cards already played after 'gone:'." if len(hand) < full else ""
        raise InputError(f"With {len(gone)} cards gone, the hand must have {full}, not {len(hand)}. {advice}".strip())
    table = np.zeros(1, m.STATE)[0]
    table["size"], table["full_size"], table["drawn"] = len(hand), hand_size, len(hand + gone)
    table["hand"][: len(hand)], table["in_deck"][:KINDS] = hand, in_deck
    return table


def _names(copies: np.ndarray) -> tuple[str, ...]:
    return tuple(name for name, times in zip(NAMES, copies.tolist(), strict=True) for _ in range(times))


def fields(table: Table) -> dict[str, Any]:
    seen, hand = COPIES - table["in_deck"][:KINDS], np.bincount(table["hand"][: table["size"]], minlength=KINDS)
    return {
        "hand": _names(hand),
        "gone": _names(seen - hand),
        "deck_size": SIZE - int(table["drawn"]),
        "seen": _names(seen),
    }


def write(table: Table) -> str:
    shown = fields(table)
    return written({label: shown[label] for label in ("hand", "gone")})
