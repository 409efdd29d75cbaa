"""The loops that all games share. Each takes a game's `Kernels` first, and `Engine` compiles it for that game.

A *move* is a small integer whose meaning is the game's. A rule's *priority* is its place in a list, counted from 0.
A *choice* holds both: a move, and the priority of the rule that chose it.
"""

import math
from collections.abc import Callable
from functools import cached_property
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from solitaire_core.engine.bits import GOLDEN, copy_record, mix, shift_down, stack_room
from solitaire_core.engine.compiling import Record, inlined, kernel, outlined

State: TypeAlias = Record  # all that the player has seen
Plan: TypeAlias = Any  # a variant and a strategy, in whatever form the game's kernels read
Deal: TypeAlias = np.ndarray  # every card in dealing order, the hidden ones too
Moves: TypeAlias = np.ndarray  # An array that a kernel fills from the start.

NO_MOVE = -1  # It stands for no move, and for no choice.
FIRST_CHECK = 16  # Look-ahead takes this many samples before it drops any move.
MOST_RULES = 63  # A set of priorities is the bits of an int64.
_MOVE_BITS = 24

# A move on offer, as a row of a table. `subject` is the game's own code for the card or cards that it moves.
ROW = np.dtype(
    [
        ("subject", "i8"),
        ("move", "i4"),
        ("game", "i4"),
        ("step", "i4"),
        ("chosen", "?"),
        ("kind", "i1"),
        ("source", "i1"),  # a pile's number, or -1
        ("target", "i1"),
    ],
    align=True,
)


@inlined
def choice_of(priority: int, move: int) -> int:
    return priority << _MOVE_BITS | move


@inlined
def priority_in(choice: int) -> int:
    return choice >> _MOVE_BITS


@inlined
def move_in(choice: int) -> int:
    return NO_MOVE if choice == NO_MOVE else choice & (1 << _MOVE_BITS) - 1


class Kernels(NamedTuple):
    """What the loops need of a game, as `inlined` functions. Those that decide are never handed the deal."""

    start: Callable[[State, Deal, Plan], None]
    choose: Callable[[State, Plan], int]  # the strategy's choice, or NO_MOVE
    make: Callable[[State, Deal, int], None]
    play_out: Callable[[State, Deal, Plan], int]  # the score that `choose` and `make` reach in the end
    score: Callable[[State], int]
    is_legal: Callable[[State, int], bool]
    # Each of the next four fills in some moves, and returns their number.
    legal_moves: Callable[[State, Plan, Moves], int]  # Every single move that the rules allow.
    list_moves: Callable[[State, Plan, Moves], int]  # The moves on offer, each to its first destination.
    every_move: Callable[[State, Plan, Moves], int]  # The moves on offer, to every destination.
    candidates: Callable[[State, Plan, int, Moves], int]  # Those that look-ahead tries, given the move before.
    # It writes a deal in which the unseen cards are shuffled by a random key, and returns their number.
    guess_unseen: Callable[[State, int, Deal], int]
    reward: Callable[[State, int], float]  # look-ahead's value of a final score: 1 for a win, and less for progress
    random_key: Callable[[State], int]  # a number that comes from what has been seen, and differs between most states
    # `ListEngine` supplies the next two itself.
    # For each of some moves, it fills in a ROW and a row of features. It is given what `Columns.extra` returns.
    annotate: Any = None  # (state, extra, moves, rows, features)
    # It adds a move to a game's totals: the count of each kind of move, and then any of `Columns.other_totals`.
    tally: Any = None  # (state, move, totals)
    seed_in: Callable[[Plan], int] = inlined(lambda plan: plan.seed)  # the seed of play at random


def playing_out(choose: Callable[..., int], make: Callable[..., None], score: Callable[..., int]) -> Callable[..., int]:
    """The kernel `play_out` of a game that has no faster way than one move after another."""

    @outlined
    def play_out(state: State, deal: Deal, plan: Plan) -> int:
        while True:  # With one call of `choose`, only one copy of it is inlined.
            choice = choose(state, plan)
            if choice == NO_MOVE:
                return score(state)
            make(state, deal, move_in(choice))

    return play_out


@inlined
def play(game: Kernels, state: State, deals: np.ndarray, plan: Plan, scores: np.ndarray) -> None:
    for row in range(len(deals)):
        game.start(state, deals[row], plan)
        scores[row] = game.play_out(state, deals[row], plan)


@inlined
def step_through(
    game: Kernels, state: State, deals: np.ndarray, plan: Plan, moves: Moves, steps: np.ndarray, scores: np.ndarray
) -> None:
    """Play by single moves. Count them in `steps[deal, priority]`, and keep as many as `moves` has room for."""
    made = 0
    for row in range(len(deals)):
        game.start(state, deals[row], plan)
        choice = game.choose(state, plan)
        while choice != NO_MOVE:
            steps[row, priority_in(choice)] += 1
            if made < len(moves):
                moves[made] = move_in(choice)
                made += 1
            game.make(state, deals[row], move_in(choice))
            choice = game.choose(state, plan)
        scores[row] = game.score(state)


@inlined
def tally_games(
    game: Kernels, state: State, deals: np.ndarray, plan: Plan, made: Moves, lengths: np.ndarray, totals: np.ndarray
) -> None:
    """Follow the moves that were `made`, and fill in a row of totals for each game."""
    done = 0
    for row in range(len(deals)):
        game.start(state, deals[row], plan)
        for move in made[done : done + lengths[row]]:
            game.tally(state, move, totals[row])
            game.make(state, deals[row], move)
        done += lengths[row]


@inlined
def follow(game: Kernels, state: State, deal: Deal, moves: Moves) -> int:
    """The score after these moves, or -1 if one of them is illegal."""
    for move in moves:
        if not game.is_legal(state, move):
            return -1
        game.make(state, deal, move)
    return game.score(state)


@inlined
def drop_moves(game: Kernels, states: np.ndarray, deal: Deal, moves: Moves, kept: Moves, most_steps: int) -> int:
    """Shorten a line from `states[0]`, and return its length.

    Each move in turn is left out, with any later ones that are then illegal. If the score stays, so does that.
    """
    state, size = states[1], len(moves)
    left_out = tries_in_vain = 0
    copy_record(state, states[0])
    wanted = follow(game, state, deal, moves)
    while tries_in_vain < size and most_steps > 0:
        copy_record(state, states[0])
        left_out = (left_out - 1) % size
        most_steps -= size
        length = 0
        for i in range(size):
            if i != left_out and game.is_legal(state, moves[i]):
                game.make(state, deal, moves[i])
                kept[length] = moves[i]
                length += 1
        tries_in_vain += 1
        if game.score(state) == wanted:
            size, tries_in_vain = length, 0
            for i in range(length):
                moves[i] = kept[i]
    return size


@inlined
def play_out_each(
    game: Kernels, states: np.ndarray, deal: Deal, plan: Plan, key: int, moves: Moves, cut: float, a_point: float,
    rewards: np.ndarray,
) -> int:  # fmt: skip
    """Play each move out from `states[0]` on the same samples, into `rewards[move, sample]`.

    To play for the score, give what `a_point` is worth. With 0, a play-out gets the game's reward for winning.
    Each time the samples double, a move that trails the leader by `cut` standard errors, or has
    always tied with it, becomes NO_MOVE. Returns the number of samples taken.
    """
    state, guessed_state, trial = states[0], states[1], states[2]
    alive, check = len(moves), FIRST_CHECK
    for sample in range(rewards.shape[1]):
        copy_record(guessed_state, state)
        unseen = game.guess_unseen(guessed_state, mix(key + sample * GOLDEN), deal)
        for i in range(len(moves)):
            if moves[i] != NO_MOVE:
                copy_record(trial, guessed_state)
                game.make(trial, deal, moves[i])
                final_score = game.play_out(trial, deal, plan)
                rewards[i, sample] = a_point * final_score if a_point else game.reward(trial, final_score)
        if unseen <= 1:
            return 1
        if cut and sample + 1 == check:
            alive -= drop_laggards(moves, rewards, check, cut)
            if alive == 1:
                return check
            check *= 2
    return rewards.shape[1]


@inlined
def drop_laggards(moves: np.ndarray, rewards: np.ndarray, samples: int, cut: float) -> int:
    """Replace each move that is clearly behind the leader by NO_MOVE, and count them."""
    leader, best = 0, -math.inf
    for i in range(len(moves)):
        total = 0.0
        for sample in range(samples):
            total += rewards[i, sample]
        if moves[i] != NO_MOVE and total > best:
            leader, best = i, total
    dropped = 0
    for i in range(len(moves)):
        if moves[i] != NO_MOVE and i != leader:
            gap = squares = 0.0
            for sample in range(samples):
                difference = rewards[leader, sample] - rewards[i, sample]
                gap += difference
                squares += difference * difference
            tied = squares == 0 and samples * 8 >= rewards.shape[1]
            if tied or gap > cut * math.sqrt(squares + 1):  # the 1 allows for a win not yet sampled
                moves[i] = NO_MOVE
                dropped += 1
    return dropped


@outlined
def _add_rows(
    game: Kernels, state: State, plan: Plan, extra: Any, chosen: int, number: int, moves: Moves, rows: np.ndarray,
    features: np.ndarray, size: int,
) -> int:  # fmt: skip
    """Add a row for each move on offer in the game of this `number`, if there is room. Returns the new size either way.

    A `chosen` move that is not on offer gets a row too.
    """
    count = game.every_move(state, plan, moves)
    if chosen != NO_MOVE and chosen not in moves[:count]:
        moves[count] = chosen
        count += 1
    if size + count <= len(rows):
        game.annotate(state, extra, moves[:count], rows[size : size + count], features[size : size + count])
        for i in range(count):
            row = rows[size + i]
            row.move, row.game, row.chosen = moves[i], number, moves[i] == chosen
    return size + count


@inlined
def tabulate(
    game: Kernels, state: State, deals: np.ndarray, plan: Plan, extra: Any, made: Moves, lengths: np.ndarray,
    moves: Moves, rows: np.ndarray, features: np.ndarray,
) -> int:  # fmt: skip
    """Follow the moves that were `made`, and count the rows of each step. Fill them in if there is room."""
    size = done = 0
    for number in range(len(deals)):
        game.start(state, deals[number], plan)
        for step in range(lengths[number]):
            end = _add_rows(game, state, plan, extra, made[done], number, moves, rows, features, size)
            for row in rows[size:end]:
                row.step = step + 1
            game.make(state, deals[number], made[done])
            size = end
            done += 1
    return size


@inlined
def tabulate_each(
    game: Kernels, states: np.ndarray, numbers: np.ndarray, plan: Plan, extra: Any, moves: Moves, rows: np.ndarray,
    features: np.ndarray,
) -> int:  # fmt: skip
    """The same for one step of those `states` that have these `numbers`."""
    size = 0
    for number in numbers:
        size = _add_rows(game, states[number], plan, extra, NO_MOVE, number, moves, rows, features, size)
    return size


@inlined
def make_each(game: Kernels, states: np.ndarray, deals: np.ndarray, rows: np.ndarray) -> None:
    for row in rows:
        game.make(states[row.game], deals[row.game], int(row.move))


@inlined
def make_and_tabulate(
    game: Kernels, states: np.ndarray, deal: Deal, plans: Any, extra: Any, move: int, moves: Moves, rows: np.ndarray,
    features: np.ndarray,
) -> int:  # fmt: skip
    """One step of a Python player, in one call: make a move, unless it is NO_MOVE, and fill in the next ones' rows.

    It takes `states[0]` and `plans[0]`, since Python passes an array several times as fast as a record.
    """
    if move != NO_MOVE:
        game.make(states[0], deal, move)
    return _add_rows(game, states[0], plans[0], extra, NO_MOVE, 0, moves, rows, features, 0)


class Engine:
    """A game's kernels, and the loops over them, as Python calls them."""

    most_moves = 256  # No position has more.

    def __init__(self, title: str, state: np.dtype, kernels: Kernels) -> None:
        self.title, self.state = title, state
        self._source = kernels
        # Numba looks up a module's attributes as it compiles, so the loops call these kernels directly.
        self._game = ModuleType(title)
        vars(self._game).update(kernels._asdict())
        self.kernels = Kernels._make(map(self._compiled, kernels))
        self.play = self._compiled_loop(play)
        self.step_through = self._compiled_loop(step_through)
        self.tally_games = self._compiled_loop(tally_games)
        self.follow = self._compiled_loop(follow)
        self.drop_moves = self._compiled_loop(drop_moves)
        self.play_out_each = self._compiled_loop(play_out_each)
        self.tabulate = self._compiled_loop(tabulate)
        self.tabulate_each = self._compiled_loop(tabulate_each)
        self.make_each = self._compiled_loop(make_each)
        self.make_and_tabulate = self._compiled_loop(make_and_tabulate)

    def _compiled(self, function: Any) -> Callable[..., Any]:
        return kernel(function, title=f"the {self.title} engine")

    def _compiled_loop(self, loop: Callable[..., Any]) -> Callable[..., Any]:
        game = self._game

        def for_this_game(*arguments: Any) -> Any:
            return loop(game, *arguments)

        # The cache and the linker both tell kernels apart by their names.
        for_this_game.__module__, for_this_game.__qualname__ = loop.__module__, f"{loop.__name__} of {self.title}"
        return self._compiled(for_this_game)

    @cached_property
    def playing_at_random(self) -> "Engine":
        """The same game, where a strategy's choice is any one of the moves on offer."""
        game, room_for_moves = self._game, stack_room(self.most_moves)

        @outlined
        def choose(state: State, plan: Plan) -> int:
            moves = room_for_moves()
            size = game.list_moves(state, plan, moves)
            luck = mix(game.random_key(state) + GOLDEN * (1 + game.seed_in(plan)))
            return moves[shift_down(luck, 32) * size >> 32] if size else NO_MOVE

        at_random = self._source._replace(choose=choose, play_out=playing_out(choose, game.make, game.score))
        return Engine(f"random {self.title}", self.state, at_random)

    def new_states(self, count: int) -> np.ndarray:
        return np.zeros(count, self.state)

    def room_for_moves(self) -> Moves:
        return np.empty(self.most_moves, dtype=np.int64)

    def moves(self, state: State, plan: Plan) -> list[int]:
        moves = self.room_for_moves()
        return moves[: self.kernels.list_moves(state, plan, moves)].tolist()

    def every_move(self, state: State, plan: Plan) -> list[int]:
        moves = self.room_for_moves()
        return moves[: self.kernels.every_move(state, plan, moves)].tolist()

    def legal_moves(self, state: State, plan: Plan) -> list[int]:
        moves = self.room_for_moves()
        return moves[: self.kernels.legal_moves(state, plan, moves)].tolist()

    def candidates(self, state: State, plan: Plan, previous: int) -> list[int]:
        moves = self.room_for_moves()
        return moves[: self.kernels.candidates(state, plan, previous, moves)].tolist()
