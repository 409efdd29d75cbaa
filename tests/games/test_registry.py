import pytest
from support import modules_loaded_by

import solitaire_core as sc
from solitaire_core.games.registry import game_like


@pytest.mark.parametrize(
    "game",
    [
        sc.Klondike(),
        sc.Klondike(1, 1, spaces="any"),
        sc.Klondike(2, "unlimited", take_back=False),
        sc.Klondike(3, 12, spaces="any", take_back=False),
        sc.AcesUp(),
        sc.Quiddler(),
        sc.Patience("golf-wrapping"),
        sc.Patience("klondike"),
    ],
    ids=str,
)
def test_a_game_is_found_from_its_name_in_a_table_of_runs(game):
    assert game_like(str(game)) == game


@pytest.mark.parametrize("text", ["", "Chess, blitz", "Golf (description 0123456789ab)"])
def test_a_game_that_is_none_of_ours_is_not_found(text):
    assert game_like(text) is None


def test_a_klondike_simulation_loads_no_other_game():
    loaded = modules_loaded_by("import solitaire_core as sc; sc.win_rates(sc.simulate(sc.Klondike(), games=10))")
    games = [name for name in ("klondike", "aces_up", "quiddler", "patience") if f"games.{name}.mechanics" in loaded]
    assert games == ["klondike"]


def test_a_search_and_its_report_load_no_other_game_and_no_solver(tmp_path):
    search = "sc.search(sc.Klondike(), trials=2, games=100, test_games=1000, out='study')"
    loaded = modules_loaded_by(f"import solitaire_core as sc; {search}", tmp_path)
    assert (tmp_path / "study" / "lost.html").exists()
    unasked = ("aces_up.mechanics", "quiddler.mechanics", "games.patience", "lab.solving", "lab.learning")
    assert [name for name in unasked if name in loaded] == []
