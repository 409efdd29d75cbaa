"""Solving deals with all cards known: the ceiling on any strategy."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from solitaire_core.engine.deals import Deals, GivenDeals
from solitaire_core.errors import InputError, unknown, whole_number
from solitaire_core.experiments.pool import open_pool
from solitaire_core.games.base import Game, Solution, check_game
from solitaire_core.games.deal_files import DealsLike, choose_deals
from solitaire_core.stats import figures, runs
from solitaire_core.strategies.strategy import KNEW_ALL

DEFAULT_GAMES = 100
MOST_BUDGET = 200_000_000
VERDICTS = {True: "winnable", False: "unwinnable", None: "unknown"}


def checked_budget(game: Game, budget: int | None) -> int:
    check_game(game)
    if not game.default_budget:
        raise InputError(f"{game.title} has no solver.")
    return game.default_budget if budget is None else whole_number("The budget", budget, 1, MOST_BUDGET)


def solve_deal(game: Game, deal: np.ndarray, plan: Any, budget: int) -> tuple[Solution, int]:
    """The solver's answer, and the score that its moves reach when the ordinary mechanics replay them."""
    state = game.engine.opening(deal, plan)
    try:
        solution = game.solve(state.copy(), deal, budget)
    except MemoryError:
        raise InputError(f"A budget of {budget:,} needs more memory than is free. Lower it, or the workers.") from None
    score = game.engine.follow(state, deal, np.array(solution.moves, dtype=np.int64))
    if score < 0 or (score == game.winning_score) != bool(solution.won):
        raise RuntimeError(f"The solver's moves do not replay. Please report the deal: {game.deck.decode(deal)}")
    return solution, score


def _solve_part(game: Game, budget: int, deals: Deals) -> list[tuple[str, int, int]]:
    plan = game.plan(game.strategy())
    answers = (solve_deal(game, deal, plan, budget) for deal in deals.cards(game.deck))
    return [(VERDICTS[solution.won], score, solution.positions) for solution, score in answers]


def solve(
    game: Game,
    games: int | None = None,
    *,
    seed: int = 0,
    first_deal: int = 0,
    deals: DealsLike | None = None,
    budget: int | None = None,
    workers: int | None = None,
    scheduler: Any = None,
) -> pd.DataFrame:
    """A row a deal: `winnable`, `unwinnable`, or `unknown` once `budget` positions have been searched.

    `replay(game, deal=..., solution=True)` shows a deal's moves.
    """
    task = partial(_solve_part, game, checked_budget(game, budget))
    chosen = choose_deals(game, games, seed, first_deal, deals, DEFAULT_GAMES)
    with open_pool(workers, scheduler) as pool:
        rows = [row for _, part in pool.over(task, chosen, game.seconds_a_solve, "solving") for row in part]
    table = pd.DataFrame(rows, columns=["verdict", "score", "positions"])
    table.insert(0, "deal", np.arange(chosen.first, chosen.first + chosen.count))
    table = table if game.solves_for_score else table.drop(columns="score")
    table = table.assign(knew=KNEW_ALL, variant=str(game), seed=runs.GIVEN if chosen.seed is None else chosen.seed)
    return table.assign(checksum=chosen.checksums()) if isinstance(chosen, GivenDeals) else table


def winnable_share(solved: pd.DataFrame) -> pd.DataFrame:
    """The share of winnable deals as a range, `low` to `high`, since an unknown deal may be either.

    `ci_low` and `ci_high` widen the range by the Wilson limits of its two ends.
    """
    runs.need(solved, ["verdict", "variant"], "solve")
    labels, verdicts = runs.labelled(solved), solved["verdict"].astype(str).str.strip().str.lower()
    runs.check_one_setting(labels, "This table")
    runs.check_each_deal_once(labels, "This table")
    counts = {verdict: int((verdicts == verdict).sum()) for verdict in VERDICTS.values()}
    if sum(counts.values()) < len(solved):
        raise unknown("verdict", solved["verdict"][~verdicts.isin(list(counts))].iloc[0], counts)
    games, fewest, most = len(solved), counts["winnable"], counts["winnable"] + counts["unknown"]
    limits = {"ci_low": figures.wilson(fewest, games)[0], "ci_high": figures.wilson(most, games)[1]}
    row = {"games": games, **counts, "low": fewest / games, "high": most / games, **limits}
    return pd.DataFrame([row | {"knew": KNEW_ALL, "variant": solved["variant"].iloc[0]}])
