"""Trying every sequence of moves before the next deal, which needs no unseen card."""

from solitaire_core.engine.bits import count, lowest
from solitaire_core.engine.compiling import inlined
from solitaire_core.engine.memory import STACK_WORDS, on_the_stack
from solitaire_core.games.aces_up import mechanics as m
from solitaire_core.games.aces_up.mechanics import Table

_LONGEST = STACK_WORDS // 4  # a move fills a space, and only a discard makes one
_SIZES, _NEXT_PILE, _TARGET, _OVERWRITTEN = range(0, STACK_WORDS, _LONGEST)  # where each list starts


@inlined
def best_after(table: Table, first_pile: int, space_worth: int) -> int:
    """The most that a sequence starting with this pile gains: 1 a discard, and `space_worth` for each space left."""
    trail, opening = on_the_stack(), table.sizes
    best, depth = 0, 0
    trail[_SIZES], trail[_NEXT_PILE] = opening, first_pile
    while depth >= 0:
        sizes, pile = trail[_SIZES + depth], trail[_NEXT_PILE + depth]
        trail[_NEXT_PILE + depth] += 1
        if pile == m.PILES or not m.empty_piles(sizes) or (depth == 0 and pile > first_pile):
            depth -= 1
            if depth >= 0:
                table.cards[16 * trail[_TARGET + depth] + 1] = trail[_OVERWRITTEN + depth]
        elif m.size_of(sizes, pile) > 1:
            target = lowest(m.empty_piles(sizes))
            trail[_TARGET + depth], trail[_OVERWRITTEN + depth] = target, table.cards[16 * target + 1]
            table.sizes = sizes
            sizes = m.after_move(table, pile, target)
            gone = m.total(opening) - m.total(sizes)
            best = max(best, gone + space_worth * count(m.empty_piles(sizes)) if gone else 0)
            depth += 1
            trail[_SIZES + depth], trail[_NEXT_PILE + depth] = sizes, 0
    table.sizes = opening
    return best
