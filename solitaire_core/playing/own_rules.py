"""Rules that users write: checked, compiled, and called by the kernels through a pointer.

A rule is given a tuple of plain values that its game builds from what the player has seen. So it
cannot reach a hidden card or change the table, and it only picks among moves that the engine offers.
"""

import builtins
import dis
import inspect
import linecache
import math
import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType
from typing import Any

import numpy as np

from solitaire_core.engine.cards import Card
from solitaire_core.engine.loops import State
from solitaire_core.engine.own_rules import (
    LIMIT,
    NONE,
    TEXT,
    WHILE,
    Callback,
    DoesNotCompile,
    Runaway,
    with_more_fields,
)
from solitaire_core.engine.terms import Term
from solitaire_core.errors import InputError, one_of, plain_name, shorten, warn
from solitaire_core.files import reading
from solitaire_core.games.game import Game, list_engine_of
from solitaire_core.games.registry import PATIENCE
from solitaire_core.playing import fingerprints
from solitaire_core.strategies.rules import Rule

_SUITS = ("CLUBS", "DIAMONDS", "HEARTS", "SPADES")
_IMPURE = {"IMPORT_NAME": "import", "STORE_GLOBAL": "change a global"}


def fault_at(name: str, code: CodeType, line: int | None, problem: str) -> InputError:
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


def attributes_read(function: FunctionType) -> set[str]:
    """The names of the attributes that a `frozen` function and its helpers read."""
    used = [*function.__globals__.values(), *(cell.cell_contents for cell in function.__closure__ or ())]
    own = fingerprints.names_in(function.__code__, "LOAD_ATTR", "LOAD_METHOD")
    return own.union(*(attributes_read(helper) for helper in used if isinstance(helper, FunctionType)))


def _refuse_endless_or_impure(name: str, code: CodeType) -> None:
    if code.co_flags & inspect.CO_GENERATOR:
        advice = "Put it in square brackets, as in any([top.red for top in move.tops])."
        raise fault_at(
            name, code, None, f"a rule cannot use a generator, which is a `for` within round brackets. {advice}"
        )
    for step in dis.get_instructions(code):
        line = step.positions.lineno if step.positions else None
        if step.opname in _IMPURE:
            raise fault_at(name, code, line, f"a rule may not {_IMPURE[step.opname]}.")
        if step.opname in ("LOAD_METHOD", "LOAD_ATTR") and step.argval in ("append", "extend", "insert"):
            raise fault_at(name, code, line, "a loop over a growing list might never end. Use a comprehension.")


def _is_constant(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return isinstance(value, int | float | str | np.number) or value is None


def _no_such_suit(package: str, attribute: str) -> str:
    if close := get_close_matches(attribute.upper(), _SUITS, n=1):
        return f"there is no `{package}.{attribute}`. Did you mean `{package}.{close[0]}`?"
    suits = ", ".join(f"{package}.{suit}" for suit in _SUITS)
    return f"of `{package}`, a rule may use only the suits: {suits}. A rank is a number, such as 11 for a Jack."


def frozen(name: str, function: FunctionType, callers: tuple[FunctionType, ...] = ()) -> FunctionType:
    """A copy of the function whose globals are just the constants and helpers that it uses, as they are now."""
    code = function.__code__
    if function in callers:
        raise fault_at(name, code, None, "a function that calls itself might never end.")

    def checked(used: str, value: Any, line: int | None) -> Any:
        if isinstance(value, FunctionType):
            return frozen(name, value, (*callers, function))
        from_math = value is math or (isinstance(value, BuiltinFunctionType) and value.__module__ == "math")
        if not (_is_constant(value) or from_math):
            advice = "A rule may use numbers, tuples, the suits, `math` and plain functions."
            raise fault_at(name, code, line, f"`{used}` is a {type(value).__name__}. {advice}")
        return value

    scope: dict[str, Any] = {}
    for inner in _codes(code):
        _refuse_endless_or_impure(name, inner)
        for step, following in pairwise(dis.get_instructions(inner)):
            if step.opname != "LOAD_GLOBAL":
                continue
            used, line = step.argval, step.positions.lineno if step.positions else None
            if used in function.__globals__:
                value = function.__globals__[used]
                is_the_package = value is sys.modules["solitaire_core"]
                if is_the_package and following.argval not in _SUITS:
                    raise fault_at(name, code, line, _no_such_suit(used, str(following.argval)))
                scope[used] = value if is_the_package else checked(used, value, line)
            elif not hasattr(builtins, used):
                close = get_close_matches(used, [*code.co_varnames, *function.__globals__], n=1)
                advice = f"Did you mean `{close[0]}`?" if close else "Define it above the rule."
                raise fault_at(name, code, line, f"`{used}` is not defined. {advice}")
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    closure = tuple(type(cell)(checked(used, cell.cell_contents, None)) for used, cell in cells)
    defaults = tuple(checked("a default", value, None) for value in function.__defaults__ or ())
    return FunctionType(code, scope, function.__name__, defaults or None, closure)


_callbacks: dict[tuple[str, str], Callback] = {}  # These are kept for good, since plans hold their addresses.
_latest: dict[tuple[str, str], tuple[str, CodeType]] = {}  # Each rule's last fingerprint and code, by game and name.
_compiling = threading.Lock()
_ALLOWED = "Keep to numbers, tuples, lists, `if` and `for`."
_REFUSALS = {
    WHILE: "a `while` loop might never end. Use `for`.",
    TEXT: "it compares with text. A suit is sc.CLUBS, sc.DIAMONDS, sc.HEARTS or sc.SPADES, and a rank is a number: "
    "a Jack is 11.",
    NONE: "a card is never None. Where there is no card, its rank is 0.",
}


def _actions(game: Game) -> dict[str, int]:
    """The kinds of move that a rule can be about. It cannot choose among cards that are still face down."""
    if not game.language:
        raise InputError(f"{game.title} is played by weights, so it takes no rules.")
    kinds = enumerate(game.language.kinds)
    return {kind.name: action for action, kind in kinds if kind.waits or kind.wording_of_its_card is not None}


def _terms(game: Game) -> Sequence[Term]:
    return game.language.terms if game.language else ()


def _in_plain_words(message: str, fields: Sequence[str], conditions: Sequence[str]) -> str:
    """Numba's reason for not compiling a rule."""
    if message.startswith("it must return"):
        return f"{message}."
    if found := re.search(r"refused for (\w+) on line", message):
        return _REFUSALS[found[1]]
    if re.search(r">>> (eq|ne|lt|le|gt|ge|contains)\(.*(unicode_type|Literal\[str)", message):
        return _REFUSALS[TEXT]
    if found := re.search(r"Unknown attribute '(\w+)' of type (\w+)", message):
        known = {"Card": Card._fields, "MoveFeatures": fields}.get(found[2])
        advice = f" Choose from: {', '.join(known)}." if known else ""
        if found[2] == "MoveFeatures":
            close = get_close_matches(found[1], [*fields, *conditions], n=1)
            advice = (f" Did you mean `{close[0]}`?" if close else "") + f"{advice[:-1]}, or a condition."
        return f"there is no `{found[1]}` here.{advice}"
    if re.search(r">>> (?!getitem|static_getitem)\w+\((.*, )?Card\(", message):
        return "a card is not a number or a text. Use its rank, suit or red, as in move.card.rank >= 7."
    if found := re.search(r"Untyped global name '(\w+)'|>>> ([a-z]\w\w+)\(", message):
        return f"a rule cannot use `{found[1] or found[2]}` in this way. {_ALLOWED}"
    return f"this line mixes kinds of value, or does something that cannot be compiled. {_ALLOWED}"


class OwnTest:
    """A user's function. It pickles as Python, and each process compiles it once."""

    def __init__(self, game: Game, name: str, function: FunctionType) -> None:
        self.game, self.name = game, name
        self.function = frozen(name, function)
        self.bytecode = fingerprints.of_bytecode(self.function)

    @property
    def terms(self) -> list[Term]:
        """The game's conditions that it reads."""
        read = attributes_read(self.function)
        return [term for term in _terms(self.game) if term.name in read]

    def is_superseded(self, fingerprint: str) -> bool:
        """Whether a rule of this name has since been written again, with other code or for another kind of move.

        The rules that one factory or loop makes share their code, and do not replace each other.
        """
        latest, code = _latest.get((self.game.rules_key, self.name), (fingerprint, None))
        return latest != fingerprint and code is not self.function.__code__

    def _fault(self, line: int | None, problem: str) -> InputError:
        return fault_at(self.name, self.function.__code__, line, problem)

    def address(self) -> int:
        return self._callback().address

    def _callback(self) -> Callback:
        with _compiling:
            key = self.game.rules_key, self.bytecode
            if key not in _callbacks:
                _callbacks[key] = self._compile()
            return _callbacks[key]

    def _compile(self) -> Callback:
        engine, describe = list_engine_of(self.game), self.game.move_features
        state = engine.new_states(1)[0]
        fields = getattr(describe(state, 0), "_fields", ())
        asked = {term.name: engine.asking(term) for term in self.terms if term.name not in fields}
        try:
            return Callback(self.function, with_more_fields(describe, fields, asked), state)
        except DoesNotCompile as error:
            message, line = error.args
        raise self._fault(line, _in_plain_words(message, fields, [term.name for term in _terms(self.game)]))

    def warn_of_an_odd_answer(self) -> None:
        callback = self._callback()
        if callback.may_return_nothing:
            warn(f"Rule {self.name}: on some path it ends without a `return`, which counts as False.")
        if callback.returns_a_number:
            meaning = "which counts as True unless it is 0. A higher one is not preferred"
            warn(f"Rule {self.name}: it returns a number, {meaning}.")

    def explain_failure(self, state: State, move: int) -> InputError:
        """Run the failed call again: compiled, in case it ran away, then in plain Python, where an error has a line."""
        features = self._callback().describe(state, move)
        with suppress(Exception):
            try:
                self._callback().test(features)
            except Runaway as error:
                problem = f"a loop or a growing list passed {LIMIT:,} turns or items, and might never end."
                return self._fault(error.args[0], problem)
        try:
            self.function(features)
        except Exception as error:
            *_, (frame, line) = traceback.walk_tb(error.__traceback__)
            return fault_at(self.name, frame.f_code, line, f"it raised {type(error).__name__}: {error}")
        return self._fault(None, "it raised an error when compiled.")


def rule(
    game: type[Game] | Game, action: str = "move", *, name: str | None = None
) -> Callable[[Callable[[Any], object]], Rule]:
    """Turn a yes-or-no test on one kind of move into a rule that any strategy can list.

    @sc.rule(sc.Klondike, "deck_down")
    def high_card_down(move):
        "Move the deck card to the table if it is a 7 or higher."
        return move.card.rank >= 7
    """
    kind = game if isinstance(game, type) else type(game)
    if not issubclass(kind, Game):
        raise InputError('Name the game and the kind of move, as in @sc.rule(sc.Klondike, "deck_down").')
    if game is kind and kind.name == PATIENCE:
        raise InputError('Give the described game itself, as in @sc.rule(sc.Patience("golf"), "play").')
    plain = replace(game, own_rules=()) if isinstance(game, Game) and game.name == PATIENCE else kind()
    actions = _actions(plain)
    code = actions[one_of("kind of move", action, actions)]

    def define(function: object) -> Rule:
        if not isinstance(function, FunctionType) or function.__code__.co_argcount != 1:
            raise InputError("A rule is a plain function of one argument, the move.")
        title = function.__name__ if name is None else name
        if not re.fullmatch(r"[^\s,;/\\\d][^\s,;/\\]{0,79}", title) or plain_name(title) in (*plain.named, "tuned"):
            raise InputError(
                f"{shorten(title)!r} cannot name a rule. A name is one word with no comma or slash, "
                "does not start with a digit, and is not a strategy's name."
            )
        test = OwnTest(plain, title, function)
        test.warn_of_an_odd_answer()  # this compiles it, so a mistake shows in the cell that made it
        description = " ".join((function.__doc__ or title.replace("_", " ")).split())
        fingerprint = f"{code}-{fingerprints.of_source(test.function)}"
        _latest[plain.rules_key, title] = fingerprint, function.__code__
        own = Rule(
            title, description, code, test, remembers=any(term.remembers for term in test.terms), game=plain.rules_key
        )
        return replace(own, fingerprint=fingerprint, earlier_fingerprint=f"{code}-{test.bytecode}")

    return define


def load_rules(path: reading.FilePath) -> list[Rule]:
    """Run a Python file that the user named, and return the rules that it defines.

    game = sc.Klondike(own_rules=sc.load_rules("my_rules.py"))
    """
    source = reading.read_text(path)
    filename = str(path)
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    scope: dict[str, Any] = {"__name__": "own_rules_file", "__file__": filename}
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
