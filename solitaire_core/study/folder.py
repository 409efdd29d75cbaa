"""A study's folder. The study writes only over what it wrote itself."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from solitaire_core.errors import InputError, other_out
from solitaire_core.files import reading, writing
from solitaire_core.report.page import MARKDOWN, PAGE
from solitaire_core.report.results import FILE, Results
from solitaire_core.searching.storage import JOURNAL, holds_a_study, stored_identity, stored_trials

STRATEGY_FILE, EXAMPLES = "best.json", ("won.html", "lost.html")
CRIB_SHEETS = ("crib-sheet.html", "crib-sheet.md")
_TOP_FILES = (FILE, STRATEGY_FILE, PAGE, MARKDOWN, *EXAMPLES, *CRIB_SHEETS)


def _taken(folder: Path, problem: str) -> InputError:
    return InputError(f"{folder} {problem}. It was left as it is. Give {other_out()}.")


def report_folder(name: str, out: reading.FilePath | None) -> Path:
    return Path("reports", writing.folder_name(name)) if out is None else Path(out).expanduser()


def own_folder(path: Path) -> writing.OwnFolder:
    """Where a folder has no ledger, its results tell which files the study wrote."""
    if not (path / FILE).is_file():
        return writing.OwnFolder(path)
    tables = list(Results.load(path).tables)
    figures = [*tables, "differences", "progress", "effort", "returns", "bankroll"]
    below = [*(f"tables/{name}.csv" for name in tables), *(f"figures/{name}.png" for name in figures)]
    return writing.OwnFolder(path, [*_TOP_FILES, *below])


def _earlier_results(folder: Path) -> Results | None:
    """None if the folder holds nothing that a report would replace. Files that we did not write are refused."""
    if folder.exists() and not folder.is_dir():
        raise _taken(folder, "is a file, and a report needs a folder")
    if not (theirs := [name for name in _TOP_FILES if (folder / name).exists()]):
        return None
    try:
        return Results.load(folder)
    except InputError:
        raise _taken(folder, f"holds {', '.join(theirs)}, which this run did not write") from None


def check_is_free(folder: Path, identity: Callable[[dict[str, Any]], dict[str, object]]) -> None:
    """Before anything is written. Where there is a journal, opening it checks that it is this study's."""
    if not holds_a_study(folder / JOURNAL) and (earlier := _earlier_results(folder)):
        wanted = json.loads(json.dumps(identity(earlier.facts)))
        if any(earlier.facts.get(key) != value for key, value in wanted.items()):
            raise _taken(folder, "holds the report of a study with other settings, or of no study")


def check_is_free_of_searches(folder: Path, is_for_a_study: bool) -> None:
    """For a report that keeps no journal. It may replace only one of its own kind."""
    earlier = _earlier_results(folder)
    is_another = earlier and (earlier.is_a_study != is_for_a_study or earlier.facts.get("race"))
    if is_another or stored_identity(folder):
        raise _taken(folder, "holds another report or study")


def check_is_no_shorter(folder: Path, trials: int | None, games: int | None = None) -> None:
    """A report can outlive its journal, as the shipped ones do. A shorter search must not take its place."""
    reported = Results.load(folder).rows("trials") if (folder / FILE).is_file() else []
    if stored_trials(folder) >= len(reported):
        return
    played = sum(row.get("games", 0) for row in reported[:-1])  # the last trial may have passed the budget
    for unit, asked, had in (("trials", trials, len(reported)), ("games", games, played)):
        if asked is not None and asked < had:
            raise _taken(
                folder, f"holds a report of {had:,} {unit}, and this run would replace it with one of {asked:,}"
            )
