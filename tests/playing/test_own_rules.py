import warnings

import pytest
from support import SMALL, run, run_json

import solitaire_core as sc

RULES_FILE = """
import solitaire_core as sc

@sc.rule(sc.AcesUp)
def high(move):
    "Move a court card."
    return move.card.rank > {rank}
"""
LOW = 2


def is_safe(move):
    others = (sc.CLUBS, sc.SPADES) if move.card.red else (sc.DIAMONDS, sc.HEARTS)
    return move.card.rank <= LOW or min([move.foundations[suit] for suit in others]) >= move.card.rank - 1


def for_a_run(move):
    for column in range(7):
        head = move.heads[column]
        if move.hidden[column] and head.rank + 1 == move.card.rank and head.red != move.card.red:
            return move.tops[move.target].rank == (move.card.rank + 1) % 14
    return False


def plays_like(game, own, built_in):
    runs = sc.simulate(game, {"own": own, "built in": built_in, "without": built_in.split(" ", 1)[1]}, 3000)
    scores = runs.pivot(index="deal", columns="strategy", values="score")
    return scores["own"].equals(scores["built in"]) and not scores["own"].equals(scores["without"])


@pytest.mark.parametrize(
    ("action", "test", "number"),
    [
        ("table_up", lambda move: is_safe(move), 20),
        ("deck_down", for_a_run, 22),
        ("table_up", lambda move: move.hidden_under > 0 and move.under.rank == 0 and move.source > 0, 21),
        ("deal", lambda move: move.pass_number == 1 and move.stock_size > 0 and not move.last_pass, 55),
    ],
)
def test_a_klondike_rule_plays_like_its_built_in_twin(action, test, number):
    own = sc.rule(sc.Klondike, action, name="mine")(test)
    assert plays_like(sc.Klondike(), [own, "1-18"], f"{number} 1-18")


def test_an_aces_up_rule_plays_like_its_built_in_twin():
    own = sc.rule(sc.AcesUp, name="ace")(lambda move: move.card.rank == 14 and move.discards > 0)
    assert plays_like(sc.AcesUp(own_rules=[own]), "ace 1 7", "4 1 7")
    assert "ace" in set(sc.replay(sc.AcesUp(), [own, 7], 1, find_mistake=False).steps.rule)


def misspelt(move):
    return move.card.rnak > 3


def slip(move):
    if move.empty_columns:
        return False
    return mvoe.card.rank > 3  # noqa: F821


def generating(move):
    return any(top.red for top in move.tops)


def card_as_number(move):
    return move.card >= 7


def endless(move):
    while move.card.rank:
        pass
    return True


def growing(move):
    ranks = [move.card.rank]
    for rank in ranks:
        ranks.append(rank)
    return True


def recursive(move):
    return recursive(move)


def peeking(move):
    return sc.format_deal(sc.Klondike(), 0) > ""


SUIT = "hearts"


def is_of_the_suit(card):
    return card.suit == SUIT


def text_in_a_helper(move):
    return is_of_the_suit(move.card)


def not_yes_or_no(move):
    return "yes"


@pytest.mark.parametrize(
    ("function", "line", "message"),
    [
        (misspelt, 1, "there is no `rnak` here. Choose from: rank, suit, red"),
        (slip, 3, "`mvoe` is not defined. Did you mean `move`"),
        (generating, 1, "Put it in square brackets"),
        (card_as_number, 1, "a card is not a number"),
        (endless, None, "`while` loop might never end"),
        (growing, 3, "growing list might never end"),
        (recursive, 0, "calls itself"),
        (peeking, 1, "may use only the suits"),
        (lambda move: move.card.suit == sc.HEART, 0, "Did you mean `sc.HEARTS`"),
        (lambda move: move.card.suit == "hearts", 0, "compares with text.*sc.HEARTS"),
        (lambda move: move.card.rank in ("J", "Q"), 0, "compares with text.*a Jack is 11"),
        (lambda move: move.card.rank not in ["J", "Q"], 0, "compares with text"),
        (lambda move: move.card.rank in "JQK", 0, "compares with text"),
        (lambda move: move.card != "KH", 0, "compares with text"),
        (lambda move: move.under is None, 0, "its rank is 0"),
        (text_in_a_helper, -3, "compares with text"),
        (not_yes_or_no, 0, "must return True or False"),
    ],
)
def test_a_rule_that_cannot_work_gets_a_short_message(function, line, message):
    with pytest.raises(sc.InputError, match=message) as raised:
        sc.rule(sc.Klondike, "run")(function)
    assert len(str(raised.value)) < 300
    assert line is None or f"line {function.__code__.co_firstlineno + line})" in str(raised.value)


def test_a_rule_may_catch_an_error_before_a_loop_and_compare_text_with_text():
    @sc.rule(sc.Klondike, "deck_down")
    def guarded(move):
        try:
            share = 1 / move.empty_columns
        except Exception:
            share = 0.0
        for top in move.tops:
            share += top.rank
        return SUIT == "hearts" and share >= 0 and move.card.rank != 13

    runs = sc.simulate(sc.Klondike(), {"his": "1-18", "guarded": ["1-7", guarded, "9-18"]}, 300)
    assert list(runs.score[:300]) == list(runs.score[300:])


def test_a_rule_that_is_defined_again_is_used_or_refused():
    define = sc.rule(sc.Klondike, "deck_down", name="edited")
    game = sc.Klondike(1, "unlimited", own_rules=[define(lambda move: move.card.rank >= 7)])
    old = game.strategy("1-7 edited 9-18")
    new = define(lambda move: move.card.rank >= 4)
    for use in (sc.rule_worth, sc.simulate, sc.firing):
        with pytest.raises(sc.InputError, match="edited was defined again"):
            use(game, old, 10)
    with pytest.raises(sc.InputError, match="edited was defined again"):
        sc.SearchSpace(game)

    with warnings.catch_warnings(action="error"):
        found = sc.search(game, 2, optional=[new, 8], start=["1-7 edited 9-18"], **SMALL)
    assert found.study.user_attrs["identity"]["own_rules"] == {"edited": new.fingerprint}
    assert "1 2 3 4 5 6 7 edited 9 10 11 12 13 14 15 16 17 18" in list(found.tables["validation"].strategy)


def test_a_rule_that_raises_is_shown_its_line():
    @sc.rule(sc.Klondike, "deck_down")
    def careless(move):
        space = move.empty_columns
        return move.card.rank / space > 2

    for use in (sc.simulate, sc.firing, sc.replay):
        with pytest.raises(sc.InputError, match=r"careless .*ZeroDivisionError.*\n +return move.card.rank / space > 2"):
            use(sc.Klondike(), [careless, "1-18"])


def test_a_rule_cannot_read_past_the_end_of_what_it_is_shown():
    prying = sc.rule(sc.Klondike, "run", name="prying")(lambda move: move.hidden[move.source + 40] > 0)
    with pytest.raises(sc.InputError, match="IndexError"):
        sc.simulate(sc.Klondike(), [prying, "1-18"], 10)


def test_a_rule_that_always_flips_still_ends_the_game():
    eager = sc.rule(sc.Klondike, "flip", name="eager")(lambda move: True)
    assert plays_like(sc.Klondike(1, "unlimited"), [eager, "1-16"], "17 28 1-16")


@pytest.mark.slow
def test_the_fingerprint_follows_code_and_constants_but_not_comments(tmp_path):
    def fingerprint(text):
        (tmp_path / "rules.py").write_text(text)
        return sc.load_rules(tmp_path / "rules.py")[0].fingerprint

    plain = RULES_FILE.format(rank=10)
    assert fingerprint(plain) == fingerprint("# mine\n" + plain.replace("court card", "picture"))
    assert fingerprint(plain) != fingerprint(RULES_FILE.format(rank=9))
    branching = RULES_FILE.format(rank="10 and (move.source or move.discards) > 0")
    rewrapped = RULES_FILE.format(rank="10 and (\n    move.source\n    or move.discards\n) > 0")
    assert fingerprint(branching) == fingerprint(rewrapped) == "0-25658a815a067873"  # on every version of Python
    assert len({fingerprint(f"LIMIT = {limit}\n" + RULES_FILE.format(rank="LIMIT")) for limit in (9, 10)}) == 2


def test_a_study_notices_a_changed_or_missing_rule(tmp_path):
    def search(rank):
        (tmp_path / "rules.py").write_text(RULES_FILE.format(rank=rank))
        game = sc.AcesUp(own_rules=sc.load_rules(tmp_path / "rules.py") if rank else [])
        return sc.search(game, 3, out=tmp_path, first=["high"] * bool(rank), **SMALL)

    assert "Move a court card." in search(10).report.read_text()
    with pytest.raises(sc.InputError, match="the code of own rule high was"):
        search(9)
    with pytest.raises(sc.InputError, match="your rule high, which is missing"):
        search(0)

    saved = tmp_path / "best.json"
    assert "return" not in saved.read_text() + (tmp_path / "journal.log").read_text().replace("returns", "")
    assert "'high', which is missing" in run("simulate", "aces-up", "--strategy", saved).stderr
    changed = run_json("simulate", "aces-up", "--strategy", saved, "--rules", tmp_path / "rules.py", "--games", 10)
    assert "The code of high has changed" in changed["note"]


def counting(move):
    return move.discards


def forgetful(move):  # noqa: RET503
    if move.discards > 0:
        return True


@pytest.mark.parametrize(("function", "warning"), [(counting, "returns a number"), (forgetful, "without a `return`")])
def test_an_odd_answer_is_pointed_out_and_still_plays(function, warning):
    with pytest.warns(UserWarning, match=warning):
        own = sc.rule(sc.AcesUp)(function)
    assert plays_like(sc.AcesUp(), [own, 6], "5 6")


def adding(move):
    ranks = [move.card.rank]
    for rank in ranks:
        ranks += [rank]
    return True


def doubling(move):
    ranks = [move.card.rank]
    for _ in range(60):
        ranks = ranks + ranks
    return len(ranks) > 0


def repeating(move):
    ranks = [move.card.rank]
    return len(ranks * 10**11) > 0


def counting_for_ever(move):
    total = 0
    for number in range(10**15):
        total ^= number * number % 7
    return total > 3


@pytest.mark.parametrize(("function", "line"), [(adding, 3), (doubling, 3), (repeating, 2), (counting_for_ever, 2)])
def test_a_runaway_rule_is_stopped_at_its_line(function, line):
    with pytest.raises(sc.InputError, match=rf"line {function.__code__.co_firstlineno + line}\).*might never end"):
        sc.simulate(sc.AcesUp(), [sc.rule(sc.AcesUp)(function), 7])


def test_a_list_may_grow_a_little():
    @sc.rule(sc.AcesUp)
    def gathering(move):
        ranks = [0]
        for top in move.tops:
            ranks += [top.rank]
        return max(ranks) == move.card.rank == 14

    assert plays_like(sc.AcesUp(), [gathering, 7], "6 7")


def test_any_and_all_take_a_list():
    @sc.rule(sc.AcesUp)
    def highest(move):
        is_an_ace = [move.card.rank > 13, move.card.rank < 15]
        return all(is_an_ace) and any([top == move.card for top in move.tops])  # noqa: C419

    assert plays_like(sc.AcesUp(), [highest, 7], "6 7")


def test_a_game_that_holds_a_rule_since_redefined_says_so():
    define = sc.rule(sc.AcesUp, name="changing")
    game = sc.AcesUp(own_rules=[define(lambda move: move.card.rank > 5)])
    define(lambda move: move.card.rank > 5)
    assert not game.strategy("changing 7").note
    define(lambda move: move.card.rank > 9)
    for use in (lambda: sc.simulate(game, "changing 7", 9), lambda: sc.search(game, 1, **SMALL)):
        with pytest.raises(sc.InputError, match="changing was defined again after this game was made"):
            use()


def test_a_file_of_rules_can_find_what_lies_beside_it(tmp_path):
    (tmp_path / "name.txt").write_text("beside")
    (tmp_path / "rules.py").write_text(
        "import pathlib, solitaire_core as sc\n"
        "@sc.rule(sc.AcesUp, name=pathlib.Path(__file__).with_name('name.txt').read_text())\n"
        "def high(move):\n"
        "    return move.card.rank > 9\n"
    )
    assert [rule.name for rule in sc.load_rules(tmp_path / "rules.py")] == ["beside"]
