"""A study's folder. The study writes only over what it wrote itself."""

import json
from pathlib import Path

from solitaire_core.errors import InputError
from solitaire_core.files import reading, writing
from solitaire_core.report.page import MARKDOWN, PAGE
from solitaire_core.report.results import FILE, Results
from solitaire_core.searching.storage import JOURNAL, holds_a_study, stored_trials

STRATEGY_FILE, EXAMPLES = "best.json", ("won.html", "lost.html")
_TOP_FILES = (FILE, STRATEGY_FILE, PAGE, MARKDOWN, *EXAMPLES)
_ELSEWHERE = "It was left as it is. Give this study another folder with --out."


def report_folder(name: str, out: reading.FilePath | None) -> Path:
    return Path("reports", writing.folder_name(name)) if out is None else Path(out).expanduser()


def own_folder(path: Path) -> writing.OwnFolder:
    """Where a folder has no ledger, its results tell which files the study wrote."""
    if not (path / FILE).is_file():
        return writing.OwnFolder(path)
    tables = list(Results.load(path).tables)
    figures = [*tables, "differences", "progress", "effort"]
    below = [*(f"tables/{name}.csv" for name in tables), *(f"figures/{name}.png" for name in figures)]
    return writing.OwnFolder(path, [*_TOP_FILES, *below])


def check_is_free(folder: Path, identity: dict[str, object]) -> None:
    """Before anything is written. Where there is a journal, opening it checks that it is this study's."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and a study needs a folder. {_ELSEWHERE}")
    if holds_a_study(folder / JOURNAL):
        return
    theirs = [name for name in _TOP_FILES if (folder / name).exists()]
    if not theirs:
        return
    try:
        facts = Results.load(folder).facts
    except InputError:
        raise InputError(f"{folder} holds {', '.join(theirs)}, which this study did not write. {_ELSEWHERE}") from None
    if any(facts.get(key) != value for key, value in json.loads(json.dumps(identity)).items()):
        raise InputError(f"{folder} holds the report of a study with other settings. {_ELSEWHERE}")


def check_is_no_shorter(folder: Path, trials: int) -> None:
    """A report can outlive its journal, as the shipped ones do. A shorter search must not take its place."""
    reported = len(Results.load(folder).tables["trials"]) if (folder / FILE).is_file() else 0
    if trials < reported and stored_trials(folder) < reported:
        raise InputError(
            f"{folder} holds a report of {reported:,} trials, and this run would replace it with one of {trials:,}. "
            f"{_ELSEWHERE}"
        )
