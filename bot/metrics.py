from prometheus_client import Counter, Gauge

GAMES = Gauge("plyprint_bot_games", "Games that the bot is playing")
MOVES = Counter("plyprint_bot_moves", "Moves chosen, by where their odds came from", ["source"])
CHAT = Counter("plyprint_bot_chat_lines", "Chat lines, by what became of them", ["outcome"])
