"""Keeping hints on a way that leads somewhere: to an unseen card, or else to the best score that is left.

A hint knows nothing of the hints before it, yet following one after another must not go round in a circle. So while
the strategy's own play gets on, a hint keeps to it. Elsewhere a hint starts a *shortest* line to something that
cannot be undone, and the next hint finds a shorter one. The solver's line would not do, since it changes at each move.
Only where the shortest line is out of reach does a hint take the solver's, and that one is spelt out and kept.

Unseen cards are only ever guessed, and every line ends at the first of them that shows.
"""

import re
from collections import deque
from collections.abc import Callable, Collection, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from solitaire_core.engine.loops import NO_MOVE, State
from solitaire_core.errors import counted
from solitaire_core.lab.solving.solve import short_line, solve_from
from solitaire_core.lab.solving.solver import Solver
from solitaire_core.playing.agents import Agent, Ratings, key_of
from solitaire_core.playing.circles import Trail, layout_of
from solitaire_core.playing.move_tables import MoveTables
from solitaire_core.playing.position import Position, guess
from solitaire_core.strategies.catalogue import UNLIMITED
from solitaire_core.strategies.planner import Planner

_MOST_POSITIONS = 4000  # A search in Python takes a few seconds for so many.
_BUDGET_SHARE = 20  # The solver may be asked about many positions, and gets this part of its budget for each.
_MOVES_TOLD = 8
_UNDECIDED = "No way on was found, but the search could not rule one out."
# By game and position, the rest of a line that a hint began. It is kept in words, since twins get their numbers by
# the order in which they show, and a typed position does not tell that.
_kept: dict[tuple[str, ...], list[str]] = {}


class WayOn(NamedTuple):
    """Some of the rated `moves` get on, or a `line` of legal moves does, or the strategy's `plan`; or none of these."""

    moves: Collection[int] = ()
    line: Sequence[int] = ()
    plan: Sequence[int] = ()  # the strategy's own line, if it plans several moves at once
    wins: bool = False  # The line is sure to lead to a win.
    handed_back: State | None = None  # where the strategy takes over from a line that ends at an unseen card
    leads_nowhere: bool = False  # It is proved that no move gains anything.
    stops: bool = False  # The game is lost, and every move on offer would make its score worse.
    words: str = ""


_Route = tuple[State, int]  # Where a move leads if the strategy plays on, and how many moves were not on offer.


class Guide:
    """It finds the way on from one position, in a game that has a solver."""

    def __init__(self, agent: Agent, solver: Solver, state: State) -> None:
        self.agent, self.game, self.solver = agent, agent.game, solver
        self.context, self.kernels = MoveTables(agent.game), agent.game.engine.kernels
        self.quick_solver = solver._replace(budget=solver.budget // _BUDGET_SHARE)
        self.typed = state
        self.start, self.deal, self.unseen = guess(self.game, state, key_of(self.game.view.write(state).encode()))
        dealing = {kind for pile in self.game.view.piles(state) for kind in pile.kinds}
        self.endless_kinds = dealing if self.game.most_passes == UNLIMITED else set()

    def _after(self, state: State, move: int) -> State:
        after = state.copy()
        self.kernels.make(after, self.deal, move)
        return after

    def _legal_moves(self, state: State) -> list[int]:
        return self.game.engine.legal_moves(state, self.context.plan)

    def _is_as_good(self, score: int, other: int) -> bool:
        return self.game.is_won(score) or (score >= other if self.game.higher_is_better else score <= other)

    def _wins_or_shows_a_card(self, state: State) -> bool:
        if self.game.is_won(self.kernels.score(state)):
            return True
        # A single unseen card is as good as known.
        return self.unseen > 1 and self.kernels.guess_unseen(state.copy(), 0, self.deal.copy()) < self.unseen

    def _can_show_a_card(self, state: State) -> bool | None:
        return self.solver.can_show_a_card(state.copy(), self.deal, self.quick_solver.budget)

    def _route(self, move: int) -> _Route:
        """The strategy decides afresh at each step, as it would in the next hint."""
        state, trail = self.start, Trail(self.game)
        position = Position(self.context, state)
        while move != NO_MOVE:
            trail.add(position, move)
            state = self._after(state, move)
            position = Position(self.context, state)
            if self._wins_or_shows_a_card(state) or trail.comes_back_to(position):
                break
            move = self.agent.decide(state.copy(), NO_MOVE).move
        return state, trail.detours

    def _can_be_undone(self, state: State, move: int, after: State) -> bool:
        (made,), _ = self.context.of_moves(state, [move])
        if self.context.kinds[made["kind"]] in self.endless_kinds:
            return True
        replies, _ = self.context.of_moves(after, self._legal_moves(after))
        before = layout_of(self.game, state)
        same_card = replies["move"][replies["subject"] == made["subject"]]
        return any(layout_of(self.game, self._after(after, reply)) == before for reply in same_card.tolist())

    def _key(self, state: State) -> str:
        """It leaves out the piles' numbers, or free cells alone would swamp the search."""
        return "".join(sorted(re.sub(r"\d+:", ":", line) for line in layout_of(self.game, state)))

    def _shortest_line(
        self, is_there: Callable[[State], bool], is_on_the_way: Callable[[State], bool] | None = None
    ) -> list[int]:
        """A breadth-first search. With `is_on_the_way`, a line may also end at a move that cannot be undone."""
        queue = deque([(self.start, list[int]())])
        seen = {self._key(self.start)}
        while queue and len(seen) < _MOST_POSITIONS:
            state, line = queue.popleft()
            for move in self._legal_moves(state):
                after = self._after(state, move)
                if is_there(after):
                    return [*line, move]
                if (key := self._key(after)) in seen:
                    continue
                seen.add(key)
                if is_on_the_way is None or self._can_be_undone(state, move, after):
                    queue.append((after, [*line, move]))
                elif is_on_the_way(after):
                    return [*line, move]
        return []

    def _states_on(self, line: list[int]) -> list[State]:
        return list(accumulate(line, self._after, initial=self.start))

    def _told(self, line: list[int]) -> list[str]:
        steps = zip(self._states_on(line[:-1]), line, strict=True)
        return [self.game.view.narrate(state, move, None)[0] for state, move in steps]

    def _in_words(self, line: list[int]) -> str:
        return "; ".join(self._told(line))

    def _keep(self, whose: str, line: list[int]) -> list[int]:
        told = self._told(line)
        for made, state in enumerate(self._states_on(line[:-1])):
            _kept[whose, str(self.game), *layout_of(self.game, state)] = told[made:]
        return line

    def _recall(self, whose: str) -> list[int]:
        state, line = self.start, []
        for words in _kept.get((whose, str(self.game), *layout_of(self.game, state)), []):
            moves = {self.game.view.narrate(state, move, None)[0]: move for move in self._legal_moves(state)}
            if words not in moves:  # It moves a card that was only guessed.
                return []
            line.append(moves[words])
            state = self._after(state, line[-1])
        return line

    def _up_to_a_lasting_move(self, line: list[int]) -> list[int]:
        states = self._states_on(line)
        lasting = (i for i, move in enumerate(line) if not self._can_be_undone(states[i], move, states[i + 1]))
        return line[: next(lasting, len(line) - 1) + 1]

    def _to_a_card(self) -> WayOn:
        line = self._shortest_line(self._wins_or_shows_a_card)
        line = line or self._shortest_line(self._wins_or_shows_a_card, lambda state: bool(self._can_show_a_card(state)))
        if not line:
            return WayOn(words=_UNDECIDED)
        words = f"The strategy would turn no more cards, but this line gets on: {self._in_words(line)}."
        # The typed state holds no guess, but then a move of a forgotten card is not legal in it.
        before_the_last = self.typed.copy()
        is_legal = self.game.engine.follow(before_the_last, self.deal, np.array(line[:-1], np.int64)) >= 0
        wins = self.game.is_won(self.kernels.score(self._states_on(line)[-1]))
        return WayOn(line=line, wins=wins, handed_back=before_the_last if is_legal else None, words=words)

    def _to_the_best_score(self, routes: dict[int, _Route], ratings: Ratings) -> WayOn:
        """No unseen card can play a part, so the solver's verdict on any guess at them is the true one."""
        solution, best = solve_from(self.game, self.solver, self.start, self.deal)
        is_proved = solution.won is not None and solution.bound == best
        verdict = "It cannot be won." if solution.won is False else "The solver could not tell if it can be won."

        def is_there(state: State) -> bool:
            return self._is_as_good(self.kernels.score(state), best)

        def is_on_the_way(state: State) -> bool:
            _, score = solve_from(self.game, self.quick_solver, state, self.deal)
            return self._is_as_good(score, best)

        keeping = [move for move in ratings.rewards if is_there(self._after(self.start, move))]
        if is_there(self.start) and solution.won is False and ratings.rewards and not keeping:
            words = f"{verdict} Stop here: no way to a better score was found, and each move makes it worse."
            return WayOn(leads_nowhere=is_proved, stops=True, words=words)
        if is_there(self.start) and is_proved:
            gain = "turn a card or better the score" if self.unseen > 1 else "better the score"
            words = f"Legal moves are left, but they lead nowhere: none can ever {gain}."
            return WayOn(keeping, leads_nowhere=True, words=words)
        if is_there(self.start) and solution.won is None:
            return WayOn(words=_UNDECIDED)
        if is_there(self.start):
            return WayOn(keeping, words=f"{verdict} No way to a better score was found.")
        if moves := _getting_there(routes, ratings.own_move, is_there):
            return WayOn(moves, words=verdict)
        kept = self._recall("solver")
        line = kept or short_line(self.game, self.solver, solution, self.start, self.deal)
        if not kept and self._can_be_undone(self.start, line[0], self._after(self.start, line[0])):
            shortest = self._shortest_line(is_there, is_on_the_way)
            kept = [] if shortest else self._keep("solver", self._up_to_a_lasting_move(line))
            line = kept or shortest
        if solution.won:
            words = "The strategy would lose from here, but the game can be won for certain after this move."
        else:
            words = f"{verdict} This leads to {counted(best, self.game.score_name)}, which the strategy would miss."
        if kept:
            words += f" Make all of these moves before you ask again: {self._in_words(kept)}."
        return WayOn(line=line, wins=bool(solution.won), words=words)

    def planned(self, line_from: Callable[[State], list[int]]) -> WayOn:
        """The planner's line, if it wins or shows a card. It is kept, since a new one might undo it."""
        line = self._recall(str(self.agent.strategy)) or line_from(self.typed)
        states = self._states_on(line)
        if not line or not self._wins_or_shows_a_card(states[-1]):
            return WayOn()
        self._keep(str(self.agent.strategy), line)
        wins = self.game.is_won(self.kernels.score(states[-1]))
        aim = "wins" if wins else "turns a card"
        shown = self._in_words(line[:_MOVES_TOLD]) + ("; and so on" if len(line) > _MOVES_TOLD else "")
        return WayOn(plan=line, wins=wins, words=f"Its plan {aim} in {counted(len(line), 'moves')}: {shown}.")

    def way_on(self, ratings: Ratings) -> WayOn:
        # A planner that found no way on has no route to follow.
        routes = (
            {} if isinstance(self.agent.strategy, Planner) else {move: self._route(move) for move in ratings.rewards}
        )
        if moves := _getting_there(routes, ratings.own_move, self._wins_or_shows_a_card):
            return WayOn(moves)
        if self.unseen > 1 and self._can_show_a_card(self.typed) is not False:
            return self._to_a_card()
        return self._to_the_best_score(routes, ratings)


def _getting_there(routes: dict[int, _Route], own: int, is_there: Callable[[State], bool]) -> list[int]:
    """None may need more detours than the strategy's own move, or it could undo the detour of the hint before."""
    detours = {move: count for move, (end, count) in routes.items() if is_there(end)}
    return [move for move in detours if detours[move] <= detours.get(own, detours[move])]
