"""Writing a study's folder, at the end of a run or again from its stored results."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from solitaire_core.engine.deals import SeededDeals
from solitaire_core.errors import InputError
from solitaire_core.experiments.replays import replay
from solitaire_core.games.base import Game
from solitaire_core.games.registry import stored_game
from solitaire_core.playing.players import player_for
from solitaire_core.report import words
from solitaire_core.report.blocks import Links
from solitaire_core.report.page import report_files
from solitaire_core.report.results import FILE, Results, blaming
from solitaire_core.strategies.sources import strategy_file
from solitaire_core.strategies.strategy import Strategy
from solitaire_core.study.contents import blocks_of
from solitaire_core.study.folder import EXAMPLES, STRATEGY_FILE, own_folder

_EXAMPLES_AMONG = 5_000  # test deals


def _examples(results: Results, game: Game, best: Strategy) -> dict[str, bytes]:
    """The viewer for the first test deal that the winner wins, and for the first that it loses."""
    (first, count), seed = results.facts["deals"]["test"], results.facts["seed"]
    cards = SeededDeals(min(count, _EXAMPLES_AMONG), seed, first).cards(game.deck)
    won, pages = player_for(game, best).scores(cards) == game.winning_score, {}
    named, solving = replace(best, name=results.facts["best"], note=""), "ceiling" in results.tables
    for name, matching in zip(EXAMPLES, (won, ~won), strict=True):
        if matching.any():
            pages[name] = replay(game, named, first + int(matching.argmax()), seed=seed, find_mistake=solving)._page()
    return pages


def _report(results: Results, examples: list[str]) -> dict[str, bytes]:
    links = Links("Watch the best strategy play", {f"A game that it {Path(name).stem}": name for name in examples})
    return report_files(results.facts["title"], words.finding(results), [*blocks_of(results), links], results.tables)


def write_study(results: Results, game: Game, best: Strategy, folder: Path) -> None:
    examples = _examples(results, game, best)
    outputs = {FILE: results.as_bytes(), STRATEGY_FILE: strategy_file(game.catalogue, best, results.facts["name"])}
    outputs |= examples | _report(results, list(examples))
    own = own_folder(folder)
    own.write(outputs)
    own.keep_only(outputs)


def rebuild_report(folder: Path) -> Results:
    results, examples = Results.load(folder), {}
    with blaming(folder / FILE):
        facts, present = results.facts, [name for name in EXAMPLES if (folder / name).is_file()]
        if not present:
            with suppress(InputError):  # a user's own rule or word list is not at hand
                game = stored_game(facts["game"], facts["game_version"], facts["variant"])
                examples = _examples(results, game, game.strategy(results.rows("win_rates")[1]["definition"]))
        outputs = examples | _report(results, present or list(examples))
    own_folder(folder).write(outputs)
    return results
