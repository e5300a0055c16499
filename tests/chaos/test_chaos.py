from tests.chaos.storm import weather


async def test_nothing_is_lost_to_one_round_of_every_fault(tmp_path, predictor):
    summary = await weather(tmp_path, predictor, games=24, rounds=1, seed=0)
    assert (summary["games"], summary["profiles"], summary["reviews"]) == (24, 1, 1)
