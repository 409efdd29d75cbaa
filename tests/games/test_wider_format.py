"""The keys for twins, pictures, pairs, whole suits, a base rank and an open stock; and deals from elsewhere."""

import tomllib
from collections import Counter

import pandas as pd
import pytest
from support import CASES, run, shuffled

import solitaire_core as sc

FREECELL, BOARDS = sc.Patience("freecell"), CASES / "boards"


def changed(name, path, value):
    rules = table = tomllib.loads(sc.Patience(name).description)
    *tables, key = path.split(".")
    for each in tables:
        table = table[each]
    table[key] = value
    return rules


@pytest.mark.parametrize(
    ("name", "path", "value", "cause"),
    [
        ("spider-2", "decks", 3, "decks must be a whole number from 1 to 2"),
        ("spider-2", "decks", 1, "The cards come to 104, not 52.*add decks = 2"),
        ("spider-2", "suits", 3, "suits must be 4, 2 or 1"),
        ("spider-2", "piles.foundations", {"count": 8, "cards": ["AC"] * 8}, "names AC 8 times, and the deck has 0"),
        ("spider-2", "moves.out.lift", "top", "moves.out: length: Only one card is lifted"),
        ("spider-2", "moves.out.length", 14, "moves.out: length: Without wrap, no run has more than 13"),
        ("spider-2", "moves.run.no_spaces", True, "moves.run: no_spaces: It needs turn too"),
        ("pyramid", "piles.pyramid.picture", "#\n\t#", "piles.pyramid: picture: It holds a tab"),
        ("pyramid", "piles.pyramid.picture", "# o", "picture: It holds 'o'"),
        ("pyramid", "piles.pyramid.picture", "# " * 58, "61 piles, and the limit is 60. Each card of a picture"),
        ("pyramid", "piles.pyramid.up", 1, "piles.pyramid: up: A picture says all"),
        ("pyramid", "piles.waste.open", True, "piles.waste: open: Only a stock"),
        ("pyramid", "piles.stock.open", False, "from: stock is a stock.*add open = true"),
        ("pyramid", "moves.king.to", "pyramid", "moves.king: to: pyramid is a picture"),
        ("pyramid", "moves.pair.rank", "sum 27", "moves.pair: rank: Two ranks add up to a number from 2 to 26"),
        ("pyramid", "moves.pair.lift", "run", "moves.pair: lift: A pair is two top cards"),
        ("pyramid", "moves.pair.to", "waste", "moves.pair: to: A pair leaves for good"),
        ("pyramid", "moves.pair.only", "K", "moves.pair: rank: No two cards"),
        ("pyramid", "piles.out", {"count": 2}, "moves.pair: to: A pair goes to a group of one pile"),
        ("canfield", "piles.foundations", {"up": 1}, "moves.up: space: The base is the rank at the bottom of another"),
    ],
)
def test_a_mistake_names_the_key_and_the_cause(name, path, value, cause):
    with pytest.raises(sc.InputError, match=cause):
        sc.Patience(changed(name, path, value))


def test_too_few_foundations_for_two_decks_get_a_warning():
    with pytest.warns(UserWarning, match="needs 104 cards.*can hold at most 52"):
        sc.Patience(changed("forty-thieves", "piles.foundations.count", 4))


def test_a_picture_is_the_same_however_it_is_indented_and_spaced():
    text = sc.Patience("tri-peaks").description
    assert sc.Patience("".join(f"  {line} \r\n\r\n" for line in text.splitlines())) == sc.Patience("tri-peaks")


def test_a_named_twin_leaves_the_other_as_likely_to_come_early_as_late():
    rules = changed("forty-thieves", "piles.foundations", {"count": 1, "cards": ["AS"]})
    rules["piles"] |= {"stock": {"down": 63}, "others": {"count": 7}}
    rules["moves"]["up"]["to"] = ["foundations", "others"]
    game = sc.Patience(rules)
    showing = Counter(
        "AS" in sc.format_deal(game, deal, form="pysol").partition("Foundations: AS")[2] for deal in range(300)
    )
    assert 90 < showing[True] < 145  # 40 places in 103 give 117, and skipping the earlier twin would give 45.


def test_known_twins_turn_up_where_they_were_typed():
    game = sc.Patience("spider-1")
    real = sc.start(game, cards := shuffled(game, 1))
    lines = []
    for column in range(10):
        *hidden, top = cards[column:54:10]
        lines.append(f"column {column + 1}: {' '.join(f'<{card}>' for card in hidden)} {top}")
    typed = sc.start(game, position="\n".join([*lines, f"stock: {' '.join(reversed(cards[54:]))}"]))
    for _ in range(60):
        move = str(real.moves[0])
        real, typed = real.play(move), sc.start(game, position=str(typed)).play(move)
        assert game.view.piles(real._state) == game.view.piles(typed._state)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("tri-peaks", "peak 1: ??", "peak 1: -", "'peak 1' is empty, but its card could not have left while peak 4"),
        ("spider-2", "column 1: ?? ", "column 1: <5C> ", "5C 1 time; the deck has 0"),
        ("spider-2", "column 1: ?? ", "column 1: ", "103 cards, not 104"),
    ],
)
def test_an_impossible_position_is_refused(name, old, new, cause):
    game = sc.Patience(name)
    with pytest.raises(sc.InputError, match=cause):
        sc.start(game, position=str(sc.start(game)).replace(old, new))


def test_microsofts_deals_in_every_spelling(tmp_path):
    (first,) = sc.read_deals(FREECELL, "ms:1")
    assert first[:8] == ["JD", "2D", "9H", "JC", "5D", "7H", "7C", "5H"]
    assert sc.read_deals(FREECELL, "ms:11982") == sc.read_deals(FREECELL, BOARDS / "freecell-11982-columns.txt")
    expected = sc.read_deals(FREECELL, "ms:1-3")
    (tmp_path / "typed.txt").write_text("# Three deals\n1. Microsoft #1\n2. ms:2\n3. MS: 3  # the last\n")
    pd.DataFrame({"deal": ["ms:1", "ms:2", "ms:3"]}).to_csv(tmp_path / "saved.csv")
    for given in (["ms:1", "Microsoft 2", "ms:3"], "ms:1, ms:2-3", "Microsoft deals 1 to 3", *tmp_path.iterdir()):
        assert sc.read_deals(FREECELL, given) == expected
        assert sc.simulate(FREECELL, deals=given).microsoft.tolist() == [1, 2, 3]
    board = sc.format_deal(FREECELL, "ms:1", form="fc-solve")
    assert sc.read_deals(FREECELL, f"Microsoft 1\n{board}") == [first]
    assert sc.simulate(FREECELL, deals="ms:31,999-32,000").microsoft.tolist() == [31999, 32000]
    assert "Microsoft's deal 617" in run("replay", "freecell", "--deal", "ms:617", "--no-find-mistake").stdout
    assert run("deals", "freecell", "--deals", "ms:1-3").stdout.split() == [card for deal in expected for card in deal]


@pytest.mark.parametrize(
    ("name", "given", "cause"),
    [
        ("freecell", "ms:0", "run from 1 to 2,147,483,647"),
        ("freecell", "ms:2147483648", "run from 1 to 2,147,483,647"),
        ("freecell", "ms:9-5", "from low to high"),
        ("freecell", "ms:1-2000000000", "over 5,000,000 deals"),
        ("spider-4", "ms:1", "another deck"),
        ("freecell", "ms:617, 618\nms:700", "with nothing else"),
        ("freecell", "ms:617\n618\nms:700", "with nothing else"),
        ("freecell", "618, ms:700\n", "with nothing else"),
        ("freecell", "ms:1-10 and 20\n", "with nothing else"),
        ("freecell", "ms:617,618", "none of Microsoft's deals"),
        ("freecell", "#N/A\nms:617", "holds no deal"),
        ("freecell", "Microsoft 617\n" + " ".join(FREECELL.deck.cards), "may be a label"),
    ],
)
def test_a_number_that_is_none_of_microsofts_is_refused(name, given, cause):
    with pytest.raises(sc.InputError, match=cause):
        sc.read_deals(sc.Patience(name), given)


@pytest.mark.parametrize(
    "name", ["freecell", "golf", "black-hole", "yukon", "klondike", "spider-2", "canfield", "pyramid", "tri-peaks"]
)
@pytest.mark.parametrize("form", ["pysol", "solvitaire"])
def test_a_written_board_reads_back_as_a_deal_and_as_a_position(name, form):
    game = sc.Patience(name)
    text, opening = sc.format_deal(game, 4, form=form), sc.start(game, 4)
    assert sc.start(game, text) == opening
    typed = sc.start(game, position=text)
    assert list(map(str, typed.legal_moves)) == list(map(str, opening.legal_moves))


def test_a_boards_foundations_are_built_from_the_base():
    canfield = sc.Patience("canfield")
    position = sc.start(canfield, 0)
    while sum(map(len, position.piles["foundations"])) < 4:
        position = position.play(position.moves[0])
    others = [line for line in str(position).splitlines() if not line.startswith("foundation")]
    tops = " ".join(pile[-1] for pile in position.piles["foundations"] if pile)
    typed = sc.start(canfield, position="\n".join([*others, f"Foundations: {tops}"]))
    assert typed.piles == position.piles and position.piles["foundations"][0][0][0] != "A"


def test_part_of_a_suit_cannot_have_left():
    spider = sc.Patience("spider-1")
    text = str(sc.start(spider, 0)).replace("?? ", "", 1).replace("foundation 1: -", "foundation 1: KS")
    with pytest.raises(sc.InputError, match="has 1 card, and cards come to it only 13 at a time"):
        sc.start(spider, position=text)


@pytest.mark.parametrize("slip", ["ms:", "ms:617.0"])
def test_a_slip_in_microsofts_number_is_not_taken_for_a_file(slip):
    with pytest.raises(sc.InputError, match="none of Microsoft's deals"):
        sc.start(FREECELL, slip)


def test_boards_are_written_as_their_own_tools_write_them():
    for name, file in (
        ("golf", "golf-2-pysol"),
        ("black-hole", "black-hole-1-pysol"),
        ("freecell", "freecell-11982-columns"),
    ):
        path = BOARDS / f"{file}.txt"
        assert sc.format_deal(sc.Patience(name), path, form="pysol").split() == path.read_text().split()
    for form in ("pysol", "solvitaire", "klondike-solver"):
        assert sc.format_deal(sc.Patience("klondike"), form=form) == sc.format_deal(sc.Klondike(), form=form)


def test_a_game_in_progress_from_fc_solve_is_read_and_won():
    position = sc.start(FREECELL, position=BOARDS / "freecell-24-mid-fcsolve.txt")
    assert position.piles["cells"] == (("6S",), ("8H",), ("QD",), ("4S",)) and position.piles["columns"][6] == ()
    assert position.score == 45
    for move in sc.solve(FREECELL, position=position).line.item():
        position = position.play(move)
    assert position.won
    with pytest.raises(sc.InputError, match=r"game in progress.*as a position"):
        sc.start(FREECELL, BOARDS / "freecell-24-mid-fcsolve.txt")


def test_klondike_says_how_to_describe_a_draw_that_it_does_not_play():
    with pytest.raises(sc.InputError, match=r"description.*turn = 4"):
        sc.Klondike(draw=4)
