"""The learned player's kernels: finding the next line of moves, and playing whole games."""

from functools import partial

import numpy as np

from solitaire_core.engine.bits import copy_record, lowest, on_the_stack
from solitaire_core.engine.cards import NO_CARD, twins
from solitaire_core.engine.compiling import Record, inlined, kernel, outlined
from solitaire_core.engine.loops import NO_MOVE, State
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.conditions.memory import unseen
from solitaire_core.games.klondike.kernels import guess_unseen
from solitaire_core.lab.learning import network as net
from solitaire_core.lab.learning.klondike import nodes
from solitaire_core.lab.learning.klondike.examples import (
    MOST_FROM_A_LINE,
    add_nodes_on_the_way,
    add_rival_lines,
    add_the_end,
    set_td_targets,
)
from solitaire_core.lab.learning.klondike.nodes import Node
from solitaire_core.lab.learning.klondike.search import BEAM_SEARCH, best_line, best_line_on_average, estimate_both
from solitaire_core.lab.learning.network import Network
from solitaire_core.lab.solving.klondike_lines import UP, next_move

# A line as ordinary moves. They are worked out on a copy of the state, with a deal that holds only the known deck
# cards.
LINE = np.dtype([("size", "i8"), ("moves", "i8", 1024), ("state", m.STATE), ("deal", "i1", 64)], align=True)
WORKSPACE = np.dtype(
    [
        ("search", BEAM_SEARCH),
        ("onward", BEAM_SEARCH),  # a second search, for what would follow if a certain card showed
        ("lines", "i8"),  # the most lines that look-ahead compares, or 0 without it
        ("seed", "i8"),
        ("td_lambda", "f8"),
        ("estimates_the_rest", "?"),  # whether the network's score leaves out the cards that are sure to go up
        # The result of the last search.
        ("line", LINE),
        ("estimates", "f8", net.ESTIMATES),
        ("had_a_choice", "?"),  # False if the line only turns or deals a card, and has no estimates
        ("was_overruled", "?"),  # whether look-ahead chose another line than the plain search
    ],
    align=True,
)
_FEW_CARDS = 8  # This counts the cards that are face down or in the deck.
_compiled = partial(kernel, title="the learned player")


@outlined
def _make(state: State, deal: np.ndarray, move: int) -> None:
    m.make(state, deal, move)


@inlined
def _add(line: Record, move: int) -> None:
    line.moves[line.size], line.size = move, line.size + 1


@outlined
def _add_step(line: Record, step: int) -> None:
    while True:
        move = next_move(line.state, step)
        _add(line, move)
        _make(line.state, line.deal, move)
        if move == step or m.action_in(move) < m.DEAL:
            return


@inlined
def _add_safe_cards(line: Record, node: Node) -> None:
    """The search plays safe cards up without a step. This finds an order in which each is free when its turn comes."""
    state = line.state
    while state.playable != node.playable:
        due = state.playable & ~node.playable
        free = due & state.face_up & (state.tops | twins(state.tops))
        _add_step(line, m.move_of(UP, lowest(free or due & ~state.face_up)))


@inlined
def _add_path(state: State, tree: np.ndarray, end: int, line: Record) -> None:
    """Add the moves from the root of the tree to this node, and the one that turns a card there."""
    copy_record(line.state, state)
    for slot in range(m.DECK_CARDS):
        line.deal[m.TABLE_CARDS + slot] = state.deck[slot]
    path, length = on_the_stack(), 0
    while end:
        path[length], length, end = end, length + 1, tree[end].parent
    _add_safe_cards(line, tree[0])
    for place in range(length - 1, -1, -1):
        _add_step(line, tree[path[place]].step)
        _add_safe_cards(line, tree[path[place]])
    if line.state.unturned:
        _add(line, m.move_of(m.TURN, lowest(line.state.unturned)))


@outlined
def _find_line(state: State, network: Network, workspace: Record) -> int:
    """Fill in the workspace's line, and return the node at its end."""
    search, onward, line = workspace.search, workspace.onward, workspace.line
    nodes.read_state(state, search.known, search.tree[0])
    search.known.share_of_a_card = workspace.estimates_the_rest / m.WIN
    line.size, workspace.had_a_choice, workspace.was_overruled = 0, False, False
    if state.unturned:
        _add(line, m.move_of(m.TURN, lowest(state.unturned)))
        return 0
    if state.stock & search.known.unseen_slots and not search.known.limited:
        _add(line, m.move_of(m.DEAL, NO_CARD))  # With unlimited passes, a look at the deck costs nothing.
        return 0
    end = best = best_line(network, search, state.moved or not state.retrying)
    if workspace.lines:
        end = best_line_on_average(network, search, onward, best, workspace.lines, workspace.seed)
    workspace.had_a_choice, workspace.was_overruled = True, end != best
    estimate_both(network, search, search.tree[end], workspace.estimates)
    _add_path(state, search.tree, end, line)
    return end


@_compiled
def play(
    state: State,
    deals: np.ndarray,
    plan: Record,
    network: Network,
    workspace: Record,
    scores: np.ndarray,
    examples: np.ndarray,
) -> int:
    """Fill in `scores`, and as many training `examples` as there is room for. Returns the number of those."""
    size, search, ends = 0, workspace.search, on_the_stack()
    for row in range(len(deals)):
        m.start(state, deals[row], plan)
        lines = 0
        while True:
            end = _find_line(state, network, workspace)
            if workspace.had_a_choice and size + MOST_FROM_A_LINE <= len(examples):
                size = add_nodes_on_the_way(network, search, end, examples, size)
                size = add_rival_lines(network, search, workspace.onward, end, examples, size)
                if search.tree[end].about_to_show != nodes.NOTHING:
                    add_the_end(network, search, end, examples[size])
                    ends[lines] = size
                    lines += 1
                    size += 1
            if not workspace.line.size:
                break
            for i in range(workspace.line.size):
                _make(state, deals[row], workspace.line.moves[i])
        scores[row] = m.score(state)
        set_td_targets(examples, ends, lines, net.WINNING, 1.0 * (scores[row] == m.WIN), workspace.td_lambda)
        set_td_targets(examples, ends, lines, net.SCORING, scores[row] / m.WIN, workspace.td_lambda)
    return size


@_compiled
def find_line(state: State, network: Network, workspaces: np.ndarray) -> None:
    """It takes an array of one workspace, which Numba passes in a hundred times as fast as so large a record."""
    _find_line(state, network, workspaces[0])


@inlined
def _chance(state: State, deal: np.ndarray, network: Network, workspace: Record, lines_ahead: int) -> float:
    """The estimate at the end of the player's next line that it has to choose, after `lines_ahead` such lines."""
    while True:
        _find_line(state, network, workspace)
        if workspace.had_a_choice and not (lines_ahead and workspace.line.size):
            return workspace.estimates[net.WINNING]
        lines_ahead -= workspace.had_a_choice
        for i in range(workspace.line.size):
            _make(state, deal, workspace.line.moves[i])


@_compiled
def judge(
    states: np.ndarray,
    deal: np.ndarray,
    network: Network,
    workspaces: np.ndarray,
    moves: np.ndarray,
    key: int,
    lines_ahead: int,
    chances: np.ndarray,
) -> None:
    """Fill in `chances[move, sample]` for moves from `states[0]`, on common guesses at the unseen cards."""
    state, guess = states[0], states[1]
    for i in range(len(moves)):
        is_guessing = True
        for sample in range(chances.shape[1]):
            if is_guessing:
                copy_record(guess, state)
                guess_unseen(guess, key ^ sample, deal)
                if moves[i] != NO_MOVE:
                    _make(guess, deal, moves[i])
                chances[i, sample] = _chance(guess, deal, network, workspaces[0], lines_ahead)
                is_guessing = unseen(guess) != unseen(state)
            else:  # No unseen card showed, so every guess would give the same.
                chances[i, sample] = chances[i, 0]


def can_estimate(state: State) -> bool:
    """Whether a state is like those that the network learned from, as a typed position may not be.

    In its own games the player remembers every card that was dealt, and seldom has a choice near the end. The network
    takes any unknown stock for a first pass, with all the flips to come.
    """
    unknown = sum(1 << slot for slot in range(m.DECK_CARDS) if not state["deck"][slot])
    in_waste, in_stock = (int(state[pile]) & unknown for pile in ("waste", "stock"))
    has_forgotten = bool(in_waste or (in_stock and state["pass_number"] > 1))
    is_nearly_over = int(state["waste"] | state["stock"]).bit_count() + state["hidden"].sum() <= _FEW_CARDS
    return not is_nearly_over and not (has_forgotten and state["passes"] != m.UNLIMITED)
