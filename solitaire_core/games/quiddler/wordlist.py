"""Word lists: the shipped ones, and a user's own as people save them."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from solitaire_core import files
from solitaire_core.errors import InputError, plain_name, unknown

LIMIT_MB = 200
_FIRST_FIELD = re.compile(r"""["']?([^\s,;:/|=("]*)""")


@dataclass(frozen=True)
class WordList:
    name: str = field(compare=False)
    sha256: str  # of the words themselves, sorted, so it does not depend on how the file was saved
    text: str = field(compare=False, repr=False)
    skipped: dict[str, int] = field(compare=False)

    @property
    def words(self) -> list[str]:
        return self.text.split("\n")

    def skipped_note(self) -> str:
        reasons = "; ".join(f"{count:,} {reason}" for reason, count in self.skipped.items())
        return f"{self.name}: {len(self.words):,} words; skipped {sum(self.skipped.values()):,} entries ({reasons})."


def _entries(text: str) -> list[str]:
    lines = (line for _, line in files.content_lines(text) if not line.startswith(("//", ";")))
    return [_FIRST_FIELD.match(line)[1] for line in lines]  # type: ignore[index]


def _read(path: Path, name: str) -> WordList:
    entries = _entries(files.read_text(path, LIMIT_MB))
    # A few lower-case lines in a list of capitals are headings, not a sign that capitals mark names.
    mixed_case = 5 * sum(entry.islower() for entry in entries) >= len(entries)
    words: dict[str, None] = {}
    skipped: Counter[str] = Counter()
    for entry in entries:
        if not (entry.isascii() and entry.isalpha()):
            skipped["with characters other than A to Z"] += 1
        elif len(entry) < 2:
            skipped["of one letter"] += 1
        elif mixed_case and not entry.islower():
            skipped["capitalised in a mixed-case list, so proper nouns or abbreviations"] += 1
        elif entry.upper() in words:
            skipped["repeated"] += 1
        else:
            words[entry.upper()] = None
    if not words:
        reasons = "".join(f" Skipped {count:,} {reason}." for reason, count in skipped.items())
        raise InputError(f"The word list {path} has no words.{reasons} Start each line with one word.")
    text = "\n".join(sorted(words))
    return WordList(name, hashlib.sha256(text.encode()).hexdigest(), text, dict(skipped))


@cache
def _shipped(name: str) -> WordList:
    return _read(files.shipped("wordlists") / f"{name}.txt", name)


def load(given: object) -> WordList:
    names = sorted(path.stem for path in files.shipped("wordlists").glob("*.txt"))
    if isinstance(given, WordList):
        return given
    if isinstance(given, str) and plain_name(given) in names:
        return _shipped(plain_name(given))
    if isinstance(given, Path) or (isinstance(given, str) and (files.is_file(given) or re.search(r"[./\\]", given))):
        return _read(Path(given), Path(given).name)
    raise unknown("word list", given, names, f"Choose from {', '.join(names)}, or give a file.")
