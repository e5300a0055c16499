"""Converts between UCI moves and 16-bit codes, `from + 64 * to + 4096 * promotion`."""

_SQUARES = [file + rank for rank in "12345678" for file in "abcdefgh"]
UCI = [source + target + piece for piece in ("", "n", "b", "r", "q") for target in _SQUARES for source in _SQUARES]
CODE = {uci: code for code, uci in enumerate(UCI)}
