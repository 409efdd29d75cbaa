"""Each described game's ladder: greedy, tuned, the best player, and the ceiling. Run it on an idle machine.

    python reports/ladders.py golf yukon

It measures the games that are named, on one core, into ladders.csv. With none named, it draws their plot.
"""

import sys
import time
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.ticker import PercentFormatter

import solitaire_core as sc
from solitaire_core.report.plots import PALETTE

HERE = Path(__file__).parent
TABLE, FIGURE = HERE / "ladders.csv", HERE.parent / "docs" / "figures" / "ladders.png"
SEED, LIST_DEALS = 3301, 25_000  # No search used this seed.
# The best player's deals, the solver's deals, and its budget.
SIZES = {
    "aces-up-described": (25_000, 3000, 5_000_000),
    "black-hole": (3000, 1000, 5_000_000),
    "canfield": (600, 1000, 200_000),
    "easthaven": (1500, 1000, 200_000),
    "forty-thieves": (1000, 1000, 1_000_000),
    "freecell": (6000, 2000, 5_000_000),
    "golf": (500, 1000, 5_000_000),
    "golf-wrapping": (300, 1000, 300_000),
    "klondike-described": (2500, 1000, 200_000),
    "pyramid": (250, 1000, 300_000),
    "scorpion": (8000, 1000, 200_000),
    "spider-1": (250, 1000, 200_000),
    "spider-2": (500, 1000, 2_000_000),
    "spider-4": (500, 1000, 10_000_000),
    "thumb-and-pouch": (2500, 1000, 200_000),
    "tri-peaks": (5000, 1000, 5_000_000),
    "westcliff": (25_000, 1000, 200_000),
    "whitehead": (600, 1000, 200_000),
    "yukon": (600, 1000, 200_000),
}


def timed(play, deals: int) -> tuple[pd.DataFrame, float]:
    """The result, and the milliseconds for each deal."""
    play(1)  # compiles
    started = time.process_time()
    return play(deals), 1000 * (time.process_time() - started) / deals


def ladder(name: str) -> pd.DataFrame:
    game, (games, deals, budget) = sc.Patience(name), SIZES[name]
    rungs = {"greedy": ("greedy", LIST_DEALS), "tuned": ("tuned", LIST_DEALS), "best": (game.strongest, games)}
    rows, runs = [], {}
    for rung, (strategy, count) in rungs.items():
        runs[rung], milliseconds = timed(lambda n, s=strategy: sc.simulate(game, s, n, seed=SEED, workers=1), count)
        (rate,) = sc.win_rates(runs[rung])[["games", "win_rate", "ci_low", "ci_high"]].to_dict("records")
        rows.append({"rung": rung, "player": strategy, "milliseconds": milliseconds, **rate})
    (gain,) = sc.compare(pd.concat([runs["tuned"].head(games), runs["best"]])).to_dict("records")
    rows[-1] |= {"gain": gain["difference"], "gain_low": gain["ci_low"], "gain_high": gain["ci_high"]}
    solved, milliseconds = timed(lambda n: sc.solve(game, n, seed=SEED, budget=budget, workers=1), deals)
    (share,) = sc.winnable_share(solved)[["games", "low", "high", "unknown", "ci_low", "ci_high"]].to_dict("records")
    rows.append({"rung": "ceiling", "player": f"budget {budget:,}", "milliseconds": milliseconds, **share})
    return pd.DataFrame(rows).assign(game=name)


def store(measured: pd.DataFrame) -> None:
    earlier = pd.read_csv(TABLE) if TABLE.exists() else measured.head(0)
    table = pd.concat([earlier[~earlier["game"].isin(measured["game"])], measured]).sort_values("game", kind="stable")
    table.set_index("game").to_csv(TABLE, float_format="%.6g")


def plot(table: pd.DataFrame) -> None:
    figure, axes = plt.subplots(5, 4, figsize=(11, 10), sharex=True, sharey=True, layout="constrained")
    for ax, (name, rows) in zip(axes.flat, table.groupby("game"), strict=False):
        *players, ceiling = rows.itertuples()
        ax.axhspan(ceiling.low, ceiling.high, color="0.85")
        ax.axhline(ceiling.low, color="0.4", linewidth=1, label="ceiling; grey is undecided")
        for colour, row in zip(PALETTE, players, strict=False):
            errors = [[row.win_rate - row.ci_low], [row.ci_high - row.win_rate]]
            ax.errorbar(row.milliseconds, row.win_rate, errors, fmt="o", markersize=5, color=colour, label=row.rung)
        ax.set(title=name, xscale="log", ylim=(-0.04, 1.04), xticks=[0.001, 0.1, 10, 1000])
        ax.xaxis.set_major_formatter("{x:g}")
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        ax.tick_params(labelbottom=True)
    axes.flat[-1].axis("off")
    axes.flat[-1].legend(*axes.flat[0].get_legend_handles_labels(), loc="center", frameon=False)
    figure.supxlabel("Milliseconds a game, on one core")
    figure.supylabel("Win rate, with its 95% interval")
    figure.savefig(FIGURE, dpi=90)


if __name__ == "__main__":
    for game in sys.argv[1:]:
        store(ladder(game))
    if not sys.argv[1:]:
        plot(pd.read_csv(TABLE))
