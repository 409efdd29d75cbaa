"""Figures in words, for reports and the command line alike."""

import decimal
import math
import re

import pandas as pd

from solitaire_core.errors import headline
from solitaire_core.report.facts import Legend
from solitaire_core.report.results import Row, StudyResults
from solitaire_core.stats.intervals import CONFIDENCE
from solitaire_core.stats.objectives import MEAN_SCORE, WIN_RATE, Objective, Stake
from solitaire_core.stats.summaries import WITHIN_NOISE

_INCONCLUSIVE = "The search is inconclusive: it shows no gain, and does not show that there is none"
_DIFFERENCE = ("difference", "ci_low", "ci_high")


def _number(value: float | None, pattern: str) -> str:
    return "?" if value is None or math.isnan(value) else format(value, pattern)


def interval(value: float, low: float, high: float, pattern: str = ".2f", unit: str = "", prefix: str = "") -> str:
    middle, start, end = (prefix + _number(each, pattern) for each in (value, low, high))
    return f"{middle}{unit} ({start} to {end})"


def rate(row: Row, value: str = "win_rate", prefix: str = "") -> str:
    return interval(row[prefix + value], row[prefix + "ci_low"], row[prefix + "ci_high"], ".2%")


def value(row: Row, objective: Objective) -> str:
    return interval(*scaled(row, objective.columns, 1), objective.pattern, prefix=objective.currency)


def mean(row: Row) -> str:
    return value(row, MEAN_SCORE)


def scaled(row: Row, keys: tuple[str, str, str], factor: float) -> tuple[float, float, float]:
    middle, low, high = (math.nan if row[key] is None else factor * row[key] for key in keys)
    return middle, low, high


def dollars(row: Row, stake: Stake) -> str:
    return interval(*scaled(row, MEAN_SCORE.columns, stake.pay), prefix="$")


def difference(row: Row, objective: Objective = WIN_RATE) -> str:
    unit = f" {objective.unit}" if objective.unit else ""
    return interval(*scaled(row, _DIFFERENCE, objective.scale), objective.difference_pattern, unit)


def rule_label(row: Row) -> str:
    number = f"{row['number']:.0f} " if row["number"] and row["number"] > 0 else ""
    return f"{number}{row['rule']}{' (remembers)' if row['remembers'] else ''}"


def short_variants(variants: pd.Series) -> pd.Series:
    """Variants without the name of the game, if they all share it. They keep their hashes only if they need them."""
    texts = variants.astype(str)
    if texts.map(headline).nunique() == texts.nunique():
        texts = texts.map(headline)
    parts = texts.str.partition(", ")
    return parts[2] if parts[0].nunique() == 1 and (parts[2] != "").all() else texts


def bound(value: float, objective: Objective, rounding: str) -> str:
    """A limit on a gain or a loss, such as "0.05 points". It is rounded outwards, so that it stays true as printed."""
    rounded = decimal.Context(2, rounding).create_decimal(f"{objective.scale * value:.12g}")
    return f"{float(rounded):g} {objective.unit or f'in {objective.label}'}"


def single_moves(results: StudyResults) -> str:
    """How much better a list one move away could be, in a sentence. It is empty if that was not measured."""
    if not (moves := results.rows("single_moves") if "single_moves" in results.tables else []):
        return ""
    objective, best = results.facts.judged_by, max(moves, key=lambda move: move["at_least"])
    at_most = moves[0]["at_most"]
    limit = f" more than {bound(at_most, objective, decimal.ROUND_UP)}" if at_most > 0 else ""
    text = f"No single move gains{limit} (95%)."
    if best["at_least"] > 0:
        at_least = bound(best["at_least"], objective, decimal.ROUND_DOWN)
        return f"{text} It does gain at least {at_least} to {best['move']}, so search on."
    return text


def percent(confidence: float | None) -> str:
    return f"{100 * (confidence or CONFIDENCE):g}%"


def p_value(value: float) -> str:
    return "< 0.0001" if value < 1e-4 else f"{value:.2g}"


def share_range(row: Row) -> str:
    span = f"{row['low']:.2%}" + (f" to {row['high']:.2%}" if row["unknown"] else "")
    return f"{span} (95% limits {row['ci_low']:.2%} to {row['ci_high']:.2%})"


def best_score_range(row: Row, stake: Stake | None = None) -> str:
    """The mean of each deal's best score with all cards known, or what that pays."""
    pay, sign = (stake.pay, "$") if stake else (1, "")
    ends = (row[f"best_score_{end}"] for end in ("low", "high", "ci_low", "ci_high"))
    low, high, ci_low, ci_high = (sign + _number(None if end is None else pay * end, ".2f") for end in ends)
    span = low if high == low else f"{low} to {high}"
    return f"{span} (95% limits {ci_low} to {ci_high})"


def _verdict(gain: Row, baseline: Row, objective: Objective) -> str:
    if gain["verdict"] == WITHIN_NOISE:
        return f"which is within noise. {_INCONCLUSIVE}"
    size = "real but small" if abs(gain["difference"]) < 0.01 * abs(baseline[objective.columns[0]]) else "clear"
    return f"a {size} {'gain' if objective.sign * gain['difference'] > 0 else 'loss'}"


def introduced(name: str, legend: Legend) -> str:
    """A shipped strategy's name means nothing to a new reader, so its first use comes after what it is."""
    strategy = legend.strategies.get(name)
    if not strategy or not strategy.is_shipped:
        return name
    return f"{re.sub('^The ', 'the ', strategy.about).rstrip('.')} ({name})"


def finding(results: StudyResults) -> str:
    """The study's result in a sentence or two."""
    return f"{_against_the_baseline(results)} {single_moves(results)}".strip()


def _against_the_baseline(results: StudyResults) -> str:
    facts, objective = results.facts, results.facts.judged_by
    baseline, best = results.rows("win_rates")[:2]
    gain = results.rows(objective.gains_table)[0]
    size = difference(gain, objective)
    theirs, ours = (f"{objective.currency}{row[objective.columns[0]]:{objective.pattern}}" for row in (baseline, best))
    if objective.is_a_share:
        verb, unit = "wins", ""
    elif objective.currency:
        verb, unit = "returns", ""
    else:
        verb, unit = "averages", f" {facts.score_name}" if objective.is_the_score else f" in {objective.name}"
    theirs_by_name = introduced(facts.baseline, facts.legend)
    setting = f"On {best['games']:,} fresh deals of {headline(facts.description)}"
    if best["definition"] == baseline["definition"]:
        return (
            f"{setting}, {theirs_by_name} {verb} {theirs}{unit}, and the search found nothing better. {_INCONCLUSIVE}."
        )
    return (
        f"{setting}, the best strategy found {verb} {ours}{unit} against {theirs} for {theirs_by_name}: "
        f"{size.replace('(', '(95% interval ')}, {_verdict(gain, baseline, objective)}."
    )
