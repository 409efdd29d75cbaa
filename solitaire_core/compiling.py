"""How kernels are compiled and cached.

Numba's own cache goes stale when a callee in another file changes, so each kernel is cached in a
folder named after the hash of its module and of all the package's modules that it imports.
"""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])
Record = Any  # one element of a structured array, which Numba passes by reference

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^from (solitaire_core[\w.]*) import (.*)", re.MULTILINE)
# Kernels allocate nothing, so they can do without reference counts.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def cache_folder(name: str) -> Path | None:
    """A writable folder for things that can be rebuilt, or None on a read-only system."""
    root = os.environ.get("SOLITAIRE_CACHE_DIR") or platformdirs.user_cache_dir("solitaire-lab")
    folder = Path(root) / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def _sources(module: str, found: dict[str, str]) -> dict[str, str]:
    path = _PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")
    if module not in found and path.is_file():
        found[module] = path.read_text(encoding="utf-8")
        for parent, names in _IMPORT.findall(found[module]):
            for imported in [parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]:
                _sources(imported, found)
    return found


@cache
def _kernel_folder(*modules: str) -> Path | None:
    sources: dict[str, str] = {}
    for module in modules:
        _sources(module, sources)
    key = repr((sorted(sources.items()), numba.__version__, numba.config.BOUNDSCHECK))
    return cache_folder(f"kernels/{hashlib.sha256(key.encode()).hexdigest()[:16]}")


def kernel(function: Function, *also_from: str) -> Function:
    """Compile a function that Python calls. `also_from` names modules that it uses without importing."""
    folder = _kernel_folder(function.__module__, *also_from)
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder or "")
    try:
        return numba.njit(nogil=True, cache=folder is not None, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = users_folder


def inlined(function: Function) -> Function:
    """Compile a helper that only kernels call."""
    return numba.njit(forceinline=True, **_OPTIONS)(function)


def unrolled(source: str, scope: dict[str, Any]) -> Callable[..., Any]:
    """Compile the function `unrolled` from generated source.

    A loop over a list of rule functions costs a call through a pointer for each; written out, they inline.
    """
    exec(source, scope)
    return inlined(scope["unrolled"])
