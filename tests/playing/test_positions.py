import pickle
import random
import threading

import numpy as np
import pandas as pd
import pytest
from oracles import klondike as oracle
from support import CASES, SMALL, run

import solitaire_core as sc

GAMES = [sc.Klondike(3, 3), sc.Klondike(1, "unlimited"), sc.AcesUp(), sc.Quiddler(), sc.Quiddler(official=True)]
SOLVED = (
    "8C 8H TC 8S 9S JH AH 8D TD 7C 5D 3H 2C 7S KD KH 7D AD 4C QC AC TS KS 2S 9C TH JD 6C AS 6D JC 5S 5H 5C 6H JS 9H "
    "6S 4S 3D QS KC 2D 2H 4H 3C QH 3S 4D 9D QD 7H"
)
TWO_PLACES = "stock: 24?\n1: 8C\n2: ?? 8S\n3: 2? 7H\n4: 3? KD\n5: 4? 2S\n6: 5? QD\n7: 6? TD"


def first_move(position):
    return position.moves[0]


def walk(game, deal):
    position, rng = sc.start(game, deal), random.Random(deal)
    while not position.over:
        yield position
        position = position.play(rng.choice(position.moves))
    yield position


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_a_position_is_a_value_and_its_text_gives_it_back(game):
    for deal in range(4):
        for position in walk(game, deal):
            typed = sc.start(game, position=str(position))
            assert typed == position and hash(typed) == hash(position) and typed.seen == position.seen
            assert list(map(str, typed.moves)) == list(map(str, position.moves))
            assert len(set(map(str, position.moves))) == len(position.moves)
        assert (typed.score, typed.won) == (position.score, position.score == game.winning_score)
    opening = sc.start(game, 3)
    text, after = str(opening), opening.play(str(opening.moves[-1]))
    assert str(opening) == text != str(after) and pickle.loads(pickle.dumps(opening)).play(opening.moves[-1]) == after
    assert sc.hints(game, after, samples=20).equals(sc.hints(game, str(after), samples=20))
    assert after._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(AttributeError, match="cannot be changed"):
        opening.score = 52
    with pytest.raises(sc.InputError, match="a move of another position"):
        after.play(opening.moves[-1])


def test_klondikes_moves_are_the_oracles_with_each_destination():
    for position in (each for deal in range(12) for each in walk(sc.Klondike(3, "unlimited"), deal)):
        columns = position.columns

        def places(card, columns=columns):
            if card[0] == "K":
                return [i for i, column in enumerate(columns) if not column]
            return [
                i for i, column in enumerate(columns) if column and column[-1] != "??" and oracle.fits(card, column[-1])
            ]

        heads = [(card, column) for column in columns for card in column[column.count("??") :][:1]]
        movers = [card for card, column in heads if card[0] != "K" or "??" in column]
        movers += [card for card in position.waste[-1:] if card[0] != "A"]
        ours = [move for move in position.moves if move.kind in ("run", "deck_down")]
        assert sorted((move.card, move.target) for move in ours) == sorted((c, i) for c in movers for i in places(c))
        for move in position.moves:
            if move.target >= 0:
                assert move.card in position.play(move).columns[move.target]


def test_aces_up_offers_each_space():
    position = sc.start(sc.AcesUp(), position="1: 3C 9H\n2: AC\n3: -\ngone: 2C 4C 5C 6C 7C")
    assert [(move.kind, move.card, move.target) for move in position.moves] == [
        ("move", "9H", 2),
        ("move", "9H", 3),
        ("deal", "", -1),
    ]


def test_an_own_rule_is_offered_each_destination():
    def rightmost(move):
        places = [i for i in range(7) if move.tops[i].rank == move.card.rank + 1 and move.tops[i].red != move.card.red]
        return move.card.rank < 13 and move.target == max(places)

    game, rule = sc.Klondike(), sc.rule(sc.Klondike, "deck_down")(rightmost)
    for extra in ("", "any deck_up"):  # both ways of playing fast
        lists = {"left": ["1-18", extra], "right": ["1-7", rule, "9-18", extra]}
        runs = sc.simulate(game, lists, 20_000, details=True)
        assert runs.score.equals(sc.simulate(game, lists, 20_000).score)
        rates = sc.win_rates(runs).win_rate
        assert abs(rates[1] - rates[0]) < 0.003 and runs.groupby("deal").score.nunique().max() == 2
    moves = sc.decisions(game, lists["right"], 100).query("kind == 'deck_down' and not king")
    chosen = moves.assign(last=moves.groupby(["deal", "step"]).target.transform("max")).query("chosen")
    assert chosen.target.equals(chosen["last"]) and moves.duplicated(["deal", "step"]).any()


@pytest.mark.parametrize("game", [*GAMES, sc.Patience("yukon")], ids=str)
def test_a_player_works_as_a_strategy_and_decisions_tell_what_it_saw(game, tmp_path):
    seen = []

    def noting(position):
        seen.append(position)
        return position.moves[0]

    player = sc.Player(noting)
    table = sc.decisions(game, player, 3, workers=1)
    offered = pd.concat([position.features for position in seen if position.moves], ignore_index=True)
    widened = table.astype(dict.fromkeys(table.select_dtypes("float32"), "float64"))
    assert widened[offered.columns].astype(str).equals(offered.astype(str))
    assert table.chosen.equals(~table.duplicated(["deal", "step"]))
    fields = [[getattr(move, name) for name in offered] for position in seen for move in position.moves]
    assert fields == offered.to_numpy().tolist()
    runs = sc.simulate(game, {"source": None, "mine": player}, 3, details=True)
    mine = runs[runs.strategy == "mine"]
    assert mine.score.tolist() == table.groupby("deal").score.first().tolist()
    assert mine.length.tolist() == table.groupby("deal").step.max().tolist()
    assert sc.replay(game, player, 1, find_mistake=False).results.score[0] == mine.score.iloc[1]
    assert "Your own Python function noting" in sc.write_report(runs, tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_player_gives_hints_and_stands_in_a_study(tmp_path):
    game, player = sc.AcesUp(), sc.Player(first_move)
    rated = sc.hints(game, "1: 3C 9H\n2: AC\ngone: 2C 4C 5C 6C 7C", player, samples=5)
    assert rated.move[rated.strategy_choice].tolist() == ["Move 9H from pile 1 to pile 3"]
    found = sc.search(game, 1, compare=player, out=tmp_path, **SMALL | {"test_games": 30})
    assert found.tables["win_rates"].strategy[2] == "first_move"


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_decisions_follow_a_list_and_its_features_explain_it(game):
    table, shown = sc.decisions(game, games=40, first_deal=5), sc.replay(game, deal=7, find_mistake=False)
    assert (table.groupby(["deal", "step"]).chosen.sum() == 1).all()
    assert table.groupby("deal").won.first().tolist() == sc.simulate(game, games=40, first_deal=5).won.tolist()
    assert len(table.query("deal == 7 and chosen")) == len(shown.steps)
    if game.weights:
        assert table.points[table.chosen].tolist() == table.groupby(["deal", "step"]).points.max().tolist()
    else:
        assert list(table)[9:] == sc.conditions(game).condition.tolist()


def test_too_many_decisions_are_refused_at_once():
    with pytest.raises(sc.InputError, match=r"limit is 10,000,000\. Take up to about"):
        sc.decisions(sc.Klondike(), games=10**9)


def test_details_describe_the_opening():
    row = sc.simulate(sc.Klondike(1, "unlimited"), deals=SOLVED, details=True).iloc[0]
    # Showing: 8C 8D 7S 4C KS TH 6C. Face down, three Aces lie under 6, 4 and 2 cards.
    assert (row.showing_kings, row.showing_red, row.showing_fits, row.showing_rank_sum) == (1, 2, 1, 56)
    assert (row.hidden_aces, row.hidden_ace_depth, row.hidden_kings) == (3, 6 + 4 + 2, 2)
    last = sc.simulate(sc.AcesUp(), deals=SOLVED, details=True).iloc[0]
    assert (last.showing_suits, last.hidden_last_suits, last.hidden_deal_of_last_ace) == (3, 2, 8)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda position: 0, "illegal move. 0 is not one of the moves"),
        (lambda position: position.moves[99], r"raised IndexError on line \d+"),
        (lambda position: position.moves[0].recieves_run, "Did you mean 'receives_run'"),
        (lambda position: position.hand, "Its fields are columns"),
    ],
)
def test_a_players_fault_names_the_deal_and_shows_the_position(function, cause):
    game = sc.Klondike()
    faulty = sc.start(game, 12, seed=3)
    player = sc.Player(lambda position: function(position) if position == faulty else position.moves[0])
    for use in (lambda: sc.simulate(game, player, 20, seed=3), lambda: sc.replay(game, player, 12, seed=3)):
        with pytest.raises(sc.InputError, match=f"^In deal 12 of seed 3: .*{cause}") as fault:
            use()
        assert str(fault.value).endswith(str(faulty))


def test_a_plain_function_and_look_ahead_are_refused():
    with pytest.raises(sc.InputError, match=r"sc\.Player"):
        sc.simulate(sc.AcesUp(), first_move)
    with pytest.raises(sc.InputError, match="not a function"):
        sc.AcesUp().strategy(sc.Player(first_move), lookahead=True)


@pytest.mark.parametrize(
    ("game", "text", "cause"),
    [
        (sc.AcesUp(), "1: AS\n2: AH\n3: AD", "dealt in fours"),
        (sc.AcesUp(), "1: AS\n2: AH\n3: AD\ngone: 2C", "2C cannot be gone"),
        (sc.AcesUp(), "1: KS\n2: AH\n3: AD\ngone: AS", "AS cannot be gone"),
        (sc.AcesUp(), "1: AS 2H\n2: AC\n3: AD", "more cards than there have been deals"),
        (sc.AcesUp(), "1: AS\n2: 2S\n3: AD\n4: AC", "AS beats 2S"),
        (sc.AcesUp(), "1: AS\n2: AS\n3: AD\n4: AC", "AS 2 times; the deck has 1"),
        (sc.AcesUp(), "1: AS\n5: 2H", "label on line 2"),
        (sc.AcesUp(), "1: ?? AS", "Name every card"),
        (sc.Quiddler(), "hand: Q Q A E I O U", "Q 2 times; the deck has 1"),
        (sc.Quiddler(), "hand: C A T", "must have 7, not 3"),
        (sc.Quiddler(), "hand: CAT S D O G", "no such card: CAT"),
        (sc.Klondike(), TWO_PLACES + "\nmoved: maybe", "answer on line 9"),
    ],
)
def test_an_impossible_position_is_refused_with_the_cause(game, text, cause):
    with pytest.raises(sc.InputError, match=cause):
        sc.hints(game, text)


def test_the_command_gives_advice_in_every_game(tmp_path):
    texts = {
        "aces-up": "Pile 1: 3♣, 10h\r\nPile 2: ac\r\nDiscards: 2C 4C 5C 6C 7C",
        "quiddler": "Hand: c a t qu in s e\nplayed: D O G",
    }
    for game, move in (("aces-up", "Move TH from pile 1"), ("quiddler", "Spell CAT")):
        (tmp_path / "p.txt").write_text(texts[game], encoding="utf-8-sig")
        assert move in run("hint", game, tmp_path / "p.txt", "--samples", 20).stdout


@pytest.mark.slow
def test_a_shown_solution_is_short_and_still_wins():
    shown = sc.replay(sc.Klondike(1, "unlimited"), deal=SOLVED, solution=True)
    assert shown.results.won[0] and len(shown.steps) <= 180
    game = sc.Klondike(3, 3)
    line = sc.replay(game, deal=int(sc.simulate(game, games=50).won.argmax()), solution=True)._lines[0]
    deal = game.deck.encode(sc.format_deal(game, int(sc.simulate(game, games=50).won.argmax())).split())
    assert game.engine.follow(game.opening(deal), deal, np.array([step.move for step in line.steps[1:]])) == 52


OPENING = (CASES / "inputs" / "position-bad-brackets.txt").read_text().replace("(8D)", "??")


@pytest.mark.parametrize(
    ("game", "text", "cause"),
    [
        (sc.Klondike(), OPENING.replace("2: ??", "2: (8D)"), r"Line 6: \(8D\) is in brackets"),
        (sc.Klondike(), OPENING.replace("2: ??", "2: [8D]"), "is in brackets"),
        (sc.Klondike(), OPENING.replace("2: ??", "2: ?????"), r"Line 6: \?+ is ambiguous"),
        (sc.Klondike(), OPENING.replace("4: 3?", "4: 4?"), "53 cards, not 52. Column 4 has 4 face-down cards"),
        (sc.Klondike(), OPENING.replace("4: 3?", "4: 2?"), "51 cards.*stock: 20, waste: 3"),
        (sc.Klondike(), OPENING + "\nmoved before: no", "no pass came before"),
        (sc.Quiddler(), "hand: C A T QU IN S E\ngone: Z", "Z cannot be gone"),
        (sc.Quiddler(), "hand: C A T QU IN S E\ngone: D O G V J", "cannot be gone"),
    ],
)
def test_a_position_that_could_be_misread_is_refused(game, text, cause):
    with pytest.raises(sc.InputError, match=cause):
        sc.start(game, position=text)


def test_players_from_one_factory_are_told_apart():
    def taking(place):
        return lambda position: position.moves[place]

    def runs(function, seed):
        return sc.simulate(sc.AcesUp(), {"mine": sc.Player(function)}, 5, seed=seed)

    assert sc.win_rates(pd.concat([runs(taking(0), 0), runs(taking(0), 1)])).games.item() == 10
    with pytest.raises(sc.InputError, match="covers several"):
        sc.win_rates(pd.concat([runs(taking(0), 0), runs(taking(-1), 1)]))


def test_a_player_with_state_repeats_and_runs_in_the_callers_thread():
    threads = set()

    def scores(workers):
        dice = random.Random(1)
        player = sc.Player(lambda position: threads.add(threading.get_ident()) or dice.choice(position.moves))
        return list(sc.simulate(sc.AcesUp(), player, 100, workers=workers).score)

    assert scores(1) == scores(2) == scores(5)
    assert threads == {threading.get_ident()}  # so Ctrl-C lands in the function itself


def test_a_legal_move_that_is_not_on_offer_can_be_played():
    position = sc.start(sc.Klondike(), 10)
    position = position.play(next(move for move in position.moves if move.card == "9C"))
    (back,) = (move for move in position.legal_moves if move.card == "9C")
    assert back not in position.moves and (back.kind, back.uncovers) == ("run", False)
    assert position.play(str(back)) == position.play(back) != position


def test_advice_follows_one_move_and_calls_a_tie_a_tie():
    game, seen = sc.Klondike(), set()
    for deal in range(30):
        table = sc.hints(game, sc.start(game, deal), samples=400)
        (best,), own = table[table.advice == "follow"].itertuples(), table[table.strategy_choice]
        assert f"Play this: {best.move}." in table._repr_html_() and "..." not in table._repr_html_()
        assert best.strategy_choice or (own.advice.item() == "worse" and best.Index == 0)
        assert ("It is a tie" in repr(table)) == ("tie" in set(table.advice))
        seen |= set(table.advice)
    assert seen == {"follow", "tie", "worse"}


def test_the_learned_player_says_why_it_stopped():
    endings = {sc.replay(sc.Klondike(), "learned", deal, find_mistake=False).results.ending[0] for deal in range(4)}
    assert any("found no line" in ending for ending in endings) and not any("no rule" in ending for ending in endings)
