"""Aces Up with lists of card names, straight from the rules. It shares nothing with the engine."""

from functools import cache


def rank(card):
    return "23456789TJQKA".index(card[0]) + 2


def beats(card, other):
    return card[1] == other[1] and rank(card) > rank(other)


def discarded(piles):
    piles = [list(pile) for pile in piles]
    while beaten := [p for p in piles if p and any(q and beats(q[-1], p[-1]) for q in piles)]:
        beaten[0].pop()
    return tuple(map(tuple, piles))


def moved(piles, source, target):
    return discarded(p[:-1] if i == source else piles[source][-1:] if i == target else p for i, p in enumerate(piles))


def dealt(piles, row):
    return discarded((*pile, card) for pile, card in zip(piles, row, strict=True))


def size(piles):
    return sum(map(len, piles))


def best_after(piles, source, space_worth, opening):
    after = moved(piles, source, piles.index(()))
    gain = opening - size(after) and opening - size(after) + space_worth * after.count(())
    return max([gain, *(best_after(after, i, space_worth, opening) for i in movable(after))])


def movable(piles):
    return [i for i in range(4) if len(piles[i]) > 1 and () in piles]


def rating(number, piles, source, to_come):
    *_, under, card = piles[source]
    after = moved(piles, source, piles.index(()))
    discards = size(piles) - size(after)
    beaters = sum(beats(other, card) for other in to_come)
    showing = [pile[-1] for pile in piles if pile] + [under]
    on_table = [other for pile in piles for other in pile]
    any_discard = any(size(moved(piles, i, piles.index(()))) < size(piles) for i in movable(piles))
    for_spaces = best_after(piles, source, 100, size(piles))
    return {
        1: beats(under, card),
        2: any(pile and i != source and beats(pile[-1], under) for i, pile in enumerate(piles)),
        3: after.count(()) >= piles.count(()),
        4: card[0] == "A" and discards > 0,
        5: discards > 0,
        6: card[0] == "A",
        7: True,
        8: rank(card),
        9: rank(under),
        10: bool(to_come),
        11: discards,
        12: after.count(()) if discards else 0,
        13: len(piles[source]),
        14: 1 / len(piles[source]),
        15: any(other[0] == "A" for other in piles[source][1:-1]),
        16: any(beats(other, card) for other in piles[source]),
        17: len(piles[source]) if card[0] == "A" else 0,
        18: rank(card) if discards else 0,
        19: 0 if beaters else rank(card),
        20: (-beaters, len(piles[source])),
        21: piles.count(()) > 1 and any(c[1] == s[1] for c in piles[source][-3:-2] for s in showing),
        22: sum(pile[0][0] == "A" for pile in piles if pile) == 3 and not any_discard and bool(to_come),
        23: best_after(piles, source, 0, size(piles)),
        24: for_spaces if for_spaces > 100 else 0,
        25: not any(beats(card, other) for other in on_table) and (-beaters, len(piles[source])),
        26: rank(card) if after.count(()) >= piles.count(()) else 0,
        27: card[0] == "A" and all(c in piles[source] for c in on_table if c[1] == card[1]) and len(piles[source]),
    }[number]


def source_for(order, piles, to_come):
    for number in order:
        if matching := [i for i in movable(piles) if rating(number, piles, i, to_come)]:
            return None if number in (10, 22) else max(matching, key=lambda i: rating(number, piles, i, to_come))
    return None


def play(cards, order):
    """The piles after each deal and each move."""
    history = [((),) * 4]
    for start in range(0, 52, 4):
        history.append(dealt(history[-1], cards[start : start + 4]))
        while (source := source_for(order, history[-1], cards[start + 4 :])) is not None:
            history.append(moved(history[-1], source, history[-1].index(())))
    return history


def fewest_left(piles, cards):
    """By trying everything."""

    @cache
    def best(piles, start):
        stay = best(dealt(piles, cards[start : start + 4]), start + 4) if start < len(cards) else size(piles)
        moves = [(s, t) for s in range(4) for t in range(4) if len(piles[s]) > 1 and not piles[t]]
        return min([stay, *(best(moved(piles, *move), start) for move in moves)])

    return best(piles, 0)


def terms(piles, source, to_come):
    """Every condition and measure of one pile's top card."""
    *lower, under, card = pile = piles[source]
    numbered = {number: rating(number, piles, source, to_come) for number in range(1, 28)}
    after = moved(piles, source, piles.index(()))
    elsewhere = [other for i in range(4) if i != source for other in piles[i]]
    aces = [each[0] for each in piles if each and each[0][0] == "A"]
    beaters, lower_on_table = sum(beats(c, card) for c in to_come), sum(beats(card, c) for c in [*pile, *elsewhere])
    return {
        "ace": card[0] == "A",
        "from_king": rank(card) >= 13,
        "from_jack": rank(card) >= 11,
        "from_7": rank(card) >= 7,
        "causes_discard": numbered[5],
        "loses_no_space": numbered[3],
        "leaves_space": () in after,
        "on_higher": numbered[1],
        "on_beaten": numbered[2],
        "on_ace": under[0] == "A",
        "over_ace": numbered[15],
        "over_higher": numbered[16],
        "pile_on_ace": pile[0][0] == "A",
        "pile_of_2": not lower,
        "pile_up_to_4": len(pile) <= 4,
        "lowest_of_suit": not lower_on_table,
        "higher_elsewhere": any(beats(other, card) for other in elsewhere),
        "suit_elsewhere": any(other[1] == card[1] for other in elsewhere),
        "own_ace_at_bottom": "A" + card[1] in aces,
        "second_move_discards": numbered[21],
        "sequence_discards": numbered[23] > 0,
        "sequence_keeps_space": numbered[24] > 0,
        "discard_possible": any(size(moved(piles, i, piles.index(()))) < size(piles) for i in movable(piles)),
        "two_spaces": piles.count(()) > 1,
        "three_aces": len(aces) == 3,
        "two_aces": len(aces) >= 2,
        "all_dealt": not to_come,
        "deals_up_to_2": len(to_come) <= 8,
        "deals_up_to_6": len(to_come) <= 24,
        "beatable": beaters > 0,
        "easily_beaten": beaters > 2,
        "under_beatable": any(beats(other, under) for other in to_come),
        "beats_some_to_come": any(beats(card, other) for other in to_come),
        "rank": rank(card),
        "rank_under": rank(under),
        "height": len(pile),
        "discards": numbered[11],
        "spaces": after.count(()),
        "lower_on_table": lower_on_table,
        "sequence_gain": numbered[23],
        "sequence_spaces": best_after(piles, source, 100, size(piles)),
        "staying_power": 100 * -beaters + len(pile),
        "lower_to_come": sum(beats(card, other) for other in to_come),
        "higher_to_come_under": sum(beats(other, under) for other in to_come),
    }
