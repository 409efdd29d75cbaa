import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from support import CASES

import solitaire_core as sc
from solitaire_core.engine.deals import SeededDeals
from solitaire_core.games import deal_files
from solitaire_core.games.deal_text import deals_in

GAME, FORMS = sc.Klondike(), CASES / "deal_forms"
PLAIN = (FORMS / "plain.txt").read_text().split()
TEXTS = [path.read_text(encoding="utf-8-sig") for path in sorted(FORMS.glob("ok-*"))]


def test_a_seed_gives_the_deal_that_it_always_has():
    assert sc.format_deal(GAME, 0).startswith("7H 5S 6C 2C QD 7C TD 9C KH 8D TC AS 3S")
    assert sc.format_deal(sc.AcesUp(), 10**12 + 5, seed=7).startswith("9D 4H 8C 5C 6D 7D 7S 9C AC 9H 5S 4C 5D")
    assert sc.format_deal(sc.Quiddler(), 3, seed=1).startswith("I A J F G L V O I TH D X Y E A IN QU Q")


def test_results_do_not_depend_on_chunks_or_workers():
    game = sc.AcesUp()
    whole = sc.simulate(game, games=120_001, seed=4, workers=1)
    assert whole.equals(sc.simulate(game, games=120_001, seed=4, workers=7))
    assert sc.simulate(game, games=9, seed=4, first_deal=70_000).score.tolist() == whole.score[70_000:70_009].tolist()
    assert sc.replay(game, deal=99_999, seed=4, find_mistake=False).results.score[0] == whole.score[99_999]


@pytest.mark.parametrize("game", [GAME, sc.Quiddler()], ids=str)
def test_every_card_is_equally_likely_in_every_place(game):
    deals, deck = SeededDeals(200_000, seed=2).cards(game.deck), game.deck.encode(game.deck.cards)
    assert (np.sort(deals) == np.sort(deck)).all()
    kinds, copies = np.unique(deck, return_counts=True)
    counts = np.array([np.bincount(place, minlength=64)[kinds] for place in deals.T])
    assert 0.001 < stats.chi2_contingency(counts).pvalue < 0.999
    assert stats.chisquare(counts[-1], copies * len(deals) / len(deck)).pvalue > 0.001


def test_neighbouring_cards_deals_and_seeds_are_independent():
    deals, others = (SeededDeals(300_000, seed).cards(GAME.deck) for seed in (0, 1))
    for first, second in [(deals[:-1, 51], deals[1:, 51]), (deals[:, 51], others[:, 51])]:
        assert stats.chi2_contingency(stats.contingency.crosstab(first, second).count).pvalue > 0.001
    pairs = stats.contingency.crosstab(deals[:, 50], deals[:, 51]).count
    assert stats.chisquare(pairs[~np.eye(52, dtype=bool)]).pvalue > 0.001


def test_different_seeds_share_no_deals():
    deals = [deal.tobytes() for seed in [*range(20), 2**64] for deal in SeededDeals(5_000, seed).cards(GAME.deck)]
    assert len(set(deals)) == len(deals)


@pytest.mark.parametrize("path", sorted(FORMS.glob("ok-*")), ids=lambda path: path.name)
def test_every_form_reads_as_the_plain_one_however_it_was_saved(path, tmp_path):
    text, saved = path.read_text(encoding="utf-8-sig"), tmp_path / "deal"
    assert sc.read_deals(GAME, path) == sc.read_deals(GAME, text) == [PLAIN]
    spaced = "\n\n" + text.replace("\n", " \n\n  ")
    for content in [text.replace("\n", "\r\n").encode("utf-16"), spaced.encode("utf-8-sig"), text.swapcase().encode()]:
        saved.write_bytes(content)
        assert sc.read_deals(GAME, saved) == [PLAIN]
    assert sc.read_deals(GAME, f"{text}\n{text}") == [PLAIN, PLAIN]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bad-card-twice.txt", "line 1: given twice or too often: 3S; missing: 6D"),
        ("bad-no-such-card.txt", "line 1: no such card: 1H"),
        ("bad-only-the-visible-cards.txt", "line 1: 31 cards, not 52; missing: AC"),
    ],
)
def test_a_bad_deal_is_refused_with_file_line_and_cards(name, cause):
    with pytest.raises(sc.InputError, match=f"{name}, {cause}"):
        sc.read_deals(GAME, FORMS / name)


def test_a_short_deal_is_not_filled_up_from_the_next_line():
    with pytest.raises(sc.InputError, match=r"line 2: 51 cards, not 52; missing: QC"):
        sc.read_deals(GAME, [PLAIN, PLAIN[:-1], PLAIN])


@pytest.mark.parametrize(
    ("form", "name"),
    [
        ("pysol", "ok-pysol.txt"),
        ("solvitaire", "ok-solvitaire.json"),
        ("klondike-solver", "ok-klondike-solver-digits.txt"),
    ],
)
def test_deals_are_written_as_other_tools_do(form, name):
    assert sc.format_deal(GAME, PLAIN, form=form).strip() == (FORMS / name).read_text().strip()


def test_limits_of_size_are_refused(tmp_path, monkeypatch):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate((deal_files.LIMIT_MB + 1) * 2**20)
    with pytest.raises(sc.InputError, match="larger than 1,024 MB"):
        sc.read_deals(GAME, tmp_path / "huge.txt")
    monkeypatch.setattr(deal_files, "MOST_DEALS", 2)
    with pytest.raises(sc.InputError, match="over 2 deals"):
        sc.read_deals(GAME, [PLAIN] * 3)


def reads_whole_deals_or_refuses(source):
    try:
        deals = sc.read_deals(GAME, source)
    except sc.InputError as error:
        return len(str(error)) < 1000
    return deals and all(sorted(deal) == sorted(PLAIN) for deal in deals)


@settings(max_examples=1500)
@given(st.sampled_from(TEXTS), st.integers(0, 450), st.integers(0, 30), st.text('[]{}"<>:,# \n019TKhS♥é\0', max_size=6))
@pytest.mark.slow
def test_fuzzed_forms_give_a_deal_or_a_clear_error(text, place, length, insertion):
    assert reads_whole_deals_or_refuses(text[:place] + insertion + text[place + length :])


@settings(max_examples=300)
@given(st.sampled_from([b"", b"\xff\xfe", b"{", b"Talon:", b'{"stock":' * 5000]), st.binary(max_size=200))
def test_fuzzed_bytes_give_a_clear_error(tmp_path_factory, start, rest):
    path = tmp_path_factory.getbasetemp() / "fuzz"
    path.write_bytes(start + rest)
    assert reads_whole_deals_or_refuses(path)


@pytest.mark.parametrize("game", [GAME, sc.Patience("spider-2")], ids=str)
def test_the_quick_reader_of_plain_lines_agrees_with_the_general_one(game):
    random, read_quickly = np.random.default_rng(5), []
    for number in range(200):
        lines = [sc.format_deal(game, 2 * number + line).strip() for line in range(2)]
        text = list("\n".join(lines).replace(" ", random.choice(list(" ,;\t"))) + "\n" * random.integers(3))
        if number % 2:
            place = random.integers(len(text))
            text[place] = random.choice(["", "K", "S", " ", "\n", "é", "2"])
        quick = deal_files._plain_codes(game.deck, "".join(text))
        read_quickly.append(quick is not None)
        if quick is not None:
            assert [game.deck.decode(deal) for deal in quick.tolist()] == list(deals_in(game, "".join(text)))
    assert all(read_quickly[::2]) and sum(read_quickly[1::2]) < 30
