"""Compiled kernels on disk, in place of Numba's cache.

That one goes stale when a callee in another file changes, and runs a damaged file. Ours is keyed by this
package's source.
"""

import functools
import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

from solitaire_core.files import cache
from solitaire_core.files.reading import PACKAGE

# No kernel reads anything from these folders, so editing them recompiles nothing.
_WITHOUT_KERNELS = ("cli", "report", "searching")
_announced: set[str] = set()


@functools.cache
def sources_hash(root: Path = PACKAGE) -> str:
    digest = hashlib.sha256()
    for path in sorted(root.rglob("*.py")):
        if path.relative_to(root).parts[0] not in _WITHOUT_KERNELS:
            digest.update(path.read_bytes())
    return digest.hexdigest()


def _announce(title: str) -> None:
    if title and title not in _announced and not os.environ.get("SOLITAIRE_NO_PROGRESS"):
        _announced.add(title)
        stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr  # Jupyter paints standard error red
        print(f"Compiling {title}. This takes some seconds, and is done once.", file=stream, flush=True)


class KernelCache(NullCache):
    def __init__(self, function: Callable[..., Any], title: str) -> None:
        self.title = title
        self.names = function.__module__, function.__qualname__, title
        self.sources = sources_hash()

    def _key(self, signature: object, codegen: Any) -> str:
        tools = sys.version, numba.__version__, numba.config.BOUNDSCHECK, codegen.magic_tuple()
        return repr((self.names, str(signature), self.sources, tools))

    def load_overload(self, signature: object, context: Any) -> CompileResult | None:
        context.refresh()
        if stored := cache.read("kernels", self._key(signature, context.codegen())):
            return CompileResult._rebuild(context, *pickle.loads(stored))
        _announce(self.title)
        return None

    def save_overload(self, signature: object, result: CompileResult) -> None:
        if not result.library.has_dynamic_globals:  # addresses in this process would mean nothing in the next
            cache.write("kernels", self._key(signature, result.codegen), serialize.dumps(result._reduce()))
