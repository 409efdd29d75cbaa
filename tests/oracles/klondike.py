"""Klondike with lists of card names, straight from the rules. It shares nothing with the engine."""

from functools import cache

RANKS = "A23456789TJQK"


@cache
def rank(card):
    return RANKS.index(card[0]) + 1


@cache
def fits(card, on):
    return rank(card) + 1 == rank(on) and (card[1] in "DH") != (on[1] in "DH")


class Klondike:
    @property
    def categories(self):
        return CATEGORIES

    def __init__(self, cards, draw, passes):
        cards, columns = list(cards), [[] for _ in range(7)]
        for row in range(7):
            for column in columns[row:]:
                column.append(cards.pop(0))
        self.hidden, self.runs = [c[:-1] for c in columns], [c[-1:] for c in columns]
        self.stock, self.waste, self.up = cards, [], dict.fromkeys("CDHS", 0)
        self.draw, self.passes, self.pass_number, self.moved, self.retrying = draw, passes, 1, False, False

    @property
    def score(self):
        return sum(self.up.values())

    def playable(self, card):
        return self.up[card[1]] + 1 == rank(card)

    def is_empty(self, i):
        return not self.runs[i] and not self.hidden[i]

    def place_for(self, card):
        for i, run in enumerate(self.runs):
            if self.is_empty(i) if rank(card) == 13 else run and fits(card, run[-1]):
                return run
        return None

    def king_waiting(self):
        kings = [run[0] for run, hidden in zip(self.runs, self.hidden, strict=True) if run and hidden] + self.waste[-1:]
        return not any(map(self.is_empty, range(7))) and any(rank(card) == 13 for card in kings)

    def safe(self, card):
        others = "CS" if card[1] in "DH" else "DH"
        return rank(card) <= 2 or all(self.up[suit] >= rank(card) - 1 for suit in others)

    def last_pass(self):
        return self.retrying or self.pass_number == self.passes

    def cards_short(self, card, gap):
        """The card would receive a run on face-down cards once `gap` more lie on it."""
        heads = [run[0] for run, hidden in zip(self.runs, self.hidden, strict=True) if run and hidden]
        same_colour = gap % 2 == 1
        return any(
            rank(h) + gap + 1 == rank(card) and ((h[1] in "DH") == (card[1] in "DH")) == same_colour for h in heads
        )

    # Each move returns True if it was made.

    def pop_up(self, pile):
        self.up[pile.pop()[1]] += 1
        return True

    def shift(self, pile, start):
        target = self.place_for(pile[start])
        if target is None:
            return False
        target += pile[start:]
        del pile[start:]
        return True

    def deck_up(self, wanted):
        return bool(self.waste) and self.playable(self.waste[-1]) and wanted(self.waste[-1]) and self.pop_up(self.waste)

    def deck_down(self, wanted):
        return bool(self.waste) and rank(self.waste[-1]) > 1 and wanted(self.waste[-1]) and self.shift(self.waste, -1)

    def table_up(self, wanted):
        return any(r and self.playable(r[-1]) and wanted(r[-1], i) and self.pop_up(r) for i, r in enumerate(self.runs))

    def move_run(self, wanted):
        deepest_first = sorted(range(7), key=lambda i: -len(self.hidden[i]))
        return any(self.runs[i] and wanted(self.runs[i][0], i) and self.shift(self.runs[i], 0) for i in deepest_first)

    def turn(self):
        for run, hidden in zip(self.runs, self.hidden, strict=True):
            if hidden and not run:
                run.append(hidden.pop())
                return True
        return False

    def split(self):
        covered = [(run, k) for run in self.runs for k in range(len(run) - 1)]
        return any(self.playable(run[k]) and self.shift(run, k + 1) and self.pop_up(run) for run, k in covered)

    def bring_down(self, suit):
        if not self.up[suit] or not self.shift([RANKS[self.up[suit] - 1] + suit], 0):
            return False
        self.up[suit] -= 1
        return True

    def bring_down_for(self, pile, start):
        if rank(pile[start]) == 1 or self.place_for(pile[start]) is not None:
            return False
        suits = [suit for suit, top in self.up.items() if top and fits(pile[start], RANKS[top - 1] + suit)]
        return any(map(self.bring_down, suits)) and self.shift(pile, start)

    def deal(self):
        dealt, self.stock = self.stock[: self.draw], self.stock[self.draw :]
        self.waste += dealt
        return bool(dealt)

    def flip(self):
        if self.stock or not self.waste or self.pass_number == self.passes:
            return False
        self.stock, self.waste, self.pass_number = self.waste, [], self.pass_number + 1
        self.retrying, self.moved = not self.moved, False
        return True

    def is_alone(self, i):
        return len(self.runs[i]) == 1 and not self.hidden[i]

    def follows(self, card):
        return bool(self.waste) and self.waste[-1][1] == card[1] and rank(self.waste[-1]) == rank(card) + 1

    def step(self, order):
        """Make the move of the first category that has one, and return its number."""
        waiting = self.king_waiting()
        for number in order:
            if self.categories[number](self, waiting):
                self.moved = self.moved or number not in (3, 16, 17, 28, 52, 53, 54, 55)
                return number
        return None

    def play(self, order):
        return list(iter(lambda: self.step(order), None))


CATEGORIES = {
    1: lambda g, waiting: g.deck_up(lambda c: rank(c) == 1),
    2: lambda g, waiting: g.table_up(lambda c, i: rank(c) == 1),
    3: lambda g, waiting: not g.waste and g.deal(),
    4: lambda g, waiting: g.turn(),
    5: lambda g, waiting: g.move_run(lambda c, i: rank(c) == 13 and g.hidden[i]),
    6: lambda g, waiting: g.move_run(lambda c, i: rank(c) != 13 and (g.hidden[i] or waiting)),
    7: lambda g, waiting: g.deck_down(lambda c: rank(c) == 13),
    8: lambda g, waiting: g.deck_down(lambda c: rank(c) != 13),
    9: lambda g, waiting: g.table_up(lambda c, i: rank(c) > 1 and (not g.is_alone(i) or waiting)),
    10: lambda g, waiting: g.split(),
    11: lambda g, waiting: g.table_up(lambda c, i: rank(c) > 1 and g.is_alone(i) and not waiting),
    12: lambda g, waiting: g.deck_up(lambda c: rank(c) > 1),
    13: lambda g, waiting: g.table_up(lambda c, i: g.follows(c)) and g.pop_up(g.waste),
    14: lambda g, waiting: g.waste and g.bring_down_for(g.waste, -1),
    15: lambda g, waiting: any(g.runs[i] and g.hidden[i] and g.bring_down_for(g.runs[i], 0) for i in range(7)),
    16: lambda g, waiting: g.waste and g.deal(),
    17: lambda g, waiting: g.moved and g.flip(),
    18: lambda g, waiting: not waiting and g.move_run(lambda c, i: rank(c) != 13 and not g.hidden[i]),
    19: lambda g, waiting: g.deck_up(g.safe),
    20: lambda g, waiting: g.table_up(lambda c, i: g.safe(c)),
    21: lambda g, waiting: g.table_up(lambda c, i: g.hidden[i] and len(g.runs[i]) == 1),
    22: lambda g, waiting: g.deck_down(lambda c: g.cards_short(c, 0)),
    23: lambda g, waiting: g.deck_down(lambda c: g.cards_short(c, 1)),
    24: lambda g, waiting: g.deck_down(lambda c: g.cards_short(c, 2)),
    25: lambda g, waiting: g.deck_down(lambda c: rank(c) == 13 and any(run and fits(run[0], c) for run in g.runs)),
    26: lambda g, waiting: g.last_pass() and g.deck_down(bool),
    27: lambda g, waiting: g.last_pass() and g.deck_up(bool),
    28: lambda g, waiting: not g.moved and not g.retrying and g.flip(),
    29: lambda g, waiting: g.last_pass() and not g.moved and g.deck_down(bool),
    30: lambda g, waiting: g.last_pass() and not g.moved and g.deck_up(bool),
    31: lambda g, waiting: g.move_run(lambda c, i: g.hidden[i]),
}
