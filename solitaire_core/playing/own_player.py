"""A user's Python function as a strategy."""

import inspect
import re
import traceback
import warnings
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from solitaire_core.engine.loops import NO_MOVE, State
from solitaire_core.errors import InputError, shorten, warn
from solitaire_core.games.game import Game
from solitaire_core.playing import agents, fingerprints
from solitaire_core.playing.agents import KNEW_SEEN, Decision, Played, PlayersFault, Ratings, key_of
from solitaire_core.playing.choosing import UsersStrategy
from solitaire_core.playing.circles import Trail
from solitaire_core.playing.move_tables import MoveTables
from solitaire_core.playing.position import Move, Position, fields_in
from solitaire_core.stats.runs import one_for_each_row
from solitaire_core.strategies.strategy import FUNCTION, Strategy

_MOST_SAMPLES = 100  # A hint takes no more, since each sample is a whole game in Python.
# A player that keeps state, such as a counter or a cache, changes its own fingerprint as it plays, and is still the
# same player. So the fingerprint that a run leaves behind stands for the one that it began with.
_began_as: dict[str, str] = {}

Chooser = Callable[[Position], Move | str | None]
Rater = Callable[[pd.DataFrame], ArrayLike]


@dataclass(frozen=True, repr=False)
class Player(UsersStrategy):
    """A strategy that calls `function(position)`, which returns a move, or None to resign.

        sc.simulate(sc.Klondike(), sc.Player(lambda position: position.moves[0]), games=100)

    It may choose from `position.moves` or `position.legal_moves`. If it goes round in a circle, it loses.

    For a fitted model, give `rate` instead. It is handed a table of the moves on offer in many games at once, and
    returns a number for each row. In each game, the move with the highest is made.
    """

    function: Chooser | None = None
    rate: Rater | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        given = self.function if self.rate is None else self.rate
        if self.function is not None and self.rate is not None:
            raise InputError("A Player takes either a function of the position or rate=, and not both.")
        if not callable(given) or isinstance(given, type):
            what = "the position" if self.rate is None else "a table of moves"
            raise InputError(f"A Player takes a function of {what}, not {shorten(repr(given))}.")
        name = str(self.name) or getattr(given, "__name__", type(given).__name__).strip("<>")
        object.__setattr__(self, "name", name)

    def __str__(self) -> str:
        return f"{FUNCTION} {'_'.join(self.name.split())}"

    @property
    def fingerprints(self) -> dict[str, str]:
        """The fingerprint of the function and of what it now holds and reads, but for what its own play changed."""
        now = self._fingerprint()
        return {"code": _began_as.get(now, now)}

    def keep(self, fingerprints: dict[str, str]) -> None:
        """It had these fingerprints before it played, and they are to stand for what it has now become."""
        _began_as[self._fingerprint()] = fingerprints["code"]

    def agent(self, game: Game) -> agents.Agent:
        return FunctionAgent(game, self) if self.rate is None else RatingAgent(game, self)

    def _fingerprint(self) -> str:
        return fingerprints.of_player(self.function if self.rate is None else self.rate)

    def looking_ahead(self, effort: int, seed: int = 0, objective: str = "") -> Strategy:
        raise InputError(
            "Look-ahead plays thousands of games for each move, so it needs rules or weights, not a function."
        )


def _what_it_raised(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    place = f" on line {own[-1].lineno}" if own else ""
    if own and own[-1].line:
        place += f" (`{own[-1].line}`)"
    return f"raised {type(error).__name__}{place}: {error}"


def _may_mean_to_resign(function: Chooser) -> bool:
    """Python also returns None where a `return` was forgotten."""
    try:
        return bool(re.search(r"\bNone\b|\breturn\s*(#.*)?$", inspect.getsource(function), re.MULTILINE))
    except (OSError, TypeError):  # It has no source to read.
        return True


class _PythonAgent(agents.Agent):
    knew = KNEW_SEEN
    usual_games = 1000

    def __init__(self, game: Game, strategy: Player) -> None:
        super().__init__(game, strategy)
        self.player, self.context = strategy, MoveTables(game)

    @abstractmethod
    def _play_on(self, states: np.ndarray, deals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Play each of these games to its end. Returns the moves of one game after another, and how many each has."""

    def played(self, deals: np.ndarray) -> Played:
        engine, states = self.game.engine, self.game.engine.new_states(len(deals))
        for state, deal in zip(states, deals, strict=True):
            engine.kernels.start(state, deal, self.context.plan)
        moves, lengths = self._play_on(states, deals)
        scores = [engine.kernels.score(state) for state in states]
        return Played(moves.astype(np.int64), lengths.astype(np.int32), np.array(scores, np.int8))

    def rate_moves(self, state: State, samples: int, seed: int) -> Ratings:
        engine = self.game.engine
        key = key_of(f"{Position(self.context, state)} {seed}".encode())
        samples = min(samples, _MOST_SAMPLES)
        own = self.decide(state, NO_MOVE).move
        moves = engine.every_move(state, self.context.plan)
        if own not in (*moves, NO_MOVE):
            moves.append(own)
        rewards = {}
        for move in moves:
            states = engine.new_states(samples)
            deals = np.zeros((samples, 128), dtype=np.int8)
            states[:] = state
            for sample, (guess, deal) in enumerate(zip(states, deals, strict=True)):
                engine.kernels.guess_unseen(guess, key_of(f"{key} {sample}".encode()), deal)
                engine.kernels.make(guess, deal, move)
            self._play_on(states, deals)
            rewards[move] = np.array([engine.kernels.reward(end, engine.kernels.score(end)) for end in states])
        return Ratings(rewards, own)


class _WatchedPosition(Position):
    """A position that notes which moves a player looked at last. It may count the legal ones, yet choose an offer."""

    _chose_among_legal_moves = False

    @property
    def moves(self) -> tuple[Move, ...]:
        vars(self)["_chose_among_legal_moves"] = False
        return super().moves

    @property
    def legal_moves(self) -> tuple[Move, ...]:
        vars(self)["_chose_among_legal_moves"] = True
        return super().legal_moves


class FunctionAgent(_PythonAgent):
    seconds_a_game = 2e-3

    def __init__(self, game: Game, strategy: Player) -> None:
        super().__init__(game, strategy)
        self._trail = Trail(game)
        self._ending = ""  # why the last game ended, if that was the player's doing

    @cached_property
    def _resignation(self) -> int:
        assert self.player.function
        if not _may_mean_to_resign(self.player.function):
            warn(f"The player {self.player.name} returned nothing, and so resigned. Is a `return` missing?")
        return NO_MOVE

    def decide(self, state: State, previous_move: int) -> Decision:
        return Decision(self._choose(Position(self.context, state), previous_move), self.player.name)

    def _choose(self, position: Position, previous_move: int) -> int:
        if previous_move == NO_MOVE:
            self._trail, self._ending = Trail(self.game), ""
        if self._trail.comes_back_to(position):
            self._ending = "The player went round in a circle."
            return NO_MOVE
        move = self._ask_beyond_the_offers(position) if position.over else self._code_of(self._ask(position), position)
        self._trail.add(position, move)
        return move

    def _ask(self, position: Position) -> Move | str | None:
        assert self.player.function
        try:
            return self.player.function(position)
        except Exception as error:
            raise PlayersFault(f"The player {self.player.name} {_what_it_raised(error)}\n\n{position}") from None

    def _code_of(self, answer: Move | str | None, position: Position) -> int:
        if answer is None:
            self._ending = "The player resigned."
            return self._resignation
        try:
            return position._code_of(answer)
        except InputError as error:
            raise PlayersFault(f"The player {self.player.name} made an illegal move. {error}\n\n{position}") from None

    def _ask_beyond_the_offers(self, position: Position) -> int:
        """A player that knows only `moves` fails where there are none. That is no fault: its game is just over."""
        if position.won or not position.legal_moves:
            return NO_MOVE
        watched = _WatchedPosition(self.context, position._state)
        try:
            with warnings.catch_warnings(action="ignore"):
                answer = self._ask(watched)
            return self._code_of(answer, watched) if answer is not None or watched._chose_among_legal_moves else NO_MOVE
        except PlayersFault:
            if watched._chose_among_legal_moves:
                raise
            return NO_MOVE

    def why_it_stopped(self, state: State) -> str:
        return self._ending or super().why_it_stopped(state)

    def _play_on(self, states: np.ndarray, deals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        step = self.context.stepper()
        moves = list[int]()
        lengths = np.zeros(len(deals), int)
        for game, deal in enumerate(deals):
            state = states[game : game + 1]
            move = NO_MOVE
            first = len(moves)
            while True:
                offered = fields_in(*step(state, deal, move))
                try:
                    move = self._choose(Position(self.context, state, None, offered), move)
                except PlayersFault as fault:
                    fault.deal = deal
                    raise
                if move == NO_MOVE:
                    break
                moves.append(move)
            lengths[game] = len(moves) - first
        return np.array(moves), lengths


class RatingAgent(_PythonAgent):
    """It plays many games in step, since a model takes about as long for thousands of rows as for one."""

    seconds_a_game = 5e-5  # This is far too low, so that each part of the work has many games.
    _step = 0

    def _ratings(self, table: pd.DataFrame) -> np.ndarray:
        who = f"The player {self.player.name}"
        assert self.player.rate
        try:
            given = self.player.rate(table.copy(deep=False))
        except Exception as error:
            raise InputError(f"{who} {_what_it_raised(error)}") from None
        ratings = one_for_each_row(given, table, who)
        numbers = pd.to_numeric(ratings, errors="coerce").astype(float)
        if numbers.hasnans:
            raise InputError(
                f"{who} rated a move as {shorten(str(ratings[numbers.isna().argmax()]))}, which is no number."
            )
        return numbers.to_numpy()

    def _best_rows(self, states: np.ndarray, games: np.ndarray, step: int) -> np.ndarray:
        """The row of the best move in each of these games that is not over. Of equals, the first is taken."""
        rows, features = self.context.of_states(states, games)
        if not len(rows):
            return rows
        places: dict[str, Any] = {"deal": rows["game"].astype(np.int64), "step": np.full(len(rows), step, np.int64)}
        ratings = self._ratings(self.context.frame(rows, features, places))
        is_first = np.diff(rows["game"], prepend=-1) != 0
        highest = np.maximum.reduceat(ratings, np.flatnonzero(is_first))
        rows = rows[ratings == highest[is_first.cumsum() - 1]]
        return rows[np.diff(rows["game"], prepend=-1) != 0]

    def decide(self, state: State, previous_move: int) -> Decision:
        self._step = 1 if previous_move == NO_MOVE else self._step + 1
        states = self.game.engine.new_states(1)
        states[0] = state
        best = self._best_rows(states, np.arange(1), self._step)
        return Decision(int(best["move"][0]) if len(best) else NO_MOVE, self.player.name)

    def _play_on(self, states: np.ndarray, deals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        games = np.arange(len(states))
        steps = list[np.ndarray]()
        while len(games):
            steps.append(best := self._best_rows(states, games, len(steps) + 1))
            self.game.engine.make_each(states, deals, best)
            games = best["game"].astype(np.int64)
        made = np.concatenate(steps)
        return made["move"][np.argsort(made["game"], kind="stable")], np.bincount(made["game"], minlength=len(deals))
