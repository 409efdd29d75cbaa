"""What speed.py times: each feature as a Python call and as a command, for an input of any size."""

import itertools
import random
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from own_rule import like_8
from sizes import scaled

import solitaire_core as sc

HERE = Path(__file__).parent
ONE_CORE = {"seed": 3401, "workers": 1}  # Nothing was tuned on this seed.
FLAGS = "--seed 3401 --workers 1"
KLONDIKE = sc.Klondike(3, 3)
UNLIMITED = "klondike --passes unlimited"
NEW_DEALS = itertools.count()  # A hint keeps its plan, and would be quick if it were asked again.
TIP = "run if uncovers"
POSITION = "pass: 1\nstock: 24?\n1: 7C\n2: ?? 8H\n3: 2? KD\n4: 3? 8D\n5: 4? AS\n6: 5? QC\n7: 6? 9S"


class Work(NamedTuple):
    name: str
    large: int  # The small input is a tenth of this.
    unit: str
    python: Callable[[int], object] | None
    command: str = ""  # with {n} for the size
    before: str = ""  # A command that makes the input, and is not timed.


def game_of(words: str) -> sc.Game:
    """The game that some words of a command stand for."""
    games = {"klondike": sc.Klondike, UNLIMITED: partial(sc.Klondike, 3, "unlimited"), "aces-up": sc.AcesUp}
    games |= {"quiddler": sc.Quiddler, "quiddler --official": partial(sc.Quiddler, official=True)}
    return games[words]() if words in games else sc.Patience(words)


def play(game: str, strategy: object, games: int) -> object:
    return sc.simulate(game_of(game), strategy, games, rows=False, **ONE_CORE)


def playing(name: str, game: str, strategy: str, large: int) -> Work:
    command = f"simulate {game} --strategy {strategy} --games {{n}} {FLAGS}"
    return Work(f"{name}: `{strategy}`", large, "games", partial(play, game, strategy), command)


def solving(name: str, game: str, large: int, budget: int | None = None) -> Work:
    command = f"solve {game} --games {{n}} {FLAGS}" + (f" --budget {budget}" if budget else "")

    def solve(deals: int) -> object:
        return sc.solve(game_of(game), deals, budget=budget, **ONE_CORE)

    return Work(f"Solve {name}", large, "deals", solve, command)


def explaining(function: str, strategy: object, large: int, game: str = "klondike") -> Work:
    def call(games: int) -> object:
        return getattr(sc, function)(game_of(game), strategy, games=games, **ONE_CORE)

    return Work(f"`{function}`", large, "games", call)


def searching(name: str, game: str, large: int, unit: str, **settings: Any) -> Work:
    """The test is tiny, so that the search itself is timed."""
    settings |= {"validation_games": 10, "test_games": 10, **ONE_CORE}
    return Work(f"Search {name}", large, unit, lambda n: sc.search(game_of(game), **{unit: n}, **settings))


def naive(games: int) -> None:
    sys.path.insert(0, str(HERE.parent / "tests"))
    from oracles.klondike import Klondike

    for _ in range(games):
        Klondike(random.sample(KLONDIKE.deck.cards, 52), 3, 3).play(range(1, 19))


def open_spiel(games: int) -> None:
    """Uniformly random moves, with the whole loop in C++."""
    import pyspiel

    game = pyspiel.load_game("solitaire")
    for seed in range(games):
        pyspiel.evaluate_bots(game.new_initial_state(), [pyspiel.make_uniform_random_bot(0, seed)], seed)


@cache
def fitted(kind: str) -> sc.Player:
    """A model that copies `tuned`."""
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.linear_model import RidgeClassifier

    def inputs(moves):
        return moves.loc[:, "source":].assign(kind=moves.kind.cat.codes).to_numpy("float32")

    table = sc.decisions(KLONDIKE, "tuned", scaled(500))
    model = HistGradientBoostingClassifier(random_state=0) if kind == "trees" else RidgeClassifier(alpha=100)
    model.fit(inputs(table), table.chosen)
    return sc.Player(rate=lambda moves: model.decision_function(inputs(moves)), name=kind)


def compare_and_report(games: int) -> None:
    sc.write_report(sc.simulate(KLONDIKE, {"turnbull": None, "short": "short"}, games, **ONE_CORE), "compared")


@cache
def trial_run() -> object:
    return sc.simulate(KLONDIKE, {"turnbull": None, "vegas": "vegas"}, 20_000)


def replays(count: int) -> None:
    for deal in range(count):
        sc.replay(KLONDIKE, "tuned", deal, seed=3401).save("replay.html")


def positions(count: int) -> None:
    """A user's own loop: each step chooses from the table of moves."""
    position = sc.start(KLONDIKE)
    for deal in range(count):
        position = position.play(position.moves[position.features["uncovers"].argmax()])
        if position.over:
            position = sc.start(KLONDIKE, deal)


def boards(count: int) -> None:
    for deal in range(count):
        sc.play(KLONDIKE, deal)


def planned_hints(count: int) -> None:
    game = sc.Patience("spider-2")
    for _ in range(count):
        sc.hints(game, sc.start(game, next(NEW_DEALS)))


WORKLOADS = [
    playing("Klondike", "klondike", "turnbull", 2_000_000),
    Work(
        "the same on two cores",
        4_000_000,
        "games",
        lambda n: sc.simulate(KLONDIKE, None, n, rows=False, workers=2),
        "simulate klondike --games {n} --workers 2",
    ),
    Work(
        "the same with an own rule",
        1_000_000,
        "games",
        partial(play, "klondike", ["1-7", like_8, "9-18"]),
        f"simulate klondike --rules {HERE / 'own_rule.py'} --strategy 1-7,like_8,9-18 --games {{n}} {FLAGS}",
    ),
    Work(
        "the same from a file of deals",
        1_000_000,
        "deals",
        lambda n: sc.simulate(KLONDIKE, deals=f"deals-{n}.txt", rows=False, workers=1),
        "simulate klondike --deals deals-{n}.txt --workers 1",
        before="deals klondike --games {n} --seed 3401 --out deals-{n}.txt",
    ),
    Work("the same by the tests' naive oracle", 1_000, "games", naive),
    Work("OpenSpiel 2.0's `solitaire`, random moves", 3_000, "games", open_spiel),
    Work("`Player`: the first move", 3_000, "games", partial(play, "klondike", sc.Player(lambda now: now.moves[0]))),
    Work("`Player(rate=)`: boosted trees", 5_000, "games", lambda n: play("klondike", fitted("trees"), n)),
    Work("`Player(rate=)`: a linear model", 10_000, "games", lambda n: play("klondike", fitted("linear"), n)),
    playing("Klondike, unlimited", UNLIMITED, "tuned", 200_000),
    playing("Klondike, unlimited", UNLIMITED, "tuned+lookahead", 50),
    playing("Klondike, unlimited", UNLIMITED, "learned", 500),
    playing("Aces Up", "aces-up", "blog", 2_000_000),
    playing("Quiddler", "quiddler", "points", 150_000),
    playing("Quiddler, official", "quiddler --official", "tuned", 100_000),
    playing("Golf", "golf", "tuned", 200_000),
    playing("Yukon", "yukon", "tuned", 30_000),
    playing("Spider, four suits", "spider-4", "tuned", 10_000),
    playing("FreeCell", "freecell", "planner", 1_000),
    playing("Spider, four suits", "spider-4", "planner", 20),
    solving("Klondike, unlimited, at a budget of 200,000", UNLIMITED, 500, 200_000),
    solving("Klondike, unlimited, at the default budget", UNLIMITED, 200),
    solving("Aces Up", "aces-up", 10_000),
    solving("FreeCell", "freecell", 2_000),
    solving("Golf", "golf", 200),
    solving("Spider, two suits, at a budget of 200,000", "spider-2", 50, 200_000),
    Work(
        "Solve a position with unknown cards",
        200,
        "guesses",
        lambda n: sc.solve(KLONDIKE, n, position=POSITION, **ONE_CORE),
        f"solve klondike --position position.txt --games {{n}} {FLAGS}",
    ),
    searching("for an order", "klondike", 3_000_000, "games"),
    searching("with `local`, on 40 deals a trial", "klondike", 2_000, "trials", sampler="local", race=[20, 40]),
    searching("for new rules", UNLIMITED, 1_000_000, "games", invent=True),
    searching("for Quiddler's weights", "quiddler", 100, "trials", race=[2_000]),
    searching("for the planner's weights in Golf", "golf", 100, "trials", planner="positions=50"),
    Work("A study, with its report", 600, "trials", None, "study quickstart --trials {n} --out study-{n} --workers 1"),
    Work(
        "A study's report again",
        600,
        "trials",
        None,
        "report study-{n}",
        before="study quickstart --trials {n} --out study-{n}",
    ),
    Work(
        "Train a player",
        2_000,
        "games",
        lambda n: sc.train(KLONDIKE, n, **ONE_CORE),
        f"train klondike --games {{n}} --out trained-{{n}}.npz {FLAGS}",
    ),
    Work(
        "Compare two lists, with a report",
        1_000_000,
        "games",
        compare_and_report,
        f"compare klondike --strategy turnbull --strategy short --games {{n}} --out compared {FLAGS}",
    ),
    Work(
        "Test a tip",
        200_000,
        "games",
        lambda n: sc.try_rule(KLONDIKE, TIP, games=n, **ONE_CORE),
        f"try-rule klondike '{TIP}' --games {{n}} {FLAGS}",
    ),
    Work("`bankroll`", 2_000, "games", lambda n: sc.bankroll(trial_run(), n)),
    explaining("decisions", None, 50_000),
    Work("`decisions` with a judge", 200, "games", partial(sc.decisions, KLONDIKE, None, judge="learned", **ONE_CORE)),
    Work("`simulate` with details", 500_000, "games", partial(sc.simulate, KLONDIKE, None, details=True, **ONE_CORE)),
    explaining("firing", None, 1_000_000),
    explaining("rule_worth", None, 200_000),
    explaining("condition_worth", "short", 100_000),
    explaining("position_effects", None, 50_000),
    explaining("precedences", None, 50_000),
    explaining("crib_sheet", "short", 100_000),
    explaining("stranded_cards", None, 100_000, "quiddler"),
    explaining("variant_effects", None, 50_000, "quiddler"),
    explaining("disagreements", {"turnbull": None, "short": "short"}, 100_000),
    explaining("overrules", None, 50),
    explaining("mistakes", None, 100),
    explaining("chances", "learned", 200),
    Work(
        "A hint in Klondike",
        100_000,
        "samples",
        lambda n: sc.hints(KLONDIKE, POSITION, samples=n),
        "hint klondike position.txt --samples {n}",
    ),
    Work("A hint in Spider, two suits", 10, "hints", planned_hints),
    Work("A replay, with the losing move", 20, "replays", replays),
    Work("`position.features` and `position.play`", 10_000, "moves", positions),
    Work("Open a board", 100, "boards", boards),
    Work(
        "Write deals, in Python a call for each",
        100_000,
        "deals",
        lambda n: [sc.format_deal(KLONDIKE, deal) for deal in range(n)],
        "deals klondike --games {n} --out written-{n}.txt",
    ),
]
