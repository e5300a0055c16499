"""The worker's answers about people: profiles, "players like you", and what a master would play."""

import asyncio
import hashlib
import logging
from collections.abc import Sequence
from contextlib import suppress

import chess
import numpy as np

from games.engine.move_values import MoveValues, ValueEngine
from games.engine.stockfish import EngineError, NoStockfish
from games.errors import UserError
from games.game import Game, Player
from games.players import sides_of
from games.scheduling import with_checkpoints
from insight.calls import (
    CheckReply,
    CheckRequest,
    MasterOdds,
    MasterOddsRequest,
    Neighbour,
    ProfileRequest,
    Similar,
    SimilarRequest,
)
from insight.card.table import MOVE
from insight.masters.book import follow_book
from insight.schema.game import RATINGS
from insight.schema.profile import Profile
from insight.style.gallery import Gallery
from insight.style.profile import check_profile, check_side, compute_profile, sides_to_check
from store.connection import CONNECTION_ERRORS
from store.people import enrolment, profiles
from store.people.profiles import StoredProfile
from worker.context import WorkerContext

log = logging.getLogger(__name__)

MASTER = Player(rating=RATINGS[-1])
GAMES_SHARE = 0.8  # of a check's progress; the rest is the deeper searches for examples and puzzles


async def current_profile(context: WorkerContext, name: str) -> StoredProfile | None:
    """Return the stored profile, embedded again if other weights made it."""
    stored = await profiles.load(context.redis, name)
    if stored is not None and stored.weights != context.predictor.weights_id:
        embedded = await _embed(context, stored.player, stored.games)
        stored = embedded.model_copy(update=stored.model_dump(include={"fetched_at", "games_asked", "stored_as"}))
        await profiles.save(context.redis, stored)
    return stored


async def embed_enrolled(context: WorkerContext) -> None:
    """Bring every enrolled profile up to this worker's weights. A worker does so once, in the background."""
    while True:
        try:
            for entry in await enrolment.entries(context.redis):
                if entry.weights != context.predictor.weights_id:
                    await current_profile(context, entry.player)
            return
        except CONNECTION_ERRORS:
            await asyncio.sleep(1)


async def profile(context: WorkerContext, request: ProfileRequest) -> Profile:
    name = request.id or request.player
    if not request.games:
        return Profile.model_validate((await _stored(context, name)).profile)
    embedded = await _embed(context, request.player, request.games)
    if request.games_asked or request.id:
        old = await profiles.load(context.redis, name)
        if old and (old.weights, old.games, old.profile.get("engine")) == (embedded.weights, embedded.games, "done"):
            embedded.profile = old.profile
        update = {"games_asked": request.games_asked, "stored_as": "" if name == request.player else name}
        await profiles.save(context.redis, embedded.model_copy(update=update))
    return Profile.model_validate(embedded.profile)


async def check(context: WorkerContext, request: CheckRequest) -> CheckReply:
    """Add the engine's part to a stored profile. Each game's work is kept, so a renewal or a retry goes on from it."""
    stored, predictor = await _stored(context, request.id), context.predictor
    made, sides = Profile.model_validate(stored.profile), sides_of(stored.games, stored.player)
    wanted = sides_to_check(made, sides)
    texts = (f"{stored.weights} {MOVE.descr} {side.colour} {side.game.model_dump_json()}" for side in wanted)
    digests = [hashlib.sha256(text.encode()).hexdigest()[:24] for text in texts]
    tables = await profiles.load_tables(context.redis, stored.id, digests)
    try:
        for done, (side, digest) in enumerate(zip(wanted, digests, strict=True), 1):
            if digest not in tables:
                tables[digest] = (await context.search(check_side, predictor, side)).tobytes()
                await profiles.save_table(context.redis, stored.id, digest, tables[digest])
                await context.report(GAMES_SHARE * done / len(wanted))
        arrays = [np.frombuffer(tables[digest], MOVE) for digest in digests]
        made = await context.search(check_profile, predictor, made, sides, arrays)
    except (NoStockfish, EngineError) as error:
        log.warning("A card goes without the engine's part: %s", error)
        made.engine = "missing"
    await profiles.update(context.redis, stored.model_copy(update={"profile": made.model_dump()}))
    return CheckReply()


async def similar(context: WorkerContext, request: SimilarRequest) -> Similar:
    asker = await _stored(context, request.player)
    others = [
        entry
        for entry in await enrolment.entries(context.redis)
        if entry.weights == asker.weights and entry.player.casefold() != asker.player.casefold()
    ]
    cosines = np.array([entry.vector for entry in others]).reshape(-1, len(asker.vector)) @ np.array(asker.vector)
    nearest = np.argsort(-cosines)[: request.most]
    found = [Neighbour(name=others[index].player, similarity=round(float(cosines[index]), 3)) for index in nearest]
    return Similar(players=found, searched=len(others))


async def master_odds(context: WorkerContext, request: MasterOddsRequest) -> MasterOdds:
    gallery = Gallery.load()
    name = gallery.find(request.master)
    # The master sits down to this position at a master's strength and with time to think.
    game = Game(white=MASTER, black=MASTER, moves=request.game.moves, site="otb", speed="classical")
    values = None
    with suppress(NoStockfish, EngineError):  # the network then answers alone
        values = await context.search(_values_after, game)
    probs = await context.compute(lambda: context.predictor.next_probs(game, gallery.preference(name), values=values))
    return MasterOdds(master=name, odds=follow_book(name, game.moves, probs))


def _values_after(engine: ValueEngine, game: Game) -> MoveValues | None:
    board = chess.Board()
    for move in with_checkpoints(game.moves):
        board.push(chess.Move.from_uci(move))
    return engine.move_values(board.epd()) if any(board.legal_moves) else None


async def _stored(context: WorkerContext, name: str) -> StoredProfile:
    stored = await current_profile(context, name)
    if stored is None:
        raise UserError(f"There is no stored profile of {name}.")
    return stored


async def _embed(context: WorkerContext, name: str, games: Sequence[Game]) -> StoredProfile:
    # A running game would let its own moves show through the traits and their examples.
    sides = [side for side in sides_of([game for game in games if game.finished], name) if side.plies]
    if not sides:
        raise UserError(f"{name} has no finished games of standard chess to go by.")
    player = sides[0].player.name
    portrait = await context.compute(compute_profile, context.predictor, player, sides)
    return StoredProfile(
        player=player,
        weights=context.predictor.weights_id,
        vector=portrait.vector.tolist(),
        taste=portrait.preference.tolist(),
        games=[side.game for side in sides],
        profile=portrait.profile.model_dump(),
        match_prior=portrait.match_prior,
    )
