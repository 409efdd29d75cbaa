"""What a weighted Quiddler strategy values. It makes the play with the highest weighted sum."""

import numpy as np

from solitaire_core.engine.bits import count
from solitaire_core.engine.card_sets import each
from solitaire_core.engine.compiling import Record, inlined
from solitaire_core.engine.loops import State
from solitaire_core.games.quiddler import mechanics as m
from solitaire_core.games.quiddler.deck import CODE, KINDS, NAMES, POINTS, SIZE
from solitaire_core.strategies.rules import Weight


def _among(names: str) -> np.ndarray:
    return np.isin(NAMES, names.split()).astype(np.int64)


VOWELS = _among("A E I O U ER IN")
_Q, _I, _U = CODE["Q"], CODE["I"], CODE["U"]
_GOOD_VOWEL_SHARE = 0.45

# What each card adds to a play, for the weights that only look at the cards spent.
BY_CARD = {
    "cards": np.ones(KINDS),
    "points": POINTS,
    "vowels": VOWELS,
    "y": _among("Y"),
    "q": _among("Q"),
    "qu": _among("QU"),
    "u": _among("U"),
    "a_and_o": _among("A O"),
    "s_and_h": _among("S H"),
    "clumsy": _among("C CL V"),
    "x_and_z": _among("X Z"),
}
WEIGHTS = {
    "cards": Weight("Each card spent.", -6, 6),
    "points": Weight("Each point on the cards spent.", -1, 2),
    "vowels": Weight("Each vowel spent (A, E, I, O, U, ER, IN).", -12, 6),
    "y": Weight("Each Y spent.", -10, 6),
    "q": Weight("Spending the Q.", -5, 25),
    "qu": Weight("Spending the QU.", -5, 20),
    "u": Weight("Each U spent.", -6, 10),
    "a_and_o": Weight("Each A or O spent.", -6, 6),
    "s_and_h": Weight("Each S or H spent.", -8, 6),
    "clumsy": Weight("Each C, CL or V spent; they make almost no two-letter words.", -5, 15),
    "x_and_z": Weight("Each X or Z spent.", -10, 6),
    "kept_imbalance": Weight("The squared gap between the vowels kept and 45% of the cards kept.", -6, 1),
    "kept_no_vowel": Weight("Each card kept, if none of them is a vowel.", -6, 1),
    "kept_pairs": Weight("Each card kept beside another like it.", -6, 2),
    "late_vowels": Weight("Each vowel spent, times the share of the deck already drawn.", -12, 6),
    "late_cards": Weight("Each card spent, times the share of the deck already drawn.", -6, 8),
    "q_partners": Weight("Each I or U spent while the Q is unplayed, over the number left.", -20, 2, True),
    "left_imbalance": Weight(
        "The squared gap between the unplayed vowels and 45% of the unplayed cards, over those.", -60, 5, True
    ),
    "finish": Weight("A play that leaves nothing to draw, and a known hand that can all be spelt.", 0, 200, True),
}


@inlined
def value_plays(state: State, settings: Record, found: int) -> None:
    """Fill `settings.values` for the first `found` of `settings.plays`, all but the finish."""
    lateness, vowels, q_place, partners = state.drawn / m.deal_size(state.is_official), 0, 0, 0
    for place in range(state.size):
        card = state.hand[place] & 31
        late = lateness * (settings.late_cards + settings.late_vowels * VOWELS[card])
        settings.by_place[place] = settings.by_card[card] + late
        vowels |= VOWELS[card] << place
        q_place |= int(card == _Q) << place
        partners |= int(card in (_I, _U)) << place
    deck_size = m.deck_size(state)
    unseen_vowels = 0
    repeated = m.repeats(state)
    for card in range(KINDS):
        unseen_vowels += VOWELS[card] * state.unseen[card]
    to_come = deck_size / (2 * SIZE - state.drawn) if state.is_official else 1.0  # the chance of an unseen card
    deck_vowels = to_come * unseen_vowels
    q_to_come = to_come * state.unseen[_Q]
    per_partner = settings.q_partners / max(count(partners) + to_come * (state.unseen[_I] + state.unseen[_U]), 1)

    for i in range(found):
        play = settings.plays[i] & 255
        value, kept = 0.0, (1 << state.size) - 1 ^ play
        for place in each(play):
            value += settings.by_place[place & 7]
        gap = count(kept & vowels) - _GOOD_VOWEL_SHARE * count(kept)
        gap_left = gap + deck_vowels - _GOOD_VOWEL_SHARE * deck_size
        value += settings.kept_imbalance * gap * gap
        value += settings.left_imbalance * gap_left * gap_left / max(count(kept) + deck_size, 1)
        value += settings.kept_no_vowel * count(kept) * (kept & vowels == 0)
        value += settings.kept_pairs * count(kept & kept << 1 & repeated)
        value += per_partner * count(play & partners) * (1.0 if kept & q_place else q_to_come)
        settings.values[i] = value
