"""The learned player, which finds the best line of moves up to each unseen card and follows it."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from solitaire_core.engine.compiling import Record
from solitaire_core.engine.loops import NO_MOVE, Deal, State
from solitaire_core.errors import InputError
from solitaire_core.games.game import Game
from solitaire_core.lab.learning.gradients import EXAMPLE, Hyperparameters
from solitaire_core.lab.learning.klondike import kernels
from solitaire_core.lab.learning.klondike.examples import FEW_PASSES, MANY_PASSES
from solitaire_core.lab.learning.network import SCORING, WINNING, Network
from solitaire_core.lab.learning.weights import Learned, Training
from solitaire_core.playing.agents import KNEW_SEEN, Agent, Decision, Ratings, as_bytes, key_of
from solitaire_core.playing.position import guess
from solitaire_core.stats.objectives import WIN_RATE
from solitaire_core.strategies.catalogue import LEARNED, UNLIMITED
from solitaire_core.strategies.parsing import StrategyLike
from solitaire_core.strategies.strategy import Order, Strategy

_WIDTH, TRAINING_WIDTH = 16, 4  # The beam's width, in play and in training.
_MOST_ESTIMATES, _MOST_PLAY_OUTS = 64, 400  # A hint spends at most this many on each move.


def aim_of(objective: str) -> int:
    return WINNING if objective == WIN_RATE.name else SCORING


def hyperparameters_of(game: Game) -> Hyperparameters:
    return MANY_PASSES if game.most_passes == UNLIMITED else FEW_PASSES


def new_workspace(game: Game, training: Training, aim: int, width: int, onward_width: int) -> Record:
    workspace = np.zeros(1, kernels.WORKSPACE)[0]
    workspace["td_lambda"] = hyperparameters_of(game).td_lambda
    workspace["estimates_the_rest"] = training.estimates_the_rest
    for search, its_width in ((workspace["search"], width), (workspace["onward"], onward_width)):
        search["aim"], search["width"] = aim, its_width
    return workspace


def play_deals(
    game: Game, network: Network, workspace: Record, deals: np.ndarray, room: int
) -> tuple[np.ndarray, np.ndarray]:
    """The scores, and as many examples to learn from as there is `room` for."""
    scores = np.empty(len(deals), np.int8)
    examples = np.empty(room, EXAMPLE)
    state = game.engine.new_states(1)[0]
    size = kernels.play(state, deals, game.plan(Order(())), network, workspace, scores, examples)
    return scores, examples[:size]


def _key(state: State, seed: int) -> int:
    return key_of(as_bytes(state) + f"judge {seed}".encode())


class LearnedAgent(Agent):
    knew, width = KNEW_SEEN, _WIDTH

    def __init__(self, game: Game, strategy: Strategy, learned: Learned) -> None:
        super().__init__(game, strategy)
        self.learned, self.training = learned, learned.training
        self.seconds_a_game = 3e-3 + 2e-4 * strategy.effort
        self.usual_games = 200 if strategy.effort else 2000
        self._due: list[int] = []  # the rest of the line, the last move first

    @cached_property
    def _workspace(self) -> Record:
        """Look-ahead's lines and their beams each grow as the root of the effort, so the time grows as the effort."""
        root = math.isqrt(self.strategy.effort)
        aim = aim_of(self.strategy.objective or self.training.origin.objective)
        workspace = new_workspace(self.game, self.training, aim, self.width, max(root // 5, 2))
        workspace["lines"], workspace["seed"] = max(root * 2 // 5, 2) if root else 0, self.strategy.seed
        return workspace

    def _find_line(self, state: State) -> np.ndarray:
        kernels.find_line(state, self.training.network, self._workspace.base)
        line = self._workspace["line"]
        return line["moves"][: line["size"]].copy()

    def decide(self, state: State, previous_move: int) -> Decision:
        overruled_by = ""
        if not self._due or previous_move == NO_MOVE:
            self._due = self._find_line(state).tolist()[::-1]
            overruled_by = "look-ahead" if self._workspace["was_overruled"] else ""
        return Decision(self._due.pop() if self._due else NO_MOVE, LEARNED, overruled_by)

    def why_it_stopped(self, state: State) -> str:
        return "It found no line of moves that would show another card, or put one more up."

    def scores(self, deals: np.ndarray) -> np.ndarray:
        return play_deals(self.game, self.training.network, self._workspace, deals, 0)[0]

    def _guesses(self, state: State, samples: int, seed: int) -> Iterator[tuple[State, Deal]]:
        key = _key(state, seed)
        return (guess(self.game, state, key ^ sample)[:2] for sample in range(samples))

    def _own_move(self, state: State, seed: int) -> int:
        """It searches through known cards only.

        Where that finds no line, this is its commonest move when the rest are guessed.
        """
        if (move := self.decide(state, NO_MOVE).move) != NO_MOVE:
            return move
        votes = Counter(self.decide(each, NO_MOVE).move for each, _ in self._guesses(state, _MOST_ESTIMATES, seed))
        del votes[NO_MOVE]
        return max(votes, key=votes.__getitem__, default=NO_MOVE)

    def _wins_after(self, move: int, state: State, deal: Deal) -> bool:
        engine = self.game.engine
        engine.kernels.make(state, deal, move)
        while len(moves := self._find_line(state)):
            engine.follow(state, deal, moves)
        return self.game.is_won(engine.kernels.score(state))

    def rate_moves(self, state: State, samples: int, seed: int) -> Ratings:
        """Rate the moves by the network's estimates where those hold, and elsewhere by playing to the end."""
        own = self._own_move(state, seed)
        moves = self.game.engine.moves(state, self.game.plan(Order(())))
        if own not in (*moves, NO_MOVE):
            moves.append(own)
        if kernels.can_estimate(state):
            judge = Judge(self.game, self.learned)
            samples = min(samples, _MOST_ESTIMATES)
            chances = judge.chances_after(state, moves, samples, seed, lines_ahead=1)
            return Ratings(dict(zip(moves, chances, strict=True)), own, are_chances=True)
        plain = LearnedAgent(self.game, self.learned, self.learned)
        samples = min(samples, _MOST_PLAY_OUTS)
        wins = {
            move: [plain._wins_after(move, *each) for each in self._guesses(state, samples, seed)] for move in moves
        }
        return Ratings({move: np.array(won) for move, won in wins.items()}, own)


class Judge(LearnedAgent):
    """It estimates the chance of winning from any state, if it were to play on."""

    width = TRAINING_WIDTH  # The network's estimates were fitted to games that were played at this width.

    def __init__(self, game: Game, learned: Learned) -> None:
        super().__init__(game, learned, learned)

    def chances_after(
        self, state: State, moves: list[int], samples: int, seed: int = 0, lines_ahead: int = 0
    ) -> np.ndarray:
        """A row for each move, with a chance for each guess at the unseen cards.

        Following its own play for some `lines_ahead` first, each to a guessed card, is slower and more exact.
        """
        states = self.game.engine.new_states(2)
        deal = np.zeros(128, np.int8)
        chances = np.empty((len(moves), samples))
        states[0] = state
        codes = np.array(moves, np.int64)
        key = _key(state, seed)
        kernels.judge(states, deal, self.training.network, self._workspace.base, codes, key, lines_ahead, chances)
        return chances

    def chance(self, state: State, samples: int) -> float:
        return float(self.chances_after(state, [NO_MOVE], samples).mean())


def learned_judge(game: Game, given: StrategyLike) -> Learned:
    if not isinstance(judge := game.strategy(given), Learned):
        raise InputError("The judge must be a learned player, without look-ahead: learned, or a weights file.")
    return judge
