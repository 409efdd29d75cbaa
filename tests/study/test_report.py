import csv
import re
import shutil

import pandas as pd
import pytest
from support import ROOT, SMALL, SMALL_STUDY, run_json

import solitaire_core as sc
from solitaire_core.files import writing
from solitaire_core.playing.compiled import CompiledPlayer
from solitaire_core.study.writing import rebuild_report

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
    assert page.count("<img") == len(list((folder / "figures").glob("*.png"))) == 9
    assert "2.56% and a mean of 14.3" in page


def test_every_link_leads_to_a_file(folder):
    links = re.findall(r'href="([^"]*)"', (folder / "index.html").read_text(encoding="utf-8"))
    links += re.findall(r"\]\(([^)]*)\)", (folder / "README.md").read_text(encoding="utf-8"))
    assert {"won.html", "lost.html", "tables/win_rates.csv", "figures/ceiling.png"} < set(links)
    assert all((folder / link).is_file() for link in links)


def test_a_shipped_report_is_rebuilt_from_its_results_alone(tmp_path):
    shipped = ROOT / "reports" / "klondike-3-3"
    shutil.copy(shipped / "results.json", tmp_path)
    rebuild_report(tmp_path)
    assert (tmp_path / "README.md").read_bytes() == (shipped / "README.md").read_bytes()
    assert all((tmp_path / name).is_file() for name in ("index.html", "won.html", "lost.html", "tables/firing.csv"))


def test_users_text_stays_text(folder):
    page, twin, viewer = (
        (folder / name).read_text(encoding="utf-8") for name in ("index.html", "README.md", "won.html")
    )
    assert "<script" not in page + twin and viewer.count("<script") == 1
    assert r"=&lt;script&gt;\|\$x^\$" in twin and "|$" not in twin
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
    monkeypatch.setattr(CompiledPlayer, "scores", None)
    rebuild_report(folder)
    assert (folder / "index.html").read_bytes() == page


def test_a_gain_within_noise_is_called_so():
    found = sc.search(sc.AcesUp(), 1, baseline="1 3 4 2 6 5 7", **SMALL)
    assert found.finding.endswith("which is within noise, so no gain is shown.")
    assert sc.search(sc.AcesUp(), 1, **SMALL).finding.endswith("the search found nothing better.")


def test_study_and_report_commands_agree(tmp_path):
    (tmp_path / "mine.toml").write_text(SMALL_STUDY)
    found = run_json("study", "mine.toml", cwd=tmp_path)
    assert (found["trials"], found["baseline"]["strategy"], found["best"]["games"]) == (12, "1 2 3 4 5 6 7", 3000)
    (tmp_path / found["report"]).unlink()
    assert run_json("report", "mine.toml", cwd=tmp_path) == found
    assert (tmp_path / "reports" / "mine" / "index.html").is_file()
    again = ["--strategy", found["best"]["strategy"], "--seed", 3, "--first-deal", 4 * 10**12, "--games", 3000]
    assert run_json("simulate", "aces-up", *again)["wins"] == found["best"]["wins"]
