"""Measures the review's error rates and power on the corpus's test players, and formats them as Markdown."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import binomtest, norm

from fairplay.calibration.planting import advice, in_runs, in_whole_games, planted, scattered
from fairplay.calibration.sample import LONG_RUN
from fairplay.report.schema import Trigger
from fairplay.stats.context import with_rating
from fairplay.stats.judge import Judge, Verdict
from fairplay.stats.turns import has_enough_data, screened
from games.engine.pool import EnginePool
from games.game import Side
from plyprint.evaluation.fairplay.trial import SET, GameSet, Subject, Trial, field_of, sets_of

PLANTED_PLAYERS, OTHER_ENGINE_PLAYERS = 10, 12  # limited by engine time
SIZES, DRAWS = (4, SET, LONG_RUN), 20
HELP = (
    *(("runs", in_runs, share) for share in (0.1, 0.25, 0.5)),
    *(("scattered", scattered, share) for share in (0.1, 0.25, 0.5, 1)),
    ("whole games", in_whole_games, 0.25),
)


def _group(site: str, low: int = 0, high: int = 9999, speed: str = "") -> Callable[[Subject], bool]:
    def holds(subject: Subject) -> bool:
        own_site, own_speed, _ = subject.player.stratum
        at_site = own_site == site or (site == "online" and own_site != "otb")
        return at_site and low <= subject.rating < high and speed in ("", own_speed)

    return holds


GROUPS: dict[str, Callable[[Subject], bool]] = {
    "All": lambda _: True,
    "Over the board": _group("otb"),
    "… under 1800": _group("otb", high=1800),
    "… 1800–2299": _group("otb", 1800, 2300),
    "… 2300 and up": _group("otb", 2300),
    "Online": _group("online"),
    "… under 1800 ": _group("online", high=1800),
    "… 1800 and up": _group("online", 1800),
    **{f"… {speed}": _group("online", speed=speed) for speed in ("bullet", "blitz", "rapid")},
    "… chess.com": _group("chess.com"),
}
STAND_INS = {"online": _group("online"), "club players": _group("otb", high=2300), "masters": _group("otb", 2300)}


def figures(trial: Trial, other: EnginePool | None) -> Iterator[str]:
    judge, params = trial.judge, trial.judge.params
    yield (
        f"Calibration `{params.id}` ({params.players} players, {params.turns:,} positions), "
        f"{judge.engines.engine_name}, weights `{judge.predictor.weights_id}`."
    )
    yield honest_scores(trial)
    yield false_alarms(trial)
    yield held_out_events(trial)
    yield underrated(trial)
    if other:
        yield from power(trial, other)
        yield other_engine(trial, Judge(judge.calibration, other, judge.predictor))
    yield bots(trial)
    yield same_player(trial)
    yield think_time(trial)
    yield _section("Held-out log-loss", ["Model", "Nats a move"], params.held_out_log_loss.items())
    yield intrinsic_rating(trial)


def _section(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ("| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows))
    return f"### {title}\n\n" + "\n".join(lines)


def _rate(hits: Sequence[bool]) -> str:
    low, high = binomtest(int(sum(hits)), len(hits)).proportion_ci()
    return f"{sum(hits)} of {len(hits)}: {np.mean(hits):.1%} ({low:.1%}–{high:.1%})"


def _spread(scores: Sequence[float]) -> str:
    return f"{np.mean(scores):+.2f} ± {np.std(scores, ddof=1):.2f}" if len(scores) > 4 else "–"


def _passed(scores: Mapping[Trigger, float], judge: Judge) -> list[Trigger]:
    return [test for test, z in scores.items() if round(z, 2) >= judge.params.thresholds[test]]


def _regan(each: GameSet) -> float:
    return each.subject.judge.statistics(each.positions)["regan"].z


def honest_scores(trial: Trial) -> str:
    columns = [[(each.subject, each.screen().z()) for each in sets_of(trial.players, size)] for size in SIZES]
    columns.append([(each.subject, _regan(each)) for each in sets_of(trial.players, SET)])
    rows = [
        [name, sum(map(holds, trial.players)), *(_spread([z for who, z in each if holds(who)]) for each in columns)]
        for name, holds in GROUPS.items()
    ]
    header = ["Players", "Number", *(f"{size} games" for size in SIZES), f"Regan, {SET} games"]
    return _section("Screening scores: mean ± deviation", header, rows)


def false_alarms(trial: Trial) -> str:
    rows = []
    for size in SIZES:
        passed = [(each.subject, _passed(each.scores(), trial.judge)) for each in sets_of(trial.players, size)]
        by = Counter(
            f"{test.replace('_', ' ')}, {who.player.stratum[0]} {who.rating:.0f}"
            for who, tests in passed
            for test in tests
        )
        rate = _rate([bool(tests) for _, tests in passed])
        rows.append([size, rate, "; ".join(f"{who} ({count})" for who, count in by.items())])
    return _section("Sets sent to review", ["Games", "Sets (95% interval)", "Test and player"], rows)


def held_out_events(trial: Trial) -> str:
    rows, before, after, passed = [], [], [], []
    for sets in map(sets_of, trial.events):
        before.append([each.screen().z() for each in sets])
        field = field_of(before[-1])
        scores = [each.scores(field) for each in sets]
        after.append([each["likelihood"] for each in scores])
        rating, applied = np.mean([each.subject.rating for each in sets]), f"{field.shift_applied:+.2f}"
        passed += [bool(_passed(each, trial.judge)) for each in scores]
        sent = sum(passed[-len(scores) :])
        rows.append([len(sets), f"{rating:.0f}", _spread(before[-1]), applied, _spread(after[-1]), sent])
    everybody = [[z for event in scores for z in event] for scores in (before, after)]
    rows.append([len(everybody[0]), "all", _spread(everybody[0]), "", _spread(everybody[1]), _rate(passed)])
    header = ["Players", "Mean rating", "Screening", "Shift taken out", "Score", "Sent to review"]
    return _section("Held-out events", header, rows)


def underrated(trial: Trial) -> str:
    verdicts, rows = [each.screen() for each in sets_of(trial.players, SET)], []
    for points in (0, 200, 400):
        scores = [verdict.z(-points) for verdict in verdicts]
        rows.append([points, _spread(scores), _rate([bool(_passed({"likelihood": z}, trial.judge)) for z in scores])])
    return _section("Screening at too low a rating", ["Too low by", "Score", "Over the threshold"], rows)


def power(trial: Trial, assistant: EnginePool) -> Iterator[str]:
    threshold, rng = trial.judge.params.thresholds["likelihood"], np.random.default_rng(0)
    # One who is sent to review without any help would count as caught in every row.
    subjects = [
        it for it in trial.players[:PLANTED_PLAYERS] if all(s.decide().z() < threshold for s in it.sets(SET)[:1])
    ]
    rows = []
    cheats: list[Verdict] = []
    nines, fours = (
        [(each, advice(each.positions, assistant)) for each in sets_of(subjects, size) if each.numbers.stop <= SET]
        for size in (SET, 4)
    )
    for name, choose, share in HELP:
        nine, four = (
            [
                each._replace(positions=planted(each.positions, moves, choose(each.positions, share, rng)))
                for each, moves in sets * (1 if share == 1 else DRAWS)
            ]
            for sets in (nines, fours)
        )
        verdicts, on_four = [each.decide() for each in nine], np.array([each.decide().z() for each in four])
        by_regan = [_regan(each) >= threshold for each in nine]
        caught = [it.z() >= threshold for it in verdicts], by_regan, on_four >= threshold, on_four >= norm.isf(0.01)
        rows.append([name, f"{share:.0%}", *(f"{np.mean(each):.0%}" for each in caught)])
        cheats = verdicts if (name, share) == ("runs", 0.5) else cheats
    header = ["Help", "Share", "Nine games", "By Regan's test alone", "Four games", "Four games, from 2.33"]
    yield _section(
        f"Planted help from {assistant.engine_name} that is sent to review ({len(nines)} players)", header, rows
    )

    shifts, caught_in_field = [], []
    for scores in [[each.screen().z() for each in sets_of(event)] for event in trial.events] * DRAWS:
        among = [cheats[number] for number in rng.choice(len(cheats), round(len(scores) / 4))]
        field = field_of([*scores, *((each.screening or each).z() for each in among)])
        shifts.append(field.shift_applied - field_of(scores).shift_applied)
        caught_in_field += [replace(each, field=field).z() >= threshold for each in among]
    row = [f"{np.mean(shifts):+.2f}", f"{np.mean(caught_in_field):.0%}"]
    yield _section("Events in which one in five takes half their moves in runs", ["Added shift", "Caught"], [row])


def _screened_by(judge: Judge, games: Iterable[Sequence[Side]]) -> tuple[list[float], list[float]]:
    """Return the screening scores of these sets of games, by the likelihood test and by Regan's."""
    sets = ((sides, screened(sides, judge.engines, judge.predictor)[0]) for sides in games)
    found = [
        (judge.screen(it, sides).z(), judge.statistics(it)["regan"].z) for sides, it in sets if has_enough_data(it)
    ]
    return [z for z, _ in found], [z for _, z in found]


def other_engine(trial: Trial, other: Judge) -> str:
    games = [subject.player.sides[:SET] for subject in trial.players[:OTHER_ENGINE_PLAYERS]]
    rows = [[judge.engines.engine_name, *map(_spread, _screened_by(judge, games))] for judge in (trial.judge, other)]
    return _section(f"Screening nine games of {len(games)} honest players", ["Engine", "Score", "Regan"], rows)


def bots(trial: Trial) -> str:
    own = [bot.player.sides for bot in trial.bots]
    rows = []
    for name, games in (("their own", own), ("2000", [[with_rating(side, 2000) for side in each] for each in own])):
        rows.append([name, ", ".join(f"{z:.1f}" for z in sorted(_screened_by(trial.judge, games)[0]))])
    return _section("Nine games each of strong bots", ["Rating", "Screening scores"], rows)


def same_player(trial: Trial) -> str:
    sets = [each for each in sets_of(trial.players, SET) if not each.numbers.start]
    groups = {"the owner": [each.same_player(each.subject) for each in sets]}
    for name, holds in STAND_INS.items():
        groups[f"another player of that site and speed, within 150 points: {name}"] = [
            each.same_player(account)
            for each in sets
            for account in trial.players
            if holds(each.subject)
            and account is not each.subject
            and account.player.stratum[:2] == each.subject.player.stratum[:2]
            and abs(account.rating - each.subject.rating) < 150
        ]
    return _tails("Same player", ["Who played", "Pairs"], groups, trial.judge.params.thresholds["same_player"])


def think_time(trial: Trial) -> str:
    rng, judge, honest = np.random.default_rng(0), trial.judge, [each.positions for each in sets_of(trial.players, SET)]
    blind = [replace(each, seconds=0 * each.seconds + rng.uniform(3, 8, len(each))) for each in honest]
    groups = {
        name: [timed.z for each in position_sets if (timed := judge.statistics(each).get("think_time"))]
        for name, position_sets in (("real", honest), ("simulated: 3 to 8 s at random", blind))
    }
    return _tails("Think time on nine games", ["Times", "Sets"], groups, judge.params.thresholds["think_time"])


def _tails(title: str, header: Sequence[str], groups: Mapping[str, Sequence[float | None]], threshold: float) -> str:
    rows = []
    for name, found in groups.items():
        scores = [z for z in found if z is not None]
        shares = (f"{np.mean(np.array(scores) >= z):.1%}" for z in (2.33, threshold))
        rows.append([name, len(scores), _spread(scores), *shares])
    return _section(title, [*header, "z", "At 2.33 or more", f"At {threshold} or more (review)"], rows)


def intrinsic_rating(trial: Trial) -> str:
    found = [trial.judge.ipr(subject.positions) for subject in trial.players]
    true = np.array([subject.rating for subject in trial.players])
    ipr, low, high = np.array([(each.rating, each.low, each.high) for each in found]).T
    row = [
        f"{np.corrcoef(ipr, true)[0, 1]:.2f}",
        f"{np.mean(ipr - true):+.0f} ± {np.std(ipr - true):.0f}",
        f"±{np.median(high - low) / 2:.0f}",
        _rate(((low <= true) & (true <= high)).tolist()),
    ]
    return _section(f"IPR from {LONG_RUN} games", ["Correlation", "Error", "Interval", "True rating inside it"], [row])
