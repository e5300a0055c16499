"""The API's Prometheus metrics. Labels are route patterns, never addresses, which may hold names and ids."""

from prometheus_client import Counter, Gauge, Histogram

REQUESTS = Counter("plyprint_api_requests", "HTTP requests answered.", ["route", "status"])
SECONDS = Histogram("plyprint_api_request_seconds", "Time to answer an HTTP request.", ["route"])
SOCKETS = Gauge("plyprint_api_sockets", "Open WebSockets.")
ROOMS = Gauge("plyprint_api_followed_games", "Games with an open WebSocket.")
STALLED = Counter("plyprint_api_stalled_sockets", "WebSockets dropped for taking no data.")
RENDERED = Counter("plyprint_api_rendered_plies", "Plies turned into JSON.")
