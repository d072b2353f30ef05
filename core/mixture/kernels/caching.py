"""How the kernels are compiled, and loaded again quickly."""

import zlib
from collections.abc import Callable
from contextlib import suppress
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
    """Compile a function that Python calls. It releases the GIL.

    The code is cached beside its source or, if that is read-only, in the user's cache folder.
    """
    compiled = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # No folder is writable, so each process has to compile for itself.
        compiled._cache = _KernelCache(function)
    return compiled


# Only kernels can call their parts: leaving out the wrappers for Python saves compile time.
# No fastmath: with it, freshly compiled and cached code round differently, so results would depend on --jobs.
part = njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
