"""Figures in words, for reports and the command line alike."""

import math
from collections.abc import Mapping
from typing import Any

from solitaire_core.report.results import Results
from solitaire_core.stats.figures import WITHIN_NOISE

Row = Mapping[Any, Any]
_DIFFERENCE = ("difference", "ci_low", "ci_high")


def _number(value: float | None, pattern: str) -> str:
    return "?" if value is None or math.isnan(value) else format(value, pattern)


def interval(value: float, low: float, high: float, pattern: str = ".2f", unit: str = "", prefix: str = "") -> str:
    middle, start, end = (prefix + _number(each, pattern) for each in (value, low, high))
    return f"{middle}{unit} ({start} to {end})"


def rate(row: Row, value: str = "win_rate", prefix: str = "") -> str:
    return interval(row[prefix + value], row[prefix + "ci_low"], row[prefix + "ci_high"], ".2%")


def mean(row: Row) -> str:
    return interval(row["mean_score"], row["score_low"], row["score_high"])


def _scaled(row: Row, keys: tuple[str, str, str], factor: float) -> tuple[float, float, float]:
    value, low, high = (math.nan if row[key] is None else factor * row[key] for key in keys)
    return value, low, high


def dollars(row: Row, pay: int) -> str:
    return interval(*_scaled(row, ("mean_score", "score_low", "score_high"), pay), prefix="$")


def difference(row: Row, objective: str = "win_rate") -> str:
    if objective == "win_rate":
        return interval(*_scaled(row, _DIFFERENCE, 100), "+.2f", " points")
    return interval(*_scaled(row, _DIFFERENCE, 1), "+.3f")


def p_value(value: float) -> str:
    return "< 0.0001" if value < 1e-4 else f"{value:.2g}"


def share_range(row: Row) -> str:
    span = f"{row['low']:.2%}" + (f" to {row['high']:.2%}" if row["unknown"] else "")
    return f"{span} (95% limits {row['ci_low']:.2%} to {row['ci_high']:.2%})"


def finding(results: Results) -> str:
    """The study's result in one sentence."""
    facts, objective = results.facts, results.facts["objective"]
    baseline, best = results.tables["win_rates"].to_dict("records")[:2]
    gain = results.tables[f"{objective}_gains"].to_dict("records")[0]
    setting = f"On {best['games']:,} fresh deals of {facts['description']}"

    def figure(row: Row) -> str:
        if objective == "win_rate":
            return f"{row['win_rate']:.2%}"
        return f"${facts['vegas'][1] * row['mean_score']:.2f}" if facts["vegas"] else f"{row['mean_score']:.2f}"

    verb = "wins" if objective == "win_rate" else "returns" if facts["vegas"] else "averages"
    unit = f" {facts['score_name']}" if verb == "averages" else ""
    if best["definition"] == baseline["definition"]:
        return f"{setting}, {facts['baseline']} {verb} {figure(baseline)}{unit}, and the search found nothing better."
    size = difference(gain, objective)
    if verb == "returns":
        size = interval(*_scaled(gain, _DIFFERENCE, facts["vegas"][1]), "+.2f", " dollars")
    is_better = (gain["verdict"] == "higher") == (objective == "win_rate" or facts["higher_is_better"])
    is_small = abs(gain["difference"]) < 0.01 * baseline[objective]
    verdict = f"a {'real but small' if is_small else 'clear'} {'gain' if is_better else 'loss'}"
    verdict = "which is within noise, so no gain is shown" if gain["verdict"] == WITHIN_NOISE else verdict
    against = f"{figure(best)}{unit} against {figure(baseline)} for {facts['baseline']}"
    return f"{setting}, the best strategy found {verb} {against}: {size.replace('(', '(95% interval ')}, {verdict}."
