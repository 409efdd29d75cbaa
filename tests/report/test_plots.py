"""The plots that no report test looks into draw the figures that they are given."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from support import ROOT

import solitaire_core as sc
from solitaire_core.report.results import load_results


@pytest.fixture(autouse=True)
def closing_the_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def runs():
    return sc.simulate(sc.Klondike(), {"turnbull": "turnbull", "vegas": "vegas"}, 2000)


def test_returns_are_drawn_in_dollars_beside_the_stake(runs):
    rates = sc.win_rates(runs)
    ax = sc.plots.returns(rates, stake=52)
    intervals, points = ax.collections
    assert list(points.get_offsets()[:, 0]) == list(5 * rates.mean_score)
    assert [list(segment[:, 0]) for segment in intervals.get_segments()] == rates[
        ["vegas_low", "vegas_high"]
    ].values.tolist()
    assert list(ax.lines[0].get_xdata()) == [52, 52]
    with pytest.raises(sc.InputError, match="not of a game that is played for money"):
        sc.plots.returns(sc.win_rates(sc.simulate(sc.AcesUp(), games=10)))


def test_a_bankroll_has_a_line_for_each_strategy(runs):
    table = sc.bankroll(runs, games=20)
    lines = {line.get_label(): list(line.get_ydata()) for line in sc.plots.bankroll(table).lines}
    assert lines == {name: list(rows.chance_ahead) for name, rows in table.groupby("strategy")}


def test_stranded_cards_are_bars_under_their_names():
    table = sc.stranded_cards(sc.Quiddler(), "points", 300)
    ax = sc.plots.stranded(table)
    assert [bar.get_height() for bar in ax.patches] == list(table.share)
    assert [label.get_text() for label in ax.get_xticklabels()] == list(table.card)


def test_effort_is_set_against_the_rate_without_look_ahead():
    rates = load_results(ROOT / "reports" / "klondike-1-1").tables["lookahead"]
    without, looking, *_ = sc.plots.effort(rates).lines
    assert without.get_ydata()[0] == rates.win_rate[0]
    np.testing.assert_array_equal(looking.get_xydata(), rates[["effort", "win_rate"]][1:])


def test_lengths_of_a_search_for_the_return_are_in_dollars():
    table = load_results(ROOT / "reports" / "klondike-3-3-short").tables["lengths"]
    ax = sc.plots.lengths(table)
    np.testing.assert_array_equal(ax.lines[0].get_xydata(), table[["rules", "vegas_return"]])
    assert "in dollars" in ax.get_ylabel()


def test_long_names_that_start_alike_are_not_pooled():
    names = [f"deck_down if receives_run and not last_pass and covers_king and {end}" for end in ("safe", "not safe")]
    ax = sc.plots.firing(pd.DataFrame({"rule": names, "moves_a_game": [4.0, 1.0]}))
    assert [bar.get_width() for bar in ax.patches] == [4, 1]
    ax = sc.plots.scores(pd.DataFrame({"strategy": names, "deal": 0, "won": False, "score": [3, 9]}))
    assert len({text.get_text() for text in ax.get_legend().get_texts()}) == 2
