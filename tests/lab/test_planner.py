"""The planner, its study, and the solver's options."""

import json
import random
import tomllib

import numba
import numpy as np
import pytest
from oracles import patience, planner
from support import CASES, as_the_oracles, run_json, shuffled, turns

import solitaire_core as sc
from solitaire_core.games.registry import description_files
from solitaire_core.lab.solving.patience import savings, values

pytestmark = pytest.mark.slow
FREECELL, GOLF = sc.Patience("freecell"), sc.Patience("golf")
QUICK = "planner positions=200 samples=2 solving=3000"
# No shipped game with columns has a scoring move that takes one rank alone.
KINGS_GO_OUT = (
    GOLF.description.replace("[moves]", "out = { up = 0 }\n\n[moves]")
    + 'king = { from = "columns", to = "out", only = "K", space = "any" }\n'
)


def value_of(state, weights, known, no_deal):
    savings.note_what_is_known(state.rules, no_deal, known)
    total = values.value_of_the_rest(state.rules, state.table, weights)
    for pile in range(64):
        if state.rules.piles >> pile & 1:
            total += values.value_of_pile(state.rules, state.table, weights, known, pile)
    return total


def test_each_count_is_what_its_words_say():
    compiled, varied = numba.njit(value_of), set()
    for name in ("freecell", "spider-2", "golf", "pyramid", "canfield", "yukon", "tri-peaks", KINGS_GO_OUT):
        game, rng = sc.Patience(name), random.Random(1)
        cards = shuffled(game, 1)
        position, naive = sc.start(game, cards), patience.Patience(tomllib.loads(game.description), cards)
        counted = set(game.planner_weights) - {"moves", "deals", "flips"}
        tables = {count: values.values_for(game._described, {count: 1}) for count in counted}
        first = planner.counts(naive)
        for _ in range(60):
            if not position.legal_moves:
                break
            move = rng.choice(position.moves or position.legal_moves)
            naive.make(as_the_oracles(position, naive, move))
            position, expected = position.play(move), planner.counts(naive)
            for count in counted:
                ours = compiled(position._state, tables[count], np.zeros(256, np.int8), np.zeros(0, np.int8))
                assert ours / values.UNIT == pytest.approx(float(expected[count]), abs=0.02), (name, count, position)
            varied |= {count for count in counted if expected[count] != first[count]}
    assert len(varied) >= len(first) - 1


@pytest.mark.parametrize("name", ["golf", "freecell", "spider-1", "pyramid", "canfield", "aces-up"])
def test_whole_games_in_the_kernel_score_as_single_steps_do_and_repeat(name):
    game = sc.Patience(name)
    deals = [shuffled(game, seed) for seed in range(4)]
    stepped = []
    for deal in deals:
        for state, decision in turns(game, QUICK, deal):
            assert decision.move == -1 or game.engine.kernels.is_legal(state, decision.move)
        stepped.append(game.engine.kernels.score(state))
    for workers in (1, 2):
        assert sc.simulate(game, QUICK, deals=deals, workers=workers).score.tolist() == stepped


@pytest.mark.parametrize("name", description_files())
def test_the_oracle_allows_each_of_its_moves_and_reaches_its_score(name):
    game = sc.Patience(name)
    cards = shuffled(game, 7)
    position, naive = sc.start(game, cards), patience.Patience(tomllib.loads(game.description), cards)
    for code in [decision.move for _, decision in turns(game, QUICK, cards)][:-1]:
        move = sc.Move(position, code)
        kind, card, target = as_the_oracles(position, naive, move)
        assert kind == move.kind, position
        if card:
            assert (card[:2], naive.pile_of(card), target) == (move.card, move.source, move.target), position
        naive.make((kind, card, target))
        position = position.play(move)
    assert naive.score == sc.simulate(game, QUICK, deals=[cards]).score.item()


def test_a_game_with_no_weights_of_its_own_is_played_sensibly():
    game = sc.Patience(CASES / "simple-simon.toml")
    rates = sc.win_rates(sc.simulate(game, {"planner": "planner solving=50000", "greedy": "greedy"}, 40))
    assert rates.win_rate[0] > 0.5 > 0.2 > rates.win_rate[1]


def test_a_planner_reads_back_from_its_text_and_refuses_a_slip():
    changed = GOLF.strategy("planner positions=20,000, scarcity=-2")
    assert (changed.positions, dict(changed.weights)["scarcity"]) == (20_000, -2)
    assert GOLF.strategy(str(changed)) == changed != GOLF.strategy("planner")
    assert GOLF.strategy("planner", lookahead=7).samples == 7
    slips = {"planner position=5": "Did you mean 'positions'", "planner positions=1.5": "whole number"}
    for text, cause in (slips | {"planner scored=high": "must be a number", "planner free_cells=1": "Unknown"}).items():
        with pytest.raises(sc.InputError, match=cause):
            GOLF.strategy(text)
    with pytest.raises(sc.InputError, match="Klondike has no planner"):
        sc.Klondike().strategy("planner")


def test_following_its_hints_from_the_middle_of_a_game_wins():
    position = sc.start(FREECELL, position=CASES / "boards" / "freecell-24-mid-fcsolve.txt")
    for _ in range(250):
        if position.won:
            break
        hints = sc.hints(FREECELL, str(position), "planner solving=20000")
        assert hints.win_chance[hints.advice == "follow"].item() == 1
        position = position.play(hints.move[hints.advice == "follow"].item())
    assert position.won


def test_a_plan_is_followed_although_twins_change_their_numbers_between_hints():
    spider = sc.Patience("spider-1")
    position = sc.start(spider, position=CASES / "faults" / "spider-twins.txt")
    for _ in range(9):
        hints = sc.hints(spider, position, "planner positions=200 solving=5000", samples=2)
        move = hints.move[hints.advice == "follow"].item()
        assert move in map(str, position.legal_moves)
        if "in 1 move:" in hints.attrs["finding"]:
            return
        position = position.play(move)


def test_the_solver_wins_most_deals_of_spider():
    assert (sc.solve(sc.Patience("spider-2"), 12, budget=300_000).verdict == "winnable").sum() > 6


def test_a_study_finds_better_weights_tells_them_in_words_and_resumes(tmp_path):
    sizes = {"race": [300], "validation_games": 300, "test_games": 1000, "objective": "mean_score", "out": tmp_path}
    sc.search(GOLF, 20, planner="positions=50", **sizes)
    found = sc.search(GOLF, 60, planner="positions=50", **sizes)
    assert len(found.study.trials) == 60 and "a clear gain" in found.finding and found.best.positions == 50
    assert "it seeks most: each card scored" in found.report.read_text(encoding="utf-8")
    assert GOLF.strategy(tmp_path / "best.json") == found.best
    assert run_json("report", tmp_path)["best"]["strategy"] == str(found.best)
    with pytest.raises(sc.InputError, match="positions=50"):
        sc.search(GOLF, 70, planner="positions=60", **sizes)


def test_a_stored_planner_opens():
    stored = CASES / "stored-planner" / "best.json"
    assert GOLF.strategy(stored).settings == json.loads(stored.read_text())["planner"]


def test_microsofts_one_lost_deal_is_proved_so_and_lines_are_short():
    solved = sc.solve(FREECELL, deals="ms:11981-11983")
    assert solved.verdict.tolist() == ["winnable", "unwinnable", "winnable"]
    assert len(sc.replay(FREECELL, deal="ms:1", solution=True).steps) <= 130


def test_a_lost_deals_best_score_is_sought_only_if_it_is_asked_for():
    quick, exact = sc.solve(GOLF, 12), sc.solve(GOLF, 12, best_score=True)
    assert quick.verdict.equals(exact.verdict) and quick.positions.sum() < exact.positions.sum()
    assert exact.score.equals(exact.score_bound)
    assert ((quick.score_bound <= exact.score) & (exact.score <= quick.score)).all()


def test_only_winnable_deals_come_back_if_they_are_asked_for():
    game = sc.AcesUp()
    winnable, solved = sc.solve(game, 20, winnable=True, first_deal=5), sc.solve(game, 300, first_deal=5)
    assert winnable.deal.tolist() == solved.deal[solved.verdict == "winnable"].head(20).tolist()
    with pytest.raises(sc.InputError, match="only the winnable deals"):
        sc.winnable_share(winnable)
