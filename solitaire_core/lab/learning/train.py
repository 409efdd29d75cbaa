"""Training a learned player on its own games."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from solitaire_core.engine.deals import MOST_GAMES, SeededDeals
from solitaire_core.errors import InputError, explain_interrupt, phrased, warn, whole_number
from solitaire_core.files import reading, writing
from solitaire_core.games.game import Game, takes_a_game
from solitaire_core.lab.learning import gradients as training
from solitaire_core.lab.learning.klondike.patterns import ROWS
from solitaire_core.lab.learning.network import copy_of
from solitaire_core.lab.learning.player import TRAINING_WIDTH, aim_of, hyperparameters_of, new_workspace, play_deals
from solitaire_core.lab.learning.weights import ROUND, Learned, Origin, Training, check_learns, read_learned
from solitaire_core.playing.workers import Caller, Threads, progress_bar
from solitaire_core.stats.objectives import MEAN_SCORE
from solitaire_core.strategies.parsing import typed_path

USUAL_GAMES = 100_000
FIRST_DEAL = 10**15  # far beyond the deals of `simulate` and of any study
_ROUND, _CHUNK, _ROOM = 128, 4, 1500  # games in a round and in a task, and the examples of a task
_FIRST_RATE = 0.004
_SAVE_SECONDS = 60

Experience = tuple[np.ndarray, np.ndarray]  # scores, and examples


def _play(game: Game, so_far: Training, deals: SeededDeals) -> Experience:
    workspace = new_workspace(game, so_far, aim_of(so_far.origin.objective), TRAINING_WIDTH, TRAINING_WIDTH)
    return play_deals(game, so_far.network, workspace, deals.cards(game.deck), _ROOM)


class Trainer:
    def __init__(self, game: Game, begun: Training, path: Path | None) -> None:
        self.game, self.begun, self.origin, self.path = game, begun, begun.origin, path
        self.network = copy_of(begun.network)
        self.rounds = begun.rounds.tolist()
        self.optimizer = training.new_optimizer(self.network, begun.uses)
        self.played = self.saved = int(begun.rounds["games"].sum())  # the games so far, and those that the file holds

    def save(self) -> None:
        if self.path:
            with writing.replacing(self.path) as file:
                file.write(self.packed())
        self.saved = self.played

    def packed(self) -> bytes:
        rounds = np.array(self.rounds, ROUND)
        return self.begun._replace(network=self.network, uses=self.optimizer["uses"], rounds=rounds).packed()

    def _rounds_of_play(self, games: int, threads: Threads | Caller) -> Iterator[list[Any]]:
        """A round is played while the last is learned. Its network is fixed, so timing cannot change the result."""
        playing: deque[list[Any]] = deque()
        for start in range(self.played, games, _ROUND):
            deals = SeededDeals(min(_ROUND, games - start), self.origin.seed, FIRST_DEAL + start)
            task = partial(_play, self.game, self.begun._replace(network=copy_of(self.network)))
            parts = (deals.part(first, first + _CHUNK) for first in range(0, deals.count, _CHUNK))
            playing.append([threads.submit(partial(task, part)) for part in parts])
            if len(playing) > 1:
                yield playing.popleft()
        yield from playing

    def run(self, games: int, threads: Threads | Caller) -> Iterator[int]:
        """Learn until so many games are played in all, at a rate that falls to nothing. Yields each round's games."""
        aim = aim_of(self.origin.objective)
        hyperparameters = hyperparameters_of(self.game)
        for tasks in self._rounds_of_play(games, threads):
            scores, examples = map(np.concatenate, zip(*map(threads.awaited, tasks), strict=True))
            random = np.random.default_rng([self.origin.seed, self.played])
            starts = random.permutation(np.flatnonzero(examples["group"]))
            rate = _FIRST_RATE * (1 - self.played / games)
            training.learn(self.network, self.optimizer, examples, starts, aim, hyperparameters, rate)
            self.rounds.append((len(scores), np.sum(self.game.is_won(scores)), scores.sum()))
            self.played += len(scores)
            yield len(scores)


def _begun(game: Game, origin: Origin, out: Path | None) -> Training:
    """The training in `out`, or a new one."""
    if not (out and reading.is_file(out) and out.stat().st_size):
        network = training.untrained_network(ROWS, np.random.default_rng(origin.seed))
        return Training(origin, network, np.zeros(ROWS), np.zeros(0, ROUND), origin.objective == MEAN_SCORE.name)
    advice = f"Give another file as {phrased('out=', '--out')}"
    try:
        stored = read_learned(game, out, str(out)).training
    except InputError as error:
        raise InputError(f"{str(error).partition(' Train one')[0]} {advice}.") from None
    if stored.origin.variant != origin.variant:
        raise InputError(f"{out} was trained with other house rules. {advice}.")
    if stored.origin != origin:
        settings = f"the objective {stored.origin.objective} and seed {stored.origin.seed}"
        raise InputError(f"{out} was trained with {settings}. {advice}, or those settings to go on.")
    return stored


def _train(trainer: Trainer, games: int, workers: int | None) -> None:
    # This thread learns while the others play, so a single worker has to be this thread.
    threads = Caller() if workers == 1 else Threads(workers)
    with closing(threads), progress_bar(games, "games", "training", trainer.played) as bar:
        try:
            trainer.save()  # Saving now shows at once if the path cannot be written.
            saved_at = time.monotonic()
            for played in trainer.run(games, threads):
                recent = np.sum(trainer.rounds[-20:], axis=0)
                bar.set_postfix_str(f"winning {recent[1] / recent[0]:.0%}", refresh=False)
                bar.update(played)
                if time.monotonic() > saved_at + _SAVE_SECONDS:
                    trainer.save()
                    saved_at = time.monotonic()
        finally:
            try:
                trainer.save()
            except KeyboardInterrupt:  # People often press Ctrl-C twice, and the second stops the save.
                trainer.save()


@takes_a_game
def train(
    game: Game,
    games: int = USUAL_GAMES,
    *,
    out: reading.FilePath | None = None,
    objective: str = "win_rate",
    seed: int = 0,
    workers: int | None = None,
) -> Learned:
    """Train a learned player from nothing, and return it as a strategy. Its `curve` shows how it learned.

        mine = sc.train(sc.Klondike(draw=2), games=100_000, out="mine.npz")

    With a file as `out`, the weights are kept there, the same call resumes, and more `games` train on.
    Without one, an interrupt returns the player as it then is.
    """
    check_learns(game)
    games = whole_number("The number of games", games, 1, MOST_GAMES)
    origin = Origin(game.name, game.variant, game.objective_name(objective), whole_number("The seed", seed))
    path = None if out is None else Path(out).expanduser()
    name = "trained" if out is None else typed_path(game, out)
    if out is not None and name != str(out):
        warn(f"{out} is also the name of a shipped strategy. To play these weights, write {name}")
    with writing.only_writer(path) if path else nullcontext():
        trainer = Trainer(game, _begun(game, origin, path), path)
        try:
            if trainer.played < games:
                _train(trainer, games, workers)
        except KeyboardInterrupt as interrupt:
            if path:
                kept = f"What it has learned is kept in {path}."
                if lost := trainer.played - trainer.saved:
                    kept = f"The last {lost:,} games were not saved, so {path} holds {trainer.saved:,}."
                resume = phrased("Make the same call to resume.", "Run the same command to resume.")
                explain_interrupt(interrupt, f"{kept} {resume}")
                raise
            warn(f"Interrupted. This is the player after {trainer.played:,} games.")
    return Learned(trainer.packed(), name, name=name)
