"""A compiler pass that stops a user's rule before it loops for ever or fills the memory."""

import operator
from typing import Any

import numba
from numba.core import ir, types
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions
from numba.core.untyped_passes import InlineInlinables
from numba.extending import overload

LIMIT = 1_000_000  # turns of its loops in one call, and items in a list


class Runaway(Exception):
    """Its argument is the line."""


@numba.njit(forceinline=True)
def _count_turn(turns: int, line: int) -> int:
    if turns > LIMIT:
        raise Runaway(line)
    return turns + 1


def _check_size(left: object, right: object, line: int) -> None:
    """Before `left + right` or `left * right`. Only the compiled form does anything."""


@overload(_check_size)
def _compile_check_size(left, right, line):  # type: ignore[no-untyped-def]
    grows = tuple(isinstance(side, types.List | types.UnicodeType | types.StringLiteral) for side in (left, right))
    sizes = {
        (True, True): lambda left, right: len(left) + len(right),
        (True, False): lambda left, right: len(left) * float(right),
        (False, True): lambda left, right: float(left) * len(right),
    }
    if grows not in sizes:
        return lambda left, right, line: None
    size = numba.njit(sizes[grows])

    def check(left, right, line):  # type: ignore[no-untyped-def]
        if size(left, right) > LIMIT:
            raise Runaway(line)

    return check


def _call(scope: Any, target: Any, function: Any, arguments: list[Any], place: Any) -> list[Any]:
    """Statements for `target = function(*arguments, line)`."""
    callee, line = scope.make_temp(place), scope.make_temp(place)
    return [
        ir.Assign(ir.Global("guard", function, place), callee, place),
        ir.Assign(ir.Const(place.line, place, use_literal_type=False), line, place),
        ir.Assign(ir.Expr.call(callee, [*arguments, line], (), place), target or scope.make_temp(place), place),
    ]


@register_pass(mutates_CFG=False, analysis_only=False)
class _AddGuards(FunctionPass):
    _name = "solitaire_guards"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        entry = blocks[min(blocks)]
        turns = entry.scope.redefine("$turns", entry.loc)
        for block in blocks.values():
            guarded = [ir.Assign(ir.Const(0, entry.loc), turns, entry.loc)] if block is entry else []
            for statement in block.body:
                value: Any = getattr(statement, "value", None)
                kind = value.op if isinstance(value, ir.Expr) else ""
                if kind == "iternext":
                    guarded += _call(entry.scope, turns, _count_turn, [turns], statement.loc)
                elif "binop" in kind and value.fn in (operator.add, operator.iadd, operator.mul, operator.imul):
                    guarded += _call(entry.scope, None, _check_size, [value.lhs, value.rhs], statement.loc)
                guarded.append(statement)
            block.body = guarded
        state.func_ir._definitions = build_definitions(blocks)
        return True


class GuardedCompiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_AddGuards, InlineInlinables)
        passes.finalize()
        return [passes]
