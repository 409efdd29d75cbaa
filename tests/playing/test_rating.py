"""The learned player's judgement as data, and players that rate a table of moves."""

import tracemalloc

import numpy as np
import pytest

import solitaire_core as sc
from solitaire_core.lab.explaining import decisions

GAME = sc.Klondike(3, "unlimited")


def lowest_first(moves):
    return -90 * moves["source"] - moves["target"]


@pytest.mark.parametrize("game", [GAME, sc.AcesUp(), sc.Quiddler(), sc.Patience("golf")], ids=str)
def test_rating_a_table_plays_as_choosing_from_each_position_does(game):
    rating = sc.Player(rate=lowest_first)
    choosing = sc.Player(lambda position: min(position.moves, key=lambda move: (move.source, move.target)))
    scores = sc.simulate(game, rating, 30).score.tolist()
    assert scores == sc.simulate(game, choosing, 30).score.tolist()
    assert sc.replay(game, rating, 3).results.score[0] == scores[3]


@pytest.mark.parametrize("game", [GAME, sc.AcesUp(), sc.Quiddler(), sc.Patience("golf")], ids=str)
def test_no_table_has_integers_that_ordinary_arithmetic_overflows(game):
    def narrowest(table):
        return min(kind.itemsize for kind in table.dtypes if kind.kind in "iu")

    tables = [sc.start(game).features, sc.simulate(game, games=3), sc.simulate(game, games=3, details=True)]
    tables.append(sc.simulate(game, games=3, rows=False))
    sc.simulate(game, sc.Player(rate=lambda moves: tables.append(moves) or moves.source), 2)
    assert set(map(narrowest, tables)) == {8}
    assert narrowest(sc.decisions(game, games=3)) == 4


def test_a_table_of_quiddlers_plays_rounds_as_pythons_numbers_do():
    def worth(move):
        return move.points + 1e-9 * move.cards

    players = sc.Player(rate=worth), sc.Player(lambda position: max(position.moves, key=worth))
    rated, chosen = (sc.simulate(sc.Quiddler(), player, 40).score for player in players)
    assert rated.equals(chosen)


def test_the_table_is_that_of_decisions_without_the_future():
    tables = []
    player = sc.Player(rate=lambda moves: tables.append(moves) or lowest_first(moves))
    made = sc.decisions(GAME, player, 40, workers=1).drop(columns=["chosen", "won", "score"])
    assert tables[0].dtypes.equals(made.dtypes.replace({np.dtype(np.int32): np.dtype(np.int64)}))
    assert max(table.deal.nunique() for table in tables) > 10


@pytest.mark.parametrize(
    ("rate", "cause"),
    [
        (lambda moves: moves.won, "raised AttributeError"),
        (lambda moves: np.zeros((len(moves), 2)), "a number for each"),
        (lambda moves: np.full(len(moves), np.nan), "no number"),
    ],
)
def test_a_fault_in_rating_is_named(rate, cause):
    with pytest.raises(sc.InputError, match=cause):
        sc.simulate(GAME, sc.Player(rate=rate), 5)


def test_a_player_resigns_with_none_and_a_forgotten_return_is_noticed():
    def forgetful(position):
        position.moves[0]

    resigning = sc.Player(lambda position: None if position.score >= 2 else position.moves[0])
    assert 2 <= sc.simulate(GAME, resigning, 30).score.max() <= 3
    with pytest.warns(UserWarning, match="`return` missing"):
        assert sc.simulate(GAME, sc.Player(forgetful), 5).score.max() == 0


def test_decisions_are_the_same_when_their_table_has_to_grow(monkeypatch):
    whole = sc.decisions(GAME, games=60, first_deal=5, workers=1)
    monkeypatch.setattr(decisions, "_SECONDS_TO_TABULATE", 1000)  # a part for each deal
    monkeypatch.setattr(decisions, "_ROOM_TO_SPARE", 1)
    assert sc.decisions(GAME, games=60, first_deal=5).equals(whole)


def test_far_too_many_decisions_are_refused_from_the_first_deals():
    with pytest.raises(sc.InputError, match=r"about 1[\d,]{14} rows, and the limit is 10,000,000"):
        sc.decisions(GAME, games=10**9)


def test_decisions_need_little_more_memory_than_their_table():
    sc.decisions(GAME, games=10)
    tracemalloc.start()
    table = sc.decisions(GAME, games=2000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.7 * table.memory_usage(deep=True).sum()


@pytest.mark.slow
def test_the_judge_rates_its_own_moves_highest_and_foretells_its_wins():
    made = sc.decisions(GAME, "learned", 20, judge="learned")
    regret = made.groupby(["deal", "step"]).win_chance.transform("max") - made.win_chance
    assert 2 * regret[made.chosen].mean() < regret[~made.chosen].mean()
    last = made[made.chosen].groupby("deal").last()
    assert (last.win_chance.round() == last.won).mean() > 0.9
    with pytest.raises(sc.InputError, match="must be a learned player"):
        sc.decisions(GAME, games=1, judge="tuned")
