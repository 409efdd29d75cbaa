import re

import pytest

import solitaire_core as sc


@pytest.mark.parametrize(
    "game", [sc.Klondike(), sc.Klondike(1, 1), sc.Klondike(3, None), sc.Klondike(1, None), sc.AcesUp()], ids=str
)
def test_short_can_be_learnt_and_fits_on_a_page(game, browser, tmp_path):
    short = game.strategy("short")
    assert len(short.rules) <= 12 and not any(rule.remembers for rule in short.rules) and not short.note
    page = browser.new_page()
    page.goto(sc.write_crib_sheet(game, short, tmp_path / "crib.html").as_uri())
    assert page.locator("tr:has(td)").count() == len(short.rules)
    printed = page.pdf(format="Letter", margin=dict.fromkeys(["top", "bottom", "left", "right"], "2cm"))
    assert len(re.findall(rb"/Type\s*/Page\b", printed)) == 1
