"""Plots. Each takes a DataFrame that the package returned, draws on `ax` or a new one, and returns it."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.colors import SymLogNorm
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter
from numpy.typing import ArrayLike

from solitaire_core.errors import InputError, shorten
from solitaire_core.stats.figures import WITHIN_NOISE
from solitaire_core.stats.objectives import Objective, objective_named
from solitaire_core.stats.runs import by_strategy, counts_of, need

__all__ = ["differences", "effort", "firing", "positions", "progress", "rule_worth", "scores", "stranded", "win_rates"]

PALETTE = sns.color_palette("colorblind")
_GREY = "0.6"
_CHANGE = ["difference", "ci_low", "ci_high", "verdict"]


def _axes(ax: Axes | None, rows: int = 0, width: float = 7.5) -> Axes:
    if ax is None:
        height = 1.1 + (0.42 if rows < 8 else 0.23) * rows if rows else 3.6
        with sns.axes_style("whitegrid"):
            _, ax = pyplot.subplots(figsize=(width, height), layout="constrained")
    return ax


def _plain(texts: Iterable[object]) -> list[str]:
    """Users' names as labels: two dollar signs would start a formula."""
    return ["\n".join(shorten(line, 48) for line in str(text).split("\n")).replace("$", r"\$") for text in texts]


def _objective(table: pd.DataFrame, otherwise: str = "win_rate") -> Objective:
    if "objective" in table and table["objective"].nunique() > 1:
        raise InputError("This table mixes win rates with mean scores. Plot them one at a time.")
    return objective_named(table["objective"].iloc[0] if "objective" in table else otherwise)


def _intervals(
    ax: Axes, labels: Iterable[object], values: ArrayLike, low: ArrayLike, high: ArrayLike, clear: ArrayLike = True
) -> None:
    places = np.arange(np.size(values))
    colours = [PALETTE[0] if is_clear else _GREY for is_clear in np.broadcast_to(clear, places.shape)]
    ax.hlines(places, np.asarray(low, dtype=float), np.asarray(high, dtype=float), colors=colours, linewidth=2)
    ax.scatter(values, places, color=colours, zorder=3, s=24)
    ax.set_yticks(places, _plain(labels))
    ax.set_ylim(len(places) - 0.4, -0.7)


def win_rates(rates: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """From `win_rates`. Where the players knew different things, each label says what."""
    need(rates, ["strategy", "win_rate", "ci_low", "ci_high"], "win_rates")
    ax = _axes(ax, len(rates))
    labels = rates["strategy"].astype(str)
    if "knew" in rates and rates["knew"].nunique() > 1:
        labels = labels + "\nknew " + rates["knew"].astype(str)
    _intervals(ax, labels, rates["win_rate"], rates["ci_low"], rates["ci_high"])
    captions = rates["caption"] if "caption" in rates else rates["win_rate"].map("{:.2%}".format)
    for place, (value, caption) in enumerate(zip(rates["win_rate"], captions, strict=True)):
        ax.annotate(caption, (value, place), (0, 5), textcoords="offset points", ha="center", fontsize=9)
    ax.margins(x=0.12)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set_xlabel("Win rate, with 95% interval")
    return ax


def _changes(ax: Axes, labels: Iterable[object], table: pd.DataFrame, objective: Objective, what: str) -> None:
    values, low, high = (
        objective.scale * table[column].astype(float) for column in ("difference", "ci_low", "ci_high")
    )
    _intervals(ax, labels, values, low, high, clear=table["verdict"] != WITHIN_NOISE)
    ax.axvline(0, color="0.2", linewidth=1)
    ax.set_xlabel(f"{what.format(objective.difference_label)}\n95% intervals; grey is within noise")


def differences(comparison: pd.DataFrame, ax: Axes | None = None, objective: str = "win_rate") -> Axes:
    """From `compare`. The table says which objective it is of; `objective` is for one that does not."""
    need(comparison, ["strategy", "baseline", *_CHANGE], "compare")
    ax = _axes(ax, len(comparison) + 1)
    labels = comparison["strategy"].astype(str) + "\n− " + comparison["baseline"].astype(str)
    _changes(ax, labels, comparison, _objective(comparison, objective), "Paired difference in {}")
    return ax


def scores(runs: pd.DataFrame, ax: Axes | None = None, label: str = "Score") -> Axes:
    """The histogram of scores, from `simulate`."""
    need(runs, ["strategy", "score"], "simulate")
    checked = pd.concat(by_strategy(runs.assign(won=False)).values())
    by_score = checked.assign(games=counts_of(checked)).groupby(["strategy", "score"], observed=True, sort=False)
    ax, counts = _axes(ax), by_score["games"].sum().reset_index()
    counts["strategy"] = _plain(counts["strategy"])
    sns.histplot(
        counts, x="score", weights="games", hue="strategy", discrete=True, stat="probability", common_norm=False,
        element="step", alpha=0.15, palette=sns.color_palette("colorblind", counts["strategy"].nunique()), ax=ax,
    )  # fmt: skip
    sns.move_legend(ax, "upper center", title=None)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel=label, ylabel="Share of games")
    return ax


def progress(trials: pd.DataFrame, ax: Axes | None = None, objective: str = "win_rate", maximize: bool = True) -> Axes:
    """From a search's `tables["trials"]`. The worst of the dropped trials lie outside the frame."""
    need(trials, ["trial", "finished", "value"], "search(...).tables['trials']")
    measure, maximize = _objective(trials, objective), trials["maximize"].iloc[0] if "maximize" in trials else maximize
    ax, finished, dropped = _axes(ax), trials[trials["finished"]], trials[~trials["finished"]]
    best = finished["value"].cummax() if maximize else finished["value"].cummin()
    if len(dropped):
        ax.scatter(
            dropped["trial"], dropped["value"], s=6, color="0.75", linewidth=0, label="dropped early (a rough estimate)"
        )
    ax.scatter(
        finished["trial"], finished["value"], s=14, color=PALETTE[0], zorder=3, label="played every training deal"
    )
    ax.step(
        [*finished["trial"], trials["trial"].max()],
        [*best, best.iloc[-1]],
        where="post",
        color=PALETTE[1],
        label="best so far",
    )
    low, high = finished["value"].min(), finished["value"].max()
    room = 0.3 * max(high - low, 0.02 * abs(high), 1e-4)
    ax.set(
        ylim=(low - room, high + room),
        xlabel="Trial",
        ylabel=f"{measure.label.capitalize()} on training deals",
    )
    if measure.is_a_share:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False, fontsize=9)
    return ax


def firing(fired: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """From `firing`; a `strategy` column sets several side by side."""
    need(fired, ["rule", "moves_a_game"], "firing")
    fired = fired.sort_values("moves_a_game", ascending=False, kind="stable")
    ax, by = _axes(ax, fired["rule"].nunique() + 2), {}
    if "strategy" in fired:
        names = _plain(fired.sort_index()["strategy"].unique())
        by = {
            "hue": _plain(fired["strategy"]),
            "hue_order": names,
            "palette": sns.color_palette("colorblind", len(names)),
        }
    sns.barplot(x=fired["moves_a_game"].to_numpy(), y=_plain(fired["rule"]), errorbar=None, orient="h", ax=ax, **by)
    ax.set_xscale("symlog", linthresh=0.1)
    ax.xaxis.set_major_formatter("{x:g}")
    ax.set(xlabel="Moves a game (logarithmic above 0.1)", ylabel="")
    return ax


def rule_worth(worth: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """From `rule_worth`."""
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
    """From `position_effects`. A change that is within noise is drawn as none."""
    need(effects, ["rule", "moved_to", *_CHANGE], "position_effects")
    rules = list(effects["rule"].unique())
    objective = _objective(effects)
    clear = effects.assign(shown=objective.scale * effects["difference"].where(effects["verdict"] != WITHIN_NOISE, 0))
    grid = clear.pivot(index="rule", columns="moved_to", values="shown").loc[rules]
    ax, limit = _axes(ax, len(rules) + 2, width=8.5), max(float(clear["shown"].abs().max()), 0.2)
    bar = {"label": f"Change in {objective.difference_label}", "format": "{x:g}"}
    sns.heatmap(
        grid,
        cmap="vlag_r",
        norm=SymLogNorm(0.1, vmin=-limit, vmax=limit),
        xticklabels=True,
        yticklabels=_plain(rules),
        cbar_kws=bar,
        ax=ax,
    )
    ax.scatter(np.arange(len(rules)) + 0.5, np.arange(len(rules)) + 0.5, color="0.2", s=12)
    ax.grid(False)
    ax.tick_params(axis="y", rotation=0)
    ax.tick_params(axis="x", rotation=0, labelsize=10 if len(rules) < 20 else 7)
    ax.set(xlabel="Position that the rule moves to (the dot is its own)", ylabel="")
    return ax


def stranded(cards: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """From `stranded_cards`; a `strategy` column sets several side by side."""
    need(cards, ["card", "share", "ci_low", "ci_high"], "stranded_cards")
    ax, order = _axes(ax, width=9), list(cards["card"].unique())
    groups = list(cards.groupby("strategy", sort=False)) if "strategy" in cards else [(None, cards)]
    for i, (name, rows) in enumerate(groups):
        places = rows["card"].map(order.index) + 0.8 * (i + 0.5) / len(groups) - 0.4
        errors = [rows["share"] - rows["ci_low"], rows["ci_high"] - rows["share"]]
        ax.bar(
            places,
            rows["share"],
            0.8 / len(groups),
            yerr=errors,
            color=PALETTE[i % 10],
            label=name and _plain([name])[0],
        )
    ax.set_xticks(range(len(order)), order)
    ax.grid(False, axis="x")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(ylabel="Games that end with it in hand", xlim=(-0.7, len(order) - 0.3))
    if len(groups) > 1:
        ax.legend()
    return ax


def effort(rates: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """From `win_rates`, with a column `effort` that is 0 for the strategy without look-ahead."""
    need(rates, ["effort", "win_rate", "ci_low", "ci_high"], "win_rates")
    ax, plain, looking = _axes(ax), rates[rates["effort"] == 0], rates[rates["effort"] > 0]
    for row in plain.itertuples():
        ax.axhspan(row.ci_low, row.ci_high, color=_GREY, alpha=0.25, linewidth=0)
        ax.axhline(row.win_rate, color="0.4", label="without look-ahead")
    errors = [looking["win_rate"] - looking["ci_low"], looking["ci_high"] - looking["win_rate"]]
    ax.errorbar(
        looking["effort"], looking["win_rate"], errors, marker="o", capsize=3, color=PALETTE[0], label="with look-ahead"
    )
    ax.set(xscale="log", xlabel="Effort (samples for each choice)", ylabel="Win rate, with 95% interval")
    ax.set_xticks(looking["effort"], looking["effort"].map("{:,}".format))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return ax
