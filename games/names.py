"""Compares the ways in which a person's name is written."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

MAX_WORDS = 12

_WORD = re.compile(r"[^\s,.;()*\"_/\-‐‑–]+")
_TITLE = re.compile(r"^(?:W?[GIFC]M|Dr\.|Prof\.) (?=\S+[ ,]+\S)|,\s*(?:Dr|Prof)\b.*")
_RUN_OF_INITIALS = re.compile(r"(?<=[a-z],) ?[A-Z]{2,3}$")  # "Fischer,RJ"
_UNREADABLE = re.compile("[?\ufffd‚„†‡ˆ‰‹¢£¥¤]")  # the signs are what letters from DOS become
_WRONG_CODE_PAGE = re.compile(r"[^A-Za-z]*?[À-ÿ]{2}[^A-Za-z]*+")  # Cyrillic or Greek read as Western, such as "Êèì"
_LATIN_ACCENT = re.compile("(?<=[a-zе])[\u0300-\u036f]+")  # and the dots of the Cyrillic ё, which are optional
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i"})
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe", "đ": "dj"})
_APOSTROPHES = str.maketrans("", "", "'’`´")


class Word(NamedTuple):
    spellings: frozenset[str]  # "kuhn" and "kuehn" for "Kühn"
    is_initial: bool
    is_surname: bool  # it stands before a comma

    def starts_like(self, initial: "Word") -> bool:
        return any(spelling[0] in initial.spellings for spelling in self.spellings)


Name = tuple[Word, ...]


@lru_cache(maxsize=4096)
def parse_name(text: str, is_account: bool = False) -> Name:
    """Return the words of a name. An account, or a name with unreadable letters, is a single literal word."""
    if is_account or has_unreadable_letters(text) or re.fullmatch(r"[\w-]*[\d_][\w-]*", text):
        return (Word(frozenset({text.casefold()}), False, False),)
    text = _RUN_OF_INITIALS.sub(lambda run: " ".join(run[0]), _TITLE.sub("", text))
    surname, comma, given = unicodedata.normalize("NFKC", text.translate(_APOSTROPHES)).casefold().partition(",")
    parts = ((surname, bool(comma)), (given, False))
    return tuple(_word(word, is_surname) for part, is_surname in parts for word in _WORD.findall(part))[:MAX_WORDS]


def has_unreadable_letters(text: str) -> bool:
    """Return whether letters of the name were replaced, by ? for one, when its file was saved or converted."""
    return bool(_UNREADABLE.search(text) or _WRONG_CODE_PAGE.fullmatch(text[:200]))


def is_illegible(text: str) -> bool:
    """Return whether so few letters are left that different people's names may look the same."""
    return 2 * len(_UNREADABLE.findall(text)) > sum(map(str.isalnum, text))


def fits_unreadable(text: str, typed: str) -> bool:
    """Return whether the typed words are words of a name with unreadable letters, each of which stands for any."""
    patterns = [".".join(map(re.escape, _UNREADABLE.split(word))) for word in _WORD.findall(text.casefold())]
    words = _WORD.findall(typed.casefold()) if has_unreadable_letters(text) and not is_illegible(text) else []
    return bool(words) and all(any(re.fullmatch(pattern, word) for pattern in patterns) for word in words)


def fullness(name: Name) -> tuple[int, int, int]:
    """Return a key by which names sort from the most abbreviated to the fullest."""
    return sum(not word.is_initial for word in name), len(name), sum(len(word.spellings) for word in name)


def same_words(one: Name, other: Name) -> bool:
    """Return whether the names differ at most in letter case, accents, punctuation and word order."""
    return len(one) == len(other) > 0 and _remaining(one, other) == []


def has_words(name: Name, words: Name) -> bool:
    """Return whether each of the words, such as a surname alone, is in the name."""
    return bool(words) and _remaining(words, name) is not None


def abbreviates(short: Name, full: Name) -> bool:
    """Return whether `short` is `full`, or `full` with given names cut to initials or later initials dropped.

    "Fischer, R" and "Robert Fischer" both abbreviate "Fischer, Robert J". "Fischer" and "Fischer, J" do not.
    """
    words = tuple(word for word in short if not word.is_initial)
    rest = _remaining(words, full) if words else None
    if rest is None or len(short) == 1:
        return same_words(short, full)
    initials = [word for word in short if word.is_initial]
    if len(initials) > len(rest) or any(word.is_surname and not word.is_initial for word in rest):
        return False
    if initials:
        return all(word.starts_like(initial) for initial, word in zip(initials, rest, strict=False))
    return all(word.is_initial for word in rest)


def _remaining(words: Name, name: Name) -> list[Word] | None:
    """Return what is left of the name without those words, or None if it lacks one of them."""
    rest = list(name)
    for word in words:
        found = next((each for each in rest if not each.spellings.isdisjoint(word.spellings)), None)
        if found is None:
            return None
        rest.remove(found)
    return rest


def _word(text: str, is_surname: bool) -> Word:
    forms = (text,) if text.isascii() else (_without_accents(text), _without_accents(text.translate(_SPELT_OUT)))
    return Word(frozenset(forms), len(text) == 1 and text.islower(), is_surname)


def _without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", _LATIN_ACCENT.sub("", unicodedata.normalize("NFD", text.translate(_PLAIN))))
