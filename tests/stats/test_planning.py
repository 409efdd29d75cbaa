import numpy as np
import pandas as pd
import pytest

import solitaire_core as sc
from solitaire_core.stats import intervals
from solitaire_core.stats.summaries import bankroll_of

PAIR = {"turnbull": "turnbull", "vegas": "vegas"}


@pytest.fixture(scope="module")
def runs():
    return sc.simulate(sc.Klondike(), PAIR, 30_000)


def trial_run(differing):
    """Two strategies that differ on exactly this share of 10,000 deals."""
    deals = np.arange(10_000)
    sides = {"a": deals < 0, "b": deals < differing * len(deals)}
    return pd.concat(
        pd.DataFrame({"strategy": name, "deal": deals, "seed": 0, "won": won, "score": 0})
        for name, won in sides.items()
    )


@pytest.mark.parametrize(
    ("differing", "difference", "confidence", "power"),
    [(0.02, 0.001, 0.95, 0.8), (0.2, 0.05, 0.99, 0.9), (0.004, 0.002, 0.95, 0.8)],
)
def test_the_games_needed_have_the_power_asked_for(differing, difference, confidence, power):
    games = sc.games_needed(trial_run(differing), difference, confidence=confidence, power=power)
    chances = [(differing + difference) / 2, (differing - difference) / 2, 1 - differing]
    draws = np.random.default_rng(1).multinomial(games, chances, 8000)
    found = np.mean([intervals.exact_p_value(gained, lost) < 1 - confidence for gained, lost, _ in draws])
    assert isinstance(games, int) and power - 0.01 < found < power + 0.04


def test_the_games_needed_for_a_difference_in_dollars(runs):
    games, scores = (
        sc.games_needed(runs, 3, objective="vegas_return"),
        runs.pivot(index="deal", columns="strategy", values="score"),
    )
    gaps = 5.0 * (scores.vegas - scores.turnbull).to_numpy()
    samples = np.random.default_rng(2).choice(gaps - gaps.mean() + 3, (2000, games))
    assert np.mean([intervals.mean_interval(each, np.ones(games)).p_value < 0.05 for each in samples]) == pytest.approx(
        0.8, abs=0.04
    )


def test_returns_are_in_dollars(runs):
    rates, (gain,) = sc.win_rates(runs), sc.compare(runs).itertuples()
    assert rates.vegas_return.tolist() == pytest.approx(
        (5 * runs.groupby("strategy", observed=True).score.mean()).tolist()
    )
    assert (rates.vegas_low < rates.vegas_return).all() and (rates.vegas_return < rates.vegas_high).all()
    assert gain.vegas_low < gain.vegas_difference == pytest.approx(rates.vegas_return.diff()[1])
    ax = sc.plots.differences(sc.compare(runs, objective="vegas_return"))
    assert (
        "Vegas return (dollars)" in ax.get_xlabel() and ax.collections[1].get_offsets()[0, 0] == gain.vegas_difference
    )
    assert "vegas_return" not in sc.win_rates(sc.simulate(sc.AcesUp(), games=9))


def test_the_bankroll_is_that_of_resampled_sessions(runs):
    last = sc.bankroll(runs, 100).query("strategy == 'vegas'").iloc[-1]
    scores = runs.score[runs.strategy == "vegas"].to_numpy()
    profits = 5 * np.random.default_rng(3).choice(scores, (100_000, 100)).sum(axis=1) - 5200
    assert last.chance_ahead == pytest.approx(np.mean(profits > 0), abs=0.005)
    assert [last.worst_tenth, last["median"], last.best_tenth] == pytest.approx(
        np.quantile(profits, [0.1, 0.5, 0.9]), abs=15
    )


def test_the_bankrolls_interval_has_the_spread_of_other_samples(runs):
    rows = runs[runs.strategy == "vegas"].drop(columns="deal")
    others = pd.concat(sc.bankroll(rows.sample(10_000, replace=True, random_state=n), 20).tail(1) for n in range(150))
    assert (others.ci_high - others.ci_low).mean() / (2 * 1.96) == pytest.approx(others.chance_ahead.std(), rel=0.2)


def test_confidence_sets_every_interval_and_label(runs):
    usual, wide = (sc.win_rates(runs, confidence=level) for level in (0.95, 0.99))
    for low, high in [("ci_low", "ci_high"), ("vegas_low", "vegas_high")]:
        assert ((wide[high] - wide[low]) / (usual[high] - usual[low])).tolist() == pytest.approx(
            [2.576 / 1.96] * 2, rel=0.01
        )
    assert "99% interval" in sc.plots.win_rates(wide).get_xlabel()
    assert sc.compare(runs, confidence=0.99).ci_low[0] < sc.compare(runs).ci_low[0]
    with pytest.raises(sc.InputError, match=r"such as 0\.95, not 95"):
        sc.compare(runs, confidence=95)


@pytest.mark.slow
def test_the_chance_of_being_ahead_is_covered_however_long_the_session():
    stake, random = sc.Klondike.stake, np.random.default_rng(1)
    shares = np.bincount(sc.simulate(sc.Klondike(1, 1), games=100_000).score, minlength=53) / 100_000

    def sessions(counts):
        return bankroll_of(pd.DataFrame({"score": range(53), "games": counts}), stake, 200, 0.95).iloc[[99, 199]]

    truth = sessions(shares * 100_000).chance_ahead
    samples = (sessions(random.multinomial(300, shares)) for _ in range(100))
    covered = np.mean([(each.ci_low <= truth) & (truth <= each.ci_high) for each in samples], axis=0)
    assert (covered >= 0.9).all()


def test_a_sample_without_a_good_game_does_not_rule_one_out():
    losses = pd.DataFrame({"score": [3], "games": [20]})
    first = bankroll_of(losses, sc.Klondike.stake, 1, 0.95).iloc[0]
    assert (first.chance_ahead, first.ci_low) == (0, 0) and 0.1 < first.ci_high < 0.2


@pytest.mark.parametrize(("score", "sampled", "limits"), [(52, 50, (1, 1)), (3, 500, (0, 0)), (3, 10, (0, 1))])
def test_rare_games_that_a_sample_missed_reverse_a_long_session_only_if_they_are_enough(score, sampled, limits):
    last = bankroll_of(pd.DataFrame({"score": [score], "games": [sampled]}), sc.Klondike.stake, 500, 0.95).iloc[-1]
    assert (last.ci_low, last.ci_high) == pytest.approx(limits, abs=1e-6)
