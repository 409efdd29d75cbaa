"""The report of a comparison: any results, with no search behind them."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

import pandas as pd

from solitaire_core.errors import headline
from solitaire_core.report import blocks, words
from solitaire_core.report.blocks import Blocks, Figure, Heading, Paragraph, Table
from solitaire_core.report.facts import ComparedVariant, ComparisonFacts
from solitaire_core.report.page import report_files
from solitaire_core.report.results import Results, Row, pack
from solitaire_core.stats.objectives import (
    MEAN_SCORE,
    OBJECTIVES,
    WIN_RATE,
    Objective,
    OwnScore,
    Stake,
    stored_objective,
)
from solitaire_core.stats.summaries import WITHIN_NOISE, reversed_pairs, with_verdicts


def _objective(results: Results[ComparisonFacts], variant: ComparedVariant) -> Objective:
    return stored_objective(results.facts.objective, variant.higher_is_better)


def _finding_in(results: Results[ComparisonFacts], variant: ComparedVariant) -> str:
    objective = _objective(results, variant)
    rates = results.rows("win_rates" + variant.suffix)
    best, *others = sorted(rates, key=lambda row: -objective.sign * row[objective.columns[0]])
    gains = results.tables.get(objective.gains_table + variant.suffix)

    def name(strategy: str) -> str:
        return words.introduced(strategy, variant.legend) if len(results.facts.variants) == 1 else strategy

    titles = [headline(each.description) for each in results.facts.variants]
    game = variant.description if titles.count(headline(variant.description)) > 1 else headline(variant.description)
    setting = f"In {game or 'these games'}"
    figure = words.value(best, objective)
    result = f"wins {figure} of" if objective.is_a_share else f"has a {objective.label} of {figure} over"
    sentence = f"{setting}, {name(best['strategy'])} {result} {best['games']:,} deals"
    if not others:
        return f"{sentence}."
    if gains is None:
        rival = f"{name(others[0]['strategy'])} has {words.value(others[0], objective)}"
        return f"{sentence}, and {rival}. They were not played on the same deals, so the gap is not tested."
    if best["strategy"] == gains["baseline"].iloc[0]:  # It is then set against the runner-up.
        gain = reversed_pairs(gains).assign(verdict=gains["verdict"])[gains["strategy"] == others[0]["strategy"]]
    else:
        gain = gains[gains["strategy"] == best["strategy"]]
    (row,) = gain.to_dict("records")
    verdict = f", which is {WITHIN_NOISE}" if row["verdict"] == WITHIN_NOISE else ""
    return f"{sentence}: {words.difference(row, objective)} against {name(row['baseline'])}{verdict}."


def _corrected(results: Results[ComparisonFacts]) -> Results[ComparisonFacts]:
    """Each variant is stored as if it stood alone. In a report, its verdicts allow for the other variants too."""
    tables = dict(results.tables)
    for kind in {each.gains_table for each in (*OBJECTIVES, results.facts.judged_by)}:
        names = [kind + each.suffix for each in results.facts.variants if kind + each.suffix in tables]
        if len(names) > 1:
            joined = pd.concat({name: tables[name] for name in names})
            corrected = with_verdicts(joined, joined["confidence"].iloc[0])
            tables |= {name: corrected.loc[name, list(tables[name])] for name in names}
    return Results(results.facts, pack(tables))


def finding(results: Results[ComparisonFacts]) -> str:
    results = _corrected(results)
    return " ".join(_finding_in(results, variant) for variant in results.facts.variants)


def _stake_shown(results: Results[ComparisonFacts], variant: ComparedVariant) -> Stake | None:
    return variant.legend.stake if variant.legend.is_played_for_money or results.facts.dollars else None


def _blocks_of(results: Results[ComparisonFacts], variant: ComparedVariant) -> Blocks:
    legend, tables = variant.legend, results.tables
    rates, scores, score_name = tables["win_rates"], tables["scores"], legend.score_name
    setting = f"{variant.description or 'Your own game'}, on {variant.deals or 'unnamed deals'}."
    yield Heading("Win rates")
    yield Paragraph(f"{setting} The score is the {score_name}." if score_name else setting)
    yield blocks.rates_table(rates, objective := _objective(results, variant))
    yield Figure("win_rates", "Win rates with their intervals", lambda plots: plots.win_rates(rates))
    if isinstance(objective, OwnScore) and (gains := tables.get(objective.gains_table)) is not None:
        yield Paragraph(f"Paired differences in {objective.label}:")
        yield blocks.gains_table(gains, objective)
    if (gains := tables.get("win_rate_gains")) is not None:
        yield from blocks.paired_differences(gains, WIN_RATE)
    elif variant.unpaired:
        yield Paragraph(f"There are no paired differences. {variant.unpaired}")
    score_gains = tables.get("mean_score_gains")
    if stake := _stake_shown(results, variant):
        yield from blocks.returns(rates, scores, score_gains, stake)
    label = score_name.capitalize() or "Score"
    yield Heading("Scores")
    yield Figure("scores", "The histogram of scores", lambda plots: plots.scores(scores, label=label))
    if score_gains is not None:
        yield Paragraph("Paired differences in the mean score:")
        yield blocks.gains_table(score_gains, MEAN_SCORE)
    yield from blocks.introductions(legend)
    yield from blocks.glossary(legend)


def _joined(results: Results[ComparisonFacts], name: str) -> pd.DataFrame:
    """The tables of this name in all the variants that have one."""
    tables = {each.description: results.tables.get(name + each.suffix) for each in results.facts.variants}
    parts = [table.assign(variant=variant) for variant, table in tables.items() if table is not None]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _matrix(table: pd.DataFrame, cell: Callable[[Row], str], label: str = "{strategy}") -> Table:
    """A row for each strategy, and a column for each variant."""
    variants = words.short_variants(table["variant"])
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for row, variant in zip(table.to_dict("records"), variants, strict=True):
        cells[label.format_map(row)][variant] = cell(row)
    rows = [[name, *(own.get(variant, "") for variant in variants.unique())] for name, own in cells.items()]
    return Table(["", *variants.unique()], rows)


def _of_several(results: Results[ComparisonFacts]) -> Blocks:
    variants, objective = results.facts.variants, results.facts.judged_by
    rates = _joined(results, "win_rates")
    gains = _joined(results, objective.gains_table)
    level = words.percent(rates["confidence"].iloc[0])
    yield Heading(f"The {objective.label} of each strategy in each variant")
    yield _matrix(rates, partial(words.value, objective=objective))
    if objective.is_a_share:
        yield Figure("matrix", "Win rates by strategy and variant", lambda plots: plots.matrix(rates))
    sizes = " or ".join(f"{games:,}" for games in rates["games"].unique())
    deals = ", ".join(dict.fromkeys(each.deals or "unnamed deals" for each in variants))
    yield Paragraph(f"Brackets hold {level} intervals. Each figure is of {sizes} deals ({deals}).")
    if len(gains):
        yield Heading("Paired differences")
        yield Paragraph(
            f"Each pair is compared deal by deal, with {objective.test}. Verdicts are corrected for their number."
        )
        yield _matrix(
            gains, lambda row: f"{words.difference(row, objective)}, {row['verdict']}", "{strategy} minus {baseline}"
        )
    for each in variants:
        if each.unpaired:
            yield Paragraph(f"{headline(each.description)} has no paired differences. {each.unpaired}")
    paying = {each.description: stake for each in variants if (stake := _stake_shown(results, each))}
    if paying and not objective.currency:
        yield Heading("Returns in dollars")
        yield _matrix(
            rates[rates["variant"].isin(list(paying))], lambda row: words.dollars(row, paying[row["variant"]])
        )
    yield from _told_once(variants)


def _told_once(variants: list[ComparedVariant]) -> Blocks:
    """Each game, strategy and rule in words. What several variants have in common is said for all of them at once."""
    yield Heading("The games and the strategies")
    games = {each.legend.introduction: headline(each.description).partition(",")[0] for each in variants}
    yield from (Paragraph(f"{game}. {introduction}") for introduction, game in games.items() if introduction)
    places: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for each, short in zip(
        variants, words.short_variants(pd.Series([each.description for each in variants])), strict=True
    ):
        for name, entry in each.legend.strategies.items():
            places[name, f"{entry.about} {entry.method}".strip(), entry.listing].append(short)
    rows = [
        (name, "all" if len(where) == len(variants) else "; ".join(where), *told)
        for (name, *told), where in places.items()
    ]
    if rows:
        yield Table(["Strategy", "In", "What it is", "Its rules or weights"], rows)
    # A sentence says what it does, so only the rules that the table gives by number need words.
    rules = {rule: each.legend for each in variants for rule in each.legend.rules if " " not in rule.rule}
    if rules:
        rows = [
            (games[its.introduction], words.rule_label(vars(rule)), rule.description) for rule, its in rules.items()
        ]
        yield Table(["Game", "Rule", "What it does"], rows)
        yield Paragraph('"solitaire crib" tells any of these lists in words, with what those words mean.')


def files_of(results: Results[ComparisonFacts]) -> dict[str, bytes]:
    results = _corrected(results)
    variants = results.facts.variants
    shown = _of_several(results) if len(variants) > 1 else _blocks_of(results, variants[0])
    caution = "These figures are only as fresh as their deals: a strategy that was tuned on them looks too good."
    return report_files(results.facts.title, finding(results), [*shown, Paragraph(caution)], results.tables)
