"""Measures the review's error rates and power on the corpus's test players, and formats them as Markdown."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy.stats import binomtest

from fairplay.analysis import SCREEN
from fairplay.calibration import corpus
from fairplay.calibration.fit import assistant_moves
from fairplay.report.examine import figures_of
from fairplay.stats.context import with_rating, with_rating_offset
from fairplay.stats.judge import Judge, has_enough_data
from fairplay.stats.positions import PositionSet
from fairplay.stats.scores import Test, score
from fairplay.stats.turns import as_played_by
from plyprint.evaluation.fairplay.trial import SET, Subject, planted

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

ANALYSED_GAMES = 27
# These sample sizes are limited by engine time.
ONLINE, MASTERS = 150, 20
PLANTED_PLAYERS, TWO_STEP_PLAYERS, OTHER_ENGINE_PLAYERS = 30, 10, 30
SIZES = (4, SET, ANALYSED_GAMES)
SHARES, DRAWS = (0.05, 0.1, 0.25, 0.5, 1), 10
BANDS = {"under 1500": (0, 1500), "1500–1899": (1500, 1900), "1900–2499": (1900, 2500), "2500 and up": (2500, 9999)}
RIVALS: dict[Test, str] = {"likelihood": "Likelihood", "regan": "Regan", "t1": "T1"}
# A score over all of a player's games that honest play reaches once in a billion. The test players were never
# vetted, so the figures that depend on their honesty are given with and without such a player.
OUTLIER_Z = 6

Moves = Callable[[PositionSet], Sequence[str]]


def figures(folder: Path, judge: Judge, predictor: "Predictor", other: Judge | None) -> Iterator[str]:
    online = [
        Subject(sides, ANALYSED_GAMES, judge, predictor)
        for sides in corpus.held_out_players(folder, "online", ONLINE, 40)
    ]
    masters = [
        Subject(each, SET, judge, predictor) for each in corpus.held_out_players(folder, "masters", MASTERS, SET)
    ]
    bots = [Subject(sides, SET, judge, predictor) for sides in corpus.strong_bots(folder, SET)]
    params = judge.params
    yield (
        f"Calibration `{params.id}` ({params.players} players, {params.turns:,} positions), "
        f"{judge.engines.engine_name}, weights `{predictor.weights_id}`."
    )
    yield _section("Held-out log-loss", ["Model", "Nats a move"], params.held_out_log_loss.items())
    outliers = [each for each in online if judge.run_tests(each.positions, SCREEN).z("likelihood") >= OUTLIER_Z]
    rest = [each for each in online if each not in outliers]
    yield _outliers(outliers, judge)
    yield _honest_scores(online, rest, masters)
    yield _rating(online, judge)
    yield _same_player(online, judge)
    yield _think_time(online, judge)
    yield _power(online, rest, judge, other)
    yield _false_alarms(online, rest, masters)
    yield _two_steps(online, bots, judge)
    yield _underrated(rest, judge, predictor)
    if other:
        yield _other_engine(online[:OTHER_ENGINE_PLAYERS], judge, other, predictor)


def _section(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ("| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows))
    return f"### {title}\n\n" + "\n".join(lines)


def _rate(hits: Sequence[bool]) -> str:
    low, high = binomtest(int(sum(hits)), len(hits)).proportion_ci()
    return f"{sum(hits)} of {len(hits)}: {np.mean(hits):.1%} ({low:.1%}–{high:.1%})"


def _spread(scores: Sequence[float]) -> str:
    return f"{np.mean(scores):+.2f} ± {np.std(scores, ddof=1):.2f}" if len(scores) > 9 else "–"


def _z(position_sets: Iterable[PositionSet], judge: Judge, test: Test) -> list[float]:
    results = (judge.run_tests(positions, SCREEN).outcomes for positions in position_sets)
    return [outcomes[test].z for outcomes in results if test in outcomes]


def _nines(subjects: Sequence[Subject]) -> list[PositionSet]:
    return [positions for subject in subjects for positions in subject.sets(SET)]


def _first_nines(subjects: Sequence[Subject]) -> list[PositionSet]:
    return list(filter(has_enough_data, (each.positions.where(each.positions.game < SET) for each in subjects)))


def _outliers(players: Sequence[Subject], judge: Judge) -> str:
    rows = []
    for each in players:
        z, loss = judge.run_tests(each.positions, SCREEN).z("likelihood"), figures_of(each.positions).centipawn_loss
        rows.append([f"{each.rating:.0f}, {each.speed}", f"{z:.1f}", loss, judge.ipr(each.positions).rating])
    title = f"Outliers: test players who score {OUTLIER_Z} or more on all their games"
    return _section(title, ["Rating", "z", "Centipawn loss", "IPR"], rows)


def _honest_scores(online: Sequence[Subject], rest: Sequence[Subject], masters: Sequence[Subject]) -> str:
    tests: tuple[Test, ...] = ("likelihood", "regan", "move_match", "equal_value", "scaled_loss", "think_time")
    groups = {band: [each for each in rest if low <= each.rating < high] for band, (low, high) in BANDS.items()}
    groups |= {speed: [each for each in rest if each.speed == speed] for speed in ("bullet", "blitz", "rapid")}
    groups |= {"all online": list(rest), "the same with outliers": list(online), "masters": list(masters)}
    rows = []
    for name, group in groups.items():
        found = [outcomes for subject in group for outcomes in subject.outcomes]
        spreads = (_spread([each[test].z for each in found if test in each]) for test in tests)
        rows.append([name, f"{len(found)} ({len(group)})", *spreads])
    header = ["Players", "Sets (players)", *(test.replace("_", " ").capitalize() for test in tests)]
    return _section("Honest z-scores on nine games: mean ± deviation", header, rows)


def _false_alarms(online: Sequence[Subject], rest: Sequence[Subject], masters: Sequence[Subject]) -> str:
    triggers_of = cache(lambda subject, size: [subject.triggers(positions) for positions in subject.sets(size)])
    rows = []
    for name, group, size in [
        *((name, group, size) for size in SIZES for name, group in (("online", rest), ("with outliers", online))),
        ("masters", masters, SET),
    ]:
        found = [triggers for subject in group for triggers in triggers_of(subject, size)]
        by = Counter(test.replace("_", " ") for triggers in found for test in triggers)
        rows.append([f"{size}, {name}", _rate(list(map(bool, found))), ", ".join(f"{t} {n}" for t, n in by.items())])
    return _section("Honest sets sent to review: all tests, both steps", ["Games", "Sets (95% interval)", "By"], rows)


def _best_of(judge: Judge) -> Moves:
    return lambda positions: [next(iter(each)) for each in judge.engines.values(list(positions.position), SCREEN)]


def _caught(
    position_sets: Sequence[PositionSet], moves: Moves, share: float, judge: Judge, thresholds: dict[Test, float]
) -> list[float]:
    rng, passed = np.random.default_rng(0), []
    for positions in position_sets:
        engine = moves(positions)
        for _ in range(1 if share == 1 else DRAWS):
            results = judge.run_tests(planted(positions, engine, share, rng), SCREEN)
            passed.append([results.z(test) > threshold for test, threshold in thresholds.items()])
    return [float(rate) for rate in np.mean(passed, axis=0)]


def _power(online: Sequence[Subject], rest: Sequence[Subject], judge: Judge, other: Judge | None) -> str:
    def top_percent(group: Sequence[Subject], test: Test) -> float:
        return float(np.quantile([each[test].z for it in group for each in it.outcomes if test in each], 0.99))

    thresholds, with_outliers = ({test: top_percent(group, test) for test in RIVALS} for group in (rest, online))
    position_sets = _first_nines(rest[:PLANTED_PLAYERS])
    sources: dict[str, Moves] = {
        "the screening search": _best_of(judge),
        "depth 10, one line": lambda positions: assistant_moves(positions, judge.engines),
    }
    if other:
        sources[f"{other.engines.engine_name}, depth {SCREEN.depth}"] = _best_of(other)
    rows = []
    for source, moves in sources.items():
        columns = [*((share, thresholds) for share in SHARES), (0.25, with_outliers)]
        rates = np.array([_caught(position_sets, moves, share, judge, limits) for share, limits in columns]).T
        rows += [
            [source, name, *(f"{rate:.0%}" for rate in row)] for name, row in zip(RIVALS.values(), rates, strict=True)
        ]
    title = f"Planted engine moves caught by screening at 1% false positives ({len(position_sets)} players)"
    return _section(title, ["Planted from", "Test", *(f"{share:.0%}" for share in SHARES), "25%, with outliers"], rows)


def _two_steps(online: Sequence[Subject], bots: Sequence[Subject], judge: Judge) -> str:
    def engine_tests(positions: PositionSet) -> bool:
        return bool({"likelihood", "regan"} & set(judge.triggers(judge.evidence(positions), None)))

    rng, position_sets = np.random.default_rng(0), _first_nines(online[:TWO_STEP_PLAYERS])
    draws = [(positions, assistant_moves(positions, judge.engines)) for positions in position_sets]
    rows = []
    for share in SHARES:
        repeated = draws * (1 if share == 1 else DRAWS)
        hits = [engine_tests(planted(positions, moves, share, rng)) for positions, moves in repeated]
        rows.append([f"{share:.0%} planted from depth 10 ({len(position_sets)} players)", f"{np.mean(hits):.0%}"])
    found = _nines(bots)
    scores = [judge.evidence(positions).z("likelihood") for positions in found]
    caught = f"{sum(map(engine_tests, found))} of {len(found)} (scores {min(scores):.1f} to {max(scores):.1f})"
    rows.append(["Strong bots, at their own ratings of over 3000", caught])
    entered = ([with_rating(side, 2000) for side in bot.sides] for bot in bots)
    scores = _z(_nines([Subject(sides, SET, judge, bots[0].predictor) for sides in entered]), judge, "likelihood")
    rows.append(["Strong bots, entered as 2000", f"screening scores {min(scores):.1f} to {max(scores):.1f}"])
    return _section("Sent to review by both steps, on nine games", ["Sets", "Sent to review"], rows)


def _underrated(online: Sequence[Subject], judge: Judge, predictor: "Predictor") -> str:
    true, low = [], []
    for subject in online:
        for positions in _first_nines([subject]):
            turns = as_played_by(
                [with_rating_offset(side, -200) for side in subject.sides[:SET]], positions.turns(), predictor
            )
            true += _z([positions], judge, "likelihood")
            low += _z([judge.searched(turns, SCREEN)], judge, "likelihood")
    threshold = judge.params.thresholds["likelihood"]
    rows = [
        [name, _spread(z), _rate([each >= threshold for each in z])]
        for name, z in (("true", true), ("200 too low", low))
    ]
    return _section("Honest players at a wrong rating", ["Rating", "Screening z", f"At {threshold} or more"], rows)


def _rating(online: Sequence[Subject], judge: Judge) -> str:
    found = [judge.ipr(subject.positions.where(subject.positions.game < 20)) for subject in online]
    true = np.array([np.mean([side.player.rating or 0 for side in subject.sides[:20]]) for subject in online])
    ipr, low, high = np.array([(each.rating, each.low, each.high) for each in found]).T
    row = [
        f"{np.corrcoef(ipr, true)[0, 1]:.2f}",
        f"{np.mean(ipr - true):+.0f} ± {np.std(ipr - true):.0f}",
        f"±{np.median(high - low) / 2:.0f}",
        _rate(((low <= true) & (true <= high)).tolist()),
    ]
    return _section("IPR from 20 games against the true rating", ["Correlation", "Error", "Interval", "Covered"], [row])


def _same_player(online: Sequence[Subject], judge: Judge) -> str:
    own, swapped = [], []
    for account in online:
        earlier = account.comparable[:-SET]
        own.append(account.same_player(account.comparable[-SET:], earlier, account))
        swapped += [
            stand_in.same_player(stand_in.comparable[-SET:], earlier, account)
            for stand_in in online
            if stand_in is not account
            and stand_in.speed == account.speed
            and abs(stand_in.rating - account.rating) < 150
        ]
    groups = {"the owner": own, "another player of that speed, within 150 points": swapped}
    title = "Same player: the latest nine games against up to 24 earlier ones"
    return _tails(title, ["Who played", "Pairs"], groups, judge.params.thresholds["same_player"])


def _think_time(online: Sequence[Subject], judge: Judge) -> str:
    rng, honest = np.random.default_rng(0), _nines(online)
    blind = [
        replace(positions, seconds=np.where(np.isnan(positions.seconds), np.nan, rng.uniform(3, 8, len(positions))))
        for positions in honest
    ]
    groups = {"real": _z(honest, judge, "think_time"), "simulated: 3 to 8 s at random": _z(blind, judge, "think_time")}
    return _tails("Think time on nine games", ["Times", "Sets"], groups, judge.params.thresholds["think_time"])


def _tails(title: str, header: Sequence[str], groups: Mapping[str, Sequence[float | None]], threshold: float) -> str:
    rows = []
    for name, found in groups.items():
        scores = [z for z in found if z is not None]
        shares = (f"{np.mean(np.array(scores) >= z):.1%}" for z in (2.33, threshold))
        rows.append([name, len(scores), _spread(scores), *shares])
    return _section(title, [*header, "z", "At 2.33 or more", f"At {threshold} or more (review)"], rows)


def _other_engine(online: Sequence[Subject], judge: Judge, other: Judge, predictor: "Predictor") -> str:
    pairs = [
        (ours[0], theirs[0])
        for subject in online
        if (ours := _first_nines([subject]))
        and (theirs := _first_nines([Subject(subject.sides, SET, other, predictor)]))
    ]
    here, there = zip(*pairs, strict=True)
    tests: tuple[Test, ...] = ("likelihood", "regan")
    params, name = judge.params, other.engines.engine_name

    def uncarried(test: Test) -> list[float]:
        found = (params.norms[test].judge(score(each, params.models)[test], each.context) for each in there)
        return [outcome.z for outcome in found if outcome]

    def row(label: str, position_sets: Sequence[PositionSet], by: Judge) -> list[object]:
        highest = max(_z(position_sets, by, "likelihood"))
        ipr = np.mean([by.ipr(positions).rating for positions in position_sets])
        return [label, *(_spread(_z(position_sets, by, test)) for test in tests), f"{ipr:.0f}", f"{highest:.1f}"]

    rows: list[Sequence[object]] = [
        row(judge.engines.engine_name, here, judge),
        row(f"{name}, as a review does it", there, other),
        [f"{name}, were the calibration not carried over", *(_spread(uncarried(test)) for test in tests), "", ""],
    ]
    header = ["Engine", "Likelihood z", "Regan z", "Mean IPR", "Highest z"]
    return _section(f"Screening with another Stockfish, on nine games of {len(pairs)} honest players", header, rows)
