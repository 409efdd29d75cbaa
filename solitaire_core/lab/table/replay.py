"""One deal, move by move.

Every study's report shows two replays. So that it need not load the whole lab for them, the solvers, the hints and
the learned player are imported where they are used.
"""

from dataclasses import dataclass, field, replace
from itertools import zip_longest

import pandas as pd

from solitaire_core.engine.loops import Deal
from solitaire_core.errors import InputError, counted, one_of, whole_number
from solitaire_core.files import reading, writing
from solitaire_core.games.deal_files import DealsLike, one_deal
from solitaire_core.games.game import Game, takes_a_game
from solitaire_core.lab.table.record import GameRecord, record_game, steps_of, title_of
from solitaire_core.lab.table.viewer import for_notebook, page, transcript
from solitaire_core.playing.agents import HINT_SAMPLES, KNEW_ALL, Agent
from solitaire_core.playing.choosing import agent_for, naming_the_deal, playing
from solitaire_core.playing.simulate import Strategies, named_strategies, one_strategy
from solitaire_core.strategies.catalogue import LEARNED
from solitaire_core.strategies.parsing import StrategyLike

_GUESSES = 100  # So many guesses at the cards that are about to show give a smooth curve.


def _with_its_mistake(agent: Agent, name: str, deal: Deal) -> GameRecord:
    from solitaire_core.lab.solving import solve
    from solitaire_core.lab.solving.registry import solver_for

    record = record_game(agent, name, deal)
    if not (solver_for(agent.game) and (mistake := solve.find_fatal_move(agent, deal))):
        return record
    no_fatal_move = {
        solve.STOPPED: "It could still be won from here.",
        solve.UNDECIDED: "The solver could not tell where it was lost.",
    }
    blame = no_fatal_move.get(mistake.rule, f"Step {mistake.step} threw it away.")
    ending = f"{record.ending} With all cards known, the deal was winnable. {blame}"
    return replace(record, ending=ending, mistake=mistake.step)


def _solved(game: Game, deal: Deal, budget: int | None) -> GameRecord:
    from solitaire_core.lab.solving import solve

    solver = solve.solver_of(game, budget)
    solution, score = solve.solve_deal(game, solver, deal)
    moves = solve.short_line(game, solver, solution, game.opening(deal), deal)
    steps = steps_of(game, deal, [(move, "solver", []) for move in moves])
    ending = f"The solver's verdict: {solve.VERDICTS[solution.won]}."
    ending += f" This line ends with {counted(score, game.score_name)}." if solution.moves else ""
    return GameRecord("solver", game.view.suits, game.strategy(), KNEW_ALL, steps, score, bool(solution.won), ending)


@dataclass(frozen=True, repr=False)
class Replay:
    """One deal as it was played, from `sc.replay`. In Jupyter it shows as a viewer.

    `print(shown)` gives the moves as text, `shown.steps` as a DataFrame, and `shown.save("game.html")` as a page.
    """

    game: Game
    title: str
    cards: list[str]
    _lines: list[GameRecord] = field(compare=False)  # Each strategy's line of play.

    @property
    def steps(self) -> pd.DataFrame:
        rows = [
            (record.name, number, step.text, step.rule, step.others, number == record.mistake)
            for record in self._lines
            for number, step in enumerate(record.steps[1:], 1)
        ]
        return pd.DataFrame(rows, columns=["strategy", "step", "move", "rule", "other_rules", "threw_it_away"])

    @property
    def results(self) -> pd.DataFrame:
        rows = [(record.name, record.won, record.score, record.knew, record.ending) for record in self._lines]
        return pd.DataFrame(rows, columns=["strategy", "won", "score", "knew", "ending"])

    @property
    def parting_step(self) -> int | None:
        """The first step at which the strategies differ."""
        steps = zip_longest(*([step.move for step in record.steps] for record in self._lines))
        return next((number for number, moves in enumerate(steps) if len(set(moves)) > 1), None)

    def hints(
        self,
        step: int,
        strategy: str | None = None,
        *,
        samples: int = HINT_SAMPLES,
        seed: int = 0,
        judge: StrategyLike = None,
    ) -> pd.DataFrame:
        """The moves that could have been made as this step, by what had been seen until then.

        The chances are those of the strategy that played, or of another one given as `judge`, such as "learned".
        """
        from solitaire_core.lab.table import hints

        records = {record.name: record for record in self._lines}
        record = self._lines[0] if strategy is None else records[one_of("strategy", strategy, records)]
        before = record.steps[whole_number("The step", step, 1, len(record.steps)) - 1]
        playing_on = record.strategy if judge is None else one_strategy(self.game, judge)
        return hints.hints_for(agent_for(self.game, playing_on), before.state, samples, seed)

    def chances(self, judge: StrategyLike = LEARNED) -> pd.DataFrame:
        """After each step, a learned player's estimate of its chance of winning from there."""
        from solitaire_core.lab.learning.player import Judge, learned_judge
        from solitaire_core.lab.table import hints

        learned = Judge(self.game, learned_judge(self.game, judge))
        tables = {}
        for record in self._lines:
            states = [step.state for step in record.steps]
            rules = [step.rule for step in record.steps[1:]]
            tables[record.name] = hints.judged(learned, states, rules, record.won, _GUESSES)
        return pd.concat(tables, names=["strategy"]).reset_index("strategy").reset_index(drop=True)

    def save(self, path: reading.FilePath) -> None:
        """Write the viewer as one HTML file that needs no network."""
        writing.check_ending(path, "a web page", ".html")
        writing.write_page(path, self._page(), "replay")

    def _page(self) -> bytes:
        return page(self.title, self._lines, self.parting_step).encode()

    def _repr_html_(self) -> str:
        return for_notebook(self.title, self._lines, self.parting_step)

    def __repr__(self) -> str:
        return "\n".join([self.title, *(f"{record.name}: {record.ending}" for record in self._lines)])

    def __str__(self) -> str:
        return transcript(self.title, self._lines, self.parting_step)


@takes_a_game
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

        shown = sc.replay(sc.Klondike(), "tuned", deal=17)

    A dict of strategies is shown side by side. `solution=True` adds the solver's line.
    If a lost deal was winnable, the solver marks the move that threw it away, unless `find_mistake` is off.
    """
    chosen = one_deal(game, deal, seed)
    cards = chosen.cards(game.deck)[0]
    players = {} if solution and strategies is None else named_strategies(game, strategies)
    if len(players) + solution > 4:
        raise InputError("A replay shows at most four players side by side.")
    record = _with_its_mistake if find_mistake else record_game
    with naming_the_deal(chosen, game), playing(players.values()):
        records = [record(agent_for(game, strategy), name, cards) for name, strategy in players.items()]
    records += [_solved(game, cards, budget)] if solution else []
    return Replay(game, title_of(game, chosen), game.deck.decode(cards), records)
