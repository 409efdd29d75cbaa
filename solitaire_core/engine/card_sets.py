"""Sets of up to 128 cards, for games of one deck or two.

A card's number is its code, plus 64 in the second deck. Sets combine by `&`, `|`, `^` and `~`, as the bits of an
integer do. An ordinary integer among them is a set of codes, and stands for those cards in both decks. So the rules of
a game are tables of 64 codes, however many decks it has.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model

from solitaire_core.engine.bits import count, lowest
from solitaire_core.engine.cards import ALL_CARDS
from solitaire_core.engine.compiling import Record, inlined

Cards: TypeAlias = Any  # a set in a kernel
CARD_SET = np.dtype([("first_deck", "i8"), ("second_deck", "i8")])  # a set as the field of a record
UNSEEN = 128  # The numbers from here up are no cards, and are in no set.

_STORED = from_dtype(CARD_SET)
_DECK = ir.IntType(64)
_BOTH_DECKS = ir.VectorType(_DECK, 2)
_ALL_BITS = ir.IntType(128)


def stored(cards: Iterable[int]) -> tuple[int, int]:
    """Some cards as the value of a CARD_SET."""
    members = sum(1 << card for card in set(map(int, cards)) if 0 < card < UNSEEN)
    return members & ALL_CARDS, members >> 64


def members(cards: Record) -> list[int]:
    """The cards in a CARD_SET."""
    bits = int(cards["first_deck"]) | int(cards["second_deck"]) << 64
    return [card for card in range(UNSEEN) if bits >> card & 1]


class _CardSet(types.Type):
    """Numba's type for a set. It is held in a vector register, which is far faster than an integer of 128 bits."""

    def can_convert_from(self, context: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if _is_a_set(other) else None

    def can_convert_to(self, context: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if other == _STORED else None

    def unify(self, context: Any, other: types.Type) -> types.Type | None:
        return self if _is_a_set(other) else None


_CARDS = _CardSet("cards")
register_model(_CardSet)(lambda manager, kind: models.PrimitiveModel(manager, kind, _BOTH_DECKS))


def _is_a_set(kind: types.Type) -> bool:
    return kind in (_CARDS, _STORED) or isinstance(kind, types.Integer)


@lower_cast(types.Integer, _CardSet)
def _in_both_decks(context: Any, builder: Any, given: types.Type, wanted: types.Type, codes: Any) -> Any:
    codes = context.cast(builder, codes, given, types.int64)
    half = builder.insert_element(_BOTH_DECKS(None), codes, _DECK(0))
    return builder.insert_element(half, codes, _DECK(1))


@lower_cast(types.Record, _CardSet)
def _load(context: Any, builder: Any, given: types.Type, wanted: types.Type, field: Any) -> Any:
    return builder.load(builder.bitcast(field, _BOTH_DECKS.as_pointer()), align=1)


@lower_cast(_CardSet, types.Record)
def _store(context: Any, builder: Any, given: types.Type, wanted: types.Type, cards: Any) -> Any:
    return builder.bitcast(cgutils.alloca_once_value(builder, cards), context.get_value_type(wanted))


def _has_members(builder: Any, cards: Any) -> Any:
    return cgutils.is_not_null(builder, builder.bitcast(cards, _ALL_BITS))


def _define(operation: Callable[..., Any], result: types.Type, emit: Callable[..., Any]) -> None:
    """Give an operator its meaning wherever one of its operands is a set."""

    class Typing(AbstractTemplate):
        key = operation

        def generic(self, operands: tuple[types.Type, ...], keywords: object) -> object:
            is_ours = all(map(_is_a_set, operands)) and not all(isinstance(each, types.Integer) for each in operands)
            return result(*[_CARDS] * len(operands)) if is_ours else None

    infer_global(operation)(Typing)
    for operands in ([_CardSet], [_CardSet, _CardSet]):
        lower_builtin(operation, *operands)(lambda context, builder, signature, values: emit(builder, *values))


_define(operator.and_, _CARDS, ir.IRBuilder.and_)
_define(operator.iand, _CARDS, ir.IRBuilder.and_)
_define(operator.or_, _CARDS, ir.IRBuilder.or_)
_define(operator.ior, _CARDS, ir.IRBuilder.or_)
_define(operator.xor, _CARDS, ir.IRBuilder.xor)
_define(operator.ixor, _CARDS, ir.IRBuilder.xor)
_define(operator.invert, _CARDS, ir.IRBuilder.not_)
_define(operator.ne, types.boolean, lambda builder, one, other: _has_members(builder, builder.xor(one, other)))
_define(operator.not_, types.boolean, lambda builder, cards: builder.not_(_has_members(builder, cards)))
_define(bool, types.boolean, _has_members)


def _function(result: types.Type, emit: Callable[[Any, Any], Any]) -> Callable[[Cards], Any]:
    def define(typing: Any, cards: Any) -> Any:
        return result(_CARDS), lambda context, builder, signature, values: emit(builder, *values)

    return intrinsic(define)


in_both_decks = _function(_CARDS, lambda builder, cards: cards)
first_deck = _function(types.int64, lambda builder, cards: builder.extract_element(cards, _DECK(0)))
second_deck = _function(types.int64, lambda builder, cards: builder.extract_element(cards, _DECK(1)))


@inlined
def lowest_card(cards: Cards) -> int:
    return lowest(first_deck(cards)) if first_deck(cards) else 64 + lowest(second_deck(cards))


@inlined
def count_cards(cards: Cards) -> int:
    return count(first_deck(cards)) + count(second_deck(cards))


class _Members(types.SimpleIteratorType):
    """Numba's type for a loop over a set. It points to the bits left in this deck, those of the next, and 0 or 64."""

    def __init__(self, has_two_words: bool) -> None:
        super().__init__("cards in turn" if has_two_words else "members in turn", types.int64)
        self.has_two_words = has_two_words


register_model(_Members)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, ir.ArrayType(_DECK, 3).as_pointer())
)


@intrinsic
def each(typing: Any, given: Any) -> Any:
    """For a loop over the members of a set of cards, or of an integer's set of piles or kinds, from the lowest."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if signature.args[0] == _CARDS:
            words = [builder.extract_element(values[0], _DECK(deck)) for deck in (0, 1)]
        else:
            words = [values[0], _DECK(0)]
        return cgutils.alloca_once_value(builder, cgutils.pack_array(builder, [*words, _DECK(0)]))

    return _Members(False)(types.int64) if isinstance(given, types.Integer) else _Members(True)(_CARDS), emit


@lower_builtin("iternext", _Members)
@iternext_impl(RefType.UNTRACKED)
def _next_member(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    word, next_word, offset = (cgutils.gep_inbounds(builder, values[0], 0, place) for place in range(3))
    if signature.args[0].has_two_words:
        with builder.if_then(cgutils.is_null(builder, builder.load(word))):
            builder.store(builder.load(next_word), word)
            builder.store(_DECK(0), next_word)
            builder.store(_DECK(64), offset)
    left = builder.load(word)
    result.set_valid(cgutils.is_not_null(builder, left))
    result.yield_(builder.or_(builder.cttz(left, cgutils.false_bit), builder.load(offset)))
    builder.store(builder.and_(left, builder.sub(left, _DECK(1))), word)


_ALONE = np.array([stored([card] if ALL_CARDS >> card % 64 & 1 else []) for card in range(256)], CARD_SET)


@inlined
def as_set(card: int) -> Cards:
    """It is empty for NO_CARD, and for an unseen card."""
    return in_both_decks(_ALONE[card & 255])
