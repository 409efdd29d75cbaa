"""The options that all functions of deals share, and what a plain run loads."""

import inspect

import pytest
from support import modules_loaded_by

import solitaire_core as sc
from solitaire_core.playing.batch import BatchOptions

GAME = sc.AcesUp()
NAMES = """simulate firing rule_worth position_effects crib_sheet condition_worth disagreements variant_effects
    stranded_cards overrules mistakes decisions try_rule solve chances""".split()  # noqa: SIM905


@pytest.mark.parametrize("name", NAMES)
def test_the_shared_keywords_are_listed_and_a_misspelt_one_is_named(name):
    function = getattr(sc, name)
    parameters = inspect.signature(function).parameters
    assert list(parameters)[-5:] == list(BatchOptions.__annotations__)
    assert (parameters["seed"].default, parameters["games"].default) == (0, None)
    with pytest.raises(sc.InputError, match="Did you mean 'first_deal'"):
        function(GAME, frist_deal=3)


@pytest.mark.parametrize("function", [sc.simulate, sc.mistakes, sc.overrules, sc.crib_sheet])
def test_a_number_of_games_is_not_ignored_beside_your_own_deals(function):
    with pytest.raises(sc.InputError, match="not both"):
        function(GAME, games=5, deals=sc.format_deal(GAME))


@pytest.mark.parametrize(
    "code",
    [
        "import solitaire_core as sc; sc.simulate(sc.AcesUp(), games=5)",
        "from solitaire_core.cli.commands import app; app(['simulate', 'aces-up', '--games=5'], standalone_mode=False)",
    ],
    ids=["python", "command"],
)
def test_a_plain_run_loads_nothing_that_it_does_not_need(code):
    loaded = modules_loaded_by(code).split()
    unneeded = ["cluster", "own_player", "own_rules", "fingerprints", "position", "picture"]
    unneeded = ["lab", "searching", "games.deal_files", *(f"playing.{name}" for name in unneeded)]
    assert "solitaire_core.playing.batch" in loaded
    assert not [name for name in unneeded if f"solitaire_core.{name}" in loaded]
