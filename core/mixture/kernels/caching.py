"""How the kernels are compiled, and loaded again quickly."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

_SOURCES = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


class _RuntimeOnly:
    """A numba context that prepares for running code, and not for compiling it."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def refresh(self) -> None:
        rtsys.initialize(self._context)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)


class _KernelCache(FunctionCache):
    """numba's own cache spends half a second importing its compiler, and watches only a kernel's own file."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        return super().load_overload(sig, _RuntimeOnly(target_context))

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return super()._index_key(sig, codegen), _SOURCES


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It releases the GIL."""
    compiled = njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    if hasattr(compiled, "_cache"):  # NUMBA_DISABLE_JIT leaves the plain function.
        compiled._cache = _KernelCache(function)
    return compiled


# Only kernels can call their parts: leaving out the wrappers for Python saves compile time.
_PART = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
part = njit(**_PART)
approximate_part = njit(fastmath=True, **_PART)
