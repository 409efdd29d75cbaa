"""Machine instructions that Numba has no name for: on sets that are held as the bits of an int64, and on memory."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.extending import intrinsic

from solitaire_core.engine.compiling import inlined

_INT = ir.IntType(64)
_FIRST_MULTIPLIER = 0xBF58476D1CE4E5B9 - 2**64
_SECOND_MULTIPLIER = 0x94D049BB133111EB - 2**64
GOLDEN = 0x9E3779B97F4A7C15 - 2**64  # the step between SplitMix64 states


def _unary(emit: Callable[[Any, Any], Any]) -> Callable[[int], int]:
    def define(typing: Any, value: Any) -> Any:
        return types.int64(types.int64), lambda context, builder, signature, args: emit(builder, *args)

    return intrinsic(define)


def _binary(emit: Callable[[Any, Any, Any], Any]) -> Callable[[int, int], int]:
    def define(typing: Any, value: Any, places: Any) -> Any:
        signature = types.int64(types.int64, types.int64)
        return signature, lambda context, builder, signature, args: emit(builder, *args)

    return intrinsic(define)


def _rotate(builder: Any, value: Any, places: Any) -> Any:
    funnel = builder.module.declare_intrinsic("llvm.fshl", [_INT], ir.FunctionType(_INT, [_INT] * 3))
    return builder.call(funnel, [value, value, places])


lowest = _unary(lambda builder, members: builder.cttz(members, ir.IntType(1)(0)))
highest = _unary(lambda builder, members: builder.sub(_INT(63), builder.ctlz(members, ir.IntType(1)(0))))
count = _unary(lambda builder, members: builder.ctpop(members))
rotate = _binary(_rotate)
shift_down = _binary(lambda builder, value, places: builder.lshr(value, places))


@inlined
def only(member: int) -> int:
    """The set that holds just this member."""
    return 1 << (member & 63)


@inlined
def without_lowest(members: int) -> int:
    return members & (members - 1)


@inlined
def mix(value: int) -> int:
    """Scramble 64 bits one to one: the output function of SplitMix64 (Steele, Lea and Flood, 2014)."""
    value = (value ^ shift_down(value, 30)) * _FIRST_MULTIPLIER
    value = (value ^ shift_down(value, 27)) * _SECOND_MULTIPLIER
    return value ^ shift_down(value, 31)


@intrinsic
def copy_record(typing: Any, target: Any, source: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.raw_memcpy(builder, *args, _INT(source.size), 1)
        return context.get_dummy_value()

    return (types.void(target, source), emit) if target == source else None


def stack_room(content: int | np.dtype) -> Callable[[], Any]:
    """A function that gives room for so many integers, or for a record of a type, until its caller returns."""
    kind = types.CPointer(types.int64) if isinstance(content, int) else from_dtype(content)
    words = content if isinstance(content, int) else content.itemsize // 8 + 1

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(cgutils.alloca_once(builder, _INT, size=words), context.get_value_type(kind))

    return intrinsic(lambda typing: (kind(), emit))


STACK_WORDS = 256
on_the_stack = stack_room(STACK_WORDS)


@intrinsic
def call_at(typing: Any, address: Any, state: Any, move: Any) -> Any:
    """Call the C function of a state and a move that is at this address."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = builder.inttoptr(args[0], ir.FunctionType(_INT, [cgutils.voidptr_t, _INT]).as_pointer())
        return builder.call(pointer, [builder.bitcast(args[1], cgutils.voidptr_t), args[2]])

    return types.int64(types.int64, state, types.int64), emit
