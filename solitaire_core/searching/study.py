"""A whole study: search on training deals, choose on validation deals, test once, and report."""

import json
import math
import shutil
import tempfile
import time
import weakref
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from solitaire_core import extensions
from solitaire_core.errors import explain_interrupt, phrased
from solitaire_core.playing.batch import Batch
from solitaire_core.playing.idle_rules import warn_of_idle_rules
from solitaire_core.playing.workers import Pool, open_pool, progress_bar
from solitaire_core.report.facts import StudyFacts
from solitaire_core.report.legend import legend_for
from solitaire_core.report.results import Results, Tables, pack, unpack
from solitaire_core.report.write import check_is_free_of_searches
from solitaire_core.searching.climbing import Climb
from solitaire_core.searching.evidence import (
    BEST,
    Evidence,
    choose_winner,
    measure_precedences,
    measure_single_moves,
    measure_the_test,
    measure_the_winner,
)
from solitaire_core.searching.folder import check_is_free, check_is_no_shorter, write_study
from solitaire_core.searching.journal import Store
from solitaire_core.searching.own_studies import OwnStudy
from solitaire_core.searching.result import SearchResult
from solitaire_core.searching.settings import CLIMB, RETURNS, ConfirmSettings, SearchSettings, Settings
from solitaire_core.searching.stored import stored_identity
from solitaire_core.searching.trials import Sampling, Search
from solitaire_core.stats.objectives import OwnScore, Return
from solitaire_core.version import __version__

Searched = Search | OwnStudy
_RESUMING_A_COMMAND = "Finished trials are kept: run the same command to resume."
_interrupted: dict[str, Path] = {}  # the folders of searches that were given none, by what was asked


def _keep(search: Searched, key: str, value: object) -> None:
    if search.store.get(key) != json.loads(json.dumps(value)):
        search.store.put(key, value)


def _number_the_test(settings: Settings, search: Searched) -> tuple[list[Any], int]:
    """All that the test depends on, and its number. The same question keeps its deals, and a new one gets others."""
    searched = search.fingerprints
    rivals = [
        [rival.name, str(rival), *(code for code in rival.fingerprints.values() if code not in searched)]
        for rival in settings.rivals
    ]
    asked = [len(search.trials), settings.finalists, settings.validation_games, settings.test_games, rivals]
    asked += search.also_asked()
    last = search.store.get("last test")
    if not last:
        return asked, 0
    return asked, last["number"] if last["asked"] == asked else last["number"] + 1


def _measure(settings: Settings, search: Searched, pool: Pool) -> tuple[Evidence, dict[str, Any]]:
    """The winner, and the packed tables of its test and its sections. The study keeps them, as they take a while.

    A kept table is used again only by the version that measured it, since a later one may have corrected it.
    """
    asked, number = _number_the_test(settings, search)
    _keep(search, "last test", {"asked": asked, "number": number})

    def kept(name: str, measure: Callable[[], Tables]) -> dict[str, Any]:
        key = f"{__version__} {settings.judged_by.name} test {number} {name}"
        if search.store.get(key) is None or settings.runs_users_python:
            _keep(search, key, pack(measure()))
        return search.store.get(key)

    def validate() -> Tables:
        validating = Batch(settings.game, settings.deals("validation", settings.validation_games), pool)
        warn_of_idle_rules(validating, {each.label: each for each in (*settings.rivals, *settings.handed)})
        return {"validation": choose_winner(settings, search.finalists(settings.finalists), pool)}

    tables = kept("validation", validate)
    validation = unpack(tables)["validation"]
    evidence = Evidence(settings, settings.parse(validation["strategy"][validation["chosen"]].item()), number, pool)
    tables = tables | kept("win rates", lambda: measure_the_test(evidence) | measure_the_winner(evidence))
    if isinstance(settings, SearchSettings) and settings.has_single_moves:
        tables |= kept("single moves", partial(measure_single_moves, evidence, settings.space))
        if settings.folder and len(evidence.best.rules) > 1:  # Only the report shows them, and they take a while.
            tables |= kept(f"precedences {settings.explain_games}", partial(measure_precedences, evidence))
    for name in settings.sections:
        section = None if name == RETURNS else extensions.section(name)
        if section and not (section.needs_two_rules and len(evidence.best.rules) < 2):
            sizes = [getattr(settings, setting) for setting in section.depends_on]
            tables |= kept(f"{name} {sizes}", partial(section.measure, evidence))
    return evidence, tables | pack(search.tables())


def _facts(evidence: Evidence, search: Searched, finalists: Iterable[str]) -> StudyFacts:
    settings, game = evidence.settings, evidence.settings.game
    deals = {"validation": settings.deals("validation", settings.validation_games)}
    if any(extensions.section(name).needs_two_rules for name in settings.sections if name != RETURNS):
        deals["explanation"] = settings.deals("explanation", settings.explain_games)
    deals["test"] = settings.deals("test", settings.test_games, evidence.test_number)
    is_a_casinos = game.is_played_for_money and not isinstance(settings.judged_by, OwnScore)
    shows_dollars = is_a_casinos or RETURNS in settings.sections or isinstance(settings.judged_by, Return)
    mentioned = [*map(settings.parse, finalists), *search.mentioned]
    searched: dict[str, Any] = {"own_rules": evidence.best.fingerprints, **settings.identity(), **search.facts()}
    return StudyFacts(
        **searched,
        name=settings.name,
        from_file=settings.from_file,
        title=settings.title or (settings.name if settings.from_file else f"A search in {game}"),
        description=str(game),
        baseline=next(iter(evidence.pair)),
        best=BEST,
        tests=evidence.test_number + 1,
        deals={use: (each.first, each.count) for use, each in (search.deals | deals).items()},
        score_name=game.score_name,
        higher_is_better=game.higher_is_better,
        stake=game.stake if shows_dollars else None,
        published=list(game.published()) if settings.rivals[0] == game.strategy() else [],
        caveat=game.caveat,
        notes=game.notes(),
        legend=legend_for(game, evidence.tested, mentioned),
    )


def _finish(settings: Settings, search: Searched, pool: Pool) -> SearchResult:
    evidence, tables = _measure(settings, search, pool)
    results = Results(_facts(evidence, search, unpack(tables)["validation"]["strategy"]), tables)
    page = write_study(results, settings.game, evidence.best, settings.folder) if settings.folder else None
    return SearchResult(replace(evidence.best, found_for=settings.game.variant), search.study, page, results)


def _search_and_finish(settings: SearchSettings, search: Search, pool: Pool) -> SearchResult:
    if settings.runs_users_python:
        search.check_stored_trials()
    deadline = time.monotonic() + (math.inf if settings.timeout is None else settings.timeout)

    def done() -> int:
        return search.games_played if settings.games else len(search.trials)

    total = settings.games or settings.trials or 0
    unit = "games" if settings.games else "trials"
    with progress_bar(total, unit, "searching", initial=done()) as bar, closing(search.run()) as trials:
        for trial in trials:
            bar.set_postfix_str(f"best {search.best_value:{settings.judged_by.pattern}}", refresh=False)
            bar.update(min(done(), total or math.inf) - bar.n)
            for callback in settings.callbacks:
                callback(search.study, trial)
            if time.monotonic() >= deadline:
                search.study.stop()
    with search.store.finishing():
        search.catch_up()
        if settings.folder:
            check_is_no_shorter(settings.folder, len(search.trials))
        return _finish(settings, search, pool)


def run(settings: SearchSettings) -> SearchResult:
    """Search or resume. A search with no folder of its own gets a temporary one, which outlives an interrupt."""
    folder = settings.folder
    if folder:
        settings.game = settings.game.as_stored(stored_identity(folder).get("variant", {}))
        check_is_free(folder, settings)
        check_is_no_shorter(folder, settings.trials, settings.games)
    sampler = settings.sampler if isinstance(settings.sampler, str) else type(settings.sampler)
    asked = repr([settings.identity(), settings.starts, sampler])
    with open_pool(settings.workers, settings.scheduler) as pool:
        store = Store(folder or _interrupted.pop(asked, None) or Path(tempfile.mkdtemp(prefix="solitaire-")), settings)
        cleaning = None if folder else weakref.finalize(store.study, shutil.rmtree, store.folder, ignore_errors=True)
        try:
            kind = extensions.Invention if settings.invent else Climb if settings.sampler == CLIMB else Sampling
            return _search_and_finish(settings, kind(settings, store, pool), pool)
        except KeyboardInterrupt as interrupt:
            if cleaning:
                cleaning.detach()
                _interrupted[asked] = store.folder
            how = f"Make the same call to resume; in another session, with out={str(store.folder)!r}."
            explain_interrupt(interrupt, phrased(f"Finished trials are kept. {how}", _RESUMING_A_COMMAND))
            raise
        finally:
            store.let_go()


def finish_own_study(settings: ConfirmSettings) -> SearchResult:
    own = OwnStudy(settings)
    if settings.folder:
        check_is_free_of_searches(settings.folder, StudyFacts)
    with open_pool(settings.workers, settings.scheduler) as pool:
        return _finish(settings, own, pool)
