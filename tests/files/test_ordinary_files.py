"""Files as people keep them read as the clean one does, or are refused with their true cause."""

import json
import re
import textwrap

import pandas as pd
import pytest
from support import CASES

import solitaire_core as sc
from solitaire_core.files import reading

GAME, INPUTS = sc.Klondike(), CASES / "inputs"
DEALS = [line.split() for line in (INPUTS / "deals.txt").read_text().splitlines()]
A, B = (" ".join(deal) for deal in DEALS)
WORDS = (INPUTS / "words.txt").read_text().split()
RULES = ["turn_card", "run_off_hidden", "deal_to_empty_waste", "deal"]
LISTING = sc.rules(GAME).set_index("rule").loc[RULES].reset_index()


def examples(pattern):
    return [path.read_text() for path in sorted(INPUTS.glob(pattern))]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "file.txt").write_text(text, encoding=encoding)
        return tmp_path / "file.txt"

    return save


@pytest.mark.parametrize(
    "text",
    [
        *examples("deals-ok-*"),
        f"Deals as of May\n\nid;note;cards;won\n10;as hard as 7H;{A};no\n11;;{B};yes\n",
        f"first\tcards\nQC\t{A}\n8C\t{B}\n",
        f"1. {A}\n2) {B}",
        f"Deal #1: {A}\nDeal #2: {B}",
        f"Deal 1\n{A[:77]}\n{A[77:]}\n\nDeal 2:\n{B}",
        f"| deal | cards |\n|---|---|\n| 0 | {A} |\n| 1 | {B} |",
        str(DEALS),
        json.dumps([A, B]),
        json.dumps({"name": "mine", "deals": DEALS}, indent=2),
        pd.DataFrame({"id": [1, 2], "cards": [A, B]}).to_json(orient="records", lines=True),
        pd.DataFrame({"cards": DEALS}).to_csv(),
        pd.DataFrame(DEALS).to_json(orient="records"),
        pd.DataFrame({"card": DEALS[0] + DEALS[1]}).to_csv(),
        f"{sc.format_deal(GAME, A, form='solvitaire')}\n{B}",
        f"{sc.format_deal(GAME, A, form='pysol')}\n7,{sc.format_deal(GAME, B, form='klondike-solver')}",
    ],
)
def test_deals(text, saved):
    assert sc.read_deals(GAME, saved(text)) == DEALS


def test_deals_in_a_dataframe_and_letter_cards_beside_an_index():
    game = sc.Quiddler()
    deals = [sc.format_deal(game, deal).split() for deal in range(12)]
    assert sc.read_deals(game, pd.DataFrame(deals).to_csv()) == sc.read_deals(game, pd.DataFrame(deals)) == deals


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (*examples("deals-bad-game*"), "line 1: 'Game: 4127' is a game number"),
        (*examples("deals-bad-results*"), "line 1: this is a table of results"),
        ("4127", "is a game number"),
        (f"a,b\n{A},{B}", "line 2: this row holds several deals"),
        (f"id,cards\n0,#N/A\n1,{B}", "line 2: '0,#N/A' holds no deal"),
        *((f"{value}\n{A}", f"line 1: '{value}' holds no deal") for value in ("#N/A", "#VALUE!", "nan")),
        (f"{A}\nQD\n{B}", "line 2: 1 card, not 52"),
        (f"id,cards\n0,{A}\n1,\n2,{B}", "line 3: '1,' holds no deal"),
        (f"id,cards\n0,{A}\n1,{B[:50]}", "line 3: 17 cards, not 52"),
        (f"id,cards\n0,{A.replace('KD', 'KX')}", "line 2: no such card: KX"),
        (f"{A}\nhello there\n{B}", "line 2: 'hello there' holds no deal"),
        (f"Tableau: {A[:83]}\nStock: {A[83:]}", "Unknown label on line 1: 'tableau'"),
        (pd.DataFrame(DEALS).add_prefix("card").sort_index(axis=1).to_csv(), "columns are not in the order"),
        (json.dumps(dict(sorted((str(place), card) for place, card in enumerate(DEALS[0])))), "not in the order"),
        (examples("deals-ok-pysol*")[0].replace("H-0", "H-A"), "game in progress"),
    ],
)
def test_deals_that_cannot_be_read(text, cause, saved):
    with pytest.raises(sc.InputError, match=cause):
        sc.read_deals(GAME, saved(text))


@pytest.mark.parametrize(
    "text",
    [
        *examples("strategy-ok-*"),
        "1. 4\n2. 6\n3. 3\n4. 16",
        "1 4\n2 6\n3 3\n4 16",
        "4 6\n3 16",
        "Rules:\n" + examples("strategy-ok-numbered*")[0],
        "".join(f"- {rule}\n" for rule in RULES),
        "My favourite list\nrule\n" + "\n".join(RULES),
        "".join(f"{rule}  # what it does, in some words\n" for rule in RULES),
        json.dumps(RULES, indent=1),
        json.dumps({"rules": RULES}),
        str(RULES),
        LISTING.to_csv(),
        "My list;;\n" + LISTING.to_csv(sep=";", index=False),
        LISTING[["number", "rule"]].to_csv(sep="\t", index=False),
        "| number | note |\n|---|---|\n| 4 | a, b |\n| 6 | |\n| 3 | |\n| 16 | |",
        LISTING.to_json(orient="records"),
        pd.Series([4, 6, 3, 16]).to_csv(),
    ],
)
def test_lists_of_rules(text, saved):
    assert str(GAME.strategy(saved(text))) == "4 6 3 16"


@pytest.mark.parametrize(
    "text",
    [
        "points = 1\nvowels = -2.5",
        "points: 1\nvowels: -2.5",
        "points=1, vowels=-2.5",
        "points 1\nvowels -2.5",
        "My weights\nweight;value\npoints;1\nvowels;-2,5",
        ",points,vowels\n0,1,-2.5",
        ",weight,value\n0,points,1\n1,vowels,-2.5",
        "value,weight\n1,points\n−2.5,vowels",
        '"1,0",points\n"-2,5",vowels',
        "points,vowels\n1,-2.5",
        '{"points": 1, "vowels": -2.5}',
    ],
)
def test_weights(text, saved):
    assert str(sc.Quiddler().strategy(saved(text))) == "points=1.0 vowels=-2.5"


@pytest.mark.parametrize(
    ("game", "text", "cause"),
    [
        (GAME, "1 4\n2 6", "ambiguous"),
        (GAME, "position,rule\n2,deal\n1,turn_card", "not in the order of their position"),
        (GAME, "trun_card dael\nflip", "Did you mean 'turn_card'"),
        (GAME, "mine\n4\n16", "Unknown rule or strategy 'mine'"),
        (GAME, *examples("deals-bad-results*"), "table of results"),
        (GAME, (CASES / "stored" / "results.json").read_text(), "a study's results"),
        (sc.Quiddler(), "weight,baseline,best\npoints,1,0.6", "several values"),
        (sc.Quiddler(), "points;1,5\nfinish;1.200", "both points and commas"),
        (sc.Quiddler(), ",points,vowels,q\n0,1,,3", "vowels has no number"),
        (sc.Quiddler(), "points,vowels\n1,5,-2,5", "more values than names"),
        (sc.Quiddler(), "weight,value\npoints,NaN\nq,1", "points has no number"),
        (GAME, "place,rule\n1,\n2,deal", "line 2 has no rule"),
        (GAME, "My favourite list\n" + "\n".join(RULES), "line 1: .* If the line is a title, put # before it"),
        (GAME, "4\n\n6\ndael", "line 4: Unknown rule or strategy 'dael'. Did you mean 'deal'"),
        (GAME, LISTING[["number", "rule"]].to_csv(index=False, header=False), "line 1: Rule 4 .* is listed twice"),
        (GAME, "Mine\n\nplace,rule\n1,deal\n2,flip,4", "Expected 2 fields in line 5, saw 3"),
    ],
)
def test_strategies_that_cannot_be_read(game, text, cause, saved):
    with pytest.raises(sc.InputError, match=cause):
        game.strategy(saved(text))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    [
        *examples("words-ok-*"),
        " ".join(WORDS),
        "cat, dog, quiz,\nthe, inner, clan,\nzoo, rate",
        "word\n" + "\n".join(WORDS),
        "my short list\n" + "\n".join(WORDS),
        "".join(f"{number}. {word}\n" for number, word in enumerate(WORDS, 1)),
        "".join(f"{number} {word}\n" for number, word in enumerate(WORDS, 1)),
        "".join(f"{word},noun,easy\n" for word in WORDS),
        "word,meaning\n" + "".join(f"{word},a short, plain thing\n" for word in WORDS),
        "wort;anzahl\n" + "".join(f"{word};5\n" for word in WORDS),
        "Words,,\n" + pd.DataFrame({"kind": "noun", "Word": WORDS, "note": "two\nlines"}).to_csv(index=False),
        pd.Series(WORDS).to_csv(),
        json.dumps(WORDS),
        json.dumps(dict.fromkeys(WORDS, 1), indent=1),
        json.dumps([{"id": 1, "word": word} for word in WORDS]),
        str(WORDS),
    ],
)
def test_word_lists(text, saved):
    assert sc.Quiddler(wordlist=saved(text)).wordlist.words == sorted(map(str.upper, WORDS))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Pets: cat, dog, fish\nFood: pie, egg, ham", "line 1: 'Pets: cat, dog, fish' is ambiguous"),
        ("cat chat\ndog chien", "'cat chat' is ambiguous"),
        (textwrap.fill(" ".join(WORDS), 16), "'cat dog quiz the' is ambiguous"),
        ("Words:\n" + textwrap.fill(" ".join(WORDS), 16), "ambiguous"),
        (*examples("deals-bad-results*"), "table of results"),
        ('word,count\nat,1\n"in,2\non,3', "never closed"),
        ("Vocabulary,Use\nword,count\ncat,5\ndog,5", "line 1: 'Vocabulary,Use' may be a second header"),
        ("Entry,Use\nword,meaning\ncat,a pet\ndog,a pet", "line 2: 'word,meaning' may be a second header"),
        ("word,count\ntext,times\ncat,5\ndog,5", "line 2: 'text,times' may be a second header"),
        ("Words\nword\ncat\ndog", "line 2 may be a second heading"),
    ],
)
def test_a_word_list_that_is_ambiguous_or_no_list_is_refused(text, cause, saved):
    with pytest.raises(sc.InputError, match=cause):
        sc.Quiddler(wordlist=saved(text))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("between", [" ", ", ", "\t", ";"])
@pytest.mark.parametrize("start", ["able", "term", "word"])
def test_a_wrapped_word_list_gives_all_its_words(between, start, saved):
    common = [word.lower() for word in sc.Quiddler(wordlist="common").wordlist.words]
    words = common[common.index(start) :][:300]
    text = "\n".join(between.join(words[place : place + 7]) for place in range(0, len(words), 7))
    assert sc.Quiddler(wordlist=saved(text)).wordlist.words == list(map(str.upper, words))


def test_words_under_their_letters_are_all_read(saved):
    text = (CASES / "faults" / "words-by-letter.txt").read_text()
    for each in (text, text.replace(",", ""), re.sub(r"([A-Z])\n", r"\1: ", text)):
        assert (
            " ".join(sc.Quiddler(wordlist=saved(each)).wordlist.words) == "ABLE ACID AGED BAKE BALD BAND CAKE CALM CAME"
        )


def test_a_phrase_counts_as_its_first_word_and_is_noted(saved):
    game = sc.Quiddler(wordlist=saved("cat\nice cream\ndog\nzoo"))
    assert game.wordlist.words == ["CAT", "DOG", "ICE", "ZOO"] and "skipped 1 " in game.notes()[0]


@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "[[{}]]", "x = {{ {} = 1 }}"])
@pytest.mark.parametrize("part", ["a", '"a=b"', " 'a#' "])
def test_a_long_dotted_key_is_refused_before_it_is_parsed(form, part, monkeypatch):
    monkeypatch.delattr(reading.tomllib, "loads")
    with pytest.raises(sc.InputError, match="dotted key is nested more than 20 deep"):
        reading.parse_table(form.format(".".join([part] * 9000)), "it", "TOML")


def test_dots_outside_keys_are_not_counted():
    dots = "a." * 30
    text = f'a.b = \'{dots}\' # {dots}\nc = """\n{dots}"""\nd = {[0.5] * 30}'
    assert reading.parse_table(text, "it", "TOML") == {"a": {"b": dots}, "c": dots, "d": [0.5] * 30}


def test_capitalised_entries_can_be_kept(saved):
    path = saved("cat\ndog\nParis\n")
    assert sc.Quiddler(wordlist=path).wordlist.words == ["CAT", "DOG"]
    assert sc.Quiddler(wordlist=path, keep_capitalised=True).wordlist.words == ["CAT", "DOG", "PARIS"]


def test_ten_unknown_cards_are_not_a_ten():
    path = INPUTS / "position-ok-ten-unknown.txt"
    spelt_out = path.read_text().replace("10?", "?? " * 10)
    assert sc.hints(GAME, path, samples=20).equals(sc.hints(GAME, spelt_out, samples=20))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["4", "café", "1-18 # “à é” €\n"])
def test_bytes_become_the_text_that_was_saved(text, encoding, saved):
    assert reading.read_text(saved(text, encoding)) == text


def test_utf_16_without_its_mark_is_refused(saved):
    with pytest.raises(sc.InputError, match="Save it as a UTF-8"):
        reading.read_text(saved("café", "utf-16-le"))


@pytest.mark.parametrize(
    ("text", "line"), [(f"{A}\nGame: 77\n{B}", 2), (f"{A}\nGame: 77", 2), (f"Game 1\n{A}\nGame 77\nGame 3\n{B}", 3)]
)
def test_a_game_number_among_deals_is_not_skipped(text, line):
    with pytest.raises(sc.InputError, match=f"line {line}: 'Game:? 77' is a game number"):
        sc.read_deals(sc.Klondike(), text)


def test_a_word_list_that_is_not_what_it_seems_says_so():
    with pytest.raises(sc.InputError, match="only a header"):
        sc.Quiddler(wordlist=CASES / "inputs" / "words-bad-only-a-header.csv")
    with pytest.warns(UserWarning, match="Hunspell.*4 entries with flags, so plurals"):
        sc.Quiddler(wordlist=CASES / "inputs" / "hunspell.dic")
