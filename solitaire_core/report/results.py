"""What a finished study stores, which is all that its report needs."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from solitaire_core.errors import InputError, shorten
from solitaire_core.files import reading, writing

FORMAT, FILE = 1, "results.json"
EXAMPLES = ("won.html", "lost.html")
PAGE, MARKDOWN, STRATEGY_FILE = "index.html", "README.md", "best.json"
TOP_FILES = (FILE, STRATEGY_FILE, PAGE, MARKDOWN, *EXAMPLES)
_LIMIT_MB = 2048
_ALWAYS_THERE = {"win_rates", "scores", "trials", "validation"}


def report_folder(name: str, out: reading.FilePath | None) -> Path:
    return Path("reports", writing.folder_name(name)) if out is None else Path(out).expanduser()


def pack(tables: dict[str, pd.DataFrame]) -> dict[str, Any]:
    """Tables as JSON values, with every digit kept."""
    plain = {name: table.astype(object).where(table.notna(), None) for name, table in tables.items()}
    return {name: {"columns": list(table), "data": table.to_numpy().tolist()} for name, table in plain.items()}


@dataclass(frozen=True)
class Results:
    facts: dict[str, Any]
    packed: dict[str, Any]

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: pd.DataFrame(table["data"], columns=table["columns"]) for name, table in self.packed.items()}

    def as_bytes(self) -> bytes:
        stored = {"format": FORMAT, "facts": self.facts, "tables": self.packed}
        return json.dumps(stored, separators=(",", ":")).encode() + b"\n"

    @classmethod
    def load(cls, folder: Path) -> "Results":
        path = folder / FILE
        if not path.is_file():
            raise InputError(f"There are no results in {folder}. Run the study first, or give its folder as --out.")
        stored = reading.parse_table(reading.read_text(path, _LIMIT_MB), path, "JSON", exact_keys=True)
        reading.check_format(stored.get("format") if isinstance(stored, dict) else None, FORMAT, path)
        with blaming(path):
            results = cls(stored["facts"], stored["tables"])
            if missing := _ALWAYS_THERE - set(results.tables):
                raise KeyError(min(missing))
        return results


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Around the reading of stored results: whatever is not as it was written, the file is at fault."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else shorten(str(error), 100)
        raise InputError(f"{path} is damaged ({cause}). Delete it and run the study again to rewrite it.") from None


def own_folder(path: Path) -> writing.OwnFolder:
    """A study's folder. Where it has no ledger, its results tell which files it wrote."""
    if not (path / FILE).is_file():
        return writing.OwnFolder(path)
    tables = list(Results.load(path).tables)
    figures = [*tables, "differences", "progress", "effort"]
    below = [*(f"tables/{name}.csv" for name in tables), *(f"figures/{name}.png" for name in figures)]
    return writing.OwnFolder(path, [*TOP_FILES, *below])
