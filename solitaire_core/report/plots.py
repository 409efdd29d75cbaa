"""Plots. Each takes a DataFrame that the package returned, draws on `ax` or a new one, and returns it."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import SymLogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator, MaxNLocator, NullLocator, PercentFormatter
from numpy.typing import ArrayLike

from solitaire_core.errors import InputError, headline, shorten
from solitaire_core.report.words import percent, short_variants
from solitaire_core.stats.objectives import MEAN_SCORE, VEGAS_RETURN, Objective, stored_objective
from solitaire_core.stats.runs import need, score_counts
from solitaire_core.stats.summaries import WITHIN_NOISE, calibration_of

PALETTE = sns.color_palette("colorblind")
# A report swaps in plain figures: going through pyplot would change whether a notebook shows its own plots.
new_figure: ContextVar[Callable[..., Figure]] = ContextVar("new_figure", default=pyplot.figure)
GREY = "0.6"


def _axes(ax: Axes | None, rows: int = 0, width: float = 7.5) -> Axes:
    if ax is not None:
        return ax
    height = 1.1 + (0.42 if rows < 8 else 0.23) * rows if rows else 3.6
    with sns.axes_style("whitegrid"):
        return new_figure.get()(figsize=(width, height), layout="constrained").subplots()


def _level(table: pd.DataFrame) -> str:
    return percent(table["confidence"].iloc[0] if "confidence" in table else None)


def _label(text: object) -> str:
    """A user's name as a label: two dollar signs would start a formula."""
    return "\n".join(shorten(line, 60) for line in str(text).split("\n")).replace("$", r"\$")


def _plain(texts: Iterable[object]) -> list[str]:
    """Labels that were cut to the same text are numbered, or seaborn would pool their rows."""
    names = list(map(str, texts))
    labels, seen = {}, Counter[str]()
    for name in sorted(set(names)):
        label = _label(name)
        seen[label] += 1
        labels[name] = f"{label} ({seen[label]})" if seen[label] > 1 else label
    return [labels[name] for name in names]


def make_narrow(ax: Axes) -> None:
    """Lay a finished plot out again for a phone, where its labels would not survive shrinking."""

    def wrapped(text: str, width: int) -> str:
        return "\n".join(textwrap.fill(line, width) for line in text.split("\n"))

    figure = ax.get_figure(root=True)
    assert figure
    height = figure.get_figheight()
    labels = [label.get_text() for label in ax.get_yticklabels()]
    if max(map(len, labels), default=0) > 22:
        ax.set_yticks(ax.get_yticks(), [wrapped(label, 32) for label in labels], fontsize=8)
        height *= 1.3
    ax.set_xlabel(wrapped(ax.get_xlabel(), 40), fontsize=9, loc="right")
    ax.tick_params(axis="x", labelsize=6 if len(ax.get_xticks()) > 12 else 8)
    is_numbered = all(label.get_text().isdecimal() for label in ax.get_xticklabels())
    if is_numbered or isinstance(ax.xaxis.get_major_locator(), AutoLocator):
        ax.locator_params(axis="x", nbins=4)
    if legend := ax.get_legend():
        names = [text.get_text() for text in legend.get_texts()]
        handles = [handle for handle in legend.legend_handles if handle]
        ax.legend(handles, names, loc="lower right", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
        height += 0.2 * len(names)
    figure.set_size_inches(4.6, height + 0.3)


_RINGED = {"s": 80, "facecolors": "none", "edgecolors": PALETTE[3], "zorder": 4}
_RATE = ("win_rate", "ci_low", "ci_high")
_CHANGE = ["difference", "ci_low", "ci_high", "verdict"]


def _objective(table: pd.DataFrame) -> Objective:
    if "objective" in table and table["objective"].nunique() > 1:
        raise InputError("This table mixes several objectives. Plot them one at a time.")
    return stored_objective(table["objective"].iloc[0] if "objective" in table else "win_rate")


def _intervals(
    ax: Axes, labels: Iterable[object], values: ArrayLike, low: ArrayLike, high: ArrayLike, clear: ArrayLike = True
) -> None:
    places = np.arange(np.size(values))
    colours = [PALETTE[0] if is_clear else GREY for is_clear in np.broadcast_to(clear, places.shape)]
    ax.hlines(places, np.asarray(low, dtype=float), np.asarray(high, dtype=float), colors=colours, linewidth=2)
    ax.scatter(values, places, color=colours, zorder=3, s=24)
    ax.set_yticks(places, _plain(labels))
    ax.set_ylim(len(places) - 0.4, -0.7)


def _points(ax: Axes, x: pd.Series, table: pd.DataFrame, columns: Sequence[str] = _RATE, **style: Any) -> None:
    """Points with error bars. The `columns` hold each value and its two limits."""
    values, low, high = (table[column].astype(float) for column in columns)
    ax.errorbar(x, values, [values - low, high - values], marker="o", markersize=4, color=PALETTE[0], **style)


def _band(ax: Axes, table: pd.DataFrame, value: str, colour: Any, **style: Any) -> None:
    """A rate against the games played, as a line within its interval."""
    ax.plot(table["played"], table[value], color=colour, **style)
    ax.fill_between(table["played"], table["ci_low"], table["ci_high"], color=colour, alpha=0.2, linewidth=0)
    _as_percent(ax.yaxis)


def _as_percent(axis: Axis, is_a_share: bool = True) -> None:
    if is_a_share:
        axis.set_major_formatter(PercentFormatter(1))


def _legend_above(ax: Axes, columns: int = 3) -> None:
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=columns, frameon=False, fontsize=9)


def _captions(ax: Axes, values: Iterable[float], captions: Iterable[str]) -> None:
    for place, (value, caption) in enumerate(zip(values, captions, strict=True)):
        ax.annotate(caption, (value, place), (0, 5), textcoords="offset points", ha="center", fontsize=9)


def win_rates(rates: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the table from `win_rates`. Where the players knew different things, each label says what."""
    need(rates, ["strategy", "win_rate", "ci_low", "ci_high"], "win_rates")
    labels = rates["strategy"].astype(str)
    if "variant" in rates and labels.duplicated().any():
        labels = labels + "\n" + rates["variant"].astype(str).map(headline)
    if "knew" in rates and rates["knew"].nunique() > 1:
        labels = labels + "\nknew " + rates["knew"].astype(str)
    ax = _axes(ax, sum(1 + label.count("\n") for label in labels))
    _intervals(ax, labels, rates["win_rate"], rates["ci_low"], rates["ci_high"])
    captions = rates["caption"] if "caption" in rates else rates["win_rate"].map("{:.2%}".format)
    _captions(ax, rates["win_rate"], captions)
    ax.margins(x=0.12)
    _as_percent(ax.xaxis)
    ax.set_xlabel(f"Win rate, with {_level(rates)} interval")
    return ax


def matrix(rates: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the table from `win_rates` for several variants. A cell's colour is its share of the variant's best rate."""
    need(rates, ["strategy", "variant", "win_rate", "ci_low", "ci_high"], "win_rates")
    cells = rates.assign(strategy=rates["strategy"].astype(str), variant=short_variants(rates["variant"]))
    cells["share"] = (cells["win_rate"] / cells.groupby("variant")["win_rate"].transform("max")).fillna(1)
    percents = 100 * cells[list(_RATE)]
    cells["text"] = percents.apply("{0.win_rate:.2f}\n({0.ci_low:.2f} to\n{0.ci_high:.2f})".format, axis=1)
    strategies = cells["strategy"].unique()
    variants = cells["variant"].unique()
    grid = cells.pivot(index="strategy", columns="variant").loc[strategies]
    ax = _axes(ax, 3 * len(strategies) + 5, width=min(3.5 + 1.1 * len(variants), 16))
    bar = {"label": "Share of the variant's best rate", "format": PercentFormatter(1, decimals=0)}
    sns.heatmap(
        grid["share"][variants], annot=grid["text"][variants], fmt="", annot_kws={"fontsize": 8}, cmap="Blues", vmax=1,
        linewidths=1, cbar_kws=bar, yticklabels=_plain(strategies), ax=ax,
        xticklabels=_plain(variant.replace(", ", ",\n") for variant in variants),
    )  # fmt: skip
    ax.grid(False)
    ax.tick_params(rotation=0, labelsize=9)
    ax.set(xlabel=f"Win rate in percent, with {_level(rates)} interval", ylabel="")
    return ax


def precedences(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the table from `precedences`: an arrow runs from a rule down to each rule that it must come before."""
    if isinstance(table, pd.DataFrame) and table.empty and "earlier" in table:
        ax = _axes(ax, 1)
        ax.text(0.5, 0.5, "No rule was found that must come before another.", ha="center", va="center")
        ax.axis("off")
        return ax
    ends = [f"{end}_{what}" for end in ("earlier", "later") for what in ("position", "description")]
    need(table, [*ends, "cost", "ci_low"], "precedences")
    objective = _objective(table)
    words = dict(zip(table["earlier_position"], table["earlier_description"], strict=True))
    words |= dict(zip(table["later_position"], table["later_description"], strict=True))
    rows = {position: row for row, position in enumerate(sorted(words))}
    ax = _axes(ax, 2 * len(rows) + 2, width=10)
    # Each arrow takes the first lane that is free along its whole length, so that none hides another.
    lanes: list[set[int]] = []
    for each in table.assign(span=table["later_position"] - table["earlier_position"]).sort_values("span").itertuples():
        top, bottom = rows[each.earlier_position], rows[each.later_position]
        lane = next((lane for lane, used in enumerate(lanes) if used.isdisjoint(range(top, bottom))), len(lanes))
        lanes[lane : lane + 1] = [set(range(top, bottom)).union(*lanes[lane : lane + 1])]
        style = {"arrowstyle": "-|>", "color": PALETTE[0] if each.ci_low > 0 else GREY, "linewidth": 1.6}
        ax.annotate("", (lane, bottom), (lane, top), arrowprops=style)
        ax.scatter(lane, top, s=14, color=style["color"], zorder=3)
        ax.text(lane + 0.08, top + 0.55, f"{objective.scale * each.cost:.2f}", fontsize=8, va="center")
    ax.set_yticks(
        range(len(rows)), [textwrap.fill(words[position], 58).replace("$", r"\$") for position in rows], fontsize=9
    )
    ax.set(xlim=(-0.4, len(lanes)), ylim=(len(rows) - 0.5, -0.5), xticks=[])
    cost = f"Beside it is the {objective.difference_label} lost otherwise;\ngrey is within noise."
    ax.set_xlabel(f"An arrow's first rule must come before its second.\n{cost}")
    return ax


def _changes(ax: Axes, labels: Iterable[object], table: pd.DataFrame, objective: Objective, what: str) -> None:
    values, low, high = (
        objective.scale * table[column].astype(float) for column in ("difference", "ci_low", "ci_high")
    )
    _intervals(ax, labels, values, low, high, clear=table["verdict"] != WITHIN_NOISE)
    ax.axvline(0, color="0.2", linewidth=1)
    ax.set_xlabel(f"{what.format(objective.difference_label)}\n{_level(table)} intervals; grey is within noise")


def differences(comparison: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the table from `compare`."""
    need(comparison, ["strategy", "baseline", *_CHANGE], "compare")
    ax = _axes(ax, len(comparison) + 1)
    labels = comparison["strategy"].astype(str) + "\n− " + comparison["baseline"].astype(str)
    if "variant" in comparison:
        labels = labels + ", " + short_variants(comparison["variant"])
    _changes(ax, labels, comparison, _objective(comparison), "Paired difference in {}")
    return ax


def tips(tried: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the table from `try_rule`, or several of them joined, with a colour for each variant."""
    need(tried, ["rule", "variant", "on", *_CHANGE], "try_rule")
    objective = _objective(tried)
    labels = list(dict.fromkeys(tried["rule"]))
    groups = tried.groupby(["variant", "on"], sort=False)
    ax = _axes(ax, 2 * len(labels), width=5.5)
    for number, ((variant, base), rows) in enumerate(groups):
        places = rows["rule"].map(labels.index) + 0.6 * ((number + 0.5) / len(groups) - 0.5)
        values, low, high = (objective.scale * rows[column].astype(float) for column in _CHANGE[:3])
        colour = PALETTE[number % len(PALETTE)]
        name = headline(str(variant)) + (f": {base}" if tried["on"].nunique() > 1 else "")
        ax.hlines(places, low, high, colors=[colour], linewidth=2)
        faces = ["white" if verdict == WITHIN_NOISE else colour for verdict in rows["verdict"]]
        ax.scatter(values, places, facecolors=faces, edgecolors=[colour], zorder=3, s=36)
        ax.plot([], [], "o", color=colour, label=_label(name))
    ax.set_yticks(range(len(labels)), _plain(textwrap.fill(str(label), 28) for label in labels))
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.axvline(0, color="0.2", linewidth=1)
    ax.set_xlabel(f"Change in {objective.difference_label}\n95% intervals; hollow is within noise")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
    return ax


def scores(runs: pd.DataFrame, ax: Axes | None = None, label: str = "Score") -> Axes:
    """The histogram of scores, from `simulate`."""
    counts = score_counts(runs)
    ax = _axes(ax)
    is_discrete = (counts["score"] % 1 == 0).all() and np.ptp(counts["score"]) <= 200
    counts["strategy"] = _plain(counts["strategy"])
    sns.histplot(
        counts, x="score", weights="games", hue="strategy", discrete=is_discrete, bins=40, stat="probability",
        common_norm=False, element="step", alpha=0.15, ax=ax,
        palette=sns.color_palette("colorblind", counts["strategy"].nunique()),
    )  # fmt: skip
    sns.move_legend(ax, "upper center", title=None)
    _as_percent(ax.yaxis)
    ax.set(xlabel=label, ylabel="Share of games")
    return ax


def _by_games(trials: pd.DataFrame, ax: Axes) -> Axes:
    measure = _objective(trials)
    millions = trials["games"].cumsum() / 1e6
    ax.plot(millions, trials["value"], color="0.75", linewidth=1)
    marks = {"within its length": (trials["finished"], PALETTE[0]), "too long as yet": (~trials["finished"], GREY)}
    for label, (rows, colour) in marks.items():
        if rows.any():
            named = "a trial" if trials["finished"].all() else label
            ax.scatter(millions[rows], trials["value"][rows], s=14, color=colour, zorder=3, label=named)
    ax.scatter(millions[trials["handed"]], trials["value"][trials["handed"]], label="a start", **_RINGED)
    ax.set(xlabel="Games played (millions)", ylabel=f"{measure.label.capitalize()} on training deals")
    _as_percent(ax.yaxis, measure.is_a_share)
    _legend_above(ax)
    return ax


def lengths(rates: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot a search's `tables["lengths"]`, which the section `lengths` makes."""
    need(rates, ["rules", "objective"], "search(..., sections=['lengths']).tables['lengths']")
    ax = _axes(ax)
    measure = _objective(rates)
    unit = " in dollars" if measure.currency else ""
    _points(ax, rates["rules"], rates, measure.columns)
    ax.set(xlabel="Rules in the list", ylabel=f"{measure.label.capitalize()}{unit}, with {_level(rates)} interval")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    _as_percent(ax.yaxis, measure.is_a_share)
    return ax


def progress(trials: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot a search's `tables["trials"]`. The worst of the dropped trials lie outside the frame."""
    need(trials, ["trial", "finished", "value", "maximize"], "search(...).tables['trials']")
    if "rules" in trials:
        return _by_games(trials, _axes(ax))
    is_own = "games" not in trials  # a user's own study, whose values may be of anything
    measure = MEAN_SCORE if is_own else _objective(trials)
    maximize = trials["maximize"].iloc[0]
    ax, finished, dropped = _axes(ax), trials[trials["finished"]], trials[~trials["finished"]]
    allowed = (
        finished["value"].where(finished["feasible"].astype(bool)) if "feasible" in finished else finished["value"]
    )
    best = (allowed.cummax() if maximize else allowed.cummin()).ffill()
    marks: dict[str, tuple[pd.DataFrame, dict[str, Any]]] = {
        "dropped early (a rough estimate)": (dropped, {"s": 6, "color": "0.75", "linewidth": 0}),
        "played to the end": (finished, {"s": 14, "color": PALETTE[0], "zorder": 3}),
        "handed to the search": (trials[trials.get("handed", trials["trial"] < 0)], _RINGED),
    }
    for label, (rows, style) in marks.items():
        if len(rows):
            ax.scatter(rows["trial"], rows["value"], label=label, **style)
    ends = [*finished["trial"], trials["trial"].max()]
    ax.step(ends, [*best, best.iloc[-1]], where="post", color=PALETTE[1], label="best so far")
    low = finished["value"].min()
    high = finished["value"].max()
    room = 0.3 * max(high - low, 0.02 * abs(high), 1e-4)
    label = "Your study's first objective" if is_own else f"{measure.label.capitalize()} on training deals"
    ax.set(ylim=(low - room, high + room), xlabel="Trial", ylabel=label)
    _as_percent(ax.yaxis, measure.is_a_share)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    _legend_above(ax, 2)
    return ax


def returns(rates: pd.DataFrame, ax: Axes | None = None, stake: float | None = None) -> Axes:
    """Plot the table from `win_rates`, for a game that is played for money. A line marks the `stake`."""
    need(rates, ["strategy"], "win_rates")
    if VEGAS_RETURN.name not in rates:
        raise InputError("These rates have no return: they are not of a game that is played for money.")
    ax = _axes(ax, len(rates))
    values, low, high = (rates[column] for column in VEGAS_RETURN.columns)
    _intervals(ax, rates["strategy"], values, low, high)
    _captions(ax, values, values.map(r"\${:.2f}".format))
    if stake is not None:
        ax.axvline(stake, color="0.2", linewidth=1)
    ax.margins(x=0.12)
    line = "" if stake is None else "; the line is the stake"
    ax.set_xlabel(f"{VEGAS_RETURN.label} in dollars, with {_level(rates)} interval{line}")
    return ax


def bankroll(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the table from `bankroll`: the chance of being ahead, by the number of games played."""
    need(table, ["strategy", "played", "chance_ahead", "ci_low", "ci_high"], "bankroll")
    ax = _axes(ax)
    for colour, (name, rows) in zip(cycle(PALETTE), table.groupby("strategy", sort=False), strict=False):
        _band(ax, rows, "chance_ahead", colour, label=_label(name))
    ax.set(xlabel="Games played", ylabel=f"Chance of being ahead, with {_level(table)} interval")
    _legend_above(ax)
    return ax


def firing(fired: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the table from `firing`. A `strategy` column sets several side by side."""
    need(fired, ["rule", "moves_a_game"], "firing")
    fired = fired.sort_values("moves_a_game", ascending=False, kind="stable")
    ax, by = _axes(ax, fired["rule"].nunique() + 2), {}
    if "strategy" in fired:
        names = _plain(fired.sort_index()["strategy"].unique())
        by = {"hue": _plain(fired["strategy"]), "hue_order": names, "palette": sns.color_palette(PALETTE, len(names))}
    sns.barplot(x=fired["moves_a_game"].to_numpy(), y=_plain(fired["rule"]), errorbar=None, orient="h", ax=ax, **by)
    ax.set_xscale("symlog", linthresh=0.1)
    ax.xaxis.set_major_formatter("{x:g}")
    ax.set(xlabel="Moves a game (logarithmic above 0.1)", ylabel="")
    return ax


def rule_worth(worth: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the table from `rule_worth`."""
    need(worth, ["rule", "moves_a_game", *_CHANGE], "rule_worth")
    ax = _axes(ax, len(worth) + 1)
    ax.set_xscale("symlog", linthresh=0.1)
    _changes(ax, worth["rule"], worth, _objective(worth), "Change in {} without the rule (logarithmic beyond 0.1)")
    ax.xaxis.set_major_formatter("{x:g}")
    beside = ax.secondary_yaxis("right")
    beside.set_ticks(range(len(worth)), worth["moves_a_game"].map("{:.2f}".format))
    beside.set_ylabel("Moves a game")
    return ax


def positions(effects: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the table from `position_effects`. A change that is within noise is drawn as none."""
    need(effects, ["rule", "moved_to", *_CHANGE], "position_effects")
    rules = list(effects["rule"].unique())
    objective = _objective(effects)
    clear = effects.assign(shown=objective.scale * effects["difference"].where(effects["verdict"] != WITHIN_NOISE, 0))
    grid = clear.pivot(index="rule", columns="moved_to", values="shown").loc[rules]
    ax = _axes(ax, len(rules) + 2, width=8.5)
    limit = max(float(clear["shown"].abs().max()), 0.2)
    bar = {"label": f"Change in {objective.difference_label}", "format": "{x:g}"}
    norm = SymLogNorm(0.1, vmin=-limit, vmax=limit)
    sns.heatmap(grid, cmap="vlag_r", norm=norm, xticklabels=True, yticklabels=_plain(rules), cbar_kws=bar, ax=ax)
    ax.scatter(np.arange(len(rules)) + 0.5, np.arange(len(rules)) + 0.5, color="0.2", s=12)
    ax.grid(False)
    ax.tick_params(axis="y", rotation=0)
    ax.tick_params(axis="x", rotation=0, labelsize=10 if len(rules) < 20 else 7)
    ax.set(xlabel="Position that the rule moves to (the dot is its own)", ylabel="")
    return ax


def stranded(cards: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the table from `stranded_cards`. A `strategy` column sets several side by side."""
    need(cards, ["card", "share", "ci_low", "ci_high"], "stranded_cards")
    ax = _axes(ax, width=9)
    order = list(cards["card"].unique())
    groups = list(cards.groupby("strategy", sort=False)) if "strategy" in cards else [(None, cards)]
    for i, (name, rows) in enumerate(groups):
        places = rows["card"].map(order.index) + 0.8 * (i + 0.5) / len(groups) - 0.4
        errors = [rows["share"] - rows["ci_low"], rows["ci_high"] - rows["share"]]
        ax.bar(places, rows["share"], 0.8 / len(groups), yerr=errors, color=PALETTE[i % 10], label=_label(name))
    ax.set_xticks(range(len(order)), order)
    ax.grid(False, axis="x")
    _as_percent(ax.yaxis)
    ax.set(ylabel="Games that end with it in hand", xlim=(-0.7, len(order) - 0.3))
    if len(groups) > 1:
        ax.legend()
    return ax


def effort(rates: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the table from `win_rates`, with a column `effort` that is 0 for the strategy without look-ahead."""
    need(rates, ["effort", "win_rate", "ci_low", "ci_high"], "win_rates")
    ax = _axes(ax)
    without = rates[rates["effort"] == 0]
    looking = rates[rates["effort"] > 0]
    for row in without.itertuples():
        ax.axhspan(row.ci_low, row.ci_high, color=GREY, alpha=0.25, linewidth=0)
        ax.axhline(row.win_rate, color="0.4", label="without look-ahead")
    _points(ax, looking["effort"], looking, capsize=3, label="with look-ahead")
    ax.set(xscale="log", xlabel="Effort (samples for each choice)", ylabel=f"Win rate, with {_level(rates)} interval")
    ax.set_xticks(looking["effort"], looking["effort"].map("{:,}".format))
    ax.xaxis.set_minor_locator(NullLocator())
    _as_percent(ax.yaxis)
    _legend_above(ax, 2)
    return ax


def learning(curve: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the `curve` of what `train` returns."""
    need(curve, ["played", "win_rate", "ci_low", "ci_high"], "train(...).curve")
    ax = _axes(ax)
    _band(ax, curve, "win_rate", PALETTE[0], marker="o", markersize=3)
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.set(xlabel="Games played", ylabel="Win rate in training, with 95% interval")
    return ax


def chances(steps: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot a replay's `chances()`, or some deals of the table from `chances`."""
    need(steps, ["step", "chance", "won"], "replay(...).chances()")
    games = steps.groupby([column for column in ("strategy", "deal") if column in steps] or ["won"], sort=False)
    if games.ngroups > len(PALETTE):
        raise InputError(f"These are {games.ngroups:,} games, and at most {len(PALETTE)} can be drawn. Pick some rows.")
    ax = _axes(ax)
    for colour, (_, rows) in zip(cycle(PALETTE), games, strict=False):
        first = rows.iloc[0]
        name = first.get("strategy", f"deal {first['deal']}" if "deal" in rows else "game")
        ending = "won" if rows["won"].iloc[0] else "lost"
        ax.plot(rows["step"], rows["chance"], color=colour, label=f"{_label(name)} ({ending})")
    _as_percent(ax.yaxis)
    ax.set(xlabel="Step", ylabel="Chance of winning, if the\nlearned player took over", ylim=(-0.02, 1.02))
    _legend_above(ax, 4)
    return ax


def calibration(steps: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot how often a learned player won, by what it estimated, from `chances` of its own games."""
    bands = calibration_of(steps)
    ax = _axes(ax, width=5)
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=1)
    _points(ax, bands["chance"], bands, linestyle="none")
    for axis in (ax.xaxis, ax.yaxis):
        _as_percent(axis)
    ax.set(xlabel="Estimated chance of winning", ylabel="Games won, with 95% interval")
    return ax
