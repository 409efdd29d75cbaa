"""Pages for results that came from no study: a report of any table of results, and a list's crib sheet."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from solitaire_core import extensions
from solitaire_core.errors import DESCRIBED, InputError, game_in, headline, other_out, unknown, without_our_frames
from solitaire_core.files import reading, writing
from solitaire_core.games.game import Game, takes_a_game
from solitaire_core.games.registry import game_like
from solitaire_core.playing import statistics
from solitaire_core.playing.simulate import one_strategy
from solitaire_core.report import comparison
from solitaire_core.report.facts import ComparedVariant, ComparisonFacts, StudyFacts, TipsFacts
from solitaire_core.report.legend import legend_from_text
from solitaire_core.report.page import (
    CRIB_SHEETS,
    EXAMPLES,
    JOURNAL,
    MARKDOWN,
    PAGE,
    STRATEGY_FILE,
    crib_sheet_page,
    page_path,
)
from solitaire_core.report.results import FILE, Results, Tables, load_results, pack
from solitaire_core.stats import summaries
from solitaire_core.stats.objectives import OBJECTIVES, Objective, ObjectiveLike, OwnScore, Return
from solitaire_core.stats.runs import GIVEN, score_counts
from solitaire_core.strategies.parsing import StrategyLike
from solitaire_core.strategies.strategy import Order

_CRIB_TEMPLATES = {".md": "report.md", ".txt": "report.md"}  # by a file's ending. Any other gets a web page


def taken(folder: Path, problem: str) -> InputError:
    return InputError(f"{folder} {problem}. It was left as it is. Give {other_out()}.")


def earlier_results(folder: Path) -> Results[Any] | None:
    """The results that a new report would replace, if any. A folder with such files of the user's is refused."""
    if folder.exists() and not folder.is_dir():
        raise taken(folder, "is a file, and a report needs a folder")
    names = (FILE, STRATEGY_FILE, PAGE, MARKDOWN, *EXAMPLES, *CRIB_SHEETS)
    if not (theirs := [name for name in names if (folder / name).exists()]):
        return None
    try:
        return load_results(folder)
    except InputError:
        raise taken(folder, f"holds {', '.join(theirs)}, which this run did not write") from None


def check_is_free_of_searches(folder: Path, kind: type) -> None:
    """A report that keeps no journal may replace only one of its own kind."""
    earlier = earlier_results(folder)
    is_another_kind = earlier and not isinstance(earlier.facts, kind)
    had_a_search = earlier and isinstance(earlier.facts, StudyFacts) and earlier.facts.race
    if is_another_kind or had_a_search or (folder / JOURNAL).exists():
        raise taken(folder, "holds another report or study")


def finding_of(results: Results[Any]) -> str:
    """For results with no search behind them."""
    return extensions.tips_finding(results) if isinstance(results.facts, TipsFacts) else comparison.finding(results)


def files_of(results: Results[Any]) -> dict[str, bytes]:
    return extensions.tips_page(results) if isinstance(results.facts, TipsFacts) else comparison.files_of(results)


def _measure(runs: pd.DataFrame, baseline: str | None, objective: Objective, confidence: float) -> tuple[Tables, str]:
    """One variant's tables, and why its strategies are not paired if they are not."""
    rates = statistics.win_rates(runs, confidence=confidence)
    if isinstance(objective, OwnScore):
        own = summaries.rates_for(runs, objective, confidence)[list(objective.columns)]
        rates = rates.join(own)
    known = runs.dropna(subset="definition") if "definition" in runs else runs.iloc[:0].assign(definition="")
    definitions = known.drop_duplicates("strategy").astype({"strategy": str}).set_index("strategy")["definition"]
    rates["definition"] = [str(definitions.get(str(name), "")) for name in rates["strategy"]]
    tables = {"win_rates": rates.astype({"strategy": str}), "scores": score_counts(runs)}
    names = tables["win_rates"]["strategy"].tolist()
    try:
        for each in dict.fromkeys((*OBJECTIVES, objective)) if len(names) > 1 else ():
            gains = statistics.compare_by(runs, baseline if baseline in names else None, each, confidence)
            tables[each.gains_table] = gains.astype({"strategy": str, "baseline": str})
    except InputError as error:
        return tables, str(error)
    return tables, ""


def higher_is_better_in(variant: str) -> bool:
    """In a game that is none of ours, a higher score is taken to be better."""
    game = game_like(variant, {})
    return game.higher_is_better if game else game_in(variant) != DESCRIBED


def _deals(runs: pd.DataFrame) -> str:
    seeds = sorted(set(map(str, runs["seed"].unique()))) if "seed" in runs else []
    return ", ".join("your own deals" if seed == GIVEN else f"seed {seed}" for seed in seeds)


def _results(
    runs: pd.DataFrame, title: str, baseline: str | None, objective: Objective, confidence: float, dollars: bool
) -> Results:
    dollars = dollars or isinstance(objective, Return)
    if baseline is not None and str(baseline) not in (names := set(map(str, runs["strategy"].unique()))):
        raise unknown("baseline", baseline, sorted(names))
    tables: Tables = {}
    variants: list[ComparedVariant] = []
    groups = runs.groupby("variant", sort=False, observed=True, dropna=False) if "variant" in runs else [("", runs)]
    for variant, rows in groups:
        if pd.isna(variant):
            raise InputError("The column variant is empty in some rows. Fill it in, or drop the column.")
        measured, unpaired = _measure(rows, None if baseline is None else str(baseline), objective, confidence)
        suffix = f"_{len(variants) + 1}" if variants else ""
        rates = measured["win_rates"]
        definitions = dict(zip(rates["strategy"], rates["definition"], strict=True))
        is_described = game_in(str(variant)) == DESCRIBED and "description" in rows
        settings = {"description": rows["description"].iloc[0]} if is_described else {}
        legend = legend_from_text(str(variant), definitions, variant=settings)
        if not statistics.holds_the_games_scores(rows):
            legend = replace(legend, stake=None, score_name="")
        if isinstance(objective, OwnScore):
            legend = replace(legend, is_played_for_money=False)
        if dollars and not legend.stake:
            raise InputError(f"{variant or 'This game'} is not played for money by this score, so it has no dollars.")
        tables |= {name + suffix: table for name, table in measured.items()}
        variants.append(
            ComparedVariant(str(variant), suffix, unpaired, _deals(rows), legend, higher_is_better_in(str(variant)))
        )
    only_game = headline(variants[0].description) if len(variants) == 1 else ""
    title = title or only_game or "Strategies compared"
    return Results(
        ComparisonFacts(title=title, objective=objective.name, dollars=dollars, variants=variants), pack(tables)
    )


@without_our_frames
def write_report(
    runs: pd.DataFrame,
    out: reading.FilePath,
    *,
    title: str = "",
    baseline: str | None = None,
    objective: ObjectiveLike = "win_rate",
    confidence: float = 0.95,
    dollars: bool = False,
) -> Path:
    """Report a table of results, and return the page.

        sc.write_report(sc.simulate(game, {"turnbull": "turnbull", "tuned": "tuned"}), out="runs/winners")

    The table may be from `simulate`, from several calls joined by `pd.concat`, or from a simulation of your own with
    the columns `strategy`, `deal`, `won` and `score`; or from `try_rule`.
    `objective` is what the finding is about, as in `compare`.
    `dollars` adds the returns where no casino offers the variant.
    `out` is a folder, or a name that ends in .html for the page alone.
    """
    if isinstance(runs, pd.DataFrame) and "fired" in runs and "won" not in runs:
        if (baseline, objective, confidence, dollars) != (None, "win_rate", 0.95, False):
            raise InputError("A table from try_rule is measured already, so it takes only a title.")
        results = extensions.tips_facts(runs, str(title))
    else:
        results = _results(
            runs, str(title), baseline, statistics.objective_in(runs, objective), confidence, bool(dollars)
        )
    path = Path(out).expanduser()
    finding = finding_of(results)
    writing.check_ending(path, "a web page", ".html")
    if path.suffix.lower() in (".html", ".htm"):
        writing.write_page(path, files_of(results)[PAGE], "report")
        return page_path(path, finding)
    check_is_free_of_searches(path, type(results.facts))
    writing.write_folder(path, {FILE: results.as_bytes()} | files_of(results))
    return page_path(path / PAGE, finding)


def crib_of(game: Game, strategy: StrategyLike) -> tuple[list[str], list[str]]:
    """A list's rules in words, and the definitions of the terms that they use."""
    if not game.language:
        raise InputError(f"{game.title} is played by weights, which make no crib sheet.")
    chosen = one_strategy(game, strategy)
    if not isinstance(chosen, Order):
        raise InputError(
            f"{chosen.label} is not just a list of rules, so no sheet can tell it. Give a list, such as tuned."
        )
    descriptions = [rule.description for rule in chosen.rules]
    return descriptions, game.language.definitions_for(descriptions)


@takes_a_game
def write_crib_sheet(game: Game, strategy: StrategyLike, out: reading.FilePath) -> Path:
    """Write a list's rules in words as a web page, to print. A list of twelve fits on one sheet.

        sc.write_crib_sheet(sc.Klondike(), "short", "crib.html")

    A name that ends in .md or .txt gets Markdown.
    """
    path = Path(out).expanduser()
    crib = crib_of(game, strategy)
    writing.check_ending(path, "a web page", ".html")
    template = _CRIB_TEMPLATES.get(path.suffix.lower(), "report.html")
    writing.write_page(path, crib_sheet_page(str(game), game.rules_in_words(), *crib, template), "crib sheet")
    return page_path(path)
