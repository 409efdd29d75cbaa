"""The commands. Each imports the lab or the search only when it is run."""

from collections.abc import Callable
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any, Unpack

import pandas as pd
import typer

import solitaire_core as sc
from solitaire_core.cli import options as o
from solitaire_core.cli import output
from solitaire_core.engine.terms import MEASURE
from solitaire_core.errors import InputError, counted, headline, number_between, whole_number
from solitaire_core.files import writing
from solitaire_core.games.game import Game
from solitaire_core.playing.agents import HINT_SAMPLES
from solitaire_core.playing.batch import Batch, BatchOptions, Named, open_batch
from solitaire_core.playing.choosing import agent_for
from solitaire_core.playing.idle_rules import warn_of_idle_rules
from solitaire_core.playing.own_scores import objective_for
from solitaire_core.playing.simulate import named_strategies, one_strategy
from solitaire_core.playing.statistics import compare_by
from solitaire_core.report import words
from solitaire_core.report.facts import StudyFacts
from solitaire_core.report.page import PAGE
from solitaire_core.report.results import FILE, StudyResults
from solitaire_core.stats.objectives import OBJECTIVES, VEGAS_RETURN, WIN_RATE, Objective, Return
from solitaire_core.strategies.catalogue import SHORT, TUNED

app = typer.Typer(
    help="Play, search and compare solitaire strategies.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _game_command(command: Callable[..., None]) -> None:
    app.command(cls=o.GameCommand)(o.takes_a_game(command))


def _study_summary(results: StudyResults, page: Path, as_json: bool) -> None:
    facts, rates = results.facts, output.records(results.tables["win_rates"])
    baseline, best = ({**row, "name": row["strategy"], "strategy": row["definition"]} for row in rates[:2])
    data = {"trials": len(results.tables["trials"]), "report": str(page), "finding": words.finding(results)}
    fired = [row["strategy"] for row in results.rows("firing")] if "firing" in results.tables else []
    best["rules"] = fired.count(facts.best)
    played = sum(row.get("games", 0) for row in results.rows("trials"))
    data |= {"tests": facts.tests, "best": best, "baseline": baseline, "games_played": played}
    lines = [line for row in rates for line in output.rate_lines(row, facts.score_name, results.facts.stake)]
    ending = ["", output.wrapped(best["strategy"], "Best:", 8), f"Report: {page}"]
    output.emit(as_json, data, [output.wrapped(words.finding(results)), *lines, *ending])


@app.command()
def study(
    name: Annotated[str, typer.Argument(metavar="NAME_OR_FILE", help="A shipped study's name, or a TOML file.")],
    trials: Annotated[
        int | None, typer.Option(help="The total, finished ones included, in place of the file's.")
    ] = None,
    games: Annotated[int | None, typer.Option(help="A budget of games, those played included.")] = None,
    out: o.StudyOut = None,
    rule_files: o.RuleFiles = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    as_json: o.Json = False,
) -> None:
    """Search, confirm the winner on fresh deals, and write the report. The same command resumes."""
    own = o.own_rules(rule_files)
    found = sc.run_study(name, trials=trials, games=games, out=out, own_rules=own, workers=workers, scheduler=scheduler)
    assert found.report
    _study_summary(found._results, found.report, as_json)


@app.command()
def report(
    name: Annotated[
        str, typer.Argument(metavar="STUDY_OR_FOLDER", help="A report's folder, or a study's name or file.")
    ],
    out: o.StudyOut = None,
    as_json: o.Json = False,
) -> None:
    """Write a report again, from its stored results."""
    from solitaire_core.report.write import finding_of
    from solitaire_core.searching.folder import rebuild_report
    from solitaire_core.searching.study_file import find_study, usual_folder

    given = Path(name).expanduser()
    usual = usual_folder(name)
    is_a_folder = (given / FILE).is_file() or (given.is_dir() and not usual.is_dir())
    folder = out or (given if is_a_folder else usual if usual.is_dir() else usual_folder(find_study(name).stem))
    results = rebuild_report(folder)
    page = folder / PAGE
    if isinstance(results.facts, StudyFacts):
        _study_summary(results, page, as_json)
    else:
        finding = finding_of(results)
        output.emit(as_json, {"report": str(page), "finding": finding}, [output.wrapped(finding), f"Report: {page}"])


def _usual_games(game: Game, strategies: Named) -> int:
    return min(agent_for(game, strategy).usual_games for strategy in strategies.values())


def _played(
    batch: Batch, strategies: Named, out: Path | None, confidence: float, objective: Objective = WIN_RATE
) -> tuple[pd.DataFrame, Path | None]:
    """The results, and the page if `out` asks for a report. Any other `out` takes a row for each deal."""
    number_between("--confidence", confidence, 0.5, 1, example=0.95)
    strategies = named_strategies(batch.game, strategies)
    warn_of_idle_rules(batch, strategies)
    if not out:
        return batch.results(strategies, objective), None
    writing.check_ending(out, "a table as text", ".csv")
    names_a_folder = len(strategies) > 1 and (out.is_dir() or not (out.suffix or out.exists()))
    if names_a_folder or out.suffix.lower() in (".html", ".htm"):
        runs = batch.results(strategies, objective)
        return runs, sc.write_report(runs, out, objective=objective.name, confidence=confidence)
    if objective.needs_details:
        runs = batch.rows_with_details(strategies)
        output.write_csv(out, runs)
        return runs, None
    return batch.counts(strategies, output.also_to_csv(out, batch, strategies)), None


@_game_command
def simulate(
    game: Game,
    strategy: o.OneStrategy = None,
    games: o.Games = None,
    out: o.CsvOut = None,
    lookahead: o.Lookahead = False,
    effort: o.Effort = None,
    confidence: o.Confidence = 0.95,
    as_json: o.Json = False,
    **options: Unpack[BatchOptions],
) -> None:
    """Play many deals with one strategy."""
    players = o.strategies(game, [strategy], lookahead, effort)
    with open_batch(game, games, _usual_games(game, players), **options) as batch:
        counts, page = _played(batch, players, out, confidence)
    (rate,) = output.records(sc.win_rates(counts, confidence=confidence))
    (player,) = players.values()
    data, heading = output.setting(game, batch.deals, confidence)
    stake = game.stake if game.is_played_for_money else None
    data = rate | data | {"definition": str(player), "effort": player.effort, "note": player.note}
    output.emit(as_json, data, [heading, *output.rate_lines(rate, game.score_name, stake)], page)


@_game_command
def compare(
    game: Game,
    strategy: o.Strategies = None,
    games: o.Games = None,
    out: o.ReportOut = None,
    lookahead: o.Lookahead = False,
    effort: o.Effort = None,
    objective: o.ObjectiveName = "win_rate",
    confidence: o.Confidence = 0.95,
    as_json: o.Json = False,
    **options: Unpack[BatchOptions],
) -> None:
    """Play strategies on the same deals, and set each against the first.

    End a strategy in +lookahead to give look-ahead to that one alone.
    """
    players = o.strategies(game, strategy, lookahead, effort)
    if len(players) < 2:
        raise InputError("A comparison needs two strategies or more: --strategy A --strategy B.")
    asked = objective_for(game, objective)
    with open_batch(game, games, _usual_games(game, players), **options) as batch:
        runs, page = _played(batch, players, out, confidence, asked)
    rates = output.records(sc.win_rates(runs, confidence=confidence))
    data, heading = output.setting(game, batch.deals, confidence)
    stake = game.stake if game.is_played_for_money or isinstance(asked, Return) else None
    lines = [heading, *(line for row in rates for line in output.rate_lines(row, game.score_name, stake))]
    objectives = {each.name: each for each in (asked, *OBJECTIVES, *([VEGAS_RETURN] if game.stake else []))}
    for name, each in objectives.items():
        rows = data[f"{name}_differences"] = output.records(compare_by(runs, None, each, confidence))
        if stake or not isinstance(each, Return):
            lines += [f"\nPaired differences in {each.label} (p is Holm-corrected)"]
            lines += [output.difference_line(row, each) for row in rows]
    output.emit(as_json, data | {"games": batch.deals.count, "strategies": rates}, lines, page)


@_game_command
def try_rule(
    game: Game,
    tips: Annotated[list[str], typer.Argument(metavar="RULE...", help="Each in quotes, such as 'deck_up if safe'.")],
    on: Annotated[str | None, typer.Option(help="The list to add each to. By default, the source's own.")] = None,
    games: o.Games = None,
    objective: o.ObjectiveName = "win_rate",
    out: Annotated[Path | None, typer.Option(help="A folder or an .html file for a report.")] = None,
    as_json: o.Json = False,
    **options: Unpack[BatchOptions],
) -> None:
    """Find each rule's best place in a list, and test it there on fresh deals."""
    tried = sc.try_rule(game, {tip: tip for tip in tips}, on, games, objective=objective, **options)
    lines = (output.wrapped(line) + "\n" for line in tried.attrs["finding"].splitlines())
    output.emit(as_json, {"tips": output.records(tried)}, lines, sc.write_report(tried, out) if out else None)


@_game_command
def train(
    game: Game,
    out: Annotated[Path, typer.Option(help="The weights file, which --strategy then takes.")],
    games: Annotated[int, typer.Option(help="How many to learn from, those already in --out included.")] = 100_000,
    objective: Annotated[str, typer.Option(help="win_rate, or a return such as vegas_return.")] = "win_rate",
    seed: o.Seed = 0,
    workers: o.Workers = None,
    as_json: o.Json = False,
) -> None:
    """Train a learned player on its own games. The same command resumes."""
    curve = output.records(sc.train(game, games, out=out, objective=objective, seed=seed, workers=workers).curve)
    data = {"game": game.name, "variant": game.variant, "games": curve[-1]["played"], "out": str(out), "curve": curve}
    lines = [f"{game}: its games in training, where it thinks less than in play", *output.curve_lines(curve)]
    output.emit(as_json, data, [*lines, f"Weights: {out}"])


def _hint_lines(hints: pd.DataFrame) -> list[str]:
    lines = [output.wrapped(hints.attrs["finding"])]
    rows = output.records(hints)
    for first in rows[:1]:
        method = f"Chance of winning over {counted(first['samples'], 'samples')}, knowing {first['knew']}"
        lines += ["", f"{method}; * is the strategy's move"]
    for row in rows:
        star = "  *" if row["strategy_choice"] else ""
        lines.append(f"  {row['advice']:<6}  {words.rate(row, 'win_chance')}  {row['move']}{star}")
    return lines


@_game_command
def replay(
    game: Game,
    strategy: o.Strategies = None,
    deal: Annotated[str, typer.Option(help="An index, among the seed's deals or those of --deals; or cards.")] = "0",
    deals: o.DealFile = None,
    seed: o.Seed = 0,
    out: Annotated[Path | None, typer.Option(help="Save the viewer as this HTML file.")] = None,
    lookahead: o.Lookahead = False,
    effort: o.Effort = None,
    hints: Annotated[int | None, typer.Option(metavar="STEP", help="Rate the moves open at this step.")] = None,
    solution: Annotated[bool, typer.Option("--solution", help="Show the solver's line; it sees all cards.")] = False,
    budget: o.Budget = None,
    find_mistake: Annotated[bool, typer.Option(help="Mark the move that lost a winnable deal.")] = True,
    as_json: o.Json = False,
) -> None:
    """Show one deal move by move. Two strategies go side by side."""
    from solitaire_core.games.deal_files import given_deals

    which: int | str | list[str] = int(deal) if deal.removeprefix("-").isdecimal() and len(deal) < 20 else deal
    if deals:
        codes = given_deals(game, deals).codes
        which = game.deck.decode(codes[whole_number("With --deals, --deal", which, 0, len(codes) - 1)])
    players = None if solution and not strategy else o.strategies(game, strategy, lookahead, effort)
    shown = sc.replay(game, players, which, seed=seed, solution=solution, budget=budget, find_mistake=find_mistake)
    data = {"cards": shown.cards, "results": output.records(shown.results), "steps": output.records(shown.steps)}
    lines = [repr(shown), f"Viewer: {out}"] if out else [str(shown)]
    if hints is not None:
        rated = shown.hints(hints)
        data["hints"] = output.records(rated)
        lines = [*lines, f"\nStep {hints}", *_hint_lines(rated)]
    if out:
        shown.save(out)
    output.emit(as_json, data, lines)


@_game_command
def hint(
    game: Game,
    position: Annotated[Path, typer.Argument(help="A file with the position; ?? is an unknown card.")],
    strategy: Annotated[
        str | None, typer.Option(help="The one that plays on. By default, tuned or the planner.")
    ] = None,
    samples: Annotated[int, typer.Option(help="Samples of the unseen cards.")] = HINT_SAMPLES,
    as_json: o.Json = False,
) -> None:
    """Rate each move in a position that you typed."""
    rated = sc.hints(game, position, strategy, samples=samples)
    output.emit(as_json, {"hints": output.records(rated)}, _hint_lines(rated))


@_game_command
def solve(
    game: Game,
    games: o.Games = None,
    budget: o.Budget = None,
    position: Annotated[Path | None, typer.Option(help="Solve the position in this file, and no deals.")] = None,
    best_score: Annotated[bool, typer.Option("--best-score", help="Find a lost deal's best score too.")] = False,
    winnable: Annotated[bool, typer.Option("--winnable", help="List only winnable deals: so many --games.")] = False,
    out: o.CsvOut = None,
    as_json: o.Json = False,
    **options: Unpack[BatchOptions],
) -> None:
    """Find which deals can be won with all cards known."""
    writing.check_ending(out or "", "a table as text", ".csv")
    solved = sc.solve(
        game, games, position=position, budget=budget, best_score=best_score, winnable=winnable, **options
    )
    if out:
        output.write_csv(out, solved)
    if position:
        finding = solved.attrs["finding"]
        (row,) = output.records(solved)
        output.emit(as_json, row | {"finding": finding}, map(output.wrapped, finding.splitlines()))
        return
    if winnable:
        deals = solved.get("microsoft", solved["deal"]).tolist()
        output.emit(as_json, {"deals": deals}, [output.wrapped(f"Winnable: {' '.join(map(str, deals))}")])
        return
    (share,) = output.records(sc.winnable_share(solved))
    lines = [
        f"{game}: {counted(share['games'], 'deals')}, knowing all cards",
        f"  {share['winnable']:,} winnable, {share['unwinnable']:,} unwinnable, {share['unknown']:,} unknown",
        f"  winnable: {words.share_range(share)}",
        f"  mean best score: {words.best_score_range(share)} {game.score_name}",
    ]
    if game.stake and game.is_played_for_money:
        lines.append(f"  best {game.stake.name} return: {words.best_score_range(share, game.stake)}")
    output.emit(as_json, share | {"game": game.name, "variant": game.variant}, lines)


@_game_command
def deals(
    game: Game,
    games: o.Games = None,
    deals: o.DealFile = None,
    seed: o.Seed = 0,
    first_deal: o.FirstDeal = 0,
    form: Annotated[str, typer.Option(help="plain, or another tool's form: see docs/files.md.")] = "plain",
    out: Annotated[Path | None, typer.Option(help="Write to this file, not to the screen.")] = None,
) -> None:
    """Write seeded deals, or convert your own, in a form that another tool reads."""
    from solitaire_core.games.deal_files import deal_texts

    with open_batch(game, games, 1, seed=seed, first_deal=first_deal, deals=deals) as batch:
        texts = deal_texts(game, batch.deals, form)
    if not out:
        for text in texts:
            typer.echo(text, nl=False)
        return
    with writing.replacing(out, earlier_output=writing.UNRECOGNISABLE) as file:
        file.writelines(text.encode() for text in texts)


def _rule_lines(rows: list[dict[Any, Any]], name: str) -> list[str]:
    labels = (f"{row.get('number') or '':>3} {row[name]}{'*' if row['remembers'] else ''} " for row in rows)
    return [output.wrapped(row["description"], label, 33) for label, row in zip(labels, rows, strict=True)]


def _language_lines(game: Game, conditions: list[dict[Any, Any]]) -> list[str]:
    if not (language := game.language):
        return []
    kinds = ", ".join(kind.name for kind in language.kinds)
    forms = "'any KIND', 'KIND if A and not B' or 'never KIND if A'"
    lines = ["", output.wrapped(f"A rule may also be a sentence: {forms}. Kinds: {kinds}.")]
    for about, rows in groupby(sorted(conditions, key=itemgetter("about"), reverse=True), itemgetter("about")):
        heading = "Measures, after 'with highest' or 'with lowest'" if about == MEASURE else f"Conditions on {about}"
        lines += ["", heading, *_rule_lines(list(rows), "condition")]
    return [*lines, "", *(output.wrapped(text, "-", 2) for text in language.glossary.values())]


@_game_command
def rules(
    game: Game,
    show_all: Annotated[bool, typer.Option("--all", help="Also every other rule, and the words of sentences.")] = False,
    toml: Annotated[bool, typer.Option("--toml", help="Print only a described game's file, to change.")] = False,
    as_json: o.Json = False,
) -> None:
    """List the source's rules, or a game's weights, and its named strategies."""
    if toml:
        if "description" not in game.variant:
            raise InputError(f"{game.title} has an engine of its own, and no description. {game.other_rules()}")
        typer.echo(game.variant["description"], nl=False)
        return
    listed = output.records(sc.rules(game))
    conditions = output.records(sc.conditions(game))
    first = {rule.name for rule in (*game.strategy().rules, *game.own_rules)}
    shown = [row for row in listed if show_all or not game.book or row["rule"] in first]
    lines = [f"{headline(str(game))}.", ""]
    if any(row["remembers"] for row in shown):
        lines[0] += " A star marks what remembers cards that are no longer showing."
    if game.rules_in_words():
        lines += [*(output.wrapped(text, "-", 2) for text in game.rules_in_words()), ""]
    lines += _rule_lines(shown, "rule")
    if show_all:
        lines += _language_lines(game, conditions)
    if show_all and game.planner_weights:
        values = dict(game.planner().weights)
        lines += ["", "What the planner counts, with its weight"]
        lines += [
            output.wrapped(w.description, f"    {name} {values[name]:g} ", 33)
            for name, w in game.planner_weights.items()
        ]
    lines += ["", "Named strategies"]
    lines += [output.wrapped(game.about_strategy(name), f"    {name} ", 16) for name in game.strategy_names()]
    if game.language and not show_all:
        more = f"{len(listed) - len(shown)} more rules, " if len(shown) < len(listed) else ""
        advice = f"Add --all for {more}the {len(conditions)} conditions of sentences, and what their words mean."
        crib = f"`solitaire crib {game.typed_name or 'GAME'} --strategy NAME` tells a list in words."
        lines += ["", output.wrapped(f"{advice} {crib}")]
    strategies = {name: str(game.strategy(name)) for name in game.strategy_names()}
    output.emit(as_json, {"rules": listed, "conditions": conditions, "strategies": strategies}, lines)


@_game_command
def crib(
    game: Game,
    strategy: Annotated[
        str | None, typer.Option(help="A name, rules or a file. By default, the game's shortest list.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Write it as this HTML file, to print.")] = None,
) -> None:
    """Tell a list's rules in words."""
    from solitaire_core.report.write import crib_of

    chosen = one_strategy(game, game.first_shipped(SHORT, TUNED) if strategy is None else strategy)
    descriptions, definitions = crib_of(game, chosen)
    game_rules = game.rules_in_words()
    lines = [f"{headline(str(game))}: {chosen.label}", *(output.wrapped(text, "-", 2) for text in game_rules), ""]
    lines += [output.wrapped(text, f"{place:>2}. ", 4) for place, text in enumerate(descriptions, 1)]
    lines += ["", *(output.wrapped(text, "-", 2) for text in definitions if text not in game_rules)]
    typer.echo(f"Crib sheet of {chosen.label}: {sc.write_crib_sheet(game, chosen, out)}" if out else "\n".join(lines))
