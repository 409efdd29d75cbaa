"""Hints get on wherever the rules allow it, and say so where they do not."""

import random
import re

import pytest
from support import CASES, run

import solitaire_core as sc
from solitaire_core.lab.table import way_on
from solitaire_core.lab.table.session import Session

FAULTS = CASES / "faults"
FREECELL, KLONDIKE = sc.Patience(FAULTS / "freecell.toml"), sc.Klondike(3, 3)
NOT_OVER, NOT_STUCK = FAULTS / "freecell-not-over.txt", FAULTS / "not-stuck-no-move.txt"
FIRST = sc.Player(lambda position: position.moves[0])


def cards_of(position):
    """Its text, as a person would type it who leaves out what the rules do not care about."""
    return re.sub(r"(moved|moved before|last move): .*\n", "", str(position))


def followed(position, strategy, until=lambda position: position.won):
    """The position at which the hints stop, and what the last of them says."""
    seen = set()
    while not until(position):
        assert str(position) not in seen and len(seen) < 200
        seen.add(str(position))
        hints = sc.hints(position.game, position, strategy, samples=4)
        if hints.empty or "lead nowhere" in hints.attrs["finding"]:
            return position, hints.attrs["finding"]
        position = position.play(hints.move[hints.advice == "follow"].item())
    return position, ""


@pytest.mark.parametrize("strategy", ["greedy", "greedy+lookahead=4", "random", FIRST], ids=str)
def test_hints_win_a_game_in_which_no_move_is_on_offer(strategy):
    position = sc.start(FREECELL, position=NOT_OVER)
    assert not position.moves and sc.hints(FREECELL, NOT_OVER, strategy).win_chance.tolist() == [1]
    assert followed(position, strategy)[0].won


@pytest.mark.parametrize("strategy", ["tuned", "tuned+lookahead=4", "learned", "random", FIRST], ids=str)
def test_a_hint_brings_a_card_down_to_turn_another(strategy):
    position = sc.start(KLONDIKE, position=NOT_STUCK)
    hints = sc.hints(KLONDIKE, NOT_STUCK, strategy, samples=200)
    assert hints.move[hints.advice == "follow"].item() == "Bring 5C down onto 6H" and 0 < hints.win_chance[0] < 1
    assert len(followed(position, strategy, lambda later: later.seen != position.seen)[0].seen) > len(position.seen)


def test_the_way_on_is_found_though_a_useless_move_is_on_offer():
    text = NOT_STUCK.read_text().replace("waste: 3D", "stock: 3D\nwaste:")
    hints = sc.hints(KLONDIKE, text, samples=50)
    assert dict(zip(hints.move, hints.advice, strict=True)) == {"Bring 5C down onto 6H": "follow", "Deal": "worse"}


def test_the_command_the_board_and_a_replay_find_it_too():
    assert "Play this: Bring 5C down onto 6H." in run("hint", "klondike", NOT_STUCK, "--samples", 20).stdout
    board = Session(sc.start(KLONDIKE, position=NOT_STUCK), {"tuned": KLONDIKE.strategy("tuned")}, "")
    board.handle("hint")
    assert board.view()["options"][0].endswith("follow: Bring 5♣ down onto 6♥")
    shown = sc.replay(FREECELL, "greedy", 3, find_mistake=False)
    last = shown.hints(len(shown.steps) + 1)
    assert not shown.results.won[0] and ("follow" in set(last.advice) or "no move" in last.attrs["finding"])


def test_the_solvers_line_is_kept_where_a_shortest_one_is_out_of_reach(monkeypatch):
    monkeypatch.setattr(way_on, "_MOST_POSITIONS", 0)
    monkeypatch.setattr(way_on, "_kept", {})
    assert "before you ask again: Move " in sc.hints(FREECELL, NOT_OVER, "greedy").attrs["finding"]
    assert followed(sc.start(FREECELL, position=NOT_OVER), "greedy")[0].won


def gets_on(start, most=150):
    """Whether any legal moves show a card or better the score, by trying them all. None if there are too many."""
    found, waiting = {cards_of(start)}, [start]
    sign = 1 if start.game.higher_is_better else -1
    while waiting and len(found) < most:
        position = waiting.pop()
        for after in map(position.play, position.legal_moves):
            if len(after.seen) > len(start.seen) or sign * after.score > sign * start.score:
                return True
            if cards_of(after) not in found:
                found.add(cards_of(after))
                waiting.append(after)
    return None if waiting else False


@pytest.mark.parametrize("game", [sc.Klondike(1, 1), KLONDIKE, sc.Patience("yukon"), sc.Patience("easthaven")], ids=str)
def test_where_random_play_ends_a_hint_gets_on_if_and_only_if_some_line_does(game):
    verdicts = []
    for deal in range(25):
        start, rng = sc.start(game, deal), random.Random(deal)
        while start.moves:
            start = start.play(rng.choice(start.moves))
        verdicts.append(None if start.won else gets_on(start))
        if verdicts[-1]:
            sign = 1 if game.higher_is_better else -1

            def has_gained(later, start=start, sign=sign):
                return len(later.seen) > len(start.seen) or sign * later.score > sign * start.score

            assert has_gained(followed(start, game.source_strategy, has_gained)[0])
        elif verdicts[-1] is False:
            said = sc.hints(game, start, game.source_strategy, samples=4).attrs["finding"]
            assert ("lead nowhere" if start.legal_moves else "There is no move.") in said
    assert False in verdicts


@pytest.mark.parametrize("game", [KLONDIKE, sc.Patience("golf")], ids=["klondike", "golf"])
def test_a_stock_marked_as_face_down_is_unseen_to_hints_and_known_to_play(game):
    opening, first_dealt = sc.start(game, 3), 28 if game == KLONDIKE else 36
    cards = sc.format_deal(game, 3).split()[first_dealt:]
    stock = " ".join(f"<{card}>" for card in (cards if game == KLONDIKE else cards[::-1]))
    marked = sc.start(game, position=re.sub("stock:.*", f"stock: {stock}", str(opening)))
    assert sc.hints(game, marked, samples=8).equals(sc.hints(game, opening, samples=8))
    (deal,) = (str(move) for move in opening.legal_moves if move.kind == "deal")
    assert marked.play(deal).seen == opening.play(deal).seen != opening.seen


def test_a_hint_says_to_stop_where_each_move_makes_a_lost_games_score_worse():
    golf = sc.Patience("golf").description.replace('clear = ["columns"]', 'clear = ["columns", "waste"]')
    a_way_out = 'out = {}\n[moves]\nout = { from = "waste", to = "out", rank = "none", space = "K" }'
    with pytest.warns(UserWarning, match="cannot be won"):
        game = sc.Patience(golf.replace("[moves]", a_way_out))
    rest = " ".join(card for card in game.deck.cards if card not in ("5C", "9D", "KS"))
    hints = sc.hints(game, f"column 1: 5C\nstock: 9D\nwaste: {rest}\nout: KS", "greedy")
    assert list(hints.advice) == ["worse"] and "Stop here" in hints.attrs["finding"]
