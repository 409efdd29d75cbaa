"""Every legal Klondike move, tried with no pruning at all. Only small positions finish."""

from functools import cache

from oracles.klondike import RANKS, fits, rank


@cache
def _takes(column, card):
    hidden, run = column
    return fits(card, run[-1]) if run else not hidden and rank(card) == 13


def _put(columns, i, column):
    hidden, run = column
    return (*columns[:i], (hidden, run) if run else (hidden[:-1], hidden[-1:]), *columns[i + 1 :])


def _laid(columns, cards):
    return [_put(columns, j, (c[0], c[1] + cards)) for j, c in enumerate(columns) if _takes(c, cards[0])]


def after(position, draw):
    columns, up, waste, stock, flips = position

    def raised(card):
        suit = "CDHS".index(card[1])
        return [(*up[:suit], rank(card), *up[suit + 1 :])] * (up[suit] + 1 == rank(card))

    if stock:
        yield columns, up, waste + stock[:draw], stock[draw:], flips
    elif flips:
        yield columns, up, (), waste, flips - 1
    for card in waste[-1:]:
        yield from ((columns, higher, waste[:-1], stock, flips) for higher in raised(card))
        yield from ((laid, up, waste[:-1], stock, flips) for laid in _laid(columns, (card,)))
    for i, (hidden, run) in enumerate(columns):
        for card in run[-1:]:
            yield from ((_put(columns, i, (hidden, run[:-1])), higher, *position[2:]) for higher in raised(card))
        for k in range(len(run)):
            targets = [j for j, column in enumerate(columns) if _takes(column, run[k])]
            lifted = _put(columns, i, (hidden, run[:k]))
            yield from ((_put(lifted, j, (lifted[j][0], lifted[j][1] + run[k:])), *position[1:]) for j in targets)
    for suit, top in enumerate(up):
        for laid in _laid(columns, (RANKS[top - 1] + "CDHS"[suit],)) if top else ():
            yield laid, (*up[:suit], top - 1, *up[suit + 1 :]), waste, stock, flips


def winnable(position, draw, limit):
    """True or False, or None after `limit` positions. Flips may be `math.inf`."""
    seen, waiting = set(), [position]
    while waiting and len(seen) < limit:
        columns, *rest = position = waiting.pop()
        if sum(rest[0]) == 52:
            return True
        key = (*sorted(columns), *rest)
        if key not in seen:
            seen.add(key)
            waiting += sorted(after(position, draw), key=lambda each: sum(each[1]))
    return None if waiting else False
