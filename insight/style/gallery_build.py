"""Builds the gallery from a corpus, and measures its reliability on validation players."""

import re
from dataclasses import replace

import numpy as np
from scipy import linalg, optimize

from games.errors import UserError
from insight.live.rating_probs import RatingProbs, tallies
from insight.style.gallery import GAME_MOVES, Gallery, GalleryHeader, unit
from insight.style.level import LevelScale
from insight.style.tally import TALLY
from models.features.game_arrays import Array
from models.identify.cohort import Cohort
from models.inference.preference import fit_preference
from models.training.corpus import Corpus
from models.training.splits import validation_players

MIN_GAMES = 50  # of a master, to be in the gallery
DIMENSIONS = 24  # of style; with more, a match tells masters apart better but repeats less often
HALF = 20  # games that a match is checked against
_ANONYMOUS = re.compile(r"[op]\d+")
_CAREER_MONTHS = 40 * 12  # a game further than this from the middle of a career is a namesake's


def build_gallery(corpus: Corpus, games: int = 100, players: int = 1200, min_games: int = MIN_GAMES) -> Gallery:
    """Build a gallery from up to `games` games of each master, and up to `players` online players."""
    everyone = corpus.training_players
    masters = [_masters(cohort, min_games).games(0, games) for cohort in (everyone, corpus.test_players)]
    masters = [cohort for cohort in masters if len(cohort)]
    online = everyone.only(~everyone.plays_on("otb") & (everyone.counts > HALF) & ~np.isnan(everyone.rating))
    held_out = online.only(validation_players(online.arrays)[online.players]).games(0, 2 * HALF)
    held_out = held_out.only(np.arange(len(held_out)) < players // 4)
    names = [name for cohort in masters for name in cohort.names]
    if len(names) < 3 or len(held_out) < 2:
        raise UserError(
            f"a gallery needs three named masters with {min_games} games, and two rated online validation players "
            f"with over {HALF}; this corpus has {len(names)} and {len(held_out)}"
        )
    sample = online.only(np.random.default_rng(0).permutation(len(online)) < players).games(0, HALF)
    centroids = np.concatenate([cohort.mean(corpus.vectors(cohort)) for cohort in masters])
    centre, projection = _projection(sample, corpus.vectors(sample), centroids)
    styles = unit((centroids - centre) @ projection)
    preferences = np.concatenate([_preferences(corpus, cohort.games(0, games * 3 // 5)) for cohort in masters])
    header = GalleryHeader(
        weights=corpus.predictor.weights_id, names=names, moves=[], confidence=[], level=_level_scale(corpus, held_out)
    )
    gallery = Gallery(header, centre, projection, styles, preferences, _tsne(styles))
    repeats = match_repeats(corpus, gallery, held_out)
    confidence = optimize.isotonic_regression([r.mean() for r in repeats.values()]).x.round(3).tolist()
    return replace(gallery, header=header.model_copy(update={"moves": list(repeats), "confidence": confidence}))


def _masters(cohort: Cohort, min_games: int) -> Cohort:
    if len(cohort):
        cohort = cohort.only(cohort.plays_on("otb") & np.array([not _ANONYMOUS.fullmatch(n) for n in cohort.names]))
    months = cohort.arrays.info["month"][cohort.sides // 2].astype(float)
    months[months == 0] = np.nan
    cohort = cohort.keeping(~(abs(months - cohort.median(months)[cohort.owners]) > _CAREER_MONTHS))
    return cohort.only(cohort.counts >= min_games)


def _projection(online: Cohort, vectors: Array, masters: Array) -> tuple[Array, Array]:
    """Return the centre, and a projection on the whitened directions that separate players but not strengths."""
    means = online.mean(vectors).astype(float)
    centre, noise = means.mean(0), np.cov((vectors - means[online.owners]).T)
    whiten = linalg.inv(linalg.cholesky(noise + 0.2 * np.diag(noise).mean() * np.eye(len(noise))))
    online_whitened, masters_whitened = (means - centre) @ whiten, (masters - centre) @ whiten
    rating, pace = (online.rating - 1800) / 400, np.log(np.nan_to_num(online.duration, nan=600).clip(30, 3000))
    known = np.stack([rating, rating**2, pace, online.plays_on("chess.com")], 1)
    along_strength = linalg.lstsq(known - known.mean(0), online_whitened)[0]
    rest = linalg.null_space(np.vstack([along_strength, masters_whitened.mean(0)]))
    variances, axes = linalg.eigh(np.cov((online_whitened @ rest).T) + np.cov((masters_whitened @ rest).T))
    return centre, whiten @ rest @ (axes * variances.clip(1e-9) ** -0.25)[:, -DIMENSIONS:]


def _preferences(corpus: Corpus, masters: Cohort) -> list[Array]:
    predictor, preferences = corpus.predictor, []
    for sides in masters.each():
        observed = [encoded.observed() for encoded in predictor.encode_arrays(masters.arrays, sides // 2, sides % 2)]
        preferences.append(fit_preference(observed, predictor.move_net.taste_prior))
        corpus.progress("fitting tastes", len(preferences), len(masters))
    return preferences


def _tsne(styles: Array) -> Array:
    """Return a t-SNE of the masters [masters, 2], started from their principal plane and scaled into [-1, 1]."""
    near = np.exp(10 * (styles @ styles.T - 1)) * (1 - np.eye(len(styles)))
    near /= near.sum(1, keepdims=True)
    near = (near + near.T) / (2 * len(styles))
    places, speed = 3 * linalg.svd(styles - styles.mean(0), full_matrices=False)[0][:, :2], 0.0
    for _ in range(500):
        gaps = places[:, None] - places
        pull = (1 - np.eye(len(styles))) / (1 + (gaps**2).sum(2))
        speed = 0.8 * speed - len(styles) / 2 * (((near - pull / pull.sum()) * pull)[..., None] * gaps).sum(1)
        places = places + speed
    scaled: Array = 1.9 * (places - places.min(0)) / np.ptp(places, axis=0).clip(1e-9) - 0.95
    return scaled


def match_repeats(corpus: Corpus, gallery: Gallery, players: Cohort) -> dict[int, Array]:
    """Return, by number of moves, whether each draw's first master is in the top three of HALF other games."""
    vectors, rng = corpus.vectors(players), np.random.default_rng(0)
    lengths = players.arrays.moves_made(players.sides // 2, players.sides % 2).clip(0, GAME_MOVES)
    found: dict[int, Array] = {}
    for games, until in [(1, 1), (1, 3), (1, 6), (1, 10), (1, 15), (1, 20), *((n, None) for n in (1, 2, 5, 10, HALF))]:
        if (players.counts >= HALF + games).sum() < 2:
            continue
        early = corpus.vectors(players, until=until) if until else vectors
        draws = players.draws(HALF + games, 12, rng)
        first = gallery.similarities(early[draws[:, HALF:]].mean(1)).argmax(1)
        three = np.argsort(-gallery.similarities(vectors[draws[:, :HALF]].mean(1)), 1)[:, :3]
        found[round(games * lengths.clip(0, until).mean())] = (three == first[:, None]).any(1)
    return found


def side_tallies(corpus: Corpus, players: Cohort, until: int | None = None) -> Array:
    """Return [sides, TALLY], summed over each side's first `until` moves."""
    sums = np.zeros((len(players.sides), TALLY))
    for encoded in corpus.predictor.encode_arrays(players.arrays, players.sides // 2, players.sides % 2, until=until):
        rating_probs, moves = RatingProbs.of(encoded.policy, encoded.context), encoded.moves
        each = tallies(rating_probs.odds[encoded.rows], rating_probs.shows[encoded.rows], rating_probs.own_rates())
        sums[moves.sides] = np.add.reduceat(each, np.cumsum(moves.counts) - moves.counts)
        corpus.progress("weighing moves", int(moves.sides[-1]) + 1, len(sums))
    return sums


def level_cases(corpus: Corpus, players: Cohort) -> dict[str, tuple[Array, Array, Array]]:
    """Return the tallies, move counts and true ratings of the players, for ten moves and for 1, 5 and 20 games."""
    players, cases = players.games(0, HALF), {}
    sums, moves = side_tallies(corpus, players), players.arrays.moves_made(players.sides // 2, players.sides % 2)
    one = players.games(0, 1)
    cases["10 moves"] = side_tallies(corpus, one, 10), np.full(len(one), 10), one.rating
    for games in (1, 5, HALF):
        rows, name = players.firsts[:, None] + np.arange(games), f"{games} game{'s' * (games > 1)}"
        cases[name] = sums[rows].sum(1), moves[rows].sum(1), players.games(0, games).rating
    return {name: (a[~np.isnan(c)], b[~np.isnan(c)], c[~np.isnan(c)]) for name, (a, b, c) in cases.items()}


def _level_scale(corpus: Corpus, players: Cohort) -> LevelScale:
    sums, moves, ratings = (np.concatenate(parts) for parts in zip(*level_cases(corpus, players).values(), strict=True))

    def scale(logs: Array) -> LevelScale:
        return LevelScale(**dict(zip(LevelScale.model_fields, np.exp(logs).tolist(), strict=True)))

    def loss(logs: Array) -> float:
        mean, deviation = scale(logs).posterior(sums, moves)
        return float(np.mean(np.log(deviation) + ((ratings - mean) / deviation) ** 2 / 2))

    start = np.log(list(LevelScale().model_dump().values()))
    return scale(optimize.minimize(loss, start, method="Nelder-Mead", bounds=[(x - 3, x + 3) for x in start]).x)
