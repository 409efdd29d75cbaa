"""How kernels are compiled and cached.

Numba's own cache goes stale when a callee in another file changes, so each kernel is cached
under the hash of its module and of all the package's modules that it imports.
"""

import functools
import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

from solitaire_core.files import cache

Function = TypeVar("Function", bound=Callable[..., Any])
Record = Any  # one element of a structured array, which Numba passes by reference

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(r"^from (solitaire_core[\w.]*) import (.*)", re.MULTILINE)
# Kernels allocate nothing, so they can do without reference counts.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _sources(module: str, found: dict[str, str]) -> dict[str, str]:
    path = _PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")
    if module not in found and path.is_file():
        found[module] = path.read_text(encoding="utf-8")
        for parent, names in _IMPORT.findall(found[module]):
            for imported in [parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]:
                _sources(imported, found)
    return found


@functools.cache
def _sources_hash(*modules: str) -> str:
    sources: dict[str, str] = {}
    for module in modules:
        _sources(module, sources)
    return hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()


class _KernelCache(NullCache):
    """In place of Numba's cache, which would run a damaged file."""

    def __init__(self, name: str, modules: tuple[str, ...]) -> None:
        self.name, self.modules = name, modules

    def _key(self, signature: object, codegen: Any) -> str:
        tools = sys.version, numba.__version__, numba.config.BOUNDSCHECK, codegen.magic_tuple()
        return repr((self.name, str(signature), _sources_hash(*self.modules), tools))

    def load_overload(self, signature: object, context: Any) -> Any:
        context.refresh()
        stored = cache.read("kernels", self._key(signature, context.codegen()))
        return CompileResult._rebuild(context, *pickle.loads(stored)) if stored else None

    def save_overload(self, signature: object, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # addresses in this process would mean nothing in the next
            cache.write("kernels", self._key(signature, result.codegen), serialize.dumps(result._reduce()))


def kernel(function: Function, *also_from: str) -> Function:
    """Compile a function that Python calls. `also_from` names modules that it uses without importing."""
    compiled, modules = numba.njit(nogil=True, **_OPTIONS)(function), (function.__module__, *also_from)
    _sources_hash(*modules)  # now, while the files are as they were imported
    compiled._cache = _KernelCache(f"{function.__module__}.{function.__qualname__}", modules)
    return compiled


def inlined(function: Function) -> Function:
    """Compile a helper that only kernels call."""
    return numba.njit(forceinline=True, **_OPTIONS)(function)


def unrolled(source: str, scope: dict[str, Any]) -> Callable[..., Any]:
    """Compile the function `unrolled` from generated source.

    A loop over a list of rule functions costs a call through a pointer for each; written out, they inline.
    """
    exec(source, scope)
    return inlined(scope["unrolled"])
