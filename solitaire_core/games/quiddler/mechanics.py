"""What is legal in Quiddler solitaire. The hand is kept sorted, and a move is a set of its places."""

import numpy as np

from solitaire_core.engine.bits import count, only
from solitaire_core.engine.compiling import Record, inlined
from solitaire_core.engine.loops import State
from solitaire_core.games.quiddler.deck import COPIES, KINDS, LARGEST_HAND, OFFICIAL_SIZE, SIZE
from solitaire_core.games.quiddler.words import TERMS

STATE = np.dtype(
    [
        ("size", "i8"),
        ("full_size", "i8"),
        ("drawn", "i8"),
        ("last_size", "i8"),
        ("hand", "i1", LARGEST_HAND),
        ("last_play", "i1", LARGEST_HAND),
        ("unseen", "i1", KINDS),  # copies of each card, those left out of the deal too; never their order
        ("is_official", "?"),
    ],
    align=True,
)
Plan = tuple[Record, np.ndarray]  # the settings with some working space, and the index's bits
SUBSETS = 1 << LARGEST_HAND


@inlined
def deal_size(is_official: bool) -> int:
    return OFFICIAL_SIZE if is_official else SIZE


@inlined
def deck_size(state: State) -> int:
    return deal_size(state["is_official"]) - int(state["drawn"])


@inlined
def add_card(hand: np.ndarray, size: int, card: int) -> None:
    """Insert without a branch: each place takes the middle of its neighbour, itself and the card."""
    hand[size] = 127
    for place in range(size, 0, -1):
        hand[place] = max(hand[place - 1], min(hand[place], card))
    hand[0] = min(hand[0], card)


@inlined
def keep_others(hand: np.ndarray, size: int, play: int, kept: np.ndarray) -> int:
    kept_size = 0
    for place in range(size):
        kept[kept_size] = hand[place]
        kept_size += 1 - (play >> place & 1)
    return kept_size


@inlined
def find_plays(hand: np.ndarray, size: int, bits: np.ndarray, numbers: np.ndarray, plays: np.ndarray) -> int:
    """List the sets of places that spell a word, and count them. Equal cards give equal plays."""
    found = numbers[0] = 0
    for place in range(size):
        card = hand[place] & 31
        bit = only(place)
        for rest in range(bit):
            number = numbers[rest] + TERMS[count(rest) + 1 & 15, card] & 0x3FFFFFF
            numbers[bit + rest & 255] = number
            plays[found & 255] = bit + rest
            found += bits[number >> 6] >> (number & 63) & 1
    return found


@inlined
def repeats(state: State) -> int:
    """The places that hold the same card as the place before."""
    places = 0
    for place in range(1, state.size):
        places |= int(state.hand[place] == state.hand[place - 1]) << place
    return places


@inlined
def _refill(state: State, deal: np.ndarray) -> None:
    while state.size < state.full_size and deck_size(state):
        card = deal[state.drawn]
        add_card(state.hand, state.size, card)
        state.unseen[card] -= 1
        state.size += 1
        state.drawn += 1


@inlined
def is_legal(state: State, move: int) -> bool:
    """Whether it takes cards that are in the hand. Whether they spell a word depends on the plan's list."""
    return 0 < move < only(state.size)


@inlined
def make(state: State, deal: np.ndarray, move: int) -> None:
    state.last_size = keep_others(state.hand, state.size, ~move, state.last_play)
    state.size = keep_others(state.hand, state.size, move, state.hand)
    _refill(state, deal)


@inlined
def start(state: State, deal: np.ndarray, plan: Plan) -> None:
    state.size = state.drawn = state.last_size = 0
    state.full_size, state.is_official = plan[0].hand_size, plan[0].is_official
    for card in range(KINDS):
        state.unseen[card] = COPIES[card] * (2 if state.is_official else 1)
    _refill(state, deal)


@inlined
def score(state: State) -> int:
    return state.size + deck_size(state)


def in_hand(state: State) -> list[int]:
    return list(state["hand"][: state["size"]].tolist())
