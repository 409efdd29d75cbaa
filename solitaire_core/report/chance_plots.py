"""Plots of a learned player: how it learned, and its estimates of the chance of winning."""

from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from solitaire_core.errors import InputError
from solitaire_core.report.canvas import GREY, PALETTE, axes, plain
from solitaire_core.stats.figures import calibration_of
from solitaire_core.stats.runs import need


def learning(curve: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """From the `curve` of what `train` returns."""
    need(curve, ["played", "win_rate", "ci_low", "ci_high"], "train(...).curve")
    ax = axes(ax)
    ax.plot(curve["played"], curve["win_rate"], marker="o", markersize=3, color=PALETTE[0])
    ax.fill_between(curve["played"], curve["ci_low"], curve["ci_high"], color=PALETTE[0], alpha=0.2, linewidth=0)
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel="Games played", ylabel="Win rate in training, with 95% interval")
    return ax


def chances(steps: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """From a replay's `chances()`, or from some deals of `chances`."""
    need(steps, ["step", "chance", "won"], "replay(...).chances()")
    games = steps.groupby([column for column in ("strategy", "deal") if column in steps] or ["won"], sort=False)
    if games.ngroups > len(PALETTE):
        raise InputError(f"These are {games.ngroups:,} games, and at most {len(PALETTE)} can be drawn. Pick some rows.")
    ax = axes(ax)
    for colour, (_, rows) in zip(cycle(PALETTE), games, strict=False):
        name = (
            rows["strategy"].iloc[0]
            if "strategy" in rows
            else f"deal {rows['deal'].iloc[0]}"
            if "deal" in rows
            else "game"
        )
        ending = "won" if rows["won"].iloc[0] else "lost"
        ax.plot(rows["step"], rows["chance"], color=colour, label=f"{plain([name])[0]} ({ending})")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel="Step", ylabel="Chance of winning, if the\nlearned player took over", ylim=(-0.02, 1.02))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, frameon=False, fontsize=9)
    return ax


def calibration(steps: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """From `chances` of a learned player's own games: how often it won, by what it estimated."""
    bands, ax = calibration_of(steps), axes(ax, width=5)
    errors = [bands["win_rate"] - bands["ci_low"], bands["ci_high"] - bands["win_rate"]]
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=1)
    ax.errorbar(bands["chance"], bands["win_rate"], errors, fmt="o", markersize=4, color=PALETTE[0])
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel="Estimated chance of winning", ylabel="Games won, with 95% interval")
    return ax
