"""The words of a described game's sentences, and the kernels that work out its terms."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from solitaire_core.engine.card_sets import as_set
from solitaire_core.engine.cards import Card, as_card
from solitaire_core.engine.compiling import Record, inlined, inlined_kernel, outlined
from solitaire_core.engine.generating import term_switch
from solitaire_core.engine.loops import State
from solitaire_core.engine.terms import MEASURE, Kind, Term, terms_in
from solitaire_core.errors import InputError
from solitaire_core.games.patience import conditions, special_conditions, words
from solitaire_core.games.patience import mechanics as m
from solitaire_core.games.patience import state as s
from solitaire_core.games.patience.description import BASE, Description
from solitaire_core.strategies.sentences import Language

_GENERAL_TERMS = sorted(terms_in(conditions) + terms_in(special_conditions), key=lambda term: term.about == MEASURE)
_FOR_TWO_DECKS = {"stock_up_to_24", "stock_up_to_40", "face_down_up_to_25", "left_up_to_55", "left_up_to_80"}
_ONE_FOR_EACH_FUNCTION = list({term.function: term for term in _GENERAL_TERMS}.values())
_FUNCTIONS = [term.function for term in _ONE_FOR_EACH_FUNCTION]


def _values_of(terms: list[Term]) -> Callable[[int, int, State, int], int]:
    """A function's limit is an argument here, and so is its kind or group, since those differ between games."""
    parameters = ["rules", "table", "move", "card", "source", "target", "limit", "spare"]
    switch = term_switch(terms, parameters, {"after": m.tried})

    @inlined
    def value(number: int, limit: int, state: State, move: int) -> int:
        rules, table, card = state.rules, state.table, s.card_in(move)
        source = s.pile_of(table, card)
        target = s.destination_of(rules, move)
        return switch(number, rules, table, move, card, source, target, limit, s.spare_table())

    return value


_value_by_function = _values_of(_ONE_FOR_EACH_FUNCTION)


@outlined
def value_of(term: int, state: State, move: int) -> int:
    """A term's number leads to its function and its limit through the rules' tables, so no game needs compiling."""
    return _value_by_function(state.rules.term_function[term], state.rules.term_limit[term], state, move)


def value_of_one(term: Term) -> Callable[[State, int], int]:
    value = _values_of([term])
    limit = term.limit or 0
    return inlined(lambda state, move: value(0, limit, state, move))


def _meaningless(game: Description) -> set[str]:
    """The functions that would give the same answer for every move in this game, or have nothing to speak of."""
    kinds = [kind for kind in game.chosen_kinds if kind.is_ordinary]
    pairs = [pair for kind in kinds for pair in product(kind.origins, kind.targets)]
    in_piles = [group for group in game.groups if not group.picture and group.name not in game.stocks]
    has_hidden_piles = any(any(group.down) for group in in_piles)
    has_unseen = game.has_hidden_cards or bool(game.stocks)
    builds_on_cards = any(game.columns & set(kind.targets) and kind.rank != "none" for kind in kinds)
    has_pairs = any(kind.partners for kind in game.kinds)
    has_a_base = any(kind.space == BASE for kind in game.kinds)
    lifts_several = any(kind.lift != "top" for kind in kinds)
    builds_foundations = any(kind.suit != "any" and kind.tests_its_target for kind in game.scoring_kinds)
    plays_by_rank = [kind for kind in kinds if kind.suit == "any" and kind.rank != "any" and not kind.partners]
    can_strand = any(kind.targets[0] not in game.clear for kind in plays_by_rank)
    needs = {
        "uncovers face_down_up_to": game.has_hidden_cards,
        "over_hidden hidden then_uncovers": has_hidden_piles,
        "onto_hidden takes_blockers_place": has_hidden_piles and builds_on_cards,
        "empties leaves_up_to height rank_under": not pairs or any(source not in game.pictures for source, _ in pairs),
        "alone lifted": lifts_several,
        "prepares": not all(game.is_one_way(*pair) for pair in pairs) and builds_on_cards,
        "fills_space": builds_on_cards and any(kind.space != "none" for kind in kinds),
        "needed buries_lower target_height": builds_on_cards,
        "unseen_places_up_to unseen_could_build": builds_on_cards and has_unseen,
        "leaves_space loses_no_space spaces": any(target in game.columns for _, target in pairs),
        "space two_spaces": not game.pictures or bool(game.columns.difference(game.pictures)),
        "on_higher over_higher over_lower": any(kind.suit != "any" for kind in game.kinds)
        or bool(game.gathering_kinds),
        "scores left": any(kind.forced for kind in game.kinds),
        "chain chain_of chain_heights": any(kind in game.scoring_kinds and not kind.only for kind in kinds),
        "strands": can_strand and not (game.has_twins and any(kind.suit != "any" for kind in game.scoring_kinds)),
        "unseen_chances unseen_chances_up_to unseen_followers": has_unseen and not (has_pairs or game.gathering_kinds),
        "stock_up_to": bool(game.stocks),
        "first_pass last_pass moved": game.passes != 1,
        "frees frees_at_least holds_back": bool(game.pictures),
        "waiting waiting_up_to": has_pairs,
        "over_partner": has_pairs and bool(game.pictures),
        "joins joined joined_length": bool(game.gathering_kinds),
        "above_base above_base_up_to": has_a_base,
        "twin_showing": game.has_twins,
        "digs digs_up_to buries_due": builds_on_cards and builds_foundations and not (lifts_several or has_a_base),
        "free_cells_up_to": bool(game.cells),
    }
    return {name for names, is_met in needs.items() if not is_met for name in names.split()}


def _subjects(game: Description, term: Term) -> dict[str, int] | None:
    """The kinds or groups for each of which a function makes a term, with their numbers. None if it takes neither."""
    parameters = inspect.signature(term.function).parameters
    kinds = {kind.name: number for number, kind in enumerate(game.chosen_kinds) if kind.is_ordinary}
    if "kind" in parameters:
        return {} if term.name == "could" and len(kinds) == 1 else kinds
    if "group" in parameters:
        end = {"from_": "sources", "to": "targets", "partner_": "partners"}[term.name]
        ends = [getattr(kind, end) for kind in game.kinds if kind.name in kinds]
        several = {name for names in ends if len(names) > 1 for name in names}
        return {group.name: number for number, group in enumerate(game.groups) if group.name in several}
    return None


def _terms(game: Description) -> Iterator[Term]:
    meaningless = _meaningless(game)
    for term in _GENERAL_TERMS:
        if term.function.__name__ in meaningless or (term.name in _FOR_TWO_DECKS and game.decks == 1):
            continue
        term = replace(term, remembers=term.name.startswith(("unseen", "strands")))
        if (subjects := _subjects(game, term)) is None:
            yield term
        for name, number in (subjects or {}).items():
            wording = term.wording.format(name if "'" in term.wording else words.spoken(name))
            yield replace(term, name=f"{term.name.rstrip('_')}_{name}", wording=wording, limit=number)


def language_of(game: Description) -> Language:
    terms = tuple(_terms(game))
    assert len(terms) <= s.MOST_TERMS
    kinds = tuple(
        Kind(kind.name, words.order_to(kind), "" if kind.is_ordinary else None, waits=not kind.is_ordinary)
        for kind in game.chosen_kinds
    )
    names = [term.name for term in terms]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two conditions would be named {twice[0]}. Rename the kind or group that ends that name.")
    return Language(kinds, terms, words.glossary(game))


def add_terms(rules: Record, language: Language) -> None:
    for number, term in enumerate(language.terms):
        rules["term_function"][number] = _FUNCTIONS.index(term.function)
        rules["term_limit"][number] = term.limit or 0


class MoveFeatures(NamedTuple):
    """What a user's own rule sees, beside the game's conditions and measures."""

    card: Card  # the deepest card that moves. A deal has none, and a high Ace has rank 14
    source: int  # its pile, counted from 0 through the groups in the description's order
    target: int  # For a pair, it is the pile of the second card.
    under: Card  # the face-up card that it lies on
    onto: Card  # the target's top card
    cards_left: int
    stock_size: int
    pass_number: int


@inlined
def _showing(state: State, card: int) -> Card:
    face = state.rules.face[card & 63] if as_set(card) & state.table.face_up else 0
    return Card(s.height_of(state.rules, face), as_card(face).suit, as_card(face).red)


@inlined_kernel
def move_features(state: State, move: int) -> MoveFeatures:
    table, card = state.table, s.card_in(move)
    _, _, source, target = m.parts_of(state, move)
    under = _showing(state, s.under(table, card))
    onto = _showing(state, s.top_of(table, target))
    stock_size = s.total_in(table.size, state.rules.stocks)
    return MoveFeatures(_showing(state, card), source, target, under, onto, table.left, stock_size, m.passes(state))
