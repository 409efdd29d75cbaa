"""A study reports what its settings give today, and claims only the work that it did."""

import math

import optuna
import pytest
from support import SMALL
from tqdm import tqdm

import solitaire_core as sc
from solitaire_core.lab.explaining.discoveries import measure_discoveries
from solitaire_core.playing.batch import open_batch

GAME = sc.AcesUp()
SETTINGS = {"rare": 0}


def define(threshold):
    """As a notebook does when a cell is edited and run again."""
    scope = {"sc": sc}
    exec(f"@sc.rule(sc.AcesUp)\ndef edited(move):\n    return move.card.rank >= {threshold}", scope)
    return scope["edited"]


def test_a_player_that_reads_a_changed_value_is_measured_again(tmp_path):
    setting = tmp_path / "setting.txt"  # No fingerprint can see into a file.
    player = sc.Player(rate=lambda moves: float(setting.read_text()) * (moves.kind == "move"))
    for weight in ("1", "-1"):
        setting.write_text(weight)
        rates = sc.search(GAME, 1, compare=[player], out=tmp_path / "study", **SMALL).tables["win_rates"]
        direct = sc.simulate(GAME, player, 2000, first_deal=4 * 10**12)
        assert rates.mean_score.iloc[-1] == pytest.approx(direct.score.mean())


def test_a_study_whose_objective_has_changed_in_a_rare_case_is_not_resumed(tmp_path, monkeypatch):
    training = sc.simulate(GAME, games=800, first_deal=10**12).score
    rare = min(set(training) - set(training[:200]))

    def points(games):
        return SETTINGS["rare"] * (games.score == rare) - games.score

    sc.search(GAME, 1, objective=points, out=tmp_path, **SMALL)
    monkeypatch.setitem(SETTINGS, "rare", 1000)
    with pytest.raises(sc.InputError, match="cannot be resumed"):
        sc.search(GAME, 2, objective=points, out=tmp_path, **SMALL)


def test_a_rule_that_was_written_again_is_never_played_in_its_old_form():
    game = sc.AcesUp(own_rules=[define(3)])
    strategy, new = game.strategy("edited 7"), define(13)
    for call in (
        lambda: sc.try_rule(game, "edited", games=50),
        lambda: sc.simulate(game, "edited 7", 50),
        lambda: sc.rule_worth(game, strategy, 50),
        lambda: sc.search(game, 1, **SMALL),
    ):
        with pytest.raises(sc.InputError, match="edited was defined again"):
            call()
    assert sc.simulate(game, [new, 7], 200).score.equals(sc.simulate(GAME, "move if from_king, 7", 200).score)


def test_the_exhaustive_sampler_plays_every_order_or_says_how_many(tmp_path, monkeypatch):
    monkeypatch.setattr("solitaire_core.searching.settings.USUAL_TRIALS", 10)
    options = {"sampler": "exhaustive", "order": "8 9 13 14", **SMALL, "race": [10]}
    assert len(sc.search(GAME, **options).study.trials) == math.factorial(4)
    page = sc.search(GAME, 5, out=tmp_path, **options).report.read_text(encoding="utf-8")
    assert "after 5 of the 24 orders" in page and "All orders" not in page


@pytest.mark.parametrize("sampler", ["exhaustive", "local"])
def test_a_small_space_is_played_once_through(sampler):
    space, played = sc.SearchSpace(GAME, order="8 9 13"), []
    study = optuna.create_study(sampler=space.sampler(sampler))
    study.optimize(lambda trial: played.append(str(space.suggest(trial))) or 0, n_trials=20)
    assert len(played) == len(set(played)) == 6


def test_constraints_bind_the_local_sampler_and_the_winner():
    space = sc.SearchSpace(GAME, order="7", optional="1-6")

    def objective(trial):
        strategy = space.suggest(trial)
        trial.set_constraint("rules", len(strategy.rules) - 4)
        return len(strategy.rules)

    study = optuna.create_study(direction="maximize", sampler=space.sampler("local"))
    study.optimize(objective, n_trials=1)
    with pytest.raises(sc.InputError, match="keeps to the constraints"):
        sc.confirm(GAME, study)
    study.enqueue_trial(space.params("5 7"))
    study.optimize(objective, n_trials=60)
    assert sum(trial.value for trial in study.trials) / 61 < 5.2  # From the best of all lengths, it is over 6.
    assert len(sc.confirm(GAME, study, validation_games=500, test_games=500).best.rules) == 4


def test_a_rule_is_credited_only_with_what_it_adds_to_those_that_were_handed():
    game = sc.Klondike(3, "unlimited")
    with open_batch(game, 3000) as batch:

        def row_of(sentence, handed):
            rules = game.strategy(f"1-4, {sentence}, 7-18").rules
            table = measure_discoveries(batch, rules, [game.strategy(handed).rules], game.objective("win_rate"))
            return table.set_index(["rule", "condition"]).loc[sentence, ""]

        merged = row_of("run if not clears_idly", "turnbull")
        widened = row_of("run if not clears_idly", "1-5, run if uncovers and not uncovers_4, 7-18")
    assert not merged.new
    assert widened.new and widened.over_handed and merged.difference < widened.difference < 0


def test_a_name_plays_its_own_list_or_is_refused():
    game = sc.Klondike(spaces="any")
    for name in ("tuned", "short", "best_of_18", "vegas"):
        with pytest.raises(sc.InputError, match=f"No strategy '{name}' is shipped for these house rules"):
            sc.simulate(game, name, 10)


def test_a_strategy_is_noted_as_foreign_by_the_game_that_plays_it():
    home, abroad = sc.Klondike(3, 3), sc.Klondike(2, 3)
    for strategy in (home.strategy("best_of_18"), abroad.strategy("best_of_18"), sc.search(home, 1, **SMALL).best):
        assert home.strategy(strategy).note == ""
        with pytest.warns(UserWarning, match=r"another variant \(draw 3, passes 3\)"):
            sc.simulate(abroad, strategy, 10)


@pytest.mark.parametrize("setting", [{"finalists": 10**9}, {"title": "x" * 10**6}])
def test_a_setting_past_its_limit_is_refused(setting):
    with pytest.raises(sc.InputError, match=next(iter(setting))):
        sc.search(GAME, 1, **setting)


def test_a_name_past_its_limit_is_refused():
    with pytest.raises(sc.InputError, match="name: It has 5,000 characters"):
        sc.Patience(sc.Patience("golf").description.replace("Golf", "G" * 5000))


@pytest.mark.filterwarnings("ignore:.*constraints_func")
def test_the_progress_bar_shows_no_best_that_breaks_a_constraint(monkeypatch):
    shown = []
    monkeypatch.setattr(tqdm, "set_postfix_str", lambda bar, text, refresh: shown.append(text))
    only_the_first = optuna.samplers.TPESampler(seed=0, constraints_func=lambda trial: [trial.number])
    found = sc.search(GAME, sampler=only_the_first, start="7", objective="mean_score", trials=12, **SMALL)
    values = [trial.value for trial in found.study.trials if trial.state == optuna.trial.TrialState.COMPLETE]
    assert min(values) < values[0]
    assert set(shown) == {f"best {values[0]:.2f}"}
