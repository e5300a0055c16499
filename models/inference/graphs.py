"""Runs a function of tensors as a traced graph: in one call, without the GIL, and without Python between operations.

PyTorch has deprecated tracing, but its successors need a C++ compiler where they run. So `self_check` uses graphs only
if they work, and agree with the code that they were traced from.
"""

import threading
import warnings
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

Result = TypeVar("Result")

_graphs: dict[Hashable, tuple[Any, list[Tensor]]] = {}
_tracing = threading.Lock()


def run(function: Callable[..., Result], net: nn.Module, *tensors: Tensor) -> Result:
    """Return `function(net, *tensors)`. It must read sizes from `shape`, as a graph keeps the result of `len`."""
    key = function, net, len(tensors[0]).bit_length() // 2  # a graph also keeps the kernels that suited its size
    if key not in _graphs:
        return _trace(key, function, net, tensors)
    graph, packed = _graphs[key]
    # The optimiser would stop now and then to compile.
    with torch.jit.optimized_execution(False):  # type: ignore[attr-defined]
        result: Result = graph(*tensors, *packed)
    return result


def _trace(key: Hashable, function: Callable[..., Result], net: nn.Module, tensors: tuple[Tensor, ...]) -> Result:
    """Keep the graph, and return the result of the run that traced it, as that may have changed its arguments."""
    packed = [buffer for buffer in net.buffers() if buffer.is_mkldnn]  # these cannot be a graph's constants
    results: list[Result] = []

    def once(*arguments: Tensor) -> Result:
        results.append(function(net, *arguments[: len(tensors)]))
        return results[0]

    with _tracing, warnings.catch_warnings(action="ignore"):
        graph = torch.jit.trace(once, (*tensors, *packed), check_trace=False)
    torch._C._jit_pass_constant_propagation(graph.graph)
    _graphs[key] = graph, packed
    return results[0]
