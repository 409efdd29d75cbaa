"""The value of a position: a weighted sum of the counts in `planner_weights`, from tables that the weights fill."""

from collections.abc import Mapping

import numpy as np

from solitaire_core.engine.bits import count, on_the_stack, only
from solitaire_core.engine.card_sets import count_cards, each
from solitaire_core.engine.cards import ACES, KING, NO_CARD, rank_of
from solitaire_core.engine.compiling import Record, inlined
from solitaire_core.games.patience import legal
from solitaire_core.games.patience import state as s
from solitaire_core.games.patience.description import MOST_GROUPS, MOST_KINDS, Description
from solitaire_core.games.patience.planner_weights import USUAL_WEIGHTS, building_groups, reserves
from solitaire_core.games.patience.tables import as_sets, set_of

UNIT = 1000  # Values are whole numbers, so that every processor agrees.
_RUIN = 1000 * UNIT
_SIZES = np.arange(128)
_PLAIN_WEIGHTS = ("scored", "any_space", "one_run", "on_face_down", "over_lower", "over_lower_in_suit",
    "over_its_place", "over_its_rank", "over_due", "free_cards", "openings", "landings", "scarcity")  # fmt: skip
VALUES = np.dtype(
    [
        *((name, "i8") for name in _PLAIN_WEIGHTS),
        ("by_kind", "i8", MOST_KINDS),
        ("columns", "i8"),  # the set of piles whose cards are looked at one by one
        ("fitting", "i8", 64),  # by code: those that fit on it in a column
        ("lifting", "i8", 64),  # and those that can be lifted with it
        ("on", "i4", (64, 64)),  # by the code under a card, or NO_CARD, and by its own
        ("by_lifts", "i4", len(_SIZES)),  # that it would take to empty a column
        ("by_size", "i4", (MOST_GROUPS, len(_SIZES))),
        ("by_face_down", "i4", (MOST_GROUPS, len(_SIZES))),
    ]
)


def _one_card_on_another(game: Description, weights: Mapping[str, float]) -> tuple[np.ndarray, ...]:
    """Which cards fit on which in a column, which can be lifted together, and the value of each on each."""
    fits, lifts, follows = (np.zeros((64, 64), bool) for _ in range(3))
    same_suit = game.faces // 16 == game.faces[:, None] // 16
    for kind in game.building_kinds:
        fits |= game.fits(kind)
        lifts |= game.fits(kind) & (same_suit if kind.lift == "suited run" else True)
    for kind in game.scoring_kinds:
        follows |= (game.fits(kind) & game.of_rank(kind.only)).T
    is_known = game.of_rank("")
    on = weights["misfits"] * (is_known & is_known[:, None] & ~fits) + weights["breaks"] * (fits & ~lifts)
    on += weights["high_joints"] * lifts * (game.faces % 16) / 10 + weights["on_follower"] * follows
    on[NO_CARD] = weights["high_bottoms"] * (game.faces % 16) / 10
    return fits, lifts, on


def _by_size(game: Description, name: str, weights: Mapping[str, float]) -> np.ndarray:
    if name in game.cells:
        return weights["free_cells"] * (_SIZES == 0)
    if name in game.stocks:
        return weights["in_deck"] * _SIZES
    if name in game.wastes:
        return (weights["in_deck"] + weights["in_waste"]) * _SIZES
    if name in reserves(game):
        return weights["in_reserve"] * _SIZES
    if name in game.pictures:
        return 0 * _SIZES
    if name in game.clear:
        return weights["spaces"] * (_SIZES == 0) + weights["tall_columns"] * _SIZES**2 / 10
    return weights["tall_foundations"] * _SIZES**2 / 10


def values_for(game: Description, given: Mapping[str, float]) -> Record:
    weights = dict.fromkeys(USUAL_WEIGHTS, 0.0) | dict(given)
    values = np.zeros(1, VALUES)[0]
    for name in _PLAIN_WEIGHTS:
        values[name] = round(UNIT * weights[name])
    columns = building_groups(game) or game.columns.difference(game.pictures, game.cells)
    values["columns"] = set_of(game.piles_in(columns))
    fits, lifts, on = _one_card_on_another(game, weights)
    values["fitting"] = as_sets(fits)
    values["lifting"] = as_sets(lifts)
    values["on"] = np.round(UNIT * on)
    values["by_lifts"] = np.round(UNIT * weights["easy_columns"] * 0.7**_SIZES)
    for number, kind in enumerate(game.kinds):
        name = "moves" if kind.is_ordinary else "deals" if kind.turn else "flips"
        values["by_kind"][number] = round(UNIT * weights[name])
    for number, group in enumerate(game.groups):
        values["by_size"][number] = np.round(UNIT * _by_size(game, group.name, weights)).clip(-2e9, 2e9)
        if group.name not in game.stocks:
            by_face_down = weights["face_down"] * _SIZES + weights["deep_face_down"] * _SIZES**2 / 10
            values["by_face_down"][number] = np.round(UNIT * by_face_down).clip(-2e9, 2e9)
    return values


@inlined
def _value_of_a_column(rules: Record, table: Record, values: Record, known: np.ndarray, pile: int) -> int:
    codes = on_the_stack()
    card = s.top_of(table, pile)
    for depth in range(table.size[pile]):
        codes[depth] = known[card & 255] & 63
        card = s.under(table, card)
    value, below, all_below = 0, NO_CARD, 0
    lifts = 0
    for depth in range(table.size[pile] - 1, -1, -1):
        code = codes[depth] & 63
        lower = all_below & rules.lower[code]
        is_over_its_place = (all_below & rules.places[code] != 0) & (values.fitting[below] & only(code) == 0)
        value += values.on[below, code] + values.over_its_place * is_over_its_place
        value += values.over_lower * (lower != 0) + values.over_lower_in_suit * (lower & rules.suit[code] != 0)
        value += values.over_its_rank * (all_below & ACES << rank_of(code) >> 1 & ~only(s.NO_SUCH_CODE) != 0)
        lifts += values.lifting[below] & only(code) == 0
        below, all_below = code, all_below | only(code)
    return value + values.by_lifts[lifts & 127] + values.one_run * (lifts == 1 and not table.hidden[pile])


@inlined
def value_of_pile(rules: Record, table: Record, values: Record, known: np.ndarray, pile: int) -> int:
    """`known` gives each card's code, so far as the searcher knows it."""
    group = rules.group[pile] & 7
    size = table.size[pile] & 127
    face_down = table.hidden[pile] - (table.bared >> pile & 1) & 127
    value = values.by_size[group, size] + values.by_face_down[group, face_down]
    if values.columns & only(pile):
        value += values.on_face_down * (size - table.hidden[pile]) * (face_down > 0)
        value += _value_of_a_column(rules, table, values, known, pile)
    return value


@inlined
def _over_due(rules: Record, table: Record) -> int:
    cards_over = 0
    for card in each(s.cards_in(table, rules.column_groups) & legal.due(rules, table)):
        cards_over += table.size[s.pile_of(table, card)] - s.row_of(table, card) - 1
    return cards_over


@inlined
def _chances(rules: Record, table: Record, values: Record) -> int:
    openings = landings = 0
    for pile in each(rules.columns & ~table.covered):
        code = s.code_of(s.top_of(table, pile)) & 63
        openings |= rules.leaders[code] | rules.partners[code]
        landings |= rules.builds[code]
    return values.openings * count_cards(table.unseen & openings) + values.landings * count_cards(
        table.unseen & landings
    )


@inlined
def _scarcity(rules: Record, table: Record, values: Record) -> int:
    to_score = s.cards_in(table, rules.clear_groups)
    places = to_score | table.unseen | table.tops
    value = 0
    for rank in range(1, KING + 1):
        waiting = count_cards(to_score & ACES << rank - 1)
        value += _RATIOS[waiting & 15, count_cards(places & rules.leaders[rank]) & 127]
    return values.scarcity * value // UNIT


_RATIOS = np.round(UNIT * np.arange(16)[:, None] ** 2 / np.maximum(_SIZES, 0.25)).astype(np.int32)


@inlined
def _has_too_few_cards_to_deal(rules: Record, table: Record, values: Record) -> bool:
    in_stock = s.total_in(table.size, rules.stocks & rules.clear)
    return in_stock > 0 and table.left < in_stock + count(values.columns)


@inlined
def value_of_the_rest(rules: Record, table: Record, values: Record) -> int:
    """What no single pile decides."""
    value = values.any_space * (table.empty & values.columns != 0) - values.scored * table.left
    value -= values.free_cards * count(table.covered)
    if rules.no_spaces and _has_too_few_cards_to_deal(rules, table, values):
        value -= _RUIN
    if values.over_due:
        value += values.over_due * _over_due(rules, table)
    if values.openings | values.landings:
        value += _chances(rules, table, values)
    if values.scarcity:
        value += _scarcity(rules, table, values)
    return value
