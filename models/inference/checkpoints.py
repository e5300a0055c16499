"""The moves after which a running game's style vector is read. It does not import torch."""

CHECKPOINT_MOVES = 5


def checkpoint(moves: int) -> int:
    """Return the last of a player's moves 1, 5, 10, 15 and so on. A match that shifted with each would jump about."""
    return moves - moves % CHECKPOINT_MOVES or min(moves, 1)
