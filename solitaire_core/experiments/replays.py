"""One deal, move by move."""

from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np
import pandas as pd

from solitaire_core.engine.cards import STANDARD_DECK
from solitaire_core.engine.choices import NO_MOVE, move_in, position_in
from solitaire_core.engine.compiling import Record
from solitaire_core.errors import InputError, one_of, whole_number
from solitaire_core.experiments import hinting, solving
from solitaire_core.experiments.simulation import Strategies, named_strategies
from solitaire_core.files import reading, writing
from solitaire_core.games.base import Game, Pile, check_game
from solitaire_core.games.deal_files import DealsLike, one_deal
from solitaire_core.playing.turns import play_through
from solitaire_core.strategies.strategy import KNEW_ALL, Strategy
from solitaire_core.viewer import html

STOPPED, UNDECIDED = "(stopped too soon)", "(solver undecided)"
_MISTAKE_BUDGET_SHARE = 4  # a search for the fatal move solves several positions


class Step(NamedTuple):
    text: str
    rule: str  # what decided
    others: list[str]  # the other rules that had a move
    moved: list[str]
    move: int
    state: Record  # after the move
    piles: list[Pile]


class Mistake(NamedTuple):
    step: int | None  # the last one that began in a winnable position
    rule: str


@dataclass(frozen=True)
class Line:
    """How one player played the deal. Step 0 is the opening layout."""

    name: str
    suits: bool  # whether the cards are standard ones, not letters
    strategy: Strategy
    knew: str
    steps: list[Step]
    score: int
    won: bool
    ending: str
    mistake: int | None = None


def rule_name(strategy: Strategy, choice: int) -> str:
    position = position_in(choice)
    if choice != NO_MOVE and position < len(strategy.rules):
        return strategy.rules[position].name
    return "(no rule)" if strategy.rules else "highest value"


def _decider(strategy: Strategy, choice: int, move: int) -> str:
    rule = rule_name(strategy, choice)
    return rule if move == move_in(choice) else f"look-ahead, over {rule}"


def find_fatal_move(game: Game, strategy: Strategy, deal: np.ndarray) -> Mistake | None:
    """For a lost deal that was winnable, the move after which it no longer was."""
    budget = solving.checked_budget(game, None) // _MISTAKE_BUDGET_SHARE
    turns = [(state.copy(), choice, move) for state, choice, move in play_through(game, strategy, deal)]

    def winnable(turn: int) -> bool | None:
        return game.solve(turns[turn][0].copy(), deal, budget).won

    if game.engine.kernels.score(turns[-1][0]) == game.winning_score or not winnable(0):
        return None
    alive, dead, proved = 0, len(turns), True  # a lost position stays lost, so bisection finds the edge
    while dead - alive > 1:
        middle = (alive + dead) // 2
        verdict = winnable(middle)
        alive, dead, proved = (middle, dead, proved) if verdict else (alive, middle, verdict is not None)
    if not proved or dead == len(turns):
        return Mistake(None, STOPPED if proved else UNDECIDED)
    return Mistake(dead, _decider(strategy, *turns[alive][1:]))


def _steps(game: Game, deal: np.ndarray, state: Record, moves: list[tuple[int, str, list[str]]]) -> list[Step]:
    steps = [Step("The opening layout", "", [], [], NO_MOVE, state.copy(), game.piles(state))]
    for move, rule, others in moves:
        game.engine.kernels.make(state, deal, move)
        text, moved = game.narrate(steps[-1].state, move, state)
        steps.append(Step(text, rule, others, moved, move, state.copy(), game.piles(state)))
    return steps


def _played(game: Game, name: str, strategy: Strategy, deal: np.ndarray, find_mistake: bool) -> Line:
    player, moves = game.engine.kernels, []
    alone = {rule.name: game.plan(Strategy((rule,))) for rule in strategy.rules}
    for state, choice, move in play_through(game, strategy, deal):
        if move != NO_MOVE:
            rule = _decider(strategy, choice, move)
            able = [other for other, plan in alone.items() if position_in(player.choose(state.copy(), plan)) == 0]
            moves.append((move, rule, [other for other in able if other != rule]))
    steps = _steps(game, deal, game.engine.opening(deal, game.plan(strategy)), moves)
    score = int(player.score(steps[-1].state))
    won = score == game.winning_score
    ending = f"{'Won' if won else 'Lost'}, with {score} {game.score_name}."
    ending += "" if won else f" {game.why_lost(steps[-1].state)}"
    mistake = find_fatal_move(game, strategy, deal) if find_mistake and game.default_budget else None
    if mistake:
        blame = {STOPPED: "It could still be won from here.", UNDECIDED: "The solver could not tell where it was lost."}
        ending += " With all cards known, the deal was winnable. "
        ending += blame.get(mistake.rule, f"Step {mistake.step} threw it away.")
    return Line(
        name,
        game.deck is STANDARD_DECK,
        strategy,
        game.knew(strategy),
        steps,
        score,
        won,
        ending,
        mistake.step if mistake else None,
    )


def _solved(game: Game, deal: np.ndarray, budget: int | None) -> Line:
    strategy = game.strategy()
    solution, score = solving.solve_deal(game, deal, game.plan(strategy), solving.checked_budget(game, budget))
    opening = game.engine.opening(deal, game.plan(strategy))
    steps = _steps(game, deal, opening, [(move, "solver", []) for move in solution.moves])
    ending = f"The solver's verdict: {solving.VERDICTS[solution.won]}."
    ending += f" This line ends with {score} {game.score_name}." if solution.moves else ""
    return Line("solver", game.deck is STANDARD_DECK, strategy, KNEW_ALL, steps, score, bool(solution.won), ending)


def _table_text(piles: list[Pile]) -> list[str]:
    def cards(pile: Pile) -> str:
        if not (pile.dx or pile.dy) and len(pile.cards) > 1:
            return pile.cards[-1] or f"{len(pile.cards)} cards"
        return " ".join(card or "??" for card in pile.cards) or "-"

    return [f"  {pile.name:>10}  {cards(pile)}" for pile in piles if pile.name]


@dataclass(frozen=True, repr=False)
class Replay:
    """In Jupyter it shows as a viewer. `print` gives the moves as text, and `steps` as a DataFrame."""

    game: Game
    title: str
    cards: list[str]
    _lines: list[Line] = field(compare=False)

    @property
    def steps(self) -> pd.DataFrame:
        rows = [
            (line.name, number, step.text, step.rule, step.others, number == line.mistake)
            for line in self._lines
            for number, step in enumerate(line.steps[1:], 1)
        ]
        return pd.DataFrame(rows, columns=["strategy", "step", "move", "rule", "other_rules", "threw_it_away"])

    @property
    def results(self) -> pd.DataFrame:
        rows = [(line.name, line.won, line.score, line.knew, line.ending) for line in self._lines]
        return pd.DataFrame(rows, columns=["strategy", "won", "score", "knew", "ending"])

    @property
    def parting_step(self) -> int | None:
        """The first step at which the strategies differ."""
        moves = [[step.move for step in line.steps] for line in self._lines]
        if all(each == moves[0] for each in moves):
            return None
        return next(i for i in count(1) if any(each[i : i + 1] != moves[0][i : i + 1] for each in moves))

    def hints(
        self, step: int, strategy: str | None = None, *, samples: int = hinting.DEFAULT_SAMPLES, seed: int = 0
    ) -> pd.DataFrame:
        """The moves that could have been made as this step, by what had been seen until then."""
        lines = {line.name: line for line in self._lines}
        line = self._lines[0] if strategy is None else lines[one_of("strategy", strategy, lines)]
        before = line.steps[whole_number("The step", step, 1, len(line.steps)) - 1]
        return hinting.hints_for(self.game, line.strategy, before.state, samples, seed)

    def save(self, path: reading.FilePath) -> None:
        """Write the viewer as one HTML file that needs no network."""
        with writing.replacing(path, earlier_output=html.OPENING) as file:
            file.write(self._page())

    def _page(self) -> bytes:
        return html.page(self.title, self._lines, self.parting_step).encode()

    def _repr_html_(self) -> str:
        return html.for_notebook(self.title, self._lines, self.parting_step)

    def __repr__(self) -> str:
        return "\n".join([self.title, *(f"{line.name}: {line.ending}" for line in self._lines)])

    def __str__(self) -> str:
        text = [self.title]
        for line in self._lines:
            text += ["", f"{line.name}, knowing {line.knew}", *_table_text(line.steps[0].piles), ""]
            for number, step in enumerate(line.steps[1:], 1):
                mark = "  <- this threw the deal away" if number == line.mistake else ""
                text.append(f"{number:4}  {step.text}  [{step.rule}]{mark}")
            text += ["", *_table_text(line.steps[-1].piles), "", line.ending]
        return "\n".join(text + ["", f"They part at step {self.parting_step}."] * bool(self.parting_step))


def replay(
    game: Game,
    strategies: Strategies = None,
    deal: int | DealsLike = 0,
    *,
    seed: int = 0,
    solution: bool = False,
    budget: int | None = None,
    find_mistake: bool = True,
) -> Replay:
    """Play one deal, given as an index of the seed's deals or as cards, and keep every step.

    A dict of strategies is shown side by side. `solution=True` adds the solver's line.
    If a lost deal was winnable, the solver marks the move that threw it away, unless `find_mistake` is off.
    """
    check_game(game)
    chosen = one_deal(game, deal, seed)
    cards = chosen.cards(game.deck)[0]
    players = {} if solution and strategies is None else named_strategies(game, strategies)
    if len(players) + solution > 4:
        raise InputError("A replay shows at most four players side by side.")
    lines = [_played(game, name, strategy, cards, find_mistake) for name, strategy in players.items()]
    lines += [_solved(game, cards, budget)] if solution else []
    which = "your deal" if chosen.seed is None else f"deal {chosen.first} of seed {chosen.seed}"
    return Replay(game, f"{game}: {which}", game.deck.decode(cards), lines)
