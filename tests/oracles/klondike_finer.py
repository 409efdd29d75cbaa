"""Categories 32 and up for the naive Klondike, with Python sets of card names."""

from oracles import klondike
from oracles.klondike import RANKS, fits, rank

DECK = {r + s for r in RANKS for s in "CDHS"}
TWIN_SUIT = dict(zip("CSDH", "SCHD", strict=True))
PARENTS = {card: {other for other in DECK if fits(card, other)} for card in DECK}
CHILDREN = {card: {other for other in DECK if fits(other, card)} for card in DECK}


def twin(card):
    return card[0] + TWIN_SUIT[card[1]]


def above(card):
    return RANKS[rank(card)] + card[1] if rank(card) < 13 else None


def parents(cards):
    return {parent for card in cards for parent in PARENTS[card]}


class Klondike(klondike.Klondike):
    def known(self):
        return set(self.waste + self.stock if self.pass_number > 1 else self.waste)

    def face_up(self):
        return {card for run in self.runs for card in run}

    def heads(self, on_hidden):
        return {run[0] for run, hidden in zip(self.runs, self.hidden, strict=True) if run and bool(hidden) == on_hidden}

    def placed(self):
        up = {card for card in DECK if rank(card) <= self.up[card[1]]}
        return up | {card for run in self.runs for card in run[1:]} | {c for c in self.heads(False) if rank(c) == 13}

    def blocks_none(self, card):
        places = [run for run in self.runs if run and fits(card, run[-1])]
        return rank(card) < 13 and (twin(card) in self.placed() or len(places) == 2)

    def spaces(self):
        return sum(map(self.is_empty, range(7)))

    def builds_up(self, card, free):
        after = above(card)
        return after in self.heads(True) or (after in free and self.builds_up(after, free))

    def builds_down(self, card):
        return any(c in self.heads(True) or (c in self.known() and self.builds_down(c)) for c in CHILDREN[card])

    def can_fit(self, card):
        return self.place_for(card) is not None

    def helpful(self):
        free = self.face_up() | self.known()
        down = {card for card in self.known() if self.can_fit(card) and self.builds_down(card)}
        return down | {card for card in self.known() if self.playable(card) and self.builds_up(card, free)}

    def helpful_or_safe(self):
        return self.helpful() | {card for card in self.known() if self.playable(card) and self.safe(card)}

    def showing(self, pile):
        return {pile[i : i + self.draw][-1] for i in range(0, len(pile), self.draw)} & self.known()

    def next_pass(self, waste):
        if self.pass_number == self.passes:
            return set()
        return self.showing(waste + self.stock)

    def reach(self, taking):
        waste = self.waste[:-1] if taking else self.waste
        return (set(waste[-1:]) | self.showing(self.stock) | self.next_pass(waste)) - {self.waste[-1]}

    def frees(self):
        return (self.helpful_or_safe() & self.reach(True)) - self.next_pass(self.waste)

    def gain(self, going_up):
        card = self.waste[-1]

        def promise(other, playable, fitting):
            return fitting + 2 * playable + 2 * (fitting and self.builds_down(other))

        def afterwards(other):
            if going_up:
                return promise(other, self.playable(other) or other == above(card), self.can_fit(other))
            blocked = other == twin(card) and not self.blocks_none(other)
            return promise(other, self.playable(other), fits(other, card) or (self.can_fit(other) and not blocked))

        now = sum(promise(other, self.playable(other), self.can_fit(other)) for other in self.reach(False))
        return sum(map(afterwards, self.reach(True))) - now

    def nothing_better(self):
        coming = self.showing(self.stock) | self.next_pass(self.waste)
        return not (self.pass_number == 1 and self.stock) and not self.helpful_or_safe() & coming

    def may_wait(self):
        return self.waste and (self.playable(self.waste[-1]) or self.can_fit(self.waste[-1])) and not self.last_pass()

    def frees_a_place_for_deck(self, i):
        run = self.runs[i]
        return self.waste and len(run) > 1 and fits(self.waste[-1], run[-2]) and not self.can_fit(self.waste[-1])

    def split_for_known(self):
        covered = [(run, k) for run in self.runs for k in range(len(run) - 1) if above(run[k]) in self.known()]
        return any(self.playable(run[k]) and self.shift(run, k + 1) and self.pop_up(run) for run, k in covered)

    def other_kings_placed(self, card):
        return {"K" + suit for suit in "CDHS"} - {card} <= self.placed()

    def would_lose_helpful(self):
        return (self.helpful() & self.next_pass(self.waste)) - self.reach(True) - {self.waste[-1]}

    categories = klondike.CATEGORIES | {
        32: lambda g, _: g.table_up(lambda c, i: g.frees_a_place_for_deck(i)),
        33: lambda g, _: g.deck_up(lambda c: g.builds_up(c, g.face_up())),
        34: lambda g, _: g.deck_up(lambda c: rank(c) <= 2 or CHILDREN[c] <= g.placed()),
        35: lambda g, _: g.deck_down(g.blocks_none),
        36: lambda g, _: g.deck_down(lambda c: c in parents(g.heads(False))),
        37: lambda g, _: g.deck_down(lambda c: rank(c) == 13 and (g.spaces() > 1 or g.other_kings_placed(c))),
        38: lambda g, waiting: waiting and g.move_run(lambda c, i: not g.hidden[i] and g.blocks_none(c)),
        39: lambda g, _: not g.spaces() and g.move_run(lambda c, i: not g.hidden[i] and g.blocks_none(c)),
        40: lambda g, _: g.deck_down(g.builds_down),
        41: lambda g, _: g.deck_up(lambda c: g.builds_up(c, g.face_up() | g.known())),
        42: lambda g, _: g.deck_down(lambda c: g.can_fit(c) and g.frees()),
        43: lambda g, _: g.deck_up(lambda c: g.frees()),
        44: lambda g, _: g.deck_down(lambda c: g.can_fit(c) and g.gain(False) > 0),
        45: lambda g, _: g.deck_up(lambda c: g.gain(True) > 0),
        46: lambda g, _: g.deck_up(lambda c: len(g.stock) <= 12 and g.gain(True) >= 0),
        47: lambda g, _: g.deck_down(lambda c: g.cards_short(c, 1) and twin(c) in g.known()),
        48: lambda g, _: g.deck_down(lambda c: rank(c) < 13 and twin(c) in g.known()),
        49: lambda g, _: g.deck_down(lambda c: g.can_fit(c) and g.nothing_better()),
        50: lambda g, _: g.deck_up(lambda c: g.nothing_better()),
        51: lambda g, _: g.split_for_known(),
        52: lambda g, _: g.may_wait() and g.would_lose_helpful() and g.deal(),
        53: lambda g, _: g.may_wait() and g.gain(g.playable(g.waste[-1])) < 0 and g.deal(),
        54: lambda g, _: g.may_wait() and g.helpful() & g.showing(g.stock) and g.deal(),
        55: lambda g, _: g.pass_number == 1 != g.passes and g.deal(),
        56: lambda g, _: g.deck_down(lambda c: g.builds_down(c) and twin(c) in g.showing(g.stock)),
        57: lambda g, _: g.deck_up(lambda c: len(g.waste) % g.draw and g.gain(True) >= 0),
    }
