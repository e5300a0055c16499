from tests.bot.soak import soak


async def test_a_short_soak(redis, redis_url, tmp_path):
    report = await soak(
        tmp_path,
        redis_url,
        8,
        at_once=4,
        most_plies=20,
        fault_plies=6,
        pause_seconds=0.5,
        clocks=[((120, 1), "bullet")],
    )
    assert not any(report["failures"].values()), (report, (tmp_path / "bot.log").read_text())
    assert (report["games"], report["exit status"]) == (8, 0)
    assert report["most at once"] <= 4
    assert report["faults"]["worker killed"]
