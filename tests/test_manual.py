"""Every example in the manual runs, and gives what its page says."""

import ast
import re
import shlex
from functools import partial

import pytest
from support import ROOT, SMALL, run

import solitaire_core as sc

pytestmark = pytest.mark.slow

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The long examples are run in small, by adding these to each command.
SMALL_FLAGS = {
    "study": "--trials 2",
    "simulate": "--games 4",
    "compare": "--games 4",
    "train": "--games 4",
    "try-rule": "--games 2000",
    "hint": "--samples 4",
    "replay": "--no-find-mistake",
}


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def text_of(name):
    return next(page for page in PAGES if page.name == name).read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def as_a_reader(tmp_path, monkeypatch):
    """In an empty folder, with searches kept small. An example whose list or tip wins nothing fails."""
    simulate, try_rule, search, confirm = sc.simulate, sc.try_rule, sc.search, sc.confirm

    def simulating(game, strategies=None, games=None, **options):
        runs = simulate(game, strategies, games and min(games, 200_000), **options)
        rates = sc.win_rates(runs)
        assert (rates.wins[rates.games >= 1000] > 0).all()
        return runs

    def trying(game, *arguments, **options):
        tried = try_rule(game, *arguments, **options)
        assert all(simulate(game, strategy, 2000).won.any() for strategy in tried.strategy)
        return tried

    def searching(game, trials=None, **options):
        budget = {"games": 20_000} if options.get("invent") else {"trials": 5}
        return search(game, **options | budget | SMALL | {"explain_games": 200})

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sc, "simulate", simulating)
    monkeypatch.setattr(sc, "try_rule", trying)
    monkeypatch.setattr(sc, "search", searching)
    monkeypatch.setattr(sc, "precedences", partial(sc.precedences, games=2000))
    monkeypatch.setattr(sc, "confirm", lambda *given, **options: confirm(*given, **options, test_games=2000))


def recipes(name):
    """What each Python block of a page ends with, by the heading above it, and the names that the blocks leave."""
    scope, results = {"sc": sc, "game": sc.Klondike()}, {}
    for part in re.split(r"^#+ (?=[A-Z])", text_of(name), flags=re.MULTILINE):
        for block in blocks(part, "python"):
            *steps, last = ast.parse(block.replace("n_trials=200", "n_trials=5")).body
            exec(compile(ast.Module(steps if isinstance(last, ast.Expr) else [*steps, last], []), name, "exec"), scope)
            if isinstance(last, ast.Expr):
                results[part.partition("\n")[0]] = eval(compile(ast.Expression(last.value), name, "eval"), scope)
    return results, scope


def test_the_recipes_give_what_their_pages_say():
    results, scope = recipes("compare.md")
    assert results["Find out whether an idea is better"].verdict.item() == "lower"
    assert "against Bill Turnbull" in results["Write a report"].read_text(encoding="utf-8")
    assert results["Test a tip"].changed.min() > 0
    assert results["Use your own score"].verdict.item() == "lower"
    assert results["Think in dollars"].ci_low.item() > 1
    assert list(results["See why a deal was lost"].results.won) in ([True, False], [False, True])

    results, scope = recipes("rules.md")
    assert results["Rules as sentences"].set_index(["rule", "condition"]).verdict["any turn", ""] == "lower"
    assert results["Rules in Python"].verdict.item() == "lower"

    assert recipes("patience.md")[0]["Describe your own patience"].ci_low.item() > 0.15
    assert recipes("planner.md")[0]["Play any described game well"].win_rate.tolist()[1] == 1
    winnable_only = recipes("solve.md")[0]["Play only the winnable deals"]
    assert winnable_only.games.item() == 180 and winnable_only.win_rate.item() > 0.1

    results, scope = recipes("play.md")
    assert results["Hold a position"] == (False, False, scope["after"].score) and scope["after"] != scope["position"]
    assert results["Write your own player"].games.item() == 200
    assert results["Rate many moves at once"].win_rate.item() > 0.01


@pytest.mark.parametrize("name", ["README.md", "search.md", "optuna.md"])
def test_the_searches_run(name):
    assert "fresh deals" in recipes(name)[1]["found"].finding


def test_no_page_has_python_that_is_not_run():
    run_above = {
        "README.md",
        "search.md",
        "optuna.md",
        "compare.md",
        "rules.md",
        "patience.md",
        "solve.md",
        "play.md",
        "planner.md",
    }
    with_python = {page.name for page in PAGES if blocks(text_of(page.name), "python")}
    assert with_python - {"design.md"} == run_above  # That page shows parts of the package's own source.


@pytest.mark.parametrize("name", [page.name for page in PAGES if "```sh" in page.read_text(encoding="utf-8")])
def test_the_commands_run(name, tmp_path):
    (tmp_path / "position.txt").write_text(blocks(text_of("play.md"), "text")[0])
    (tmp_path / "mine.toml").write_text(blocks(text_of("search.md"), "toml")[0] + "[deals]\nexplain = 200")
    for line in "".join(blocks(text_of(name), "sh")).replace("\\\n", "").splitlines():
        program, *words = shlex.split(line, comments=True)
        if program.endswith("solitaire"):
            words, target = (words[:-2], words[-1]) if ">" in words else (words, None)
            done = run(*words, *SMALL_FLAGS.get(words[0], "").split(), cwd=tmp_path)
            assert done.returncode == 0, (line, done.stderr)
            if target:
                (tmp_path / target).write_text(done.stdout)
