"""The moves on offer as rows of a table, whether of one position, of whole games, or of many games at one step."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from solitaire_core.engine.cards import STANDARD_DECK
from solitaire_core.engine.loops import Deal, State
from solitaire_core.games.game import Game
from solitaire_core.strategies.strategy import Order

# Every table has the same categories, so that a model can use their codes.
_CARDS = pd.CategoricalDtype(["", *STANDARD_DECK.cards])
_CATEGORY_OF = np.zeros(64, np.int8)  # by card
for _category, _name in enumerate(STANDARD_DECK.cards, 1):
    _CATEGORY_OF[STANDARD_DECK.code_of[_name]] = _category
_CATEGORY_OF[14::16] = _CATEGORY_OF[1::16]  # In Aces Up, an Ace has rank 14.
_USUAL_MOVES = 4  # Positions that average more moves than this are tabulated twice.
Arrays = tuple[np.ndarray, np.ndarray]  # rows, and their features


class MoveTables:
    """What the positions of one game share. It holds working space, so each thread makes its own."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.view = game.view
        self.columns = game.columns
        self.plan = game.plan(Order(()))
        self.kinds = (*self.columns.kinds, *self.columns.other_kinds)
        self.features = {name: (place, kind) for place, (name, kind) in enumerate(self.columns.features.items())}

    def __reduce__(self) -> tuple[type, tuple[Game]]:
        return type(self), (self.game,)

    @cached_property
    def _extra(self) -> object:
        return self.columns.extra()

    def of_moves(self, state: State, moves: list[int]) -> Arrays:
        rows, features = self.columns.empty(len(moves))
        rows["move"] = moves
        self.game.engine.kernels.annotate(state, self._extra, np.array(moves, np.int64), rows, features)
        return rows, features

    def stepper(self) -> Callable[[np.ndarray, Deal, int], Arrays]:
        """A function that makes a move in the first of some states, and gives the moves that are then on offer.

        Each call overwrites the arrays that the last one gave.
        """
        engine, extra = self.game.engine, self._extra
        plans = np.array([self.plan]) if isinstance(self.plan, np.void) else (self.plan,)
        moves = engine.room_for_moves()
        (rows, features) = self.columns.empty(engine.most_moves)

        @cache
        def first_rows(size: int) -> Arrays:
            return rows[:size], features[:size]

        def step(states: np.ndarray, deal: Deal, move: int) -> Arrays:
            return first_rows(engine.make_and_tabulate(states, deal, plans, extra, move, moves, rows, features))

        return step

    def fill(self, deals: np.ndarray, made: np.ndarray, lengths: np.ndarray, *arrays: np.ndarray) -> int:
        """Count the moves on offer in whole games, and fill in their rows and features if there is room."""
        engine = self.game.engine
        state = engine.new_states(1)[0]
        moves = engine.room_for_moves()
        return engine.tabulate(state, deals, self.plan, self._extra, made, lengths, moves, *arrays)

    def of_states(self, states: np.ndarray, games: np.ndarray) -> Arrays:
        engine, size = self.game.engine, _USUAL_MOVES * len(games)
        while True:
            rows, features = self.columns.empty(size)
            size = engine.tabulate_each(states, games, self.plan, self._extra, engine.room_for_moves(), rows, features)
            if size <= len(rows):
                return rows[:size], features[:size]

    def card_name(self, subject: int) -> str:
        return self.columns.subject_name(subject) if subject else ""

    def _cards(self, subjects: np.ndarray) -> pd.Categorical:
        if self.view.suits:
            return pd.Categorical.from_codes(_CATEGORY_OF[subjects], dtype=_CARDS, validate=False)
        places, distinct = pd.factorize(subjects)
        return pd.Categorical.from_codes(places, pd.Index([self.card_name(each) for each in distinct.tolist()]))

    @cached_property
    def _headings(self) -> tuple[pd.CategoricalDtype, pd.Index, int]:
        """The kinds of move, the names of the columns, and how many of the features are conditions."""
        kinds = pd.CategoricalDtype(self.kinds)
        names = pd.Index(["kind", "card", "source", "target", *self.columns.features])
        return kinds, names, list(self.columns.features.values()).count(bool)

    def frame(
        self, rows: np.ndarray, features: np.ndarray, first: Mapping[str, np.ndarray] = {}, bits: int = 64
    ) -> pd.DataFrame:
        """The table starts with the columns in `first`. It shares the memory of `features`.

        The kernels' numbers are widened to `bits`, since a user's arithmetic would overflow or round them.
        """
        kinds, names, conditions = self._headings
        # NumPy is slow to copy a few numbers from each of many rows, unless it takes them as one item.
        measures = features[:, conditions:]
        measures = measures.view(f"V{measures.shape[1] * measures.itemsize}").copy().view(features.dtype)
        blocks = [
            *(column[:, None] for column in first.values()),
            pd.Categorical.from_codes(rows["kind"].copy(), dtype=kinds, validate=False),
            self._cards(rows["subject"]),
            np.array([rows["source"], rows["target"]], f"int{bits}").T,
            *([features[:, :conditions].view(bool)] if conditions else []),
            measures.astype(f"float{bits}" if measures.dtype.kind == "f" else f"int{bits}", copy=False),
        ]
        return _side_by_side(blocks, pd.Index([*first, *names]) if first else names.view())


def _side_by_side(blocks: Sequence[Any], names: pd.Index) -> pd.DataFrame:
    """A table of categorical columns and two-dimensional arrays.

    For a few rows, `concat` takes seven times as long as building it from blocks, which only pandas 3 allows.
    """
    if pd.__version__.startswith("2."):
        table = pd.concat([pd.DataFrame(block, copy=False) for block in blocks], axis=1, copy=False)
        table.columns = names
        return table
    from pandas.api.internals import create_dataframe_from_blocks

    placed, end = [], 0
    for block in blocks:
        start, end = end, end + (block.shape[1] if block.ndim == 2 else 1)
        placed.append((block.T if block.ndim == 2 else block, np.arange(start, end)))
    return create_dataframe_from_blocks(placed, pd.RangeIndex(len(blocks[0])), names)
