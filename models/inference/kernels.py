"""Builds graphs and oneDNN's kernels ahead of need. Each new shape would otherwise hold up the moves of its step."""

import numpy as np
import torch

from games.classics import classic_games
from models.features.game_arrays import GameArrays
from models.inference.devices import release_freed_memory
from models.inference.predictor import Predictor
from models.inference.self_check import for_embeddings, in_graphs
from models.inference.style_stream import StyleStream

WATCHED_POSITIONS = 16  # in one step, as a rule


@torch.inference_mode()
def build_kernels(predictor: Predictor, most_embedded: int) -> None:
    """Step once at each usual size, in full and in lower precision. It takes about a second."""
    arrays = GameArrays.of(classic_games())
    usual = (predictor, range(1, WATCHED_POSITIONS + 1)), (for_embeddings(predictor), range(8, most_embedded + 1, 8))
    for networks, sizes in usual:
        styles = StyleStream(in_graphs(networks))
        slots = np.array([styles.cache.take() for _ in range(max(sizes))])
        for size in sizes:
            games = np.arange(size) % len(arrays)
            styles.append_moves(arrays, games, 7 * np.arange(size) % arrays.plies(games), slots[:size])
            due = slots[: 1 + size // 2]
            styles.append_tokens(torch.zeros(len(due), networks.style_net.config.token), 0 * due, due)
    release_freed_memory()
