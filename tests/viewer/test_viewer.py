"""The viewer in a real browser: Chromium from the PATH."""

import os
import shutil
import socket
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

import solitaire_core as sc

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")
PAIR = {"<script>alert(1)</script>'": "blog", "plain": "7"}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def opened(browser, shown, tmp_path):
    shown.save(tmp_path / "game.html")
    page = browser.new_context(offline=True).new_page()
    page.goto((tmp_path / "game.html").as_uri())
    return page


@pytest.mark.parametrize("game", [sc.Klondike(), sc.AcesUp(), sc.Quiddler()], ids=str)
def test_buttons_keys_and_the_slider_step_through_a_game(browser, game, tmp_path):
    shown = sc.replay(game, deal=3, find_mistake=False)
    page, steps = opened(browser, shown, tmp_path), shown.steps
    expect(page.locator(".move")).to_have_text("The opening layout")
    page.get_by_label("Next step").click()
    expect(page.locator(".move")).to_have_text(f"1. {steps.move[0]}")
    marked = page.locator(".moved").evaluate_all("cards => cards.map(card => card.dataset.card)")
    assert marked and set(marked) <= set(steps.move[0].replace(";", "").split())
    page.keyboard.press("ArrowRight")
    expect(page.locator(".rule")).to_contain_text(f"Decided by {steps.rule[1]}")
    for row in steps[steps.other_rules.map(len) > 0].head(1).itertuples():
        page.locator("input").fill(str(row.step))
        expect(page.locator(".others")).to_have_text(f"Also had a move: {', '.join(row.other_rules)}")
    page.keyboard.press("End")
    expect(page.locator(".ending")).to_have_text(shown.results.ending[0])


def test_two_strategies_open_where_they_part(browser, tmp_path):
    shown = sc.replay(sc.AcesUp(), PAIR, 1)
    page, moves = opened(browser, shown, tmp_path), shown.steps.pivot(index="step", columns="strategy", values="move")
    first = moves.index[moves.nunique(axis=1) > 1][0]
    expect(page.locator("output")).to_contain_text(f"step {first} of")
    expect(page.locator(".name")).to_have_text(list(PAIR))


def test_a_notebook_holds_a_picture_for_readers_without_scripts():
    assert 'src="data:image/png;base64,iVBOR' in sc.replay(sc.AcesUp(), {"$^$": "7"})._repr_html_()


@pytest.fixture
def lab(tmp_path):
    cell = nbformat.v4.new_code_cell("import solitaire_core as sc\nsc.replay(sc.AcesUp(), deal=1, find_mistake=False)")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=kernel), tmp_path / "try.ipynb")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = (
        f"--no-browser --allow-root --ip 127.0.0.1 --port {port} --IdentityProvider.token=test --expose-app-in-browser"
    )
    offline = "--LabApp.news_url=None --LabApp.extension_manager=readonly"
    offline += " --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"
    folders = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    command = [sys.executable, "-m", "jupyterlab", *flags.split(), *offline.split()]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | folders, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/lab/tree/try.ipynb?token=test"
        finally:
            server.terminate()


def test_in_jupyterlab_with_the_light_and_dark_themes(browser, lab, tmp_path):
    page = browser.new_page()
    page.goto(lab)
    expect(page.get_by_text("| Idle")).to_be_visible(timeout=90_000)
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    page.locator(".viewer svg").click(timeout=90_000)
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.locator(".viewer output")).to_contain_text("step 2 of")
    for theme, ink in (("Dark", "rgba(255, 255, 255, 0.87)"), ("Light", "rgba(0, 0, 0, 0.87)")):
        page.evaluate(f"void jupyterapp.commands.execute('apputils:change-theme', {{theme: 'JupyterLab {theme}'}})")
        expect(page.locator(".viewer .move")).to_have_css("color", ink, timeout=30_000)
        expect(page.locator("#jupyterlab-splash")).to_be_hidden(timeout=30_000)
        page.screenshot(path=tmp_path / f"{theme}.png")
