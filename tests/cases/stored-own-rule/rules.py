import solitaire_core as sc

COURT = 10


def is_high(card):
    return card.rank > COURT


@sc.rule(sc.AcesUp)
def high(move):
    "Move a court card, or one that lies on its own suit."
    for top in move.tops:
        if top.rank == 0 and is_high(move.card):
            return True
    return move.under.suit == move.card.suit
