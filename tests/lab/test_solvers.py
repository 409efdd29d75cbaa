import math
import tomllib
from collections import Counter

import numpy as np
import pytest
from oracles import aces_up, klondike, klondike_search
from support import CASES, piles, run_json, shuffled, turns

import solitaire_core as sc
from solitaire_core.lab.solving import solve
from solitaire_core.lab.solving.registry import solver_for
from solitaire_core.lab.solving.solver import Solution

pytestmark = pytest.mark.slow

UNLIMITED = sc.Klondike(3, "unlimited")


def late_position(game, seed, steps_from_the_end):
    """The same position for the engine and for the oracle, near where a strategy gave up."""
    cards, order = shuffled(game, seed), [rule for rule in range(1, 19) if game.take_back or rule not in (14, 15)]
    deal, naive = game.deck.encode(cards), klondike.Klondike(cards, game.draw, game.passes)
    states = [state.copy() for state, _ in turns(game, game.strategy(order), deal)]
    step = max(len(states) - 1 - steps_from_the_end, 0)
    for _ in range(step):
        naive.step(order)
    while naive.turn():
        pass
    columns = tuple((tuple(hidden), tuple(run)) for hidden, run in zip(naive.hidden, naive.runs, strict=True))
    flips = math.inf if game.passes == "unlimited" else game.passes - naive.pass_number
    return states[step], deal, (columns, tuple(naive.up.values()), tuple(naive.waste), tuple(naive.stock), flips)


@pytest.mark.parametrize(
    "variant", [(3, "unlimited"), (1, "unlimited"), (3, 3), (2, 2), (1, 1), (2, "unlimited", False)]
)
def test_klondike_pruning_changes_no_verdict_and_no_best_score(variant):
    game, compared = sc.Klondike(*variant[:2], take_back=len(variant) == 2), Counter()
    for seed in range(150):
        state, deal, position = late_position(game, seed, seed % 30)
        expected = klondike_search.best_score(position, game.draw, 700, game.take_back)
        if expected is not None:
            solution = solver_for(game).solve(state.copy(), deal, 10**6)
            assert (solution.won, solution.bound) == (expected == 52, expected), seed
            assert game.engine.follow(state, deal, np.array(solution.moves, dtype=np.int64)) == expected
            compared[solution.won] += 1
    assert compared[True] >= 5 and compared[False] >= 20, compared


@pytest.mark.parametrize("passes", [1, 3, "unlimited"])
def test_klondikes_savings_hold_with_no_taking_back(passes):
    game, rules = sc.Klondike(3, passes, take_back=False), tomllib.loads(sc.Patience("klondike").description)
    rules["moves"]["deal"]["passes"] = passes
    del rules["moves"]["take_back"]
    ours, theirs = (sc.solve(each, 60, budget=60_000, best_score=True) for each in (game, sc.Patience(rules)))
    exact = (ours.score == ours.score_bound) & (theirs.score == theirs.score_bound)
    assert exact.sum() > 30 and ours.score[exact].equals(52 - theirs.score[exact])


def test_any_card_in_a_space_loses_no_deal_and_wins_some_more():
    kings, any_card = (sc.solve(sc.Klondike(3, 2, spaces=each), 30, budget=20_000) for each in ("kings", "any"))
    assert (any_card.score_bound >= kings.score).all()
    assert ((kings.verdict == "unwinnable") & (any_card.verdict == "winnable")).any()


def test_a_best_score_is_a_range_when_the_budget_runs_out():
    rough, exact = (sc.solve(sc.Klondike(1, 1), 40, budget=budget) for budget in (100, 2_000_000))
    assert (rough.score <= exact.score).all() and (exact.score_bound <= rough.score_bound).all()
    wide, narrow = sc.winnable_share(rough).iloc[0], sc.winnable_share(exact).iloc[0]
    assert (
        wide.best_score_ci_low
        < wide.best_score_low
        < narrow.best_score_low
        == exact.score.mean()
        < wide.best_score_high
    )
    assert (exact.score_bound >= sc.simulate(sc.Klondike(1, 1), "vegas", 40).score).all()


@pytest.mark.parametrize("game", [sc.Klondike(), sc.Klondike(spaces="any")], ids=str)
def test_a_known_position_gets_a_line_that_wins(game):
    path = CASES / "positions" / "all-known.txt"
    (solved,), position = sc.solve(game, position=path).itertuples(), sc.start(game, position=path)
    for move in solved.line:
        position = position.play(move)
    assert solved.verdict == "winnable" and position.won
    assert run_json("solve", "klondike", "--position", path)["line"][0].startswith("Play J")


STUCK = "pass: 3\nfoundations: 7C 7D 7H 7S\nwaste: 8C 8D 8H 8S KS\n"
STUCK += "1: KC\n2: ?? KD\n3: ?? KH\n4: 3? 9C\n5: 3? 9S\n6: 2? 9D\n7: 2? 9H"


def test_a_position_where_no_card_can_be_turned_is_called_stuck():
    stuck = sc.solve(sc.Klondike(), position=STUCK)
    assert (stuck.verdict.item(), stuck.stuck.item()) == ("unwinnable", True)
    assert "no move can ever turn another card" in repr(stuck)
    with_a_pass_left = sc.solve(sc.Klondike(1, 4), 30, position=STUCK)
    assert (with_a_pass_left.verdict.item(), with_a_pass_left.stuck.item()) == ("uncertain", False)


def test_unknown_cards_give_the_share_of_guesses_that_can_be_won():
    game = sc.AcesUp()
    (opening,), dealt = (
        sc.solve(game, 1500, position=sc.start(game)).itertuples(),
        sc.winnable_share(sc.solve(game, 1500)),
    )
    assert opening.ci_low < dealt.ci_high.item() and dealt.ci_low.item() < opening.ci_high < opening.ci_low + 0.05
    assert sc.solve(sc.Patience("yukon"), 3, position=sc.start(sc.Patience("yukon"), 1), budget=999).games.item() == 3
    with pytest.raises(sc.InputError, match="takes no deals"):
        sc.solve(game, position=sc.start(game), first_deal=3)


def test_some_deals_need_a_card_back_from_a_foundation():

    shown = sc.replay(sc.Klondike(3, 3), deal=195, solution=True)
    assert shown.results.won[0]
    assert shown.steps.move.str.startswith("Bring").any()


@pytest.mark.parametrize("passes", [1, 2, 3])
def test_solutions_keep_the_pass_limit(passes):
    game = sc.Klondike(2, passes)
    solved = sc.solve(game, 400, budget=5_000)
    lines = [
        sc.replay(game, deal=deal, solution=True, budget=5_000)
        for deal in solved.deal[solved.verdict == "winnable"][:15]
    ]
    assert max(line.steps.move.str.startswith("Flip").sum() for line in lines) == passes - 1


def test_no_deal_that_a_player_wins_is_called_unwinnable():
    for game in (sc.Klondike(3, 3), UNLIMITED, sc.AcesUp()):
        won = sc.simulate(game, "tuned", 300).won
        assert "unwinnable" not in set(sc.solve(game, 300, budget=20_000).verdict[won])


def test_aces_up_finds_the_fewest_cards_left():
    game = sc.AcesUp()
    for seed in range(60):
        cards = shuffled(game, seed)
        assert sc.solve(game, deals=cards).score[0] == aces_up.fewest_left(((),) * 4, cards)


def test_aces_up_from_the_middle_of_a_game():
    game = sc.AcesUp()
    for seed in range(15):
        cards = shuffled(game, seed)
        deal = game.deck.encode(cards)
        for state in [state.copy() for state, _ in turns(game, game.strategy(), deal)][9:]:
            layout = tuple(tuple(pile.cards) for pile in piles(game, state)[1:5])
            moves = np.array(solver_for(game).solve(state.copy(), deal, 10**6).moves, dtype=np.int64)
            expected = aces_up.fewest_left(layout, cards[4 * state["deals"] :])
            assert game.engine.follow(state, deal, moves) == expected


def test_an_unknown_deal_widens_the_range_and_the_budget_repeats():
    solved = sc.solve(UNLIMITED, 60, budget=500)
    share = sc.winnable_share(solved).iloc[0]
    assert share.unknown > 0
    assert share.high - share.low == pytest.approx(share.unknown / 60)
    assert solved.positions.max() == 500
    assert solved.equals(sc.solve(UNLIMITED, 60, budget=500, workers=1))


def test_a_solution_that_does_not_replay_is_an_error():
    deal, solver = UNLIMITED.deck.encode(shuffled(UNLIMITED, 0)), solver_for(UNLIMITED)
    moves = solve.solve_deal(UNLIMITED, solver, deal)[0].moves
    faulty = solver._replace(solve=lambda *_: Solution(True, moves[1:] + moves[:1], 1))
    with pytest.raises(RuntimeError, match="do not replay"):
        solve.solve_deal(UNLIMITED, faulty, deal)


def test_the_marked_move_is_the_one_that_lost_the_deal():
    game, marked = sc.AcesUp(), Counter()
    for seed in range(25):
        cards = shuffled(game, seed)
        steps = sc.replay(game, "blog", cards).steps
        history, dealt = aces_up.play(cards, range(1, 8)), [0, *steps.move.str.startswith("Deal").cumsum() * 4]
        best = [aces_up.fewest_left(layout, cards[count:]) for layout, count in zip(history, dealt, strict=True)]
        expected = [step for step in steps.step if best[step - 1] == 4 < best[step]]
        assert steps.step[steps.threw_it_away].tolist() == expected
        marked.update(steps.rule[steps.threw_it_away])
    table = sc.mistakes(game, "blog", deals=[shuffled(game, seed) for seed in range(25)])
    assert marked and dict(zip(table.rule, table.deals, strict=True)) == marked


@pytest.mark.parametrize("game", [sc.AcesUp(), UNLIMITED, sc.Patience("golf"), sc.Patience("westcliff")], ids=str)
def test_a_budget_that_ends_at_the_win_gives_a_verdict_that_holds(game):
    won = sc.solve(game, 60, budget=5000).query("verdict == 'winnable'")
    assert len(won) > 2
    for deal, positions in zip(won.deal, won.positions, strict=True):
        for budget in range(max(positions - 2, 1), positions + 1):
            assert sc.solve(game, 1, first_deal=deal, budget=budget, workers=1).verdict[0] != "unwinnable"
