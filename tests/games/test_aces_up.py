import random

import pytest
from oracles import aces_up as oracle
from support import cases, piles, shuffled, turns

import solitaire_core as sc
from solitaire_core.searching.spaces import playing_key

GAME = sc.AcesUp()


def test_every_score_of_the_cases():
    for case in cases("aces_up"):
        assert sc.simulate(GAME, case["strategy"], deals=case["cards"]).score[0] == int(case["score"])


@pytest.mark.parametrize("first", range(1, len(GAME.rules) + 1))
def test_agrees_with_the_oracle_move_by_move(first):
    for seed in range(100 * first, 100 * first + 20):
        rng, cards = random.Random(seed), shuffled(GAME, seed)
        order = [first, *rng.sample([n for n in range(1, len(GAME.rules) + 1) if n != first], rng.randrange(7))]
        states = turns(GAME, order, cards)
        ours = [tuple(tuple(pile.cards) for pile in piles(GAME, state)[1:5]) for state, _ in states]
        assert ours == oracle.play(cards, order)


def test_the_blogs_order_wins_its_known_share():
    rate = sc.win_rates(sc.simulate(GAME, games=400_000, rows=False)).iloc[0]
    assert rate.win_rate == pytest.approx(0.0268, abs=0.001)
    assert rate.mean_score == pytest.approx(14.3, abs=0.07)


def test_orders_said_to_play_alike_do():
    for seed in range(40):
        order = GAME.strategy(random.Random(seed).sample(range(1, 8), 7))
        runs = sc.simulate(GAME, {"whole": order, "live": playing_key(order)}, 2000)
        assert runs.groupby("deal").score.nunique().max() == 1
