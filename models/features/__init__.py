"""The rules of chess and the networks' input features, compiled with Numba."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba notices a change only in a cached function's own file, so the cache is named after all of them.
# Their paths count too: Numba compiles again for each installation, and `warm_up` must see that coming.
_sources = b"".join(bytes(path) + path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
CACHE = platformdirs.user_cache_path("plyprint") / "compiled" / hashlib.sha256(_sources).hexdigest()[:12]
vars(numba.config)["CACHE_DIR"] = str(CACHE)
# For code that allocates nothing, counting references to its arrays would cost more than its work.
_INNER: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "error_model": "numpy"}


def inner(function: Function) -> Function:
    """Compile a function that allocates nothing and is called only from compiled code."""
    return cast(Function, numba.njit(function, **_INNER))


def inlined(function: Function) -> Function:
    """Compile like `inner`, and inline the function at each call."""
    return cast(Function, numba.njit(function, forceinline=True, **_INNER))


def entry(function: Function) -> Function:
    """Compile a function that Python calls, and cache the result on disk."""
    return cast(Function, numba.njit(function, cache=True, nogil=True, error_model="numpy"))


def summing(function: Function) -> Function:
    """Compile like `entry`, and let sums be reordered so that they vectorise."""
    return cast(Function, numba.njit(function, cache=True, nogil=True, error_model="numpy", fastmath={"reassoc"}))


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Return a contiguous, read-only view. Numba compiles a function anew for each other kind of array."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
