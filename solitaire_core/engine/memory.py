"""Reaching memory in ways that Numba has no name for."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_INT = ir.IntType(64)
STACK_WORDS = 256


@intrinsic
def copy_record(typing: Any, target: Any, source: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.raw_memcpy(builder, *args, _INT(source.size), 1)
        return context.get_dummy_value()

    return (types.void(target, source), emit) if target == source else None


@intrinsic
def on_the_stack(typing: Any) -> Any:
    """Room for STACK_WORDS integers, until the calling function returns."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.alloca_once(builder, _INT, size=STACK_WORDS)

    return types.CPointer(types.int64)(), emit


@intrinsic
def call_at(typing: Any, address: Any, state: Any, move: Any) -> Any:
    """Call the C function of a state and a move that is at this address."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = builder.inttoptr(args[0], ir.FunctionType(_INT, [cgutils.voidptr_t, _INT]).as_pointer())
        return builder.call(pointer, [builder.bitcast(args[1], cgutils.voidptr_t), args[2]])

    return types.int64(types.int64, state, types.int64), emit
