import pytest

from games.errors import UserError
from games.lichess.targets import parse_target


@pytest.mark.parametrize(
    ("text", "kind", "target_id"),
    [
        ("https://lichess.org/game/Ab3dEf7hs3cr", "game", "Ab3dEf7h"),
        ("http://127.0.0.1:9663/Ab3dEf7h/black", "game", "Ab3dEf7h"),
        ("https://lichess.org/@/Ann-B/tv", "user", "Ann-B"),
        ("https://lichess.org/tournament/Ab3dEf7h/", "arena", "Ab3dEf7h"),
        ("https://lichess.org/tournament/spring26", "arena", "spring26"),
        ("https://lichess.org/swiss/Ab3dEf7h", "swiss", "Ab3dEf7h"),
        ("https://lichess.org/broadcast/open/round-1/Ab3dEf7h/Zy9xWv8u", "round", "Ab3dEf7h"),
        ("https://lichess.org/broadcast/open/Ab3dEf7h", "broadcast", "Ab3dEf7h"),
        ("https://lichess.org/tv/rapid", "tv", "rapid"),
        ("TV", "tv", ""),
        ("Ann", "user", "Ann"),
        ("@Margaret", "user", "Margaret"),
        ("Margaret", "any", "Margaret"),
        ("swiss:Ab3dEf7h", "swiss", "Ab3dEf7h"),
    ],
)
def test_targets(text, kind, target_id):
    assert parse_target(text) == (kind, target_id)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "two words",
        "games.pgn",
        "../api/account",
        "lichess.org/training",
        "https://example.org/Ab3dEf7h",
        "arena:x",
        "lichess.org/study/Ab3dEf7h",
    ],
)
def test_what_is_not_a_target(text):
    with pytest.raises(UserError, match="is not a Lichess game"):
        parse_target(text)
