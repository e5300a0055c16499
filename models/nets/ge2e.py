"""The losses that train game vectors, and the sampler of their batches."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from games.errors import UserError
from models.features.game_arrays import Array
from models.identify.cohort import Cohort

ONLINE_SHARE, CLUB_SHARE, MASTER_SHARE = 0.5, 0.35, 0.15  # of the players drawn


class GE2E(nn.Module):
    """The generalised end-to-end loss: classify each game by its cosine to every player's leave-one-out centroid."""

    def __init__(self) -> None:
        super().__init__()
        self.w, self.b = nn.Parameter(torch.tensor(10.0)), nn.Parameter(torch.tensor(-5.0))

    def forward(self, vectors: Tensor) -> Tensor:
        """Return the loss of unit vectors [players, games, size]."""
        players, games, _ = vectors.shape
        total = vectors.sum(1)
        cosines = vectors @ functional.normalize(total, dim=1).T
        own = functional.cosine_similarity(vectors, total[:, None] - vectors, dim=2)
        labels = torch.arange(players, device=vectors.device)[:, None].expand(-1, games)
        logits = self.w.clamp(min=1e-3) * cosines.scatter(2, labels[..., None], own[..., None]) + self.b
        return functional.cross_entropy(logits.flatten(0, 1), labels.flatten())


class CentroidLoss(nn.Module):
    """A contrastive loss that matches the centroid of half a player's games to that of the other half."""

    def __init__(self) -> None:
        super().__init__()
        self.log_w = nn.Parameter(torch.tensor(12.0).log())

    def forward(self, vectors: Tensor) -> Tensor:
        first, second = (functional.normalize(half.sum(1), dim=1) for half in vectors.chunk(2, 1))
        logits, labels = self.log_w.exp() * first @ second.T, torch.arange(len(first), device=vectors.device)
        return (functional.cross_entropy(logits, labels) + functional.cross_entropy(logits.T, labels)) / 2


class PlayerBatches:
    """Samples players who are alike in rating, speed and site, so that only style tells them apart."""

    def __init__(self, cohort: Cohort, players: int, games: int) -> None:
        self.cohort = cohort = cohort.only(cohort.counts >= games)
        if len(cohort) < 2:
            raise UserError(f"training needs two players with {games} games of 40 plies or more; found {len(cohort)}")
        self.players, self.games = min(players, len(cohort)), games
        otb, club, weights = cohort.plays_on("otb"), cohort.in_clubs, np.sqrt(cohort.counts)
        for kind, share in ((~otb, ONLINE_SHARE), (club, CLUB_SHARE), (otb & ~club, MASTER_SHARE)):
            weights[kind] *= share / weights[kind].sum().clip(1)
        self.weights = weights / weights.sum()
        self.metadata = np.stack([np.nan_to_num(cohort.rating, nan=2300) / 100, 3.0 * cohort.speed, 50.0 * otb], 1)

    def draw(self, rng: np.random.Generator, alike: bool = True) -> Array:
        """Return side numbers [players, games]."""
        cohort, keys = self.cohort, np.log(self.weights) + rng.gumbel(size=len(self.cohort))
        if alike:
            keys -= abs(self.metadata - self.metadata[rng.choice(len(cohort), p=self.weights)]).sum(1) * rng.random()
        who = np.argpartition(-keys, self.players - 1)[: self.players]
        order = rng.random((self.players, cohort.counts[who].max()))
        order[np.arange(order.shape[1]) >= cohort.counts[who, None]] = 1
        sides: Array = cohort.sides[cohort.firsts[who, None] + order.argsort(1)[:, : self.games]]
        return sides
