"""Runs a loop as Python while there is little to do, and as machine code from then on.

numba compiles the loop once. Loading its result through numba would take each later process about ten times
as long as loading it through llvmlite alone, so the object code is what is kept. Both ways give equal digits.
"""

from __future__ import annotations

import ctypes
import hashlib
import inspect
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from core.errors import InputError

_WORTH_LOADING = 30_000
"""The interpreter does about this many steps in the time that it takes to load machine code."""

Flat = Any
"""An array within a kernel: a memoryview, or a pointer in machine code."""

Argument = int | float | np.ndarray


class Kernel:
    """A function of numbers and contiguous arrays, which returns an integer. Its types never vary."""

    interpreted: ClassVar[float] = 0
    """The steps that this process has taken without machine code."""
    loading_seconds: ClassVar[float] = 0
    """How long it has spent on compiling and loading."""

    def __init__(self, function: Callable[..., int]) -> None:
        self.function = function
        self._native: Any = None

    def __call__(self, work: float, *arguments: Argument) -> int:
        """``work`` is the number of steps that this call will take."""
        if self._native is None:
            Kernel.interpreted += work
            if Kernel.interpreted < _WORTH_LOADING:
                return self.function(*(a.ravel().data if isinstance(a, np.ndarray) else a for a in arguments))
            started = time.perf_counter()
            self._types = _types(arguments)
            self._native = _load(self.function, self._types)
            Kernel.loading_seconds += time.perf_counter() - started
        if _types(arguments) != self._types:
            raise TypeError(f"{self.function.__name__} was compiled for {self._types}")
        return self._native(*[a.ctypes.data if isinstance(a, np.ndarray) else a for a in arguments])


def working_clock() -> float:
    """Seconds on a clock that stands still while machine code is compiled or loaded."""
    return time.perf_counter() - Kernel.loading_seconds


def _types(arguments: Sequence[Argument]) -> list[Any]:
    """Machine code trusts its pointers, so an array with gaps has no type."""
    return [
        (a.dtype if a.flags.c_contiguous else "") if type(a) is np.ndarray else type(a) for a in arguments
    ]


def _load(function: Callable[..., int], given: Sequence[Any]) -> Any:
    import llvmlite
    import llvmlite.binding as llvm
    import platformdirs

    from core.files import atomic_file

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(opt=3, jit=True)
    types = [f"{kind}*" if isinstance(kind, np.dtype) else str(np.dtype(kind)) for kind in given]
    source = Path(inspect.getfile(function)).read_bytes()
    digest = hashlib.sha256(repr((source, types, machine.triple, llvmlite.__version__)).encode()).hexdigest()
    path = platformdirs.user_cache_path("graftwork") / f"{function.__name__}-{digest[:24]}.o"
    code = b""
    with suppress(OSError):
        kept = path.read_bytes()
        code = kept[32:] if hashlib.sha256(kept[32:]).digest() == kept[:32] else b""
    if not code:
        code = machine.emit_object(_compile(function, types))
        with suppress(OSError, InputError):  # With no folder to write in, each process compiles.
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_file(path, binary=True) as file:
                file.write(hashlib.sha256(code).digest() + code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    c_types: dict[str, Any] = {"int64": ctypes.c_int64, "float64": ctypes.c_double}
    prototype = ctypes.CFUNCTYPE(ctypes.c_int64, *(c_types.get(name, ctypes.c_void_p) for name in types))
    native: Any = prototype(engine.get_function_address(function.__name__))
    native.engine = engine  # It owns the code.
    return native


def _compile(function: Callable[..., int], types: Sequence[str]) -> Any:
    import llvmlite.binding as llvm
    import numba

    signature = ", ".join(f"CPointer({name[:-1]})" if name.endswith("*") else name for name in types)
    compiled = numba.cfunc(f"int64({signature})", error_model="numpy", forceinline=True)(function)
    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.get_function(compiled.native_name).name = function.__name__
    return module
