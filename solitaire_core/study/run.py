"""A whole study: search on training deals, choose on validation deals, test once, and report."""

import shutil
import tempfile
import weakref
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import optuna

from solitaire_core.experiments.cluster import Scheduler
from solitaire_core.experiments.pool import Pool, open_pool, progress_bar
from solitaire_core.report.page import PAGE
from solitaire_core.report.results import Results, Tables, pack
from solitaire_core.report.words import finding
from solitaire_core.searching.storage import Store, stored_identity
from solitaire_core.searching.trials import Search
from solitaire_core.strategies.strategy import Order, Strategy
from solitaire_core.study import contents
from solitaire_core.study.evidence import BEST, Evidence, choose_winner
from solitaire_core.study.folder import check_is_free, check_is_no_shorter
from solitaire_core.study.sections.rules import AboutRules
from solitaire_core.study.spec import Spec
from solitaire_core.study.writing import write_study
from solitaire_core.version import __version__


@dataclass(frozen=True, repr=False)
class SearchResult:
    best: Strategy
    study: optuna.Study
    finding: str
    tables: Tables  # all that the report shows, by the name of its CSV file
    report: Path | None  # the page, if the search was given a folder
    _results: Results = field(compare=False)

    def __repr__(self) -> str:
        return self.finding


def _as_tested(rival: Strategy, spec: Spec) -> list[str]:
    """All that a rival's results depend on. The code of a rule that is searched is in the study's identity."""
    searched = Order(spec.search.space.rules).fingerprints.values()
    return [rival.name, str(rival), *(code for code in rival.fingerprints.values() if code not in searched)]


def _test_once(spec: Spec, search: Search, pool: Pool) -> dict[str, Any]:
    """The stored test of this very search, or a new one on deals that no earlier test used."""
    rivals = [_as_tested(strategy, spec) for strategy in (spec.rival, *spec.other_rivals)]
    asked = [len(search.trials), spec.finalists, spec.validation_games, spec.test_games, rivals]
    last = search.store.get("last test")
    if last and last["asked"] == asked:
        return last
    best, validation = choose_winner(spec, search, pool)
    evidence = Evidence(spec, search, best, last["number"] + 1 if last else 0, pool)
    tables: dict[str, object] = {}
    for section in contents.OF_THE_TEST:
        tables |= pack(section.measure(evidence))
    tables |= pack({"validation": validation})
    test = {"asked": asked, "number": evidence.test_number, "best": str(best), "tables": tables}
    search.store.put("last test", test)
    return test


def _facts(evidence: Evidence) -> dict[str, Any]:
    spec, settings, game = evidence.spec, evidence.spec.search, evidence.spec.game
    counts = {"training": settings.race[-1], "validation": spec.validation_games}
    if any(isinstance(section, AboutRules) for section in contents.switched_on(spec)):
        counts["explanation"] = spec.explain_games
    deals = {use: settings.deals(use, count) for use, count in counts.items()}
    deals["test"] = settings.deals("test", spec.test_games, evidence.test_number)
    return settings.identity() | {
        "name": spec.name,
        "from_file": spec.from_file,
        "title": spec.title or (spec.name if spec.from_file else f"A search in {game}"),
        "version": __version__,
        "description": str(game),
        "sampler": settings.sampler,
        "baseline": evidence.baseline_name,
        "best": BEST,
        "tests": evidence.test_number + 1,
        "deals": {use: [each.first, each.count] for use, each in deals.items()},
        "score_name": game.score_name,
        "higher_is_better": game.higher_is_better,
        "stake": game.parts.stake,
        "published": game.parts.published if spec.rival == game.strategy() else [],
        "caveat": game.parts.caveat,
        "notes": game.notes(),
    }


def _finish(spec: Spec, search: Search, pool: Pool, folder: Path | None) -> SearchResult:
    store, test = search.store, _test_once(spec, search, pool)
    evidence, tables = (
        Evidence(spec, search, spec.search.parse(test["best"]), test["number"], pool),
        dict(test["tables"]),
    )
    for section in contents.OF_THE_SEARCH:
        tables |= pack(section.measure(evidence))
    for extra in contents.switched_on(spec):
        key = " ".join(map(str, ("test", evidence.test_number, extra.name, *extra.settings(spec))))
        if store.get(key) is None:
            store.put(key, pack(extra.measure(evidence)))
        tables |= store.get(key)
    results = Results(_facts(evidence), tables)
    if folder:
        write_study(results, spec.game, evidence.best, folder)
    return SearchResult(evidence.best, store.study, finding(results), results.tables, folder and folder / PAGE, results)


def _search_and_finish(spec: Spec, search: Search, pool: Pool, folder: Path | None) -> SearchResult:
    with progress_bar(spec.trials, "trials", "searching", initial=len(search.trials)) as bar:
        for _ in search.run():
            bar.set_postfix_str(f"best {search.finishers[0].value:.4g}", refresh=False)
            bar.update(len(search.trials) - bar.n)
    with search.store.finishing():
        search.catch_up()
        return _finish(spec, search, pool, folder)


def run(spec: Spec, folder: Path | None, workers: int | None, scheduler: Scheduler) -> SearchResult:
    contents.switched_on(spec)  # so that a wrong section shows before any work
    if folder:
        spec.game = spec.game.as_stored(stored_identity(folder).get("variant", {}))
        spec.search = replace(spec.search, game=spec.game)
        check_is_free(folder, spec.search.identity())
        check_is_no_shorter(folder, spec.trials)
    with open_pool(workers, scheduler) as pool:
        store = Store(folder or Path(tempfile.mkdtemp(prefix="solitaire-")), spec.search)
        cleaning = None if folder else weakref.finalize(store.study, shutil.rmtree, store.folder, ignore_errors=True)
        try:
            return _search_and_finish(spec, Search(spec.search, store, pool), pool, folder)
        except KeyboardInterrupt as interrupt:
            if cleaning:
                cleaning.detach()
            interrupt.add_note(f"Finished trials are kept. To resume, call again with out={str(store.folder)!r}.")
            raise
        finally:
            store.let_go()
