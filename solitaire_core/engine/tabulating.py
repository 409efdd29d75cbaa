"""Turning games into rows: one for each move on offer."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from solitaire_core.engine.compiling import kernel
from solitaire_core.engine.loops import Kernels, Moves, Plan, State

Aid: TypeAlias = Any  # whatever else a game's `annotate` needs
# `subject` is the game's own code for the card or cards. `source` and `target` are places, or -1.
ROW = np.dtype(
    [
        ("subject", "i8"),
        ("game", "i4"),
        ("step", "i2"),
        ("chosen", "?"),
        ("kind", "i1"),
        ("source", "i1"),
        ("target", "i1"),
    ],
    align=True,
)
# For each of `every_move`, it fills in a row's kind, subject, source and target, and a row of features.
Annotate = Callable[[State, Aid, Moves, np.ndarray, np.ndarray], None]


class Tabulator:
    def __init__(self, title: str, kernels: Kernels, annotate: Annotate) -> None:
        start, make, every_move = kernels.start, kernels.make, kernels.every_move

        def tabulate(
            state: State, deals: np.ndarray, plan: Plan, aid: Aid, made: np.ndarray, lengths: np.ndarray,
            moves: Moves, rows: np.ndarray, features: np.ndarray,
        ) -> int:  # fmt: skip
            """Follows the moves that were `made`. Returns the number of rows, and fills them in if there is room."""
            size = done = 0
            for game in range(len(deals)):
                start(state, deals[game], plan)
                for step in range(lengths[game]):
                    end = size + every_move(state, plan, moves)
                    if end <= len(rows):
                        annotate(state, aid, moves[: end - size], rows[size:end], features[size:end])
                        for i in range(size, end):
                            rows[i].game, rows[i].step, rows[i].chosen = game, step + 1, moves[i - size] == made[done]
                    make(state, deals[game], made[done])
                    size, done = end, done + 1
            return size

        uses, named = (*kernels, annotate), f"the {title} tables"
        self.tabulate = kernel(tabulate, uses=uses, title=named)
        self.annotate = kernel(annotate, uses=uses, title=named)
