"""What a finished study stores, which is all that its report needs."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from solitaire_core import files
from solitaire_core.errors import InputError

FORMAT, FILE = 1, "results.json"
EXAMPLES = ("won.html", "lost.html")
_LIMIT_MB = 2048


def report_folder(name: str, out: files.FilePath | None) -> Path:
    return Path("reports", files.folder_name(name)) if out is None else Path(out).expanduser()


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

    def save(self, folder: Path) -> None:
        stored = {"format": FORMAT, "facts": self.facts, "tables": self.packed}
        files.write_text(folder / FILE, json.dumps(stored, separators=(",", ":")) + "\n")

    @classmethod
    def load(cls, folder: Path) -> "Results":
        path = folder / FILE
        if not path.is_file():
            raise InputError(f"There are no results in {folder}. Run the study first, or give its folder as --out.")
        stored = files.parse_table(files.read_text(path, _LIMIT_MB), path, "JSON", exact_keys=True)
        files.check_format(stored.get("format") if isinstance(stored, dict) else None, FORMAT, path)
        if not {"facts", "tables"} <= set(stored):
            raise InputError(f"{path} is not a study's results. Run the study again to rewrite it.")
        return cls(stored["facts"], stored["tables"])
