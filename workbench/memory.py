"""Lets a server on Linux hand back the memory of visitors who have left.

Python's own allocator keeps a whole megabyte for as long as one object in it lives, which after a class is
nearly all of them. The C library's can give up single pages.
"""

import ctypes
import gc
import os
import platform
import sys

_HAS_GLIBC = sys.platform == "linux" and platform.libc_ver()[0] == "glibc"
_OLDEST_GENERATION = 2


def restart_with_c_allocator() -> None:
    """Python chooses its allocator as it starts. Workers keep Python's own, which is faster."""
    if _HAS_GLIBC and os.environ.pop("PYTHONMALLOC", None) is None:
        os.execve(
            sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONMALLOC": "malloc"}
        )


def trim_after_full_collections() -> None:
    """Panel asks for such a collection soon after a visitor has gone."""

    def trim(phase: str, details: dict[str, int]) -> None:
        if phase == "stop" and details["generation"] == _OLDEST_GENERATION:
            ctypes.CDLL(None).malloc_trim(0)

    if _HAS_GLIBC:
        gc.callbacks.append(trim)
