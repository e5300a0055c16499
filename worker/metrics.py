"""The worker's Prometheus metrics."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)

BACKLOG = Gauge("plyprint_backlog_games", "Games that wait for a worker, on all shards")
SHARDS = Gauge("plyprint_worker_shards", "Shards that this worker holds")
CACHED_GAMES = Gauge("plyprint_worker_cached_games", "Games in this worker's memory")
POSITIONS = Counter("plyprint_positions", "Positions analysed")
BAD_MESSAGES = Counter("plyprint_bad_messages", "Malformed or illegal game states that were dropped")
BATCH = Histogram("plyprint_batch_positions", "Positions in one model step", buckets=[2**n for n in range(11)])
STEP = Histogram("plyprint_step_seconds", "Time of one model step", buckets=_SECONDS)
LAG = Histogram("plyprint_lag_seconds", "From a game's state entering the queue to its overlay", buckets=_SECONDS)
CALLS = Histogram("plyprint_call_seconds", "Time to answer a call", ["kind"], buckets=_SECONDS)
