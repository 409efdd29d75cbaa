"""Telling whether the code of a user's rule has changed. Layout, comments and docstrings do not count."""

import ast
import dis
import hashlib
import linecache
from collections.abc import Callable
from contextlib import suppress
from types import CodeType, FunctionType


def _essence(value: object, read: Callable[[CodeType], object]) -> object:
    """What decides a function's answers: its code, and the constants and helpers that it uses."""
    if isinstance(value, CodeType):
        return read(value)
    if isinstance(value, FunctionType):
        used = [(key, _essence(item, read)) for key, item in sorted(value.__globals__.items()) if key[:2] != "__"]
        cells = [_essence(cell.cell_contents, read) for cell in value.__closure__ or ()]
        return read(value.__code__), used, cells, value.__defaults__
    return sorted(map(repr, value)) if isinstance(value, frozenset) else getattr(value, "__name__", repr(value))


def _bytecode(code: CodeType) -> object:
    return [
        (step.opname, _essence(step.argval, _bytecode)) for step in dis.get_instructions(code) if step.opname != "NOP"
    ]


def _is_source_of(node: ast.FunctionDef | ast.Lambda, code: CodeType) -> bool:
    if isinstance(node, ast.Lambda):
        return (code.co_name, code.co_firstlineno) == ("<lambda>", node.lineno)
    first_line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
    return (code.co_name, code.co_firstlineno) == (node.name, first_line)


def _source(code: CodeType) -> object:
    """As Python would print it. Where there is no telling which source it came from, its bytecode."""
    linecache.checkcache(code.co_filename)
    with suppress(SyntaxError, ValueError):
        nodes = ast.walk(ast.parse("".join(linecache.getlines(code.co_filename))))
        (node,) = (
            each for each in nodes if isinstance(each, ast.FunctionDef | ast.Lambda) and _is_source_of(each, code)
        )
        body = [node.body] if isinstance(node, ast.Lambda) else node.body[ast.get_docstring(node) is not None :]
        return code.co_varnames[: code.co_argcount], list(map(ast.unparse, body))
    return _bytecode(code)


def _hash(essence: object) -> str:
    return hashlib.sha256(repr(essence).encode()).hexdigest()[:16]


def of_source(function: FunctionType) -> str:
    return _hash(_essence(function, _source))


def of_bytecode(function: FunctionType) -> str:
    """It differs between versions of Python, and in some with the breaks between lines. Version 0.1 stored it."""
    return _hash(_essence(function, _bytecode))


def of_code(code: CodeType) -> str:
    """Of one function alone."""
    return _hash(_source(code))
