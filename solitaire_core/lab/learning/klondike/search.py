"""Finding the best line up to the next unseen card, by beam search. Nothing here is handed the deal.

The search grows a tree of nodes a level at a time, and keeps only the most promising of each level: the beam. A node
at which a card is about to show is an *end*, and is not searched further.
"""

import numpy as np

from solitaire_core.engine.bits import GOLDEN, copy_record, mix
from solitaire_core.engine.compiling import Record, inlined, outlined
from solitaire_core.engine.deals import shuffle_in
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.lab.learning import network as net
from solitaire_core.lab.learning.klondike import nodes, patterns
from solitaire_core.lab.learning.klondike.nodes import NOTHING, Node
from solitaire_core.lab.learning.network import Network

_MOST_NODES = 1 << 14
_WIDEST = 64
_MOST_STEPS = 128
_REMEMBERED = 1 << 12
_VALUE_OF_A_CARD = 1e-10  # A player who plays to win still puts up what it can in a lost game.
_CLOSE_WITHIN = 0.3  # A line is close to the best if it is within this many times the uncertainty.
_CERTAIN = 0.03  # Below this uncertainty, looking ahead would gain nothing.
_OWN_SHARE = 0.2  # Look-ahead blends this share of a line's own value with the average of what follows it.

# Working space for one search. `beam`, `next_beam` and `ends` each hold a count, and then nodes from the best down.
BEAM_SEARCH = np.dtype(
    [
        ("aim", "i8"),  # which estimate is a node's value
        ("width", "i8"),
        ("known", nodes.KNOWN),
        ("tree", nodes.NODE, _MOST_NODES),
        ("size", "i8"),
        ("beam", "i8", _WIDEST + 2),
        ("next_beam", "i8", _WIDEST + 2),
        ("ends", "i8", _WIDEST + 2),
        ("met", "i8", _REMEMBERED),  # a hash table of the nodes that have been reached, which may forget some
        ("salt", "i8"),  # It is added to every key and changes with each search, so `met` need not be cleared.
        ("steps", "i8", _MOST_STEPS),
        ("patterns", net.PATTERNS),
        ("layers", net.LAYERS),
        ("unseen", "i1", 64),  # the unseen cards, shuffled
    ],
    align=True,
)
BeamSearch = Record


@inlined
def uncertainty(value: float) -> float:
    """The standard deviation of a win at this chance. The network's errors are roughly in proportion to it."""
    return np.sqrt(max(value * (1 - value), 0.0))


@inlined
def _final_value(node: Node, aim: int) -> float:
    """A node's value if the game ends there."""
    return 1.0 if nodes.is_won(node) else nodes.score(node) * (1 / m.WIN if aim == net.SCORING else _VALUE_OF_A_CARD)


@outlined
def _estimate(network: Network, search: BeamSearch, node: Node) -> float:
    patterns.describe(search.known, node, search.patterns)
    net.feed(network, search.patterns, search.layers)
    return max(net.estimate(network, search.layers, search.aim), _final_value(node, search.aim) + _VALUE_OF_A_CARD)


@outlined
def estimate_both(network: Network, search: BeamSearch, end: Node, estimates: np.ndarray) -> None:
    """Fill in the chance of winning and the share of the winning score, for the end of a line."""
    if end.about_to_show == NOTHING:
        estimates[net.WINNING] = nodes.is_won(end)
        estimates[net.SCORING] = nodes.score(end) / m.WIN
        return
    _estimate(network, search, end)
    for which in range(net.ESTIMATES):
        estimates[which] = net.estimate(network, search.layers, which)


@inlined
def _rank(ranked: np.ndarray, most: int, tree: np.ndarray, index: int) -> None:
    """Insert a node by its value, and keep only the best few."""
    place = ranked[0] + 1
    while place > 1 and tree[ranked[place - 1]].value < tree[index].value:
        ranked[place] = ranked[place - 1]
        place -= 1
    ranked[place], ranked[0] = index, min(ranked[0] + 1, most, _WIDEST)


@inlined
def _is_new(search: BeamSearch, node: Node) -> bool:
    key = nodes.key_of(node)
    is_new = search.met[key & _REMEMBERED - 1] != key + search.salt
    search.met[key & _REMEMBERED - 1] = key + search.salt
    return is_new


@inlined
def _expand(network: Network, search: BeamSearch, parent: int, may_flip: bool, best: int) -> int:
    """Add a node's children. Returns the best node to stop at so far."""
    tree = search.tree
    for i in range(nodes.list_steps(search.known, tree[parent], may_flip, search.steps)):
        index, node = search.size, tree[search.size]
        copy_record(node, tree[parent])
        nodes.take_step(search.known, node, search.steps[i])
        if _is_new(search, node):
            node.value = _estimate(network, search, node)
            node.parent = parent
            search.size = index + 1
            if node.about_to_show == NOTHING:
                _rank(search.next_beam, search.width, tree, index)
            else:
                _rank(search.ends, _WIDEST, tree, index)
            best = index if value_of_stopping(search, node) > value_of_stopping(search, tree[best]) else best
    return best


@inlined
def value_of_stopping(search: BeamSearch, node: Node) -> float:
    """The value of a line that ends at this node. Unless a card is about to show, the game ends there too."""
    return _final_value(node, search.aim) if node.about_to_show == NOTHING else node.value


@inlined
def _is_promising(search: BeamSearch, rank: int, best: float) -> bool:
    """Whether a node of the beam might still lead to a better end than the best so far.

    A wider beam allows for a larger error in the node's value. Any beam narrows as the outcome grows certain.
    """
    value = search.tree[search.beam[rank]].value
    allowance = (0.1 + np.sqrt(search.width) / 8) * uncertainty(value)
    return value + allowance > best and rank <= 1 + 2 * search.width * uncertainty(value)


@outlined
def best_line(network: Network, search: BeamSearch, may_flip: bool) -> int:
    """A beam search from `tree[0]`. Returns the node to play to, and ranks the `ends` at which a card shows."""
    tree, best = search.tree, 0
    nodes.play_safe_cards(search.known, tree[0])
    search.ends[0], search.size, search.salt = 0, 1, search.salt + GOLDEN
    if tree[0].about_to_show != NOTHING:
        tree[0].value = _estimate(network, search, tree[0])
        return 0
    search.beam[0], search.beam[1] = 1, 0
    while search.beam[0]:
        search.next_beam[0] = 0
        for rank in range(1, search.beam[0] + 1):
            parent = search.beam[rank]
            if parent and not _is_promising(search, rank, value_of_stopping(search, tree[best])):
                break
            best = _expand(network, search, parent, may_flip or parent > 0, best)
            if nodes.is_won(tree[best]) or search.size + _MOST_STEPS > _MOST_NODES:
                return best
        for rank in range(search.next_beam[0] + 1):
            search.beam[rank] = search.next_beam[rank]
    return best


@inlined
def close_lines(search: BeamSearch, best: int, most: int, least_uncertainty: float) -> int:
    """How many of the `ends` might be the best, the first included."""
    tree, lines = search.tree, 0
    if tree[best].about_to_show == NOTHING or uncertainty(tree[best].value) < least_uncertainty:
        return 0
    bar = tree[best].value - _CLOSE_WITHIN * uncertainty(tree[best].value)
    while lines < min(search.ends[0], most) and tree[search.ends[lines + 1]].value > bar:
        lines += 1
    return lines


@outlined
def line_after(network: Network, search: BeamSearch, onward: BeamSearch, end: Node, unseen: int, showing: int) -> int:
    """The best line in `onward`, if `search.unseen[showing]` is the card that shows at this end."""
    copy_record(onward.known, search.known)
    copy_record(onward.tree[0], end)
    nodes.show(onward.known, onward.tree[0], search.unseen, unseen, showing)
    return best_line(network, onward, True)


@inlined
def best_line_on_average(
    network: Network, search: BeamSearch, onward: BeamSearch, best: int, most_lines: int, seed: int
) -> int:
    """Look-ahead: search on from each close line with every card that may show, and take the best on average."""
    lines, best_value = close_lines(search, best, most_lines, _CERTAIN), 0.0
    unseen = shuffle_in(search.known.unseen, mix(nodes.key_of(search.tree[0]) + seed), search.unseen)
    for rank in range(1, lines + 1 if lines > 1 else 0):
        end, total = search.tree[search.ends[rank]], 0.0
        for showing in range(unseen):
            reached = line_after(network, search, onward, end, unseen, showing)
            total += value_of_stopping(onward, onward.tree[reached])
        value = _OWN_SHARE * end.value + (1 - _OWN_SHARE) * total / unseen
        if value > best_value:
            best, best_value = search.ends[rank], value
    return best
