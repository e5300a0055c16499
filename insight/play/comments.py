"""What the bot says about its opponent's style. Each line rests on a figure, and on what `access` allows."""

from dataclasses import dataclass
from random import Random

from insight.access import Access
from insight.play.phrases import HEDGES, chance, listing, numbered, sendable, some_games, you_do
from insight.play.summary import CheckedGame, Findings, GameSummary, KeyMove
from insight.schema.match import Sureness
from insight.schema.profile import Profile, Trait

REMARK_MOVES = (10, 20, 30)  # fixed, since a remark that the play prompted would be a comment on the play
MIN_MOVES = 10  # for a summary of one game
SUMMARY_TRAITS = 2
COMMON = 0.3  # a share of players


@dataclass(frozen=True)
class Commentator:
    """Words the bot's comments to one player in one game. The same seed gives the same words."""

    seed: str
    colour: int
    name: str | None = None
    past: Profile | None = None  # from their finished games
    rated: bool = True  # whether they have a rating to compare with

    def greeting(self, granted: Access) -> str:
        """Return the first line, which names the nearest master from their finished games if there is one."""
        hello = self._pick("hello", "Hi", "Hello", "Welcome") + (f", {self.name}!" if self.name else "!")
        if not self.past or not granted.shows_masters_of(self.colour):
            return self._pick(
                "greeting",
                f"{hello} It's too early to tell how you play, so I'll watch and tell you what I saw at the end.",
                f"{hello} Which master do you play like? Too early to tell; I'll have a guess when we finish.",
                f"{hello} Your style is new to me, and it's too early to tell. Let's see what your moves say.",
            )
        games, style = self._games, self.past.style
        master, hedge = style.masters[0].name, self._hedge(style.sureness, 1)
        return self._pick(
            "greeting",
            f"{hello} I've read {games}, and the master you most resemble is {master} ({hedge}).",
            f"{hello} Going by {games}, your nearest master is {master} ({hedge}).",
            f"{hello} I did my homework: in {games} I see a little of {master} ({hedge}).",
            f"{hello} Nearest master in {games}: {master} ({hedge}).",
        )

    def remark(self, move: int, game: GameSummary, granted: Access) -> str | None:
        """Return the remark for one of REMARK_MOVES, or None if there is nothing to say.

        Habits come first, and a master is named twice at most, because one game says little.
        """
        spare = self._traits(granted)[SUMMARY_TRAITS:]  # the strongest are kept for the summary
        Random(self.seed).shuffle(spare)
        early, middle, late = REMARK_MOVES
        if trait := dict(zip((early, late), spare, strict=False)).get(move):
            return self._habit_remark(trait, first=move == early)
        now = game.checkpoints.get(move)
        if move == late or not now or not granted.shows_masters_of(self.colour):
            return None
        master, hedge = now.masters[0], self._hedge(now.sureness, 2 if move == early else 3)
        if move == middle and not spare and early in game.checkpoints:
            before = game.checkpoints[early].masters[0]
            if before == master:
                return self._pick(
                    "still",
                    f"Ten moves on, your nearest master is still {master} ({hedge}).",
                    f"Move {move}, and I'm sticking with {master} ({hedge}).",
                )
            return self._pick(
                "change",
                f"At move {move}, {master} has passed {before} as your nearest master ({hedge}).",
                f"After {move} moves I'd say {master} rather than {before} ({hedge}).",
                f"Style check at move {move}: less {before}, more {master} ({hedge}).",
            )
        if now.from_profile and self.past and master == self.past.style.masters[0].name:
            return f"With these {move} moves counted too, your nearest master is still {master}."
        if now.from_profile:
            return f"With these {move} moves counted too, your nearest master is now {master} ({hedge})."
        return self._pick(
            "first",
            f"Your first {move} moves today are nearest in style to {master} ({hedge}).",
            f"From these {move} moves alone I'd say you play like {master}, or else {now.masters[1]} ({hedge}).",
            f"{move} moves in, today's play reminds me most of {master} ({hedge}).",
        )

    def style(self, game: GameSummary, granted: Access, *, to_player: bool) -> list[str]:
        """Return the answer to `!style`. It holds only the masters' names, and for the player a past trait."""
        if not granted.shows_masters_of(self.colour):
            return ["I can't talk about style just now. Ask me when the game is over."]
        whose = "Your" if to_player else f"{self.name or 'My opponent'}'s"
        lines = ["This game is too young: it's too early to tell. I take a fresh look every five moves."]
        if game.checkpoints:
            move, now = max(game.checkpoints.items())
            options = (listing(now.masters), now.masters[0])
            lines = [
                _first_fit(*(f"{whose} nearest at move {move}: {it} ({self._hedge(now.sureness)})." for it in options))
            ]
        if to_player and self.past:
            style = self.past.style
            usual = f"In {self._games}: {style.masters[0].name} ({self._hedge(style.sureness)})."
            habits = (f"{usual} You {you_do(trait, self._peers)}." for trait in self._traits(granted)[:1])
            lines.append(_first_fit(*habits, usual))
        return lines

    def summary(self, game: GameSummary, granted: Access) -> list[str]:
        """Return the lines for the end of the game. They have this game's figures only if everything is granted."""
        if not granted.shows_masters_of(self.colour):
            return []
        findings = game.findings if granted.level == "everything" else None
        enough = findings if findings and findings.moves >= MIN_MOVES else None
        lines = self._match(enough)
        if findings and findings.checked and (enough or findings.checked.key):
            lines += [*self._moment(findings.checked.key), *self._accuracy(findings.checked)]
        elif enough:
            lines.append(self._surprise(enough))
        lines += self._habits(self._traits(granted)[:SUMMARY_TRAITS])
        if granted.level != "everything":
            lines.append("You may have another game running, so I'm holding back my figures on this one.")
        return lines

    def _match(self, findings: Findings | None) -> list[str]:
        thanks = self._pick("thanks", "Thanks for the game!", "Thank you for playing!", "That's the game, thank you!")
        if self.past:
            style, source = self.past.style, self._games
        elif findings:
            style, source = findings.style, "this one game"
        else:
            return [f"{thanks} It's too early to tell your style from that."]
        master = style.masters[0]
        match = f"Your nearest master, from {source}, is {master.name} ({self._hedge(style.sureness)})."
        reasons = [reason.brief for reason in master.reasons]
        why = (f"You both {' and '.join(reasons[:count])}." for count in (2, 1) if reasons)
        return [*filter(None, (_first_fit(f"{thanks} {match}", match), _first_fit(*why)))]

    def _moment(self, key: KeyMove | None) -> list[str]:
        """Return the lines on the key move. They say that an error was a common one, and never that it was not."""
        if key is None:
            return ["It was a clean game: Stockfish's check finds no real error on either side."]
        move, theirs = numbered(key.ply, key.san), key.ply % 2 == self.colour
        if key.label == "brilliant":
            return [f"The move of the game was your {move}!! It is as strong as it is hard to see."]
        lead = f"{'The game turned on' if key.decisive else 'The biggest swing came with'} {'your' if theirs else 'my'}"
        swing = f"{lead} {move}: your winning chances went from {key.before:.0%} to {key.after:.0%}."
        if not theirs:
            return [f"{swing} {key.answer} was a good answer." if key.answer else swing]
        lines, peers = [f"{swing} {key.best} was the move to find."], self._peers.removeprefix("other ")
        if key.error == "natural" and key.p >= COMMON:
            lines.append(f"It's a natural choice: I'd expect {key.p:.0%} of {peers} to play it too.")
        elif key.error != "findable" and key.found < COMMON:
            lines.append(f"It was hard to see: I'd expect most {peers} to go wrong there too.")
        return lines

    def _accuracy(self, checked: CheckedGame) -> list[str]:
        own = (checked.summary.white, checked.summary.black)[self.colour]
        if not own or own.moves < MIN_MOVES or own.accuracy < own.expected_accuracy + 1:
            return []
        usual = f"players rated {own.rating} average {own.expected_accuracy:.0f}%"
        return [f"Well played: your accuracy was {own.accuracy:.0f}%, where {usual} in the same positions."]

    def _habits(self, traits: list[Trait]) -> list[str]:
        if not traits:
            return []
        habits = " and ".join(map(you_do, traits))
        line = self._pick(
            "habits",
            f"Compared with {self._peers}, in {self._games} you {habits}.",
            f"What sets you apart from {self._peers} in {self._games}: you {habits}.",
        )
        line = line or _first_fit(f"Your habits, next to {self._peers}: you {habits}.")
        return [line] if line else [f"You {you_do(trait, self._peers)}." for trait in traits]

    def _surprise(self, findings: Findings) -> str:
        move, chance_text, usual = (
            numbered(findings.rarest_ply, findings.rarest.san),
            chance(findings.rarest.p),
            findings.instead,
        )
        if findings.rarest.p >= 0.1:
            return f"You rarely surprised me: even your least expected move, {move}, had odds of {chance_text}."
        return self._pick(
            "surprise",
            f"Your most surprising move was {move}: I put the odds at {chance_text}, and expected {usual.san}.",
            f"I didn't see {move} coming ({chance_text}). The likeliest move there was {usual.san}, at {usual.p:.0%}.",
            f"Biggest surprise: {move} (odds: {chance_text}). I was waiting for {usual.san}.",
        )

    def _habit_remark(self, trait: Trait, *, first: bool) -> str:
        games, habit = self._games, you_do(trait, self._peers)
        if first:
            options = (f"Something I found in {games}: you {habit}.", f"From {games}, not this one: you {habit}.")
        else:
            options = (f"One more thing I found in {games}: you {habit}.", f"Also in {games}: you {habit}.")
        filed = f'My notes on {games} say "{trait.label}": you {habit}.'
        return self._pick(f"habit {first}", *options, *[filed] * first) or f"In earlier games you {habit}."

    def _hedge(self, sureness: Sureness, turn: int = 0) -> str:
        """Return words for how sure a match is: the plain name at turn 0, and other words at each later turn."""
        plain, *others = HEDGES[sureness]
        return others[(turn + Random(self.seed).randrange(6)) % len(others)] if turn else plain

    @property
    def _games(self) -> str:
        assert self.past
        return some_games(self.past.games)

    @property
    def _peers(self) -> str:
        return "players of your rating" if self.rated else "other players"

    def _traits(self, granted: Access) -> list[Trait]:
        """Return the habits that may be told. How often somebody blunders is for their card, not for a chat."""
        traits = self.past.traits if self.past and granted.level in ("own", "everything") else []
        return [trait for trait in traits if trait.key != "hangs"]

    def _pick(self, topic: str, *options: str) -> str:
        """Return one of the wordings that fit in a chat line, or "" if none does."""
        return Random(f"{self.seed} {topic}").choice([it for it in options if sendable(it)] or [""])


def _first_fit(*options: str) -> str:
    """Return the first wording that fits in a chat line, or "" if none does."""
    return next(filter(sendable, options), "")
