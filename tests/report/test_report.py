import csv
import decimal
import html
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from support import CASES, ROOT, SMALL, SMALL_STUDY, run, run_json

import solitaire_core as sc
from solitaire_core.files import writing
from solitaire_core.games.registry import GAMES
from solitaire_core.playing.agents import CompiledAgent
from solitaire_core.report import words
from solitaire_core.searching.folder import rebuild_report
from solitaire_core.stats.objectives import WIN_RATE

NASTY = "=<script>|$x^$"
SECTIONS = ["rule_worth", "positions", "crib_sheet", "disagreements", "lookahead", "ceiling"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    game = sc.AcesUp(own_rules=[sc.rule(sc.AcesUp, name=NASTY)(lambda move: move.empty_piles_after > 0)])
    sizes = {"explain_games": 2000, "lookahead_games": 20, "solve_games": 200, "efforts": [4, 8], **SMALL}
    sc.search(game, 8, out=out, title=f"../{NASTY}", first=[NASTY], sections=SECTIONS, **sizes)
    return out


def test_the_page_is_self_contained_and_opens_with_the_finding(folder):
    page = (folder / "index.html").read_text(encoding="utf-8")
    assert re.search(r'</h1>\s*<p class="finding">On 2,000 fresh deals of Aces Up', page)
    assert set(re.findall(r'src="([^;]*)', page)) == {"data:image/png"}
    assert page.count("<img") == len(list((folder / "figures").glob("*.png"))) == 10
    assert "2.56% and a mean of 14.3" in page


def test_every_link_leads_to_a_file(folder):
    assert 'href="' not in (folder / "index.html").read_text(encoding="utf-8")  # JupyterLab would not serve it
    links = re.findall(r"\]\(([^)]*)\)", (folder / "README.md").read_text(encoding="utf-8"))
    assert "figures/ceiling.png" in links
    assert all((folder / link).is_file() for link in links)


def test_a_shipped_report_is_rebuilt_from_its_results_alone(tmp_path):
    shipped = ROOT / "reports" / "aces-up-invent"
    shutil.copy(shipped / "results.json", tmp_path)
    rebuild_report(tmp_path)
    assert (tmp_path / "README.md").read_bytes() == (shipped / "README.md").read_bytes()
    assert all((tmp_path / name).is_file() for name in ("index.html", "won.html", "lost.html", "tables/firing.csv"))


def test_users_text_stays_text(folder):
    page, twin, viewer = (
        (folder / name).read_text(encoding="utf-8") for name in ("index.html", "README.md", "won.html")
    )
    assert "<script" not in page + twin and viewer.count("<script") == 1
    assert r"=&lt;script&gt;\|<span>&#36;</span>x^<span>&#36;</span>" in twin and "|$" not in twin
    cells = [
        cell
        for path in folder.glob("tables/*")
        for row in csv.reader(path.read_text(encoding="utf-8").splitlines())
        for cell in row
    ]
    assert f"'{NASTY}" in cells and not any(cell.startswith("=") for cell in cells)
    assert pd.read_csv(folder / "tables" / "rule_worth.csv").difference.dtype == float


@pytest.mark.parametrize("name", ["../up", "..", "a/b", "C:\\x", NASTY])
def test_a_name_stays_one_folder(name):
    assert re.fullmatch(r"\w[\w.-]*", writing.folder_name(name))


def test_the_report_is_rebuilt_without_playing(folder, monkeypatch):
    page = (folder / "index.html").read_bytes()
    (folder / "index.html").unlink()
    monkeypatch.setattr(CompiledAgent, "scores", None)
    rebuild_report(folder)
    assert (folder / "index.html").read_bytes() == page


def test_a_gain_within_noise_is_called_so():
    found = sc.search(sc.AcesUp(), 1, baseline="1 3 4 2 6 5 7", **SMALL)
    assert "it shows no gain, and does not show that there is none." in found.finding
    assert "found nothing better. The search is inconclusive" in sc.search(sc.AcesUp(), 1, **SMALL).finding


def test_study_and_report_commands_agree(tmp_path):
    (tmp_path / "mine.toml").write_text(SMALL_STUDY)
    found = run_json("study", "mine.toml", cwd=tmp_path)
    assert (found["trials"], found["baseline"]["strategy"], found["best"]["games"]) == (12, "1 2 3 4 5 6 7", 3000)
    (tmp_path / found["report"]).unlink()
    assert run_json("report", "mine.toml", cwd=tmp_path) == found
    assert run_json("report", "reports/mine", cwd=tmp_path) == found
    again = ["--strategy", found["best"]["strategy"], "--seed", 3, "--first-deal", 4 * 10**12, "--games", 3000]
    assert run_json("simulate", "aces-up", *again)["wins"] == found["best"]["wins"]


def test_a_report_introduces_what_it_names_and_its_commands_replay_its_deals(tmp_path):
    game, settings = (
        sc.Klondike(1, 2),
        {"optional": "20 21", "start": ["4 20 21 1-3 5-18"], "sections": ["disagreements"]},
    )
    page = sc.search(
        game, 2, out=tmp_path, baseline="1-7 9-18", compare=["turnbull", "4 33 1-3 5-18"], **settings, **SMALL
    ).report
    text = html.unescape(page.read_text(encoding="utf-8"))
    assert game.about["turnbull"] in text and all(game.rules[number - 1].description in text for number in (8, 21, 33))
    assert "it was handed 2 strategies" in text and "4 20 21 1 2 3 5" in text
    commands = re.findall(r"<pre>solitaire (replay .*?)</pre>", text)
    endings = [
        run_json(*shlex.split(command), "--no-find-mistake")["results"] for command in (commands[0], *commands[-2:])
    ]
    assert [[line["won"] for line in ending] for ending in endings] == [[True, False], [True], [False]]


def test_any_results_can_be_reported_and_rebuilt(tmp_path):
    pair = {"source": None, NASTY: "tuned"}
    runs = pd.concat([sc.simulate(game, pair, 300) for game in (sc.Klondike(), sc.Quiddler())])
    runs.to_csv(tmp_path / "runs.csv")
    page = sc.write_report(pd.read_csv(tmp_path / "runs.csv"), out=tmp_path / "out", confidence=0.9)
    written = page.read_text(encoding="utf-8")
    finding = html.unescape(re.search(r'class="finding">(.*)', written)[1])
    assert f"{NASTY} wins {runs.won[-300:].mean():.2%}" in finding
    assert "<script" not in written and "90% intervals" in written and "Returns in dollars" in written
    page.unlink()
    assert run_json("report", tmp_path / "out")["finding"] in finding
    assert page.read_text(encoding="utf-8") == written


def test_runs_on_other_deals_are_reported_without_pairing(tmp_path):
    runs = pd.concat(sc.simulate(sc.AcesUp(), {f"seed {seed}": "7"}, 50, seed=seed) for seed in (1, 2))
    assert "not played on the same deals" in sc.write_report(runs, tmp_path / "page.html").read_text(encoding="utf-8")
    assert [path.name for path in tmp_path.iterdir()] == ["page.html"]


def test_a_comparison_does_not_replace_a_study(folder):
    with pytest.raises(sc.InputError, match="holds another report or study"):
        sc.write_report(sc.simulate(sc.AcesUp(), games=9), folder)


@pytest.mark.parametrize(
    ("out", "written", "opening"),
    [("x.html", "x.html", "<!doc"), ("x", "x/index.html", "<!doc"), ("x.csv", "x.csv", "deal,")],
)
def test_compare_writes_what_the_name_asks_for(out, written, opening, tmp_path):
    run("compare", "aces-up", "--strategy", "7", "--strategy", "blog", "--games", 50, "--out", out, cwd=tmp_path)
    assert (tmp_path / written).read_text(encoding="utf-8").startswith(opening)


@pytest.mark.parametrize("name", ["stored", "stored-format-2", "stored-format-3", "stored-format-4"])
def test_stored_results_of_each_format_give_their_report(name, tmp_path):
    shutil.copy(CASES / name / "results.json", tmp_path)
    assert rebuild_report(tmp_path).facts.stake == ("Vegas", 52, 5)
    assert "in his own order (turnbull) wins 8.70%" in (tmp_path / "README.md").read_text(encoding="utf-8")


def test_a_strategy_is_introduced_by_its_definition_and_not_its_label(tmp_path):
    runs = sc.simulate(sc.AcesUp(), {"tuned": "3 7", "mine": "tuned"}, 100)
    page = sc.write_report(runs, tmp_path)
    text = (tmp_path / "README.md").read_text(encoding="utf-8")
    assert "| tuned | Your own list. |" in text and "| mine | The best list that a shipped study found" in text
    assert isinstance(page, Path) and page == tmp_path / "index.html" and "index.html</a>" in page._repr_html_()


def test_nothing_is_cut_off_on_a_phone(browser, tmp_path):
    runs = sc.simulate(sc.Klondike(), {"turnbull": "turnbull", "vegas": "vegas"}, 500)
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto(sc.write_report(runs, tmp_path).as_uri())
    assert page.locator("img").count() > 3
    assert page.evaluate("[...document.querySelectorAll('html, .wide')].every(e => e.scrollWidth <= e.clientWidth)")


def test_a_study_tells_its_baseline_and_its_winner_first(folder):
    page = html.unescape((folder / "index.html").read_text(encoding="utf-8"))
    assert "the Extreme Solitaire blog's seven rules in its own order (blog)" in page.partition("</p>")[0]
    assert re.findall("<h2>(.*)</h2>", page)[:2] == ["The best strategy found", "Which priorities matter"]


def test_dollars_are_for_casino_variants_and_those_who_ask(tmp_path):
    def shows_dollars(page):
        return "Vegas return" in page.read_text(encoding="utf-8")

    game = sc.Klondike(3, "unlimited")
    assert not shows_dollars(sc.search(game, 1, out=tmp_path / "study", **SMALL).report)
    assert shows_dollars(sc.search(game, 1, out=tmp_path / "study", sections=["returns"], **SMALL).report)
    runs = sc.simulate(game, games=50)
    assert not shows_dollars(sc.write_report(runs, tmp_path / "plain.html"))
    assert shows_dollars(sc.write_report(runs, tmp_path / "asked.html", dollars=True))


@pytest.mark.filterwarnings("ignore:This table does not say which deals")
def test_a_simulation_of_the_users_own_is_reported(tmp_path):
    rows = [
        (name, deal, deal % 10 < wins, deal / 4) for name, wins in (("timid", 2), ("bold", 5)) for deal in range(200)
    ]
    page = sc.write_report(pd.DataFrame(rows, columns=["strategy", "deal", "won", "score"]), tmp_path)
    written = page.read_text(encoding="utf-8")
    assert re.search(r"bold wins 50.00% .* of 200 deals: \+30.00 points .* against timid", written)
    assert run_json("report", tmp_path)["finding"] in html.unescape(written)


def test_a_report_is_rebuilt_without_its_game(folder, tmp_path, monkeypatch):
    shutil.copy(folder / "results.json", tmp_path)
    monkeypatch.delitem(GAMES.data, "aces-up")
    rebuild_report(tmp_path)
    assert "Move a card to a space if it is an Ace." in (tmp_path / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("gained", "verdict"), [(6, "within noise"), (7, "higher")])
def test_a_report_of_several_variants_gives_one_verdict_throughout(tmp_path, gained, verdict):
    """McNemar's p is 2 / 2**gained, and three variants treble it."""
    rows = [
        (strategy, variant, deal, 0, (strategy, variant) == ("new", "A") and deal < gained, deal % 3)
        for variant in "ABC"
        for strategy in ("old", "new")
        for deal in range(100)
    ]
    runs = pd.DataFrame(rows, columns=["strategy", "variant", "deal", "seed", "won", "score"])
    finding = sc.write_report(runs, tmp_path).finding.partition("In B")[0]
    table = pd.read_csv(tmp_path / "tables" / "win_rate_gains.csv")
    assert table.p_holm[0] == pytest.approx(6 / 2**gained)
    assert table.verdict[0] == sc.compare(runs).verdict[0] == verdict
    assert ("within noise" in finding) == (verdict == "within noise")
    assert re.search(rf"\+{gained}\.00 points \(.*?\), {verdict} \|", (tmp_path / "README.md").read_text("utf-8"))


def test_a_bound_stays_true_as_it_is_printed():
    assert words.bound(0.000456, WIN_RATE, decimal.ROUND_DOWN) == "0.045 points"
    assert words.bound(0.000451, WIN_RATE, decimal.ROUND_UP) == "0.046 points"
    assert words.bound(0.0007, WIN_RATE, decimal.ROUND_UP) == "0.07 points"
