"""Whether a study may use a folder: it writes only over what it wrote itself."""

import json
from pathlib import Path
from typing import Any

from solitaire_core.errors import InputError
from solitaire_core.report.results import FILE, TOP_FILES, Results
from solitaire_core.searching.storage import JOURNAL, holds_a_study, stored_trials

_ELSEWHERE = "It was left as it is. Give this study another folder with --out."


def check_is_free(folder: Path, identity: dict[str, Any]) -> None:
    """Before anything is written. Where there is a journal, opening it checks that it is this study's."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and a study needs a folder. {_ELSEWHERE}")
    if holds_a_study(folder / JOURNAL):
        return
    theirs = [name for name in TOP_FILES if (folder / name).exists()]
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
