"""Chooses how a worker runs the networks, and trusts no choice until it agrees with float32 on the CPU."""

import copy
import logging
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import torch

from games.classics import classic_games
from models.features.game_arrays import Array, GameArrays, ranges
from models.inference.devices import DeviceConfig
from models.inference.policy import PolicyOutput
from models.inference.predictor import Predictor
from models.inference.style_stream import StyleStream
from models.nets.dense import ONEDNN, Dense
from models.nets.int8_resnet import Int8ResNet
from models.nets.move_net import PlayerContext, Positions, image_of

log = logging.getLogger(__name__)

MAX_PROB_GAP = 0.01
MIN_COSINE = 0.999
CHECK_GAMES, CHECK_PLIES = 3, 36
CHECK_COSINE = 0.9995  # stricter, as a few games do not show the worst case
_STEPS = 16, 512  # oneDNN compiles kernels for each new shape, which costs more than this padding


class Precision(NamedTuple):
    int8: bool  # for the ResNet
    bfloat16: bool  # for the matrix products of both networks


class _KnownResults(NamedTuple):
    probs: Array
    vectors: Array

    @classmethod
    @torch.inference_mode()
    def of(cls, predictor: Predictor, count: int = CHECK_GAMES) -> "_KnownResults":
        arrays = GameArrays.of([game.cut(CHECK_PLIES) for game in classic_games()[:count]])
        styles = StyleStream(predictor)
        games, plies = ranges(np.zeros(len(arrays), np.int64), np.diff(arrays.starts))
        policy = PolicyOutput.at(predictor.move_net, predictor.device_config, arrays, games, plies)
        slots = np.array([styles.cache.take() for _ in range(2 * len(arrays))])[2 * games + plies % 2]
        probs = np.exp(policy.log_probs(PlayerContext.at(arrays, games, plies).column()))
        return cls(probs, styles.append_moves(arrays, games, plies, slots))

    def same_odds(self, other: "_KnownResults") -> bool:
        return bool(abs(self.probs - other.probs).max() <= MAX_PROB_GAP)

    def same_styles(self, other: "_KnownResults") -> bool:
        return bool((self.vectors * other.vectors).sum(1).min() >= CHECK_COSINE)


def checked(predictor: Predictor) -> Predictor:
    """Return a predictor on an accelerator if it agrees with the CPU. If not, say so and return one on the CPU."""
    if not predictor.device_config.feeders:
        return predictor
    on_cpu = Predictor.load(predictor.folder, DeviceConfig.on(torch.device("cpu")))
    try:
        theirs, ours = _KnownResults.of(predictor), _KnownResults.of(on_cpu)
        if theirs.same_odds(ours) and theirs.same_styles(ours):
            return predictor
        fault = "its results differ from the CPU's"
    except (RuntimeError, TypeError) as error:  # as PyTorch raises for a missing kernel, or a want of memory
        fault = str(error)
    log.warning("The device %s failed its self-check, so the CPU is used: %s", predictor.device, fault)
    return on_cpu


def cpu_precisions() -> list[Precision]:
    """Return the lower precisions that this processor gains from, the fastest first."""
    if not ONEDNN:
        return []
    return (
        [Precision(True, True), Precision(False, True)]
        if torch.cpu._is_avx512_bf16_supported()
        else [Precision(True, False)]
    )


@cache
def for_embeddings(predictor: Predictor) -> Predictor:
    """Return the fastest predictor whose style vectors agree with this one's. Its odds are not for showing."""
    if predictor.device_config.feeders:
        return predictor
    exact = _KnownResults.of(predictor)
    for precision in cpu_precisions():
        try:
            if _KnownResults.of(quick := lowered(predictor, precision)).same_styles(exact):
                return quick
        except (RuntimeError, AttributeError):  # oneDNN's operators differ between PyTorch's releases
            log.debug("%s cannot be used", precision, exc_info=True)
    return predictor


@cache
def in_graphs(predictor: Predictor) -> Predictor:
    """Return a predictor on the CPU that runs as traced graphs, if they work and agree. They have no checkpoints."""
    if predictor.device_config.feeders:
        return predictor
    traced = replace(predictor, device_config=replace(predictor.device_config, traced=True))
    try:
        _KnownResults.of(traced, CHECK_GAMES - 1)  # so that the graphs are checked at another size than they are traced
        ours, theirs = _KnownResults.of(traced), _KnownResults.of(predictor)
        if ours.same_odds(theirs) and ours.same_styles(theirs):
            return traced
    except Exception:  # a later Python or PyTorch may break tracing in any way
        log.debug("Graphs cannot be traced", exc_info=True)
    return predictor


def lowered(predictor: Predictor, precision: Precision) -> Predictor:
    """Return a copy of a predictor on the CPU, in a lower precision."""
    moves, style = copy.deepcopy(predictor.move_net), copy.deepcopy(predictor.style_net)
    dtype = torch.bfloat16 if precision.bfloat16 else torch.float32
    moves.to(dtype).taste = predictor.move_net.taste
    if precision.int8:
        arrays = GameArrays.of(classic_games())
        games, plies = ranges(np.zeros(len(arrays), np.int64), np.diff(arrays.starts) // 3, 3)
        sample = image_of(torch.from_numpy(Positions.at(arrays, games, plies).planes))
        moves.resnet = Int8ResNet(predictor.move_net.resnet, sample, dtype)  # type: ignore[assignment]
    for layer in style.modules():
        if isinstance(layer, Dense):
            layer.to(dtype)
    config = replace(predictor.device_config, half=False, steps=_STEPS, floats=dtype)
    return replace(predictor, move_net=moves, style_net=style, device_config=config)
