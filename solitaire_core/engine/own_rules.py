"""A user's rule as machine code that a kernel calls through a pointer, so that no kernel is compiled again.

Two passes are added to Numba's compiler. They keep a rule from looping for ever or filling the memory, and refuse a
comparison that could never be true.
"""

import collections
import operator
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import FunctionType
from typing import Any

import numba
from numba import types
from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import TypingError
from numba.core.ir_utils import build_definitions
from numba.core.typed_passes import NopythonTypeInference
from numba.core.untyped_passes import InlineInlinables
from numba.extending import overload

from solitaire_core.engine.generating import generated
from solitaire_core.engine.loops import State
from solitaire_core.engine.matching import ACCEPTED, RAISED, REFUSED

LIMIT = 1_000_000  # A rule may take this many turns of its loops in one call, and have this many items in a list.
WHILE, TEXT, NONE = "while", "text", "none"  # the reasons for refusing a rule
_COMPARISONS = (operator.eq, operator.ne, operator.is_, operator.is_not, operator.contains)


class Runaway(Exception):
    """Its argument is the line."""


@numba.njit(forceinline=True)
def _count_turn(turns: int, line: int) -> int:
    if turns > LIMIT:
        raise Runaway(line)
    return turns + 1


def _check_size(left: object, right: object, line: int) -> None:
    """Guard `left + right` or `left * right` against a huge list. Only the compiled form does anything."""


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
    callee = scope.make_temp(place)
    line = scope.make_temp(place)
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
        _refuse_while_loops(blocks)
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


def _refusal(reason: str, statement: Any) -> Exception:
    """Numba wraps an error in a helper function within its own, so the reason has to travel in the message."""
    return TypingError(f"refused for {reason} on line {statement.loc.line}")


def _expressions(block: Any) -> list[Any]:
    return [each.value for each in block.body if isinstance(getattr(each, "value", None), ir.Expr)]


def _refuse_while_loops(blocks: dict[int, Any]) -> None:
    """A `for` loop begins by taking its next item. Any other loop is a `while`, in every version of Python."""
    for loop in compute_cfg_from_blocks(blocks).loops().values():
        if not any(expression.op == "iternext" for expression in _expressions(blocks[loop.header])):
            raise _refusal(WHILE, blocks[loop.header].terminator)


def _holds_text(kind: types.Type) -> bool:
    if isinstance(kind, types.BaseTuple | types.LiteralList):
        return any(map(_holds_text, kind.types))
    if isinstance(kind, types.List | types.Set):
        return _holds_text(kind.dtype)
    return isinstance(kind, types.UnicodeType | types.StringLiteral)


@register_pass(mutates_CFG=False, analysis_only=True)
class _RefuseIdleComparisons(FunctionPass):
    """Python lets a number be compared with text, or a card with None, and always finds them unequal."""

    _name = "solitaire_comparisons"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for test in (each for each in _expressions(block) if each.op == "binop" and each.fn in _COMPARISONS):
                sides = state.typemap[test.lhs.name], state.typemap[test.rhs.name]
                if _holds_text(sides[0]) != _holds_text(sides[1]):
                    raise _refusal(TEXT, test)
                if types.none in sides and any(isinstance(side, types.BaseNamedTuple) for side in sides):
                    raise _refusal(NONE, test)
        return False


class GuardedCompiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_AddGuards, InlineInlinables)
        passes.add_pass_after(_RefuseIdleComparisons, NopythonTypeInference)
        passes.finalize()
        return [passes]


Describe = Callable[[State, int], Any]


class DoesNotCompile(Exception):
    """Its arguments are Numba's message, and the line if that names one."""


def _any(values: Iterable[object]) -> bool:
    return len([True for value in values if value]) > 0


def _all(values: Iterable[object]) -> bool:
    return len([True for value in values if not value]) == 0


_BUILT_INS = {"any": numba.njit(_any), "all": numba.njit(_all)}  # Numba lacks these two.


def _jitted(value: Any) -> Any:
    if not isinstance(value, FunctionType):
        return value
    scope = _BUILT_INS | {key: _jitted(item) for key, item in value.__globals__.items()} | {"__name__": __name__}
    closure = tuple(type(cell)(_jitted(cell.cell_contents)) for cell in value.__closure__ or ())
    copy = FunctionType(value.__code__, scope, value.__name__, value.__defaults__, closure)
    return numba.njit(boundscheck=True, forceinline=True, pipeline_class=GuardedCompiler)(copy)


def with_more_fields(describe: Describe, fields: Sequence[str], tests: Mapping[str, Callable[..., Any]]) -> Describe:
    """A move's description with the answers of some `inlined` tests too, so that a rule pays only for what it reads."""
    if not tests:
        return describe
    scope = {f"ask_{name}": test for name, test in tests.items()}
    values = [f"plain.{field}" for field in fields] + [f"{name}(state, move)" for name in scope]
    lines = ["plain = describe(state, move)", f"return MoveFeatures({', '.join(values)})"]
    scope |= {"describe": describe, "MoveFeatures": collections.namedtuple("MoveFeatures", [*fields, *tests])}
    return numba.njit(generated("longer", ["state", "move"], lines, scope))


class Callback:
    """Asks `function(describe(state, move))`. `state` is an example."""

    def __init__(self, function: FunctionType, describe: Describe, state: State) -> None:
        self.describe = describe
        self.test = test = _jitted(function)
        try:
            with warnings.catch_warnings(action="ignore"):
                test.compile((numba.typeof(describe(state, 0)),))
        except Exception as error:
            message = re.sub(r"\x1b\[[0-9;]*m", "", str(error)) or type(error).__name__
            place = re.search(r"refused for \w+ on line (\d+)", message) or re.search(
                r'File "[^"]*", line (\d+)', message
            )
            raise DoesNotCompile(message, place and int(place[1])) from None
        returned = test.nopython_signatures[0].return_type
        self.may_return_nothing = isinstance(returned, types.Optional)
        returned = returned.type if self.may_return_nothing else returned
        self.returns_a_number = isinstance(returned, types.Integer)
        if not self.returns_a_number and not isinstance(returned, types.Boolean):
            raise DoesNotCompile(f"it must return True or False, not {returned}", None)

        def ask(state: State, move: int) -> int:
            try:
                answer = test(describe(state, move))
                return ACCEPTED if answer is not None and bool(answer) else REFUSED
            except Exception:
                return RAISED

        self._compiled = numba.cfunc(types.int64(numba.typeof(state), types.int64))(ask)
        self.address: int = self._compiled.address
