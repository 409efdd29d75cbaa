"""What the network is trained on. A game gives three kinds of example, each a position with its target values.

Functions that add to `examples` are given their number so far, and return the new number.
"""

import numpy as np

from solitaire_core.engine.bits import mix
from solitaire_core.engine.compiling import Record, inlined
from solitaire_core.engine.deals import shuffle_in
from solitaire_core.lab.learning.gradients import Hyperparameters
from solitaire_core.lab.learning.klondike import nodes, patterns
from solitaire_core.lab.learning.klondike.search import BeamSearch, close_lines, estimate_both, line_after
from solitaire_core.lab.learning.network import Network

MOST_FROM_A_LINE = 128
_GROUP, _DRAWN_FROM = 4, 6  # A group of rivals is the best line and three of the next five.
# Rivals teach little where the outcome is nearly certain. Below this uncertainty, they are compared ever less often.
_ALWAYS_WORTH_COMPARING = 0.25

# The differences between rivals have little noise, so they can be learned at a high rate. With few passes, a choice
# pays off only much later and wins are rare, so more has to be learned from outcomes and from scores.
MANY_PASSES = Hyperparameters(groups=10.0, upper_layers=0.04, other_estimate=0.3, td_lambda=0.5)
FEW_PASSES = Hyperparameters(groups=3.0, upper_layers=0.2, other_estimate=1.0, td_lambda=0.8)


@inlined
def add_nodes_on_the_way(network: Network, search: BeamSearch, end: int, examples: np.ndarray, size: int) -> int:
    """Half of the nodes on the way to a line's end, with the end's values. These teach the beam where to go."""
    index = end
    while index:
        index = search.tree[index].parent
        if mix(nodes.key_of(search.tree[index])) & 1:
            patterns.describe(search.known, search.tree[index], examples[size].patterns)
            estimate_both(network, search, search.tree[end], examples[size].targets)
            examples[size].group, size = 1, size + 1
    return size


@inlined
def add_rival_lines(
    network: Network, search: BeamSearch, onward: BeamSearch, best: int, examples: np.ndarray, size: int
) -> int:
    """A few lines that are nearly as good as the best, as one group.

    Each is valued by searching on after the same card has shown. Only their differences are learned, and the luck of
    that card cancels out of those.
    """
    key = nodes.key_of(search.tree[0])
    lines = close_lines(search, best, _DRAWN_FROM, _ALWAYS_WORTH_COMPARING * (key >> 8 & 255) / 256)
    while lines > _GROUP:
        key = mix(key)
        search.ends[2 + key % (lines - 1)], lines = search.ends[lines], lines - 1
    if lines < 2:
        return size
    unseen = shuffle_in(search.known.unseen, key, search.unseen)
    for line in range(lines):
        end = search.tree[search.ends[1 + line]]
        example = examples[size + line]
        patterns.describe(search.known, end, example.patterns)
        reached = line_after(network, search, onward, end, unseen, 0)
        estimate_both(network, onward, onward.tree[reached], example.targets)
        example.group = 0 if line else lines
    return size + lines


@inlined
def add_the_end(network: Network, search: BeamSearch, end: int, example: Record) -> None:
    """The end of the line that was played. Its own estimates stand as its targets until the game is over."""
    patterns.describe(search.known, search.tree[end], example.patterns)
    estimate_both(network, search, search.tree[end], example.targets)
    example.group = 1


@inlined
def set_td_targets(
    examples: np.ndarray, ends: np.ndarray, count: int, which: int, outcome: float, td_lambda: float
) -> None:
    """TD(lambda), after Sutton (1988): a line's target is a blend of the later lines' estimates and the outcome."""
    for number in range(count - 1, -1, -1):
        targets = examples[ends[number]].targets
        targets[which], outcome = outcome, td_lambda * outcome + (1 - td_lambda) * targets[which]
