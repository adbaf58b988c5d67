"""How kernels are compiled and cached. Nothing compiles until it is first called."""

import inspect
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from textwrap import indent
from typing import Any, TypeVar
from uuid import uuid4

import numba
from numba.extending import register_jitable
from pytensor import config
from pytensor.link.numba.cache import compile_numba_function_src

Kernel = Callable[..., Any]
F = TypeVar("F", bound=Kernel)

_PACKAGE = Path(__file__).parents[1]

# Stated on each function, which would otherwise inherit unsafe fastmath from the PyTensor graph.
# Fused multiply-add is the only licence given.
OPTIONS: dict[str, Any] = {"fastmath": {"contract"}, "error_model": "numpy"}


def jit(function: F) -> F:
    """Make a function callable from other kernels. From Python, call it through `compiled`."""
    return register_jitable(**OPTIONS)(function)


def inline(function: F) -> F:
    """Like `jit`, for a small function in an inner loop."""
    return register_jitable(forceinline=True, **OPTIONS)(function)


@cache
def _digest(folder: Path) -> str:
    return sha256(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))).hexdigest()


def _identity(part: Any) -> str:
    if not inspect.isfunction(part):
        return repr(part)
    folder = Path(part.__code__.co_filename).parent
    # What a kernel from outside the package depends on is unknown, so it is never reused.
    source = _digest(folder) if folder.is_relative_to(_PACKAGE) else uuid4().hex
    enclosed = ",".join(_identity(cell.cell_contents) for cell in part.__closure__ or ())
    return f"{part.__module__}.{part.__qualname__}({source},{enclosed})"


@cache
def fingerprint(kernel: Kernel) -> str:
    """A key that changes with the kernel, the kernels it encloses and the source they use.

    Numba's own key misses an edit to a helper in another file.
    """
    shared = _digest(_PACKAGE / "_kernels") + _digest(_PACKAGE / "_ops")
    return sha256((shared + _identity(kernel)).encode()).hexdigest()[:32]


def cacheable(kernel: Kernel, arguments: str, body: str, role: str, **scope: Any) -> Kernel:
    """A wrapper around `kernel` that numba caches in PyTensor's compile directory."""
    key = f"{role}_{fingerprint(kernel)}"
    name = f"{kernel.__name__}_{key}"  # unique, because LLVM merges functions that share a name
    source = f"def {name}({arguments}):\n{indent(body, '    ')}"
    scope |= {"kernel": kernel, "__name__": __name__}  # numba imports the module on a cache hit
    return compile_numba_function_src(source, name, scope, cache_key=key)


@cache
def compiled(kernel: Kernel) -> Kernel:
    """The kernel as a function that Python can call."""
    entry = cacheable(kernel, "*args", "return kernel(*args)", "python")
    return numba.njit(cache=config.numba__cache, **OPTIONS)(entry)
