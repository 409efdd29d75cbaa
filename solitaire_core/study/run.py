"""A whole study: search on training deals, choose on validation deals, test once, and report."""

import dataclasses
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import pandas as pd

from solitaire_core.errors import unknown
from solitaire_core.experiments.pool import Pool, open_pool, progress_bar
from solitaire_core.experiments.replays import replay
from solitaire_core.experiments.simulation import score_matrix
from solitaire_core.files import reading
from solitaire_core.games.base import Game
from solitaire_core.report.results import EXAMPLES, FILE, PAGE, STRATEGY_FILE, Results, own_folder, pack, report_folder
from solitaire_core.report.words import finding
from solitaire_core.searching.racing import Race
from solitaire_core.searching.storage import Store, stored_identity
from solitaire_core.searching.trials import Search
from solitaire_core.strategies.rulebook import Rule
from solitaire_core.strategies.strategy import Strategy
from solitaire_core.strategies.text import strategy_file
from solitaire_core.study import evidence
from solitaire_core.study.folder import check_is_free, check_is_no_shorter
from solitaire_core.study.spec import Spec, load_spec
from solitaire_core.version import __version__


@dataclass(frozen=True, repr=False)
class SearchResult:
    best: Strategy
    study: optuna.Study
    finding: str
    tables: dict[str, pd.DataFrame]  # all that the report shows, by the name of its CSV file
    report: Path | None  # the page, if the search was given a folder
    _results: Results = dataclasses.field(compare=False)

    def __repr__(self) -> str:
        return self.finding


def _as_tested(rival: Strategy, spec: Spec) -> list[str]:
    """All that a rival's results depend on. The code of a rule that is searched is in the study's identity."""
    searched = spec.identity()["own_rules"].values()
    return [rival.name, str(rival), *(code for code in rival.fingerprints.values() if code not in searched)]


def _test_once(search: Search, pool: Pool) -> dict[str, Any]:
    """The stored test of this very search, or a new one on deals that no earlier test used."""
    spec, store = search.spec, search.store
    rivals = [_as_tested(strategy, spec) for strategy in (spec.baseline, *spec.compare)]
    asked = [len(search.trials), spec.finalists, spec.validation_games, spec.test_games, rivals]
    last = store.get("last test")
    if last and last["asked"] == asked:
        return last
    number = last["number"] + 1 if last else 0
    best, validation = evidence.choose_winner(search, pool)
    tables = evidence.Evidence(spec, best, number, pool).test() | {"validation": validation}
    test = {"asked": asked, "number": number, "best": str(best), "tables": pack(tables)}
    store.put("last test", test)
    return test


def _facts(spec: Spec, measured: evidence.Evidence) -> dict[str, Any]:
    game = spec.game
    counts = {"training": spec.race[-1], "validation": spec.validation_games}
    counts |= (
        {"explanation": spec.explain_games} if {"rule_worth", "positions", "crib_sheet"} & {*spec.sections} else {}
    )
    deals = {use: spec.deals(use, count) for use, count in counts.items()} | {
        "test": measured.test_deals(spec.test_games)
    }
    return spec.identity() | {
        "name": spec.name,
        "from_file": spec.from_file,
        "title": spec.title or (spec.name if spec.from_file else f"A search in {game}"),
        "version": __version__,
        "description": str(game),
        "sampler": spec.sampler,
        "baseline": measured.baseline_name,
        "best": evidence.BEST,
        "tests": measured.test_number + 1,
        "deals": {use: [each.first, each.count] for use, each in deals.items()},
        "score_name": game.score_name,
        "higher_is_better": game.higher_is_better,
        "vegas": game.vegas,
        "published": game.published() if spec.baseline == game.strategy() else [],
        "caveat": game.caveat,
        "notes": game.notes(),
    }


def _examples(measured: evidence.Evidence) -> dict[str, bytes]:
    game, deals = measured.spec.game, measured.test_deals(min(measured.spec.test_games, 5_000))
    won = score_matrix(game, [measured.best], deals, measured.pool)[0] == game.winning_score
    best, pages = dataclasses.replace(measured.best, name=evidence.BEST, note=""), {}
    for name, matching in zip(EXAMPLES, (won, ~won), strict=True):
        if matching.any():
            deal, solving = deals.first + int(np.argmax(matching)), "ceiling" in measured.spec.sections
            pages[name] = replay(game, best, deal, seed=deals.seed, find_mistake=solving)._page()
    return pages


def _write(results: Results, measured: evidence.Evidence, folder: Path) -> None:
    from solitaire_core.report.page import report_files

    spec, examples = measured.spec, _examples(measured)
    outputs = {FILE: results.as_bytes(), STRATEGY_FILE: strategy_file(spec.game, measured.best, spec.name)}
    outputs |= examples | report_files(results, examples)
    own = own_folder(folder)
    for name, content in outputs.items():
        own.write(name, content)
    own.keep_only(outputs)


def _finish(search: Search, pool: Pool, folder: Path | None) -> SearchResult:
    spec, store = search.spec, search.store
    test = _test_once(search, pool)
    measured = evidence.Evidence(spec, spec.parse(test["best"]), test["number"], pool)
    tables = test["tables"] | pack({"trials": search.history()})
    tables |= pack({"ranking": evidence.ranking(search)}) if spec.sampler == "exhaustive" else {}
    for key, measure in map(measured.section, spec.sections):
        if store.get(key) is None:
            store.put(key, pack(measure()))
        tables |= store.get(key)
    results = Results(_facts(spec, measured), tables)
    if folder:
        _write(results, measured, folder)
    return SearchResult(measured.best, store.study, finding(results), results.tables, folder and folder / PAGE, results)


def _search_and_finish(search: Search, pool: Pool, folder: Path | None) -> SearchResult:
    with progress_bar(search.spec.trials, "trials", "searching", initial=len(search.trials)) as bar:
        for _ in search.run():
            bar.set_postfix_str(f"best {search.finishers[0][1]:.4g}", refresh=False)
            bar.update(len(search.trials) - bar.n)
    with search.store.finishing():
        search.catch_up()
        return _finish(search, pool, folder)


def _run(spec: Spec, folder: Path | None, workers: int | None, scheduler: Any) -> SearchResult:
    if folder:
        spec.game = spec.game.as_stored(stored_identity(folder).get("variant", {}))
        check_is_free(folder, spec.identity())
        check_is_no_shorter(folder, spec.trials)
    with open_pool(workers, scheduler) as pool:
        race = Race(spec, pool)
        store = Store(folder or Path(tempfile.mkdtemp(prefix="solitaire-")), spec.identity(), race.direction)
        cleaning = None if folder else weakref.finalize(store.study, shutil.rmtree, store.folder, ignore_errors=True)
        try:
            return _search_and_finish(Search(spec, store, race, [spec.game.strategy(), *spec.start]), pool, folder)
        except KeyboardInterrupt as interrupt:
            if cleaning:
                cleaning.detach()
            interrupt.add_note(f"Finished trials are kept. To resume, call again with out={str(store.folder)!r}.")
            raise
        finally:
            store.let_go()


def search(
    game: Game,
    trials: int = 300,
    *,
    out: reading.FilePath | None = None,
    workers: int | None = None,
    scheduler: Any = None,
    **settings: Any,
) -> SearchResult:
    """Search for a better strategy, and test the winner on fresh deals.

    The settings are a study file's (docs/studies.md): `order`, `optional`, `first`, `last`, `weights`,
    `start`, `objective`, `sampler`, `seed`, `race`, `test_games`, `sections` and so on.
    With a folder as `out`, the study is kept there with its report, and the same call resumes it.
    """
    known = [field.name for field in dataclasses.fields(Spec)[3:]]
    for name in settings:
        if name not in known:
            raise unknown("setting", name, known)
    folder = None if out is None else Path(out).expanduser()
    return _run(Spec(game, trials=trials, **settings), folder, workers, scheduler)


def run_study(
    name_or_file: reading.FilePath,
    *,
    trials: int | None = None,
    out: reading.FilePath | None = None,
    own_rules: Sequence[Rule] = (),
    workers: int | None = None,
    scheduler: Any = None,
) -> SearchResult:
    """Run or resume a study file, or a shipped study by name. It writes to `out`, or to reports/<name>."""
    spec = load_spec(name_or_file, own_rules, {} if trials is None else {"trials": trials})
    return _run(spec, report_folder(spec.name, out), workers, scheduler)
