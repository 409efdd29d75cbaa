"""The sums that take a network's time, in the processor's vector registers. Numba would keep them in memory.

Their arrays are fields of records, whose shapes are known when they compile. The order of every addition is fixed,
so all processors give the same result.
"""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
_PARTS = 4  # sums that are kept apart until the end, so that one addition need not wait for another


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


@intrinsic
def add_to_row(typing: Any, matrix: Any, row: Any, factor: Any, vector: Any) -> Any:
    """`matrix[row] += factor * vector`, in float32."""
    (width,) = vector.shape

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        matrix, row, factor, vector = _starts(context, builder, signature, args)
        target, values = (
            _row(builder, matrix, width, row),
            builder.load(_row(builder, vector, width, _INDEX(0)), align=4),
        )
        change = builder.fmul(_repeated(builder, factor, width), values)
        builder.store(builder.fadd(builder.load(target, align=4), change), target, align=4)
        return context.get_dummy_value()

    return types.void(matrix, types.int64, types.float32, vector), emit


@intrinsic
def round_row(typing: Any, exact: Any, row: Any, table: Any) -> Any:
    """`table[row] = exact[row].clip(-127, 127).round()`, from float32 to int8."""
    width = table.shape[1]

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        exact, row, table = _starts(context, builder, signature, args)
        values = builder.load(_row(builder, exact, width, row), align=4)
        for beyond, limit in ((">", 127), ("<", -127)):
            limits = _repeated(builder, _FLOAT(limit), width)
            values = builder.select(builder.fcmp_ordered(beyond, values, limits), limits, values)
        rint = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(values.type, [values.type]), f"llvm.rint.v{width}f32"
        )
        target = _row(builder, table, width, row)
        builder.store(builder.fptosi(builder.call(rint, [values]), target.type.pointee), target, align=1)
        return context.get_dummy_value()

    return types.void(exact, types.int64, table), emit
