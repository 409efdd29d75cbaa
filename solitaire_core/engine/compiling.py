"""How Python becomes machine code: `kernel` for what Python calls, and `inlined` for what only kernels call."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias, TypeVar

import numba
from numba import types
from numba.core import codegen, compiler
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from solitaire_core.engine.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])
Record: TypeAlias = Any  # one element of a structured array, whose fields Numba reads as attributes

# Kernels allocate nothing, so they can do without reference counts.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function, *, title: str = "", inline: bool = False) -> Function:
    """Compile a function on its first call, and keep the result on disk.

    A `title` is told to the user while it compiles. On disk, it tells apart the closures that one function makes.
    """
    compiled = numba.njit(nogil=True, forceinline=inline, **_OPTIONS)(function)
    compiled._cache = KernelCache(function, title)
    return compiled


def inlined_kernel(function: Function) -> Function:
    """A kernel that is inlined where compiled code calls it, so that unread parts of its result cost nothing."""
    return kernel(function, inline=True)


class _Unfinished(codegen.JITCodeLibrary):
    """Code that is only ever linked into a kernel. Numba would optimise and assemble each helper on its own too."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@functools.cache
def _compile_helper(
    function: Callable[..., Any], arguments: tuple[types.Type, ...], inline: bool
) -> compiler.CompileResult:
    flags = compiler.Flags()
    options = {"nopython": True, "forceinline": inline, "no_cpython_wrapper": True, **_OPTIONS}
    cpu_target.options.parse_as_flags(flags, options)
    flags.no_compile = True
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = _Unfinished(target.codegen(), function.__qualname__)
    return compiler.compile_extra(typing, target, function, arguments, None, flags, {}, library)


def _helper(function: Function, inline: bool) -> Function:
    class Typing(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, arguments: tuple[types.Type, ...], keywords: Mapping[str, types.Type]) -> object:
            # One compilation serves every constant argument. LLVM folds them once it has inlined the call.
            return _compile_helper(function, tuple(map(types.unliteral, arguments)), inline).signature

    infer_global(function, types.Function(Typing))

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        helper = _compile_helper(function, signature.args, inline)
        context.add_linking_libs([helper.library])
        return context.call_internal(builder, helper.fndesc, signature, values)

    return function


def inlined(function: Function) -> Function:
    """Let kernels call a function. To Python it stays the plain function that it is."""
    return _helper(function, inline=True)


def outlined(function: Function) -> Function:
    """The same for a long function, which would be slow to compile again at each place that calls it."""
    return _helper(function, inline=False)
