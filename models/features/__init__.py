"""The rules of chess and the networks' input features, compiled with Numba."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])


def _cache_folder(name: str) -> Path | None:
    """Return a writable folder of this user's, or None. Numba's own second choice would keep stale code."""
    for root in (platformdirs.user_cache_path("plyprint"), Path(tempfile.gettempdir(), f"plyprint-{os.getuid()}")):
        with suppress(OSError):
            root.mkdir(0o700, parents=True, exist_ok=True)
            if root.lstat().st_uid == os.getuid():  # the cache holds pickles
                (folder := root / "compiled" / name).mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=folder).close()
                return folder
    return None


# Numba notices a change only in a cached function's own file, so the cache is named after all of them.
# Their paths count too: Numba compiles again for each installation, and `warm_up` must see that coming.
_sources = b"".join(bytes(path) + path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
CACHE = _cache_folder(hashlib.sha256(_sources).hexdigest()[:12])
vars(numba.config)["CACHE_DIR"] = str(CACHE or "")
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
    return cast(Function, numba.njit(function, cache=bool(CACHE), nogil=True, error_model="numpy"))


def summing(function: Function) -> Function:
    """Compile like `entry`, and let sums be reordered so that they vectorise."""
    return cast(
        Function, numba.njit(function, cache=bool(CACHE), nogil=True, error_model="numpy", fastmath={"reassoc"})
    )


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Return a contiguous, read-only view. Numba compiles a function anew for each other kind of array."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
