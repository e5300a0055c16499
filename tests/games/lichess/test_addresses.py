import json
from pathlib import Path

import pytest

from games.lichess.addresses import Address, game_url, parse_address

CASES = json.loads((Path(__file__).parents[2] / "lichess_addresses.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=[case["text"] for case in CASES])
def test_addresses(case):
    assert parse_address(case["text"]) == (case["address"] and Address(**case["address"]))


def test_links_are_written_in_todays_form():
    assert game_url("Ab3dEf7h") == "https://lichess.org/game/Ab3dEf7h"
    assert game_url("Ab3dEf7h", 0) == "https://lichess.org/game/Ab3dEf7h#0"
