"""Playing Quiddler solitaire by weights, and its plays and deals as the columns of tables."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from solitaire_core.engine.bits import count, lowest, only, without_lowest
from solitaire_core.engine.card_sets import each
from solitaire_core.engine.compiling import Record, inlined
from solitaire_core.engine.deals import insert_at_random
from solitaire_core.engine.loops import NO_MOVE, Engine, Kernels, State, playing_out
from solitaire_core.games.game import Columns
from solitaire_core.games.quiddler import mechanics as m
from solitaire_core.games.quiddler.deck import CODE, KINDS, LARGEST_HAND, NAMES, POINTS
from solitaire_core.games.quiddler.mechanics import SUBSETS, Plan
from solitaire_core.games.quiddler.weights import BY_CARD, VOWELS, WEIGHTS, value_plays

SETTINGS = np.dtype(
    [
        ("hand_size", "i8"),
        ("seed", "i8"),  # Only play at random reads it.
        ("is_official", "?"),
        ("by_card", "f8", KINDS),
        *((name, "f8") for name in WEIGHTS if name not in BY_CARD),
        # Working space: for the hand, and for a hand that a play would leave.
        ("by_place", "f8", LARGEST_HAND),
        ("values", "f8", SUBSETS),
        ("numbers", "i4", SUBSETS),
        ("plays", "i4", SUBSETS),
        ("next_plays", "i4", SUBSETS),
        ("reached", "u1", SUBSETS),
        ("queue", "i4", SUBSETS),
        ("next_hand", "i1", 16),
    ],
    align=True,
)
LOOK_AHEAD_PLAYS = 8
_RULED_OUT = -math.inf


def build_plan(weights: dict[str, float], hand_size: int, is_official: bool, bits: np.ndarray) -> Plan:
    settings = np.zeros(1, SETTINGS)[0]
    settings["hand_size"], settings["is_official"] = hand_size, is_official
    for name, weight in weights.items():
        if name in BY_CARD:
            settings["by_card"] += weight * BY_CARD[name]
        else:
            settings[name] = weight
    return settings, bits


@inlined
def valued_plays(state: State, plan: Plan) -> int:
    """List each distinct play with its value, and count them."""
    settings, bits = plan
    distinct, repeated = 0, m.repeats(state)
    for i in range(m.find_plays(state.hand, state.size, bits, settings.numbers, settings.plays)):
        play = settings.plays[distinct] = settings.plays[i]
        distinct += int(play & repeated & ~(play << 1) == 0)  # Of equal cards, a play takes the first.
    value_plays(state, settings, distinct)
    if settings.finish and m.deck_size(state) <= (0 if state.is_official else state.size):
        _value_finishes(state, plan, distinct)
    return distinct


@inlined
def _all_spelt(plan: Plan, size: int) -> bool:
    """Whether `next_hand` splits into words."""
    settings, bits = plan
    words = m.find_plays(settings.next_hand, size, bits, settings.numbers, settings.next_plays)
    for subset in range(only(size)):
        settings.reached[subset] = 0
    settings.queue[0], waiting = only(size) - 1, 1
    while waiting:
        waiting -= 1
        rest = settings.queue[waiting]
        if not rest:
            return True
        for i in range(words):
            word = settings.next_plays[i]
            if (word & ~rest == 0) & (word & rest & -rest != 0) and not settings.reached[rest ^ word]:
                settings.reached[rest ^ word], settings.queue[waiting] = 1, rest ^ word
                waiting += 1
    return False


@inlined
def _value_finishes(state: State, plan: Plan, found: int) -> None:
    """Value the plays that draw the last card. They leave a known hand, unless cards were left out of the deal."""
    settings, in_deck = plan[0], m.deck_size(state)
    for i in range(found):
        if count(settings.plays[i]) >= in_deck:
            size = m.keep_others(state.hand, state.size, settings.plays[i], settings.next_hand)
            for card in range(KINDS if in_deck else 0):
                for _ in range(state.unseen[card]):
                    m.add_card(settings.next_hand, size, card)
                    size += 1
            settings.values[i] += settings.finish if _all_spelt(plan, size) else -settings.finish


@inlined
def _sorts_first(state: State, play: int, other: int) -> bool:
    while play and other:
        if state.hand[lowest(play)] != state.hand[lowest(other)]:
            return lowest(play) < lowest(other)
        play = without_lowest(play)
        other = without_lowest(other)
    return not play


@inlined
def _best(state: State, settings: Record, found: int) -> int:
    best = 0
    for i in range(1, found):
        value, highest = settings.values[i], settings.values[best]
        if value > highest or (value == highest and _sorts_first(state, settings.plays[i], settings.plays[best])):
            best = i
    return best


@inlined
def choose(state: State, plan: Plan) -> int:
    found = valued_plays(state, plan)
    return plan[0].plays[_best(state, plan[0], found)] if found else NO_MOVE


@inlined
def list_moves(state: State, plan: Plan, moves: np.ndarray) -> int:
    found = valued_plays(state, plan)
    for i in range(found):
        moves[i] = plan[0].plays[i]
    return found


@inlined
def candidates(state: State, plan: Plan, previous: int, moves: np.ndarray) -> int:
    """The plays that the strategy values most; a hand can have a hundred."""
    settings, found = plan[0], valued_plays(state, plan)
    for size in range(min(found, LOOK_AHEAD_PLAYS)):
        best = _best(state, settings, found)
        moves[size], settings.values[best] = settings.plays[best], _RULED_OUT
    return min(found, LOOK_AHEAD_PLAYS)


@inlined
def guess_unseen(state: State, key: int, deal: np.ndarray) -> int:
    size, rest = 0, deal[state.drawn :]
    for card in range(KINDS if m.deck_size(state) else 0):
        for _ in range(state.unseen[card]):
            insert_at_random(rest, size, card, key)
            size += 1
    return size


@inlined
def reward(state: State, score: int) -> float:
    return 0.1 / score if score else 1.0


_BITS = 5  # A card takes this many bits of a move's subject, which hold its code plus one.


@inlined
def _annotate(state: State, extra: Any, moves: np.ndarray, rows: np.ndarray, features: np.ndarray) -> None:
    """A play's feature is the value that it would have if that term alone had a weight, of 1."""
    one_weight_each, bits = extra
    features.fill(0)
    for term in range(len(one_weight_each)):
        for i in range(valued_plays(state, (one_weight_each[term], bits))):
            features[i, term] = one_weight_each[term].values[i]
    for i in range(len(moves)):
        rows[i].subject = 0
        rows[i].source = rows[i].target = -1
        for place in each(moves[i]):
            rows[i].subject = rows[i].subject << _BITS | state.hand[place] + 1


@inlined
def _tally(state: State, move: int, totals: np.ndarray) -> None:
    """The totals are the words spelt, and the points of their cards."""
    totals[0] += 1
    for place in each(move):
        totals[1] += POINTS[state.hand[place]]


def _cards_in(subject: int) -> str:
    return " ".join(NAMES[(subject >> shift) % 2**_BITS - 1] for shift in range(0, subject.bit_length(), _BITS)[::-1])


def _opening(hand: int, deals: np.ndarray) -> dict[str, np.ndarray]:
    is_q = deals[:, ::-1] == CODE["Q"]
    return {
        "showing_vowels": VOWELS[deals[:, :hand]].sum(axis=1),
        "showing_points": POINTS[deals[:, :hand]].sum(axis=1),
        "hidden_last_vowels": VOWELS[deals[:, -hand:]].sum(axis=1),
        "hidden_last_points": POINTS[deals[:, -hand:]].sum(axis=1),
        "hidden_cards_after_q": np.where(is_q.any(axis=1), is_q.argmax(axis=1), -1),
    }


def columns(hand: int, plan_of: Callable[[dict[str, float]], Plan]) -> Columns:
    def one_weight_each() -> tuple[np.ndarray, np.ndarray]:
        settings, bits = zip(*(plan_of({name: 1}) for name in WEIGHTS), strict=True)
        return np.array(list(settings), SETTINGS), bits[0]

    features = dict.fromkeys(WEIGHTS, float)
    opening = partial(_opening, hand)
    return Columns(["spell"], _cards_in, features, opening, one_weight_each, other_totals=["points"])


@inlined
def random_key(state: State) -> int:
    key = state.drawn
    for place in range(state.size):
        key = key << 7 | state.hand[place]
    return key


_KERNELS = Kernels(
    m.start, choose, m.make, playing_out(choose, m.make, m.score), m.score, m.is_legal, list_moves, list_moves,
    list_moves, candidates, guess_unseen, reward, random_key, _annotate, _tally, inlined(lambda plan: plan[0].seed),
)  # fmt: skip
ENGINE = Engine("Quiddler", m.STATE, _KERNELS)
