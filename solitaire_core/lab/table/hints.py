"""Chances of winning: after each move in a position, and after each step of a game."""

from collections.abc import Collection, Iterable
from functools import partial
from typing import Unpack

import numpy as np
import pandas as pd

from solitaire_core.engine.loops import NO_MOVE, Deal, State
from solitaire_core.errors import counted, whole_number
from solitaire_core.files import reading
from solitaire_core.games.game import Game, takes_a_game
from solitaire_core.lab.finding import Finding
from solitaire_core.lab.learning.player import Judge, LearnedAgent, learned_judge
from solitaire_core.lab.learning.weights import Learned
from solitaire_core.lab.planning.agent import PlanningAgent
from solitaire_core.lab.solving.registry import solver_for
from solitaire_core.lab.table.way_on import Guide, WayOn
from solitaire_core.playing.agents import HINT_SAMPLES, KNEW_SEEN, Agent, LookAheadAgent, Ratings
from solitaire_core.playing.batch import BatchOptions, open_batch, plays_deals
from solitaire_core.playing.choosing import agent_for, playing
from solitaire_core.playing.position import Position, typed_state
from solitaire_core.playing.simulate import one_strategy
from solitaire_core.stats.intervals import mean_interval, wilson
from solitaire_core.strategies.catalogue import LEARNED, TUNED
from solitaire_core.strategies.parsing import StrategyLike
from solitaire_core.strategies.planner import PLANNER
from solitaire_core.strategies.strategy import MOST_EFFORT, Order

_COLUMNS = ["move", "win_chance", "ci_low", "ci_high", "samples", "strategy_choice", "knew", "advice"]
FOLLOW, TIE, WORSE = "follow", "tie", "worse"
_STANDARD_ERRORS = 2  # A move that trails the leader by more than this many is worse.


def _by_play_outs(rewards: np.ndarray, samples: int) -> tuple[float, ...]:
    wins = int(np.sum(rewards >= 1))
    is_exact = len(rewards) == 1 < samples  # with nothing unseen, one play-out is the whole truth
    return wins / len(rewards), *((float(wins),) * 2 if is_exact else wilson(wins, len(rewards)))


def _by_estimates(chances: np.ndarray) -> tuple[float, ...]:
    mean, low, high, _ = mean_interval(chances, np.ones(len(chances)))
    return tuple(np.nan_to_num([mean, low, high], nan=mean).clip(0, 1))


def _is_behind(rewards: np.ndarray, leader: np.ndarray) -> bool:
    """Every move was tried on the same guesses at the unseen cards, so the test is paired."""
    gaps = leader.astype(float) - rewards
    return bool(gaps.sum() > _STANDARD_ERRORS * np.sqrt(gaps.size) * gaps.std() + 1e-9)


def _advice(ratings: Ratings, getting_on: Collection[int]) -> dict[int, str]:
    """Of the moves that get on, the strategy's own is followed, unless another is clearly better."""
    chances = {move: each if ratings.are_chances else each >= 1 for move, each in ratings.rewards.items()}
    leader = max(getting_on, key=lambda move: chances[move].mean())
    tied = [move for move in getting_on if not _is_behind(chances[move], chances[leader])]
    advice = dict.fromkeys(chances, WORSE) | dict.fromkeys(tied, TIE)
    return advice | {ratings.own_move if ratings.own_move in tied else leader: FOLLOW}


def _in_words(table: pd.DataFrame, way: WayOn) -> str:
    if way.leads_nowhere or way.stops or table.empty:
        return way.words
    (best,) = table[table["advice"] == FOLLOW].to_dict("records")
    ties = (table["advice"] == TIE).sum()
    sentences = [f"Play this: {best['move']}.", way.words]
    if way.plan:
        return " ".join(sentences)
    if ties:
        sentences.append(f"It is a tie: {counted(ties, 'other moves')} did as well, as far as these samples can tell.")
    if best["strategy_choice"] and not way.line:
        sentences.append("It is the strategy's own choice.")
    elif table["strategy_choice"].any() and not way.line:
        sentences.append("It does clearly better than the strategy's own choice.")
    return " ".join(filter(None, sentences))


def _recommendation(agent: Agent) -> str:
    """The choice that matters is between a list and the shipped learned player, so only that one is raised."""
    if LEARNED not in (agent.strategy.name, *agent.game.strategy_names()):
        return ""
    strongest = agent.game.strongest
    is_misled = agent.strategy.name == LEARNED if strongest != LEARNED else not isinstance(agent, LearnedAgent)
    return f" For the best advice in this variant, ask the strategy {strongest}." if is_misled else ""


def _chances(ratings: Ratings, samples: int) -> dict[int, tuple[float, ...]]:
    """For each move: its chance, the ends of its interval, and the samples taken."""
    return {
        move: (*(_by_estimates(rewards) if ratings.are_chances else _by_play_outs(rewards, samples)), len(rewards))
        for move, rewards in ratings.rewards.items()
    }


def _chance_of_the_line(agent: Agent, way: WayOn, samples: int, seed: int) -> tuple[float, ...]:
    if way.wins:
        return 1.0, 1.0, 1.0, 1
    chances = {} if way.handed_back is None else _chances(agent.rate_moves(way.handed_back, samples, seed), samples)
    return max(chances.values(), default=(0.0, 0.0, 0.0, 1))


def _rated_with_a_way_on(agent: Agent, state: State, samples: int, seed: int) -> tuple[Ratings, WayOn]:
    game = agent.game
    if not game.engine.legal_moves(state, game.plan(Order(()))):
        return Ratings({}, NO_MOVE), WayOn(leads_nowhere=True, words="There is no move.")
    guide = Guide(agent, solver, state) if (solver := solver_for(game)) else None
    if guide and isinstance(agent, PlanningAgent) and (way := guide.planned(agent.line_from)).plan:
        return agent.rate_beside(state, way.plan[0], samples, seed), way
    ratings = agent.rate_moves(state, samples, seed)
    return ratings, guide.way_on(ratings) if guide else WayOn()


def hints_for(agent: Agent, state: State, samples: int, seed: int) -> pd.DataFrame:
    if isinstance(agent, LookAheadAgent):  # A hint plays each move out in just the way that look-ahead does.
        agent = agent.base
    game, samples = agent.game, whole_number("The number of samples", samples, 1, MOST_EFFORT)
    if game.is_won(game.engine.kernels.score(state)):
        return Finding.of(pd.DataFrame(columns=_COLUMNS), "The game is won.")
    with playing([agent.strategy]):
        ratings, way = _rated_with_a_way_on(agent, state, samples, seed)
        chances = _chances(ratings, samples)
        if way.plan:
            chances |= {way.plan[0]: (1.0, 1.0, 1.0, 1)} if way.wins else {}
            advice = _advice(ratings, list(chances))
            advice = {move: WORSE if advice[move] == WORSE else TIE for move in advice} | {way.plan[0]: FOLLOW}
        elif way.line:
            chances[way.line[0]] = _chance_of_the_line(agent, way, samples, seed)
            advice = dict.fromkeys(chances, WORSE) | {way.line[0]: FOLLOW}
        elif way.stops or not chances:
            advice = dict.fromkeys(chances, WORSE)
        else:
            advice = _advice(ratings, way.moves or list(chances))
    rows = [
        (game.view.narrate(state, move, None)[0], *chances[move], move == ratings.own_move, KNEW_SEEN, advice[move])
        for move in chances
    ]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table = table.sort_values(["win_chance", "strategy_choice"], ascending=False, kind="stable", ignore_index=True)
    found = Finding.of(table, _in_words(table, way) + (_recommendation(agent) if rows and not way.words else ""))
    found.attrs |= {"way_on": way.words, "leads_nowhere": way.leads_nowhere}
    return found


@takes_a_game
def hints(
    game: Game,
    position: Position | reading.FilePath,
    strategy: StrategyLike = None,
    *,
    samples: int = HINT_SAMPLES,
    seed: int = 0,
) -> pd.DataFrame:
    """Each move in a position, with the chance that `strategy` goes on to win after it.

        sc.hints(game, sc.start(game, deal=17))

    By default that is the planner where it is the game's best player, and elsewhere `tuned`.
    `advice` marks the move to `follow`, those that `tie` with the best, and those that are `worse`.
    Where the strategy would get stuck or lose a sure win, the move to follow may be any legal one that gets on.
    The position is a `Position`, or text or a file as in docs/play.md. For a step of a replay, use `Replay.hints`.
    """
    if strategy is None:
        strategy = PLANNER if game.strongest == PLANNER else game.first_shipped(TUNED)
    return hints_for(agent_for(game, one_strategy(game, strategy)), typed_state(game, position), samples, seed)


_USUAL_GAMES, _SECONDS_A_GAME = 200, 0.1
_SAMPLES = 2  # A card that is about to show is guessed only twice, since the errors average out over many games.


def judged(judge: Judge, states: Iterable[State], rules: list[str], won: bool, samples: int) -> pd.DataFrame:
    """One game, from each state that it passes through and the rule of each move. Step 0 is the opening layout."""
    chance = pd.Series([judge.chance(state, samples) for state in states])
    return pd.DataFrame(
        {"step": chance.index, "rule": ["", *rules], "chance": chance, "change": chance.diff(), "won": won}
    )


def _judge_deal(learned: Learned, agent: Agent, deal: Deal) -> pd.DataFrame:
    states, rules = zip(*[(state.copy(), decision.decider) for state, decision in agent.turns(deal)], strict=True)
    won = agent.game.is_won(agent.game.engine.kernels.score(states[-1]))
    return judged(Judge(agent.game, learned), states, list(rules[:-1]), won, _SAMPLES)


@plays_deals
def chances(
    game: Game,
    strategy: StrategyLike = LEARNED,
    games: int | None = None,
    *,
    judge: StrategyLike = LEARNED,
    **options: Unpack[BatchOptions],
) -> pd.DataFrame:
    """A row for each step of a strategy's games: the `chance` that `judge` would win from there, by its own estimate.

        sc.plots.chances(sc.chances(sc.Klondike(), "tuned", games=20))

    `change` is what the step did to that chance, `rule` made the step, and `won` is how the game ended.
    """
    chosen = one_strategy(game, strategy)
    watcher = partial(_judge_deal, learned_judge(game, judge))
    with open_batch(game, games, _USUAL_GAMES, **options) as batch:
        tables = dict(enumerate(batch.watch(chosen, watcher, _SECONDS_A_GAME), batch.deals.first))
    return pd.concat(tables, names=["deal"]).reset_index("deal").reset_index(drop=True)
