"""The one reader of typed piles, in positions and in deals. A pile is a line such as `3: ?? <8S> KD`."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from solitaire_core.engine.cards import STANDARD_DECK, Deck, card_name, card_names
from solitaire_core.errors import InputError, counted, one_of, plain_name, shorten

UNSEEN, UNKNOWN = "??", 0  # a card that has not been seen, as text and as a code
PASS_LABELS = ("pass", "moved", "moved before")
_FACE_DOWN = re.compile(r"<([^<>]*)>")
_NO_CARD = re.compile(r"==>|<==|\b[CDHS]-0|(?<!\S)-(?!\S)", re.IGNORECASE)  # PySol writes the first three.


class TypedLine(NamedTuple):
    number: int
    label: str
    text: str
    names: list[str]  # its words, spelt as cards are
    face_down: Sequence[int] = ()  # the places of those that stand in angle brackets


def typed_line(number: int, line: str) -> TypedLine:
    label, _, text = line.rpartition(":")
    names = list[str]()
    face_down = list[int]()
    for part, words in enumerate(map(card_names, _FACE_DOWN.split(_NO_CARD.sub("", text)))):
        if part % 2:  # Splitting gives the text outside brackets and within them by turns.
            face_down += range(len(names), len(names) + len(words))
        names += words
    return TypedLine(number, plain_name(label).replace("_", " "), text, names, face_down)


def label_of(line: TypedLine, labels: Collection[str]) -> str:
    """People write "columns3" for "column 3". "3" and "pile 3" stand for the first label with that number."""
    meant = ["gone"] if line.label in ("discards", "discarded", "played", "used") and "gone" in labels else []
    if line.label not in labels and (numbered := re.fullmatch(r"(\D*?)s? ?(\d+)", line.label)):
        group, number = numbered.groups()
        meant = [label for label in labels if label in (f"{group} {number}", f"{group}s {number}")]
        meant += [label for label in labels if label.split()[-1] == number and group in ("", "column", "pile")]
    return meant[0] if meant else one_of(f"label on line {line.number}:", line.label, labels)


def labelled_lines(text: str, labels: Sequence[str]) -> dict[str, TypedLine]:
    """A label that is left out gets an empty line."""
    lines: dict[str, TypedLine] = {}
    for number, written_line in enumerate(text.split("\n"), 1):
        if not (content := written_line.partition("#")[0].strip()):
            continue
        line = typed_line(number, content)
        if not line.label:
            raise InputError(f"Line {number} needs a label and a colon. The labels: {', '.join(labels)}.")
        label = label_of(line, labels)
        if label in lines:
            raise InputError(f"Line {number}: '{label}' is given twice.")
        lines[label] = line
    if not lines:
        raise InputError(f"The position is empty. Give lines with these labels: {', '.join(labels)}.")
    return {label: lines.get(label, typed_line(0, "")) for label in labels}


def cards_on(line: TypedLine) -> list[int]:
    """A line's cards, of which some may be UNKNOWN."""
    listing = re.sub(r"^\s*\[([^][]*)]\s*$", r"\1", line.text)  # as Python prints a list
    if bracketed := re.search(r"[(\[{]\s*[^\s?,()[\]{}]{2,5}\s*[)\]}]", listing):
        raise InputError(
            f"Line {line.number}: {bracketed[0]} is in brackets, which may mean that it is face down. "
            "Write a face-down card as <8S> or ??, and a face-up one without brackets."
        )
    cards = []
    for name in line.names:
        if several := re.fullmatch(r"([0-9]{0,2})[X*×]?\?\??", name):
            cards += [UNKNOWN] * int(several[1] or 1)
        elif name in STANDARD_DECK.code_of:
            cards.append(STANDARD_DECK.code_of[name])
        else:
            fault = f"{shorten(name)} is ambiguous" if "???" in name else f"no such card: {shorten(name)}"
            raise InputError(f"Line {line.number}: {fault}. Write ?? for one unknown card, or 5? for five.")
    return cards


def face_up_cards_on(line: TypedLine) -> list[int]:
    """The same, with the face-down ones UNKNOWN too."""
    is_named = STANDARD_DECK.code_of.__contains__
    names = [UNSEEN if place in line.face_down and is_named(name) else name for place, name in enumerate(line.names)]
    return cards_on(line._replace(names=names))


def check_is_face_up(line: TypedLine) -> None:
    if line.face_down:
        card = line.names[line.face_down[0]]
        raise InputError(f"Line {line.number}: {card} is marked as face down, but lies face up there.")


def named_cards_on(line: TypedLine, deck: Deck) -> list[int]:
    """A line's cards, where all are face up and have been seen."""
    check_is_face_up(line)
    if strangers := [name for name in line.names if name not in deck.code_of]:
        raise InputError(
            f"Line {line.number}: no such card: {shorten(strangers[0])}. Name every card, with a space between."
        )
    return [deck.code_of[name] for name in line.names]


def _says_yes(line: TypedLine) -> bool:
    return not line.number or one_of(f"answer on line {line.number}:", line.text, ("yes", "no")) == "yes"


def read_the_pass(lines: Mapping[str, TypedLine], passes: int | None, is_needed: bool) -> tuple[int, bool, bool]:
    """The number of the pass, whether it has moved a card, and whether the pass before it moved none."""
    line = lines["pass"]
    if is_needed and not line.number and passes not in (None, 1):
        raise InputError(
            f"Which of the {passes} passes is this? The flips left depend on it. Add a line like 'pass: 1'."
        )
    if line.number and not re.fullmatch(r"\s*[1-9][0-9]{0,8}", line.text):
        raise InputError(f"Line {line.number}: the pass must be a number from 1 up.")
    number = int(line.text or 1)
    is_retrying = not _says_yes(lines["moved before"])
    if passes and number > passes:
        raise InputError(f"The position is in pass {number}, but the game allows {passes}.")
    if number == 1 and is_retrying:
        raise InputError("In pass 1, no pass came before. Give the pass, or leave 'moved before' out.")
    return number, _says_yes(lines["moved"]), is_retrying


def pass_lines(number: int, has_moved: bool, is_retrying: bool) -> dict[str, Iterable[object]]:
    answers = {"moved": has_moved, "moved before": not is_retrying}
    return {"pass": [number], **{label: ["no"] for label, is_yes in answers.items() if not is_yes}}


def check_copies(deck: Deck, cards: Iterable[int]) -> None:
    naming = STANDARD_DECK if deck.code_of.items() <= STANDARD_DECK.code_of.items() else deck  # It may lack a suit.
    for name, times in Counter(naming.decode(cards)).items():
        if times > (copies := deck.cards.count(name)):
            raise InputError(f"The position has {name} {counted(times, 'times')}; the deck has {copies}.")


def check_is_the_deck(piles: Mapping[str, list[int]], faults: Iterable[str] = (), deck: Deck = STANDARD_DECK) -> None:
    """Refuse piles that are not the whole deck. A game's own `faults` tell better than the counts where the slip is."""
    cards = [card for pile in piles.values() for card in pile]
    check_copies(deck, (card for card in cards if card != UNKNOWN))
    wrong_total = f"The position has {len(cards)} cards, not {deck.dealt}. " if len(cards) != deck.dealt else ""
    if fault := next(filter(None, faults), ""):
        raise InputError(wrong_total + fault)
    if wrong_total:
        counts = ", ".join(f"{label}: {len(pile)}" for label, pile in piles.items())
        raise InputError(f"{wrong_total}List played cards too, and ?? for each unknown one. The counts are {counts}.")


def card_text(card: int, is_face_down: bool = False) -> str:
    if card == UNKNOWN:
        return UNSEEN
    return f"<{card_name(card)}>" if is_face_down else card_name(card)


def written(piles: Mapping[str, Iterable[object]]) -> str:
    return "\n".join(f"{label}: {' '.join(map(str, cards)) or '-'}" for label, cards in piles.items())
