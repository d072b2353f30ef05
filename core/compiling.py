"""How inner loops are compiled by numba, and kept for the next run."""

import inspect
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from numba import njit

# No fastmath: with it, freshly compiled and cached code round differently, so results would depend on --jobs.
_compile = partial(njit, error_model="numpy", no_cfunc_wrapper=True)

part = _compile(no_cpython_wrapper=True)
"""Compile a function that only kernels call. Leaving out the wrapper for Python saves compile time."""


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It releases the GIL.

    The code is cached beside its source or, if that is read-only, in the user's cache folder. numba watches
    only a kernel's own file, so in a folder named ``kernels`` the cached name holds a checksum of all files.
    """
    folder = Path(inspect.getfile(function)).parent
    if folder.name == "kernels":
        sources = b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))
        function.__qualname__ += f"_{zlib.crc32(sources):08x}"
    try:
        return _compile(function, nogil=True, cache=True)
    except RuntimeError:  # No folder is writable, so each process has to compile for itself.
        return _compile(function, nogil=True)
