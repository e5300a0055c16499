"""What the bot says about its opponent's style. Each line rests on a figure, and on what `access` allows."""

from dataclasses import dataclass
from random import Random

from insight.access import Access
from insight.play.phrases import HEDGES, chance, counted, last_games, listing, numbered, sendable, you_do
from insight.play.summary import Findings, GameSummary
from insight.schema.match import Sureness
from insight.schema.profile import Profile, Trait

REMARK_MOVES = (10, 20, 30)  # fixed, since a remark that the play prompted would be a comment on the play
MIN_MOVES = 10  # for a summary of one game
SUMMARY_TRAITS = 2


@dataclass(frozen=True)
class Commentator:
    """Words the bot's comments to one player in one game. The same seed gives the same words."""

    seed: str
    colour: int
    name: str | None = None
    past: Profile | None = None  # from their finished games
    rated: bool = True  # whether those had ratings to compare with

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
        games, style = last_games(self.past.games), self.past.style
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

        Habits come first, and a master is named twice at most, because one game's match is mostly noise.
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
        if self.past and master == self.past.style.masters[0].name:
            return f"True to form: these {move} moves point to {master} too."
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
            usual = f"In {last_games(self.past.games)}: {style.masters[0].name} ({self._hedge(style.sureness)})."
            habits = (f"{usual} You {you_do(trait, self._peers)}." for trait in self._traits(granted)[:1])
            lines.append(_first_fit(*habits, usual))
        return lines

    def summary(self, game: GameSummary, granted: Access) -> list[str]:
        """Return the lines for the end of the game. They have this game's figures only if everything is granted."""
        if not granted.shows_masters_of(self.colour):
            return []
        findings = game.findings if granted.level == "everything" else None
        enough = findings if findings and findings.moves >= MIN_MOVES else None
        habits = self._traits(granted)[:SUMMARY_TRAITS]
        lines = [self._master(enough), *self._habits(habits)]
        if enough:
            lines += [*self._leanings(enough, habits), self._surprise(enough)]
        elif granted.level != "everything":
            lines.append("You may have another game running, so I'm holding back my figures on this one.")
        return lines

    def _master(self, findings: Findings | None) -> str:
        thanks = self._pick("thanks", "Thanks for the game!", "Thank you for playing!", "That's the game, thank you!")
        if not self.past:
            if not findings:
                return f"{thanks} It's too early to tell your style from that."
            master, hedge = findings.style.masters[0].name, self._hedge(findings.style.sureness)
            return self._pick(
                "master",
                f"{thanks} Your nearest master today was {master}. From one game, that's {hedge}.",
                f"{thanks} Over all {findings.moves} moves you played most like {master} ({hedge}).",
            )
        usual, hedge = self.past.style.masters[0].name, self._hedge(self.past.style.sureness)
        games = last_games(self.past.games).replace("last", "previous")
        if not findings:
            return f"{thanks} Your nearest master, from {games}, is {usual} ({hedge})."
        today = findings.style.masters[0].name
        if today == usual:
            agreed = f"Today and {games} agree on your nearest master: {usual} ({hedge})."
            return _first_fit(f"{thanks} {agreed}", agreed)
        plain = f"Nearest master today: {today}. In {games}: {usual} ({hedge})."
        weighed = f"{thanks} Today leaned to {today}, but on {games} I'd still say {usual} ({hedge})."
        return self._pick("master", f"{thanks} {plain}", *[weighed] * (self.past.games > 1)) or plain

    def _habits(self, traits: list[Trait]) -> list[str]:
        if not traits or not self.past:
            return []
        habits, games = " and ".join(map(you_do, traits)), last_games(self.past.games)
        line = self._pick(
            "habits",
            f"Compared with {self._peers}, in {games} you {habits}.",
            f"What sets you apart from {self._peers} in {games}: you {habits}.",
        )
        line = line or _first_fit(f"Your habits, next to {self._peers}: you {habits}.")
        return [line] if line else [f"You {you_do(trait, self._peers)}." for trait in traits]

    def _leanings(self, findings: Findings, habits: list[Trait]) -> list[str]:
        """Return this game's habit counts, to make up two traits where earlier games have shown fewer."""
        known = {trait.key for trait in habits}
        leanings = [it for it in findings.leanings if it.key not in known][: SUMMARY_TRAITS - len(habits)]
        if not leanings:
            return [] if habits else ["No habit stood out in this game: it's too early to tell what yours are."]
        both = " and ".join(counted(it, brief=bool(index)) for index, it in enumerate(leanings))
        line = self._pick(
            "leanings",
            f"Today you were {both}. Habit or chance? Too early to tell.",
            f"In this one game, at least, you were {both}.",
        )
        line = line or _first_fit(f"Today you were {both}.")
        return [line] if line else [f"Today you were {counted(it)}." for it in leanings]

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
        assert self.past
        games, habit = last_games(self.past.games), you_do(trait, self._peers)
        if first:
            options = (f"Something I found in {games}: you {habit}.", f"From {games}, not this one: you {habit}.")
        else:
            options = (f"One more from {games}: you {habit}.", f"Also in {games}: you {habit}.")
        filed = f'My notes on {games} say "{trait.label}": you {habit}.'
        return self._pick(f"habit {first}", *options, *[filed] * first) or f"In earlier games you {habit}."

    def _hedge(self, sureness: Sureness, turn: int = 0) -> str:
        """Return words for how sure a match is: the plain name at turn 0, and other words at each later turn."""
        plain, *others = HEDGES[sureness]
        return others[(turn + Random(self.seed).randrange(6)) % len(others)] if turn else plain

    @property
    def _peers(self) -> str:
        return "players of your rating" if self.rated else "other players"

    def _traits(self, granted: Access) -> list[Trait]:
        return list(self.past.traits) if self.past and granted.level in ("own", "everything") else []

    def _pick(self, topic: str, *options: str) -> str:
        """Return one of the wordings that fit in a chat line, or "" if none does."""
        return Random(f"{self.seed} {topic}").choice([it for it in options if sendable(it)] or [""])


def _first_fit(*options: str) -> str:
    """Return the first wording that fits in a chat line, or "" if none does."""
    return next(filter(sendable, options), "")
