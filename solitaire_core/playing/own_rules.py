"""Rules that users write: checked, compiled, and called by the kernels through a pointer.

A rule is given a tuple of plain values that its game builds from what the player has seen. So it
cannot reach a hidden card or change the table, and it only picks among moves that the engine offers.
"""

import dis
import hashlib
import linecache
import math
import re
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types

from solitaire_core.engine.choices import NO_MOVE, move_in, position_in
from solitaire_core.engine.runaway import LIMIT, GuardedCompiler, Runaway
from solitaire_core.errors import InputError, one_of, plain_name, shorten
from solitaire_core.files import reading
from solitaire_core.games.base import Game
from solitaire_core.strategies.plans import ACCEPTED, RAISED, REFUSED
from solitaire_core.strategies.rulebook import Rule
from solitaire_core.strategies.strategy import Strategy


class _Compiled(NamedTuple):
    test: Any
    callback: Any


_compiled: dict[tuple[str, str], _Compiled] = {}  # kept for good: plans hold their addresses
_compiling = threading.Lock()
_SUITS = ("CLUBS", "DIAMONDS", "HEARTS", "SPADES")
_IMPURE = {"IMPORT_NAME": "import", "STORE_GLOBAL": "change a global"}


def _at(name: str, code: CodeType, line: int | None, problem: str) -> InputError:
    line = line or code.co_firstlineno
    source = linecache.getline(code.co_filename, line).strip()
    in_a_cell = "ipykernel" in code.co_filename or code.co_filename.startswith("<")
    place = f"line {line}" if in_a_cell else f"{Path(code.co_filename).name}, line {line}"
    return InputError(f"Rule {name} ({place}): {problem}" + (f"\n    {source}" if source else ""))


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _refuse_endless_or_impure(name: str, code: CodeType) -> None:
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for step in steps:
        line = step.positions.lineno if step.positions else None
        if step.opname in _IMPURE:
            raise _at(name, code, line, f"a rule may not {_IMPURE[step.opname]}.")
        if step.opname in ("LOAD_METHOD", "LOAD_ATTR") and step.argval in ("append", "extend", "insert"):
            raise _at(name, code, line, "a loop over a growing list might never end. Use a comprehension.")
        if "JUMP_BACKWARD" in step.opname:
            target = next(later for later in steps if later.offset >= step.argval)
            if target.opname != "FOR_ITER" and "NO_INTERRUPT" not in step.opname:
                raise _at(name, code, line, "a `while` loop might never end. Use `for`.")


def _is_constant(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return isinstance(value, int | float | str | np.number) or value is None


def _frozen(name: str, function: FunctionType, callers: tuple[FunctionType, ...] = ()) -> FunctionType:
    """A copy of the function whose globals are just the constants and helpers that it uses, as they are now."""
    code = function.__code__
    if function in callers:
        raise _at(name, code, None, "a function that calls itself might never end.")

    def checked(used: str, value: Any, line: int | None) -> Any:
        if isinstance(value, FunctionType):
            return _frozen(name, value, (*callers, function))
        from_math = value is math or (isinstance(value, BuiltinFunctionType) and value.__module__ == "math")
        if not (_is_constant(value) or from_math):
            advice = "A rule may use numbers, tuples, the suits, `math` and plain functions."
            raise _at(name, code, line, f"`{used}` is a {type(value).__name__}. {advice}")
        return value

    scope: dict[str, Any] = {}
    for inner in _codes(code):
        _refuse_endless_or_impure(name, inner)
        for step, following in pairwise(dis.get_instructions(inner)):
            if step.opname == "LOAD_GLOBAL" and step.argval in function.__globals__:
                value, line = function.__globals__[step.argval], step.positions.lineno if step.positions else None
                names_a_suit = value is sys.modules["solitaire_core"] and following.argval in _SUITS
                scope[step.argval] = value if names_a_suit else checked(step.argval, value, line)
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    closure = tuple(type(cell)(checked(used, cell.cell_contents, None)) for used, cell in cells)
    defaults = tuple(checked("a default", value, None) for value in function.__defaults__ or ())
    return FunctionType(code, scope, function.__name__, defaults or None, closure)


def _essence(value: Any) -> Any:
    """What decides a function's answers. Comments, docstrings and line numbers do not."""
    if isinstance(value, CodeType):
        steps = [step for step in dis.get_instructions(value) if step.opname != "NOP"]
        return [(step.opname, _essence(step.argval)) for step in steps]
    if isinstance(value, FunctionType):
        used = [(key, _essence(item)) for key, item in sorted(value.__globals__.items()) if key[:2] != "__"]
        cells = [_essence(cell.cell_contents) for cell in value.__closure__ or ()]
        return _essence(value.__code__), used, cells, value.__defaults__
    return sorted(map(repr, value)) if isinstance(value, frozenset) else getattr(value, "__name__", repr(value))


def _jitted(value: Any) -> Any:
    if not isinstance(value, FunctionType):
        return value
    scope = {key: _jitted(item) for key, item in value.__globals__.items()} | {"__name__": __name__}
    closure = tuple(type(cell)(_jitted(cell.cell_contents)) for cell in value.__closure__ or ())
    copy = FunctionType(value.__code__, scope, value.__name__, value.__defaults__, closure)
    return numba.njit(boundscheck=True, forceinline=True, pipeline_class=GuardedCompiler)(copy)


class OwnTest:
    """A user's function. It pickles as Python, and each process compiles it once."""

    def __init__(self, game: type[Game], name: str, function: FunctionType) -> None:
        self.game, self.name, self.function = game, name, _frozen(name, function)
        self.fingerprint = hashlib.sha256(repr(_essence(self.function)).encode()).hexdigest()[:16]

    def address(self) -> int:
        return int(self._compiled().callback.address)

    def _compiled(self) -> _Compiled:
        with _compiling:
            key = self.game.name, self.fingerprint
            if key not in _compiled:
                _compiled[key] = self._compile()
            return _compiled[key]

    def _compile(self) -> _Compiled:
        test, view, engine = _jitted(self.function), self.game.view, self.game.engine
        example = view(engine.new_states(1)[0], 0)
        try:
            with warnings.catch_warnings(action="ignore"):
                test.compile((numba.typeof(example),))
        except Exception as error:
            raise self._explain_compile_error(error, example) from None
        answer = test.nopython_signatures[0].return_type
        if not isinstance(getattr(answer, "type", answer), types.Boolean | types.Integer):
            raise _at(self.name, self.function.__code__, None, f"it must return True or False, not {answer}.")

        def ask(state: Any, move: int) -> int:
            try:
                answer = test(view(state, move))
                return ACCEPTED if answer is not None and bool(answer) else REFUSED
            except Exception:
                return RAISED

        return _Compiled(test, numba.cfunc(types.int64(numba.from_dtype(engine.state), types.int64))(ask))

    def warn_of_a_doubtful_answer(self) -> None:
        answer, doubts = self._compiled().test.nopython_signatures[0].return_type, []
        if isinstance(answer, types.Optional):
            doubts.append("on some path it ends without a `return`, which counts as False")
        if isinstance(getattr(answer, "type", answer), types.Integer):
            doubts.append("it returns a number, which counts as True unless it is 0. A higher one is not preferred")
        for doubt in doubts:
            warnings.warn(str(_at(self.name, self.function.__code__, None, f"{doubt}.")).split("\n")[0], stacklevel=3)

    def _explain_compile_error(self, error: Exception, example: Any) -> InputError:
        text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
        place = re.search(r'File "[^"]*", line (\d+)', text)
        reasons = [line for line in text.splitlines() if line.strip() and not line.startswith("Failed in")]
        reason = shorten(reasons[0].strip(), 160) if reasons else type(error).__name__
        if field := re.search(r"Unknown attribute '(\w+)' of type (\w+)", text):
            known = ("rank", "suit", "red") if field[2] == "Card" else example._fields
            reason = f"there is no `{field[1]}` here. Choose from: {', '.join(known)}"
        return _at(self.name, self.function.__code__, place and int(place[1]), f"it does not compile: {reason}")

    def explain_failure(self, state: Any, move: int) -> InputError:
        """Run the failed call again in plain Python, where the error has a line."""
        try:
            self._compiled().test(self.game.view(state, move))
        except Runaway as error:
            problem = f"a loop or a growing list passed {LIMIT:,} turns or items, and might never end."
            return _at(self.name, self.function.__code__, error.args[0], problem)
        except Exception:
            pass
        try:
            self.function(self.game.view(state, move))
        except Exception as error:
            *_, (frame, line) = traceback.walk_tb(error.__traceback__)
            return _at(self.name, frame.f_code, line, f"it raised {type(error).__name__}: {error}")
        return _at(self.name, self.function.__code__, None, "it raised an error when compiled.")


def rule(game: type[Game] | Game, action: str = "move", *, name: str | None = None) -> Callable[[Any], Rule]:
    """Turn a yes-or-no test on one kind of move into a rule that any strategy can list.

    @sc.rule(sc.Klondike, "deck_down")
    def high_card_down(move):
        "Move the deck card to the table if it is a 7 or higher."
        return move.card.rank >= 7
    """
    kind = game if isinstance(game, type) else type(game)
    if not issubclass(kind, Game):
        raise InputError('Name the game and the kind of move, as in @sc.rule(sc.Klondike, "deck_down").')
    if not kind.actions:
        raise InputError(f"{kind.title} is played by weights, so it takes no rules.")
    code = kind.actions[one_of("kind of move", action, kind.actions)]

    def define(function: Any) -> Rule:
        if not isinstance(function, FunctionType) or function.__code__.co_argcount != 1:
            raise InputError("A rule is a plain function of one argument, the move.")
        title = function.__name__ if name is None else name
        if not re.fullmatch(r"[^\s,;/\\\d][^\s,;/\\]{0,79}", title) or plain_name(title) in (*kind.named, "tuned"):
            raise InputError(
                f"{shorten(title)!r} cannot name a rule. A name is one word with no comma or slash, "
                "does not start with a digit, and is not a strategy's name."
            )
        test = OwnTest(kind, title, function)
        test.warn_of_a_doubtful_answer()  # this compiles it, so a mistake shows in the cell that made it
        description = " ".join((function.__doc__ or title.replace("_", " ")).split())
        fingerprint = f"{code}-{test.fingerprint}"
        return Rule(title, description, code, test, reads_deck=True, game=kind.name, fingerprint=fingerprint)

    return define


def load_rules(path: reading.FilePath) -> list[Rule]:
    """Run a Python file that the user named, and return the rules that it defines."""
    source, filename = reading.read_text(path), str(path)
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    scope: dict[str, Any] = {"__name__": "own_rules_file"}
    try:
        exec(compile(source, filename, "exec"), scope)
    except InputError:
        raise
    except Exception as error:
        lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == filename]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        raise InputError(f"{path}, line {line}: {type(error).__name__}: {error}") from None
    found = [value for value in scope.values() if isinstance(value, Rule)]
    if not found:
        raise InputError(f"{path} defines no rule. Mark each function with @sc.rule(...).")
    return list(dict.fromkeys(found))


def raise_if_failed(game: Game, strategy: Strategy, plan: Any) -> None:
    if game.actions and (choice := int(plan["failed_choice"])) != NO_MOVE:
        raise strategy.rules[position_in(choice)].test.explain_failure(plan["failed_state"], move_in(choice))
