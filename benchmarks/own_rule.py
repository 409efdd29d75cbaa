"""A user's rule that makes the same moves as Turnbull's eighth, for speed.py to time."""

import solitaire_core as sc


@sc.rule(sc.Klondike, "deck_down")
def like_8(move):
    return move.card.rank < 13
