"""Solving deals with all cards known: the ceiling on any strategy."""

from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from solitaire_core.engine.deals import GivenDeals, SeededDeals
from solitaire_core.engine.loops import Deal, State
from solitaire_core.errors import InputError, counted, number_between, switch, unknown, whole_number, without_our_frames
from solitaire_core.files import reading
from solitaire_core.games.game import Game
from solitaire_core.games.views import NONE_KNOWN, Known
from solitaire_core.lab.finding import Finding
from solitaire_core.lab.solving.registry import solver_for
from solitaire_core.lab.solving.solver import Solution, Solver
from solitaire_core.playing.agents import KNEW_ALL, Agent, key_of
from solitaire_core.playing.batch import Batch, BatchOptions, open_batch, plays_deals
from solitaire_core.playing.position import Position, guess, read_position
from solitaire_core.playing.workers import Threads
from solitaire_core.stats import runs
from solitaire_core.stats.intervals import CONFIDENCE, mean_interval, wilson

DEFAULT_GAMES, _MOST_GUESSES = 100, 1_000_000
_GUESS_BUDGET_SHARE = 20  # Each guess gets this part of the usual budget, so that a hard one does not hold up the rest.
_MOST_FOR_A_WIN = 500  # If winnable deals are rarer than one in so many, the search for them stops.
_MOST_STEPS_TO_SHORTEN = 50_000_000
_SHOWN = ("verdict", "stuck", "score", "games", "winnable", "unknown", "ci_low", "ci_high", "knew")
UNCERTAIN = "uncertain"  # This is the verdict on a position where it depends on the unseen cards.
MOST_BUDGET = 200_000_000
VERDICTS = {True: "winnable", False: "unwinnable", None: "unknown"}
STOPPED, UNDECIDED = "(stopped too soon)", "(solver undecided)"
_MISTAKE_BUDGET_SHARE = 4  # a search for the fatal move solves several positions


class Mistake(NamedTuple):
    step: int | None  # the last one that began in a winnable position
    rule: str


def solver_of(game: Game, budget: int | None = None, best_score: bool = True) -> Solver:
    if not (solver := solver_for(game)):
        raise InputError(f"{game.title} has no solver.")
    if solver.decide and not best_score:
        solver = solver._replace(solve=solver.decide)
    return solver if budget is None else solver._replace(budget=whole_number("The budget", budget, 1, MOST_BUDGET))


def solve_from(game: Game, solver: Solver, state: State, deal: Deal) -> tuple[Solution, int]:
    """The solver's answer, and the score that its moves reach when the ordinary mechanics replay them."""
    try:
        solution = solver.solve(state.copy(), deal, solver.budget)
    except MemoryError:
        raise InputError(
            f"A budget of {solver.budget:,} needs more memory than is free. Lower it, or the workers."
        ) from None
    score = game.engine.follow(state.copy(), deal, np.array(solution.moves, dtype=np.int64))
    if score < 0 or game.is_won(score) != bool(solution.won):
        raise RuntimeError(
            f"The solver's moves do not replay. Please report the deal: {deal[: game.deck.dealt].tolist()}"
        )
    if solution.bound is None:
        solution = solution._replace(bound=game.winning_score if solution.won is None else score)
    return solution, score


def solve_deal(game: Game, solver: Solver, deal: Deal) -> tuple[Solution, int]:
    return solve_from(game, solver, game.opening(deal), deal)


def short_line(game: Game, solver: Solver, solution: Solution, state: State, deal: Deal) -> list[int]:
    """A search wanders, so its line is shortened before anyone has to follow it."""
    line = solution.moves
    if solution.won and solver.shorten and line:
        line = solver.shorten(state.copy(), deal, line, solver.budget)
    return without_needless_moves(game, line, state, deal)


def without_needless_moves(game: Game, line: list[int], state: State, deal: Deal) -> list[int]:
    moves = np.array(line, np.int64)
    states = np.array([state, state], game.engine.state)
    return moves[: game.engine.drop_moves(states, deal, moves, moves.copy(), _MOST_STEPS_TO_SHORTEN)].tolist()


def find_fatal_move(agent: Agent, deal: Deal) -> Mistake | None:
    """For a lost deal that was winnable, the move after which it no longer was."""
    game, solver = agent.game, solver_of(agent.game, best_score=False)
    states, decisions = zip(*((state.copy(), decision) for state, decision in agent.turns(deal)), strict=True)

    def winnable(turn: int) -> bool | None:
        return solver.solve(states[turn].copy(), deal, solver.budget // _MISTAKE_BUDGET_SHARE).won

    if game.is_won(game.engine.kernels.score(states[-1])) or not winnable(0):
        return None
    alive, dead, is_proved = 0, len(states), True
    while dead - alive > 1:  # a lost position stays lost, so bisection finds the edge
        middle = (alive + dead) // 2
        if verdict := winnable(middle):
            alive = middle
        else:
            dead, is_proved = middle, verdict is not None
    if not is_proved:
        return Mistake(None, UNDECIDED)
    return Mistake(None, STOPPED) if dead == len(states) else Mistake(dead, decisions[alive].decider)


def _verdicts(game: Game, solver: Solver, deals: np.ndarray) -> list[tuple[str, int, int | None, int]]:
    answers = (solve_deal(game, solver, deal) for deal in deals)
    return [(VERDICTS[solution.won], score, solution.bound, solution.positions) for solution, score in answers]


def solve_all(batch: Batch, solver: Solver) -> pd.DataFrame:
    deals = batch.deals
    parts = replace(batch, progress="solving").map(partial(_verdicts, batch.game, solver), solver.seconds_a_deal)
    columns = ["verdict", "score", "score_bound", "positions"]
    table = pd.DataFrame([row for _, part in parts for row in part], columns=columns)
    table.insert(0, "deal", np.arange(deals.first, deals.first + deals.count))
    table = table.assign(knew=KNEW_ALL, variant=str(batch.game), seed=runs.GIVEN if deals.seed is None else deals.seed)
    return table.assign(**deals.labels()) if isinstance(deals, GivenDeals) else table


def _only_winnable(batch: Batch, solver: Solver) -> pd.DataFrame:
    """A seed's deals are solved until as many are winnable as the batch holds."""
    deals, tables = batch.deals, [solve_all(batch, solver)]
    while isinstance(deals, SeededDeals):
        tried = sum(map(len, tables))
        found = sum(int((table["verdict"] == VERDICTS[True]).sum()) for table in tables)
        if found >= deals.count:
            break
        if tried > _MOST_FOR_A_WIN * (found + 1):
            raise InputError(
                f"Only {found:,} of {tried:,} deals were proved winnable. Raise the budget, or check the rules."
            )
        more = min((deals.count - found) * tried // (found + 1) + 1, tried + deals.count)
        tables.append(solve_all(replace(batch, deals=replace(deals, first=deals.first + tried, count=more)), solver))
    solved = pd.concat(tables)
    return solved[solved["verdict"] == VERDICTS[True]].head(deals.count).assign(selected=True).reset_index(drop=True)


def _share(counts: Mapping[str, int], confidence: float) -> dict[str, Any]:
    games = sum(counts.values())
    fewest = counts["winnable"]
    most = counts["winnable"] + counts["unknown"]
    limits = {"ci_low": wilson(fewest, games, confidence)[0], "ci_high": wilson(most, games, confidence)[1]}
    by_verdict = {verdict: counts[verdict] for verdict in VERDICTS.values()}
    return {"games": games, **by_verdict, "low": fewest / games, "high": most / games, **limits}


def _best_scores(solved: pd.DataFrame, confidence: float) -> dict[str, float]:
    ends = [mean_interval(solved[column], np.ones(len(solved)), confidence) for column in ("score", "score_bound")]
    (low, ci_low, _, _), (high, _, ci_high, _) = sorted(ends)
    return {"best_score_low": low, "best_score_high": high, "best_score_ci_low": ci_low, "best_score_ci_high": ci_high}


def _with_all_known(game: Game, solver: Solver, state: State, deal: Deal) -> tuple[dict[str, Any], str]:
    solution, score = solve_from(game, solver, state, deal)
    line = []
    for move in short_line(game, solver, solution, state, deal):
        before = state.copy()
        game.engine.kernels.make(state, deal, move)
        line.append(game.view.narrate(before, move, None)[0])
    which = "The best line" if score == solution.bound else "The best line found"
    best = f"{which} ends with {counted(score, game.score_name)}."
    finding = {
        True: f"It can be won, in {counted(len(line), 'moves')}.",
        False: f"It cannot be won. {best}",
        None: f"The solver could not tell within its budget. {best}",
    }[solution.won]
    row = {"verdict": VERDICTS[solution.won], "score": score, "score_bound": solution.bound, "line": line}
    return row, "\n".join([finding, *(f"{number}. {move}" for number, move in enumerate(line, 1))])


def _by_guessing(
    game: Game, solver: Solver, state: State, known: Known, keys: list[int], workers: int | None
) -> tuple[dict[str, Any], str]:
    def verdict(key: int) -> str:
        return VERDICTS[solve_from(game, solver, *guess(game, state, key, known)[:2])[0].won]

    with closing(Threads(workers)) as threads:
        verdicts = list(map(threads.awaited, [threads.submit(partial(verdict, key)) for key in keys]))
    row = _share(Counter(verdicts), CONFIDENCE) | {"verdict": UNCERTAIN}
    undecided = f", and {row['unknown']:,} stayed undecided" if row["unknown"] else ""
    return row, (
        "It may depend on the unseen cards. "
        f"Of {len(keys):,} guesses at them, {row['winnable']:,} can be won{undecided} "
        f"(95% limits {row['ci_low']:.0%} to {row['ci_high']:.0%}). The solver sees each guess, so a player wins fewer."
    )


def solve_position(
    game: Game,
    state: State,
    guesses: int,
    budget: int | None,
    seed: int = 0,
    workers: int | None = None,
    known: Known = NONE_KNOWN,
) -> pd.DataFrame:
    solver = solver_of(game, budget)
    key = key_of(f"{game.view.write(state)} {seed}".encode())
    guessed, deal, unseen = guess(game, state, key, known)
    row: dict[str, Any] = {"verdict": VERDICTS[False], "stuck": False, "line": []}
    if unseen <= 1 or game.is_won(game.engine.kernels.score(state)):
        found, finding = _with_all_known(game, solver, guessed, deal)
    elif solver.can_show_a_card(state.copy(), deal, solver.budget // _GUESS_BUDGET_SHARE + 1) is False:
        # The unseen cards then play no part, so any guess at them gives the true verdict.
        found, finding = _with_all_known(game, solver, guessed, deal)
        if found["verdict"] == VERDICTS[False]:
            found["stuck"], finding = True, f"You are stuck: no move can ever turn another card. {finding}"
    else:
        solver = solver_of(game, budget or solver.budget // _GUESS_BUDGET_SHARE, best_score=False)
        found, finding = _by_guessing(game, solver, state, known, [key ^ number for number in range(guesses)], workers)
    return Finding.of(pd.DataFrame([row | found | {"knew": KNEW_ALL, "variant": str(game)}]), finding, _SHOWN)


@plays_deals
def solve(
    game: Game,
    games: int | None = None,
    *,
    budget: int | None = None,
    position: Position | reading.FilePath | None = None,
    best_score: bool = False,
    winnable: bool = False,
    **options: Unpack[BatchOptions],
) -> pd.DataFrame:
    """Find which deals can be won with all cards known: `sc.solve(sc.Klondike(), 100)`.

    Each deal's row says `winnable`, `unwinnable`, or `unknown` once `budget` positions have been searched.
    The best line found reaches `score`, and none beats `score_bound`. `replay(game, deal=..., solution=True)` shows it.
    In a described game, the search stops at the verdict unless you ask for the `best_score`.

    With `winnable=True`, only winnable deals come back: `games` of them, or all those among your own `deals`.

    A `position` gives one row, with the `line` to follow if every card is known. Otherwise `games` is the number of
    guesses at the unseen cards, and the row has the share of them that can be won.
    """
    solver = solver_of(game, budget, switch("best_score", best_score))
    if position is not None:
        if (
            options.get("deals") is not None
            or options.get("first_deal")
            or options.get("scheduler") is not None
            or winnable
        ):
            raise InputError("A position takes no deals, first deal, scheduler or winnable. Leave those out.")
        guesses = DEFAULT_GAMES if games is None else whole_number("The number of guesses", games, 1, _MOST_GUESSES)
        seed = whole_number("The seed", options.get("seed", 0))
        state, known = read_position(game, position)
        return solve_position(game, state, guesses, budget, seed, options.get("workers"), known)
    with open_batch(game, games, DEFAULT_GAMES, **options) as batch:
        return _only_winnable(batch, solver) if switch("winnable", winnable) else solve_all(batch, solver)


@without_our_frames
def winnable_share(solved: pd.DataFrame, *, confidence: float = 0.95) -> pd.DataFrame:
    """The share of winnable deals as a range, `low` to `high`, since an unknown deal may be either.

        sc.winnable_share(sc.solve(sc.AcesUp(), 1000))

    `ci_low` and `ci_high` widen the range by the Wilson limits of its two ends. The columns that start with
    `best_score` give the mean of each deal's best score in the same way.
    """
    confidence = number_between("confidence", confidence, 0.5, 1, example=0.95)
    runs.need(solved, ["verdict", "variant"], "solve")
    if "selected" in solved:
        raise InputError("This table holds only the winnable deals, so it gives no share. Solve without winnable=True.")
    labels = runs.labelled(solved)
    verdicts = solved["verdict"].astype(str).str.strip().str.lower()
    runs.check_one_setting(labels, "This table")
    runs.check_each_deal_once(labels, "This table")
    counts = {verdict: int((verdicts == verdict).sum()) for verdict in VERDICTS.values()}
    if sum(counts.values()) < len(solved):
        raise unknown("verdict", solved["verdict"][~verdicts.isin(list(counts))].iloc[0], counts)
    row = _share(counts, confidence) | {"knew": KNEW_ALL, "variant": solved["variant"].iloc[0]}
    if {"score", "score_bound"} <= set(solved):
        row |= _best_scores(solved, confidence)
    return pd.DataFrame([row])
