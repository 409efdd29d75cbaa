"""A small neural network that values a position.

    rows of a table, one for each pattern in the position  ->  their sum  ->  a second layer  ->  two estimates

The estimates are the chance of winning, and the share of the winning score that the game will end with. A
network that plays for the score estimates only the part still to come, or its errors would hide a sure point.

The sums that take its time are written as vector instructions, since Numba would keep them in memory. The order of
every addition is fixed, so all processors give the same result.
"""

from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from solitaire_core.engine.compiling import Record, inlined, outlined

_FLOAT = ir.FloatType()
_INDEX = ir.IntType(32)
_PARTS = 4  # So many sums are kept apart until the end, so that one addition need not wait for another.


def _starts(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """Where each array's elements are. Other arguments stay as they are."""
    return [
        context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
        for kind, value in zip(signature.args, args, strict=True)
    ]


def _row(builder: Any, start: Any, width: int, row: Any) -> Any:
    """A pointer to a row, as one vector."""
    element = start.type.pointee
    place = builder.gep(start, [builder.mul(row, row.type(width))])
    return builder.bitcast(place, ir.VectorType(element, width).as_pointer())


def _repeated(builder: Any, value: Any, width: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, width)(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, width)(None))


@intrinsic
def sum_rows(typing: Any, table: Any, rows: Any, count: Any, total: Any) -> Any:
    """`total[:] = table[rows[:count]].sum(axis=0)`, from int8 to float32. The sums must fit 16 bits."""
    width = table.shape[1]
    shorts = ir.VectorType(ir.IntType(16), width)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        table, rows, count, total = _starts(context, builder, signature, args)
        sums = cgutils.alloca_once_value(builder, shorts(None))
        with cgutils.for_range(builder, count) as loop:
            row = builder.zext(builder.load(builder.gep(rows, [loop.index])), count.type)
            values = builder.sext(builder.load(_row(builder, table, width, row), align=1), shorts)
            builder.store(builder.add(builder.load(sums), values), sums)
        floats = builder.sitofp(builder.load(sums), ir.VectorType(_FLOAT, width))
        builder.store(floats, _row(builder, total, width, _INDEX(0)), align=4)
        return context.get_dummy_value()

    return types.void(table, rows, types.int64, total), emit


@intrinsic
def multiply(typing: Any, vector: Any, matrix: Any, product: Any) -> Any:
    """`product[:] = vector @ matrix`, in float32."""
    height, width = matrix.shape

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, matrix, product = _starts(context, builder, signature, args)
        terms = []
        for row in map(_INDEX, range(height)):
            factors = _repeated(builder, builder.load(builder.gep(vector, [row])), width)
            terms.append(builder.fmul(factors, builder.load(_row(builder, matrix, width, row), align=4)))
            if len(terms) > _PARTS:
                terms.append(builder.fadd(terms.pop(0), terms.pop()))
        builder.store(reduce(builder.fadd, terms), _row(builder, product, width, _INDEX(0)), align=4)
        return context.get_dummy_value()

    return types.void(vector, matrix, product), emit


WIDTH, SECOND_WIDTH, MOST_ROWS, ESTIMATES = 64, 16, 192, 2
WINNING, SCORING = range(ESTIMATES)
UNIT = np.float32(1 / 256)  # what a 1 in the table stands for
_ZERO, _RESTING = np.float32(0), np.float32(0.25)  # the sum starts above zero, where its units can learn
_CACHE_LINE = 64

assert np.iinfo(np.int16).max >= MOST_ROWS * 128, "The sum of a position's rows needs more bits."

Network = Record
# A position as the network sees it. `scored` is the share of the winning score that it need not estimate.
PATTERNS = np.dtype([("rows", "u2", MOST_ROWS), ("size", "i8"), ("scored", "f8")])
LAYERS = np.dtype(
    [("first", "f4", WIDTH), ("second", "f4", SECOND_WIDTH), ("errors", "f4", SECOND_WIDTH), ("scored", "f8")]
)


def aligned_zeros(kind: np.dtype) -> Record:
    """A record that starts where a cache line does, so that each row of a table is fetched in one piece."""
    memory = np.zeros(kind.itemsize + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + kind.itemsize].view(kind)[0]


def new_network(rows: int) -> Network:
    """The first two units of the second layer go straight to the estimates, and the others through `last`."""
    table, second = ("table", "i1", (rows, WIDTH)), ("second", "f4", (WIDTH, SECOND_WIDTH))
    return aligned_zeros(
        np.dtype([table, second, ("bias", "f4", SECOND_WIDTH), ("last", "f4", (ESTIMATES, SECOND_WIDTH))])
    )


def copy_of(network: Network) -> Network:
    copy = aligned_zeros(network.dtype)
    for layer in network.dtype.names:
        copy[layer] = network[layer]
    return copy


@outlined
def feed(network: Network, patterns: Record, layers: Record) -> None:
    layers.scored = patterns.scored
    sum_rows(network.table, patterns.rows, patterns.size, layers.first)
    for unit in range(WIDTH):
        layers.first[unit] = max(layers.first[unit] * UNIT + _RESTING, _ZERO)
    multiply(layers.first, network.second, layers.second)
    for unit in range(SECOND_WIDTH):
        layers.second[unit] += network.bias[unit]


@inlined
def _logistic(log_odds: float) -> float:
    """It takes e^x as (1 + x / 256)^256, since libraries differ in the last digit of `exp`. It stays below 1."""
    power = 1 + min(abs(log_odds), 18.0) / 256
    for _ in range(8):
        power *= power
    return (power if log_odds > 0 else 1) / (1 + power)


@inlined
def estimate(network: Network, layers: Record, which: int) -> float:
    """One of the network's estimates, for the position that `feed` was last given."""
    log_odds = layers.second[which]
    for unit in range(ESTIMATES, SECOND_WIDTH):
        log_odds += max(layers.second[unit], _ZERO) * network.last[which, unit]
    share = _logistic(log_odds)
    return layers.scored + (1 - layers.scored) * share if which == SCORING else share
