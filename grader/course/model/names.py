"""Compare ids and names as different systems write them."""

import functools
import re
import unicodedata

from grader.text import folded

_MOST_WORDS = 8
_LATIN = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "đ": "d", "ð": "d", "ł": "l", "þ": "th", "ı": "i"})


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub("['’]", "", folded(name)))


def name_key(name: str) -> str:
    """The same for "Surname, First name" and "First name Surname", but not for "Team 1.2" and "Team 2.1"."""
    return " ".join(sorted(words(name), key=lambda word: "" if word.isdigit() else word))


@functools.lru_cache(20_000)
def spellings(name: str) -> frozenset[str]:
    """How a download may write a name: reordered, run together from any word on, and without its accents."""
    parts = words(name)
    if any(part.isdigit() for part in parts):
        return frozenset([name_key(_bare(name))])
    turns = ("".join(parts[start:] + parts[:start]) for start in range(min(len(parts), _MOST_WORDS)))
    return frozenset(filter(None, (form for whole in [name_key(_bare(name)), *turns] for form in _forms(whole))))


def group_spellings(name: str) -> tuple[str, str]:
    """A group's name, and the same run together as Canvas writes it. Brightspace adds " - " and who handed in."""
    own = name.split(" - ")[0]
    return name_key(own) + " ", "".join(words(own))


def same_name(one: str, other: str) -> bool:
    """Whether two full names are equal but for order, case and accents, or one is the other run together."""
    if min(len(words(one)), len(words(other))) == 1:
        return bool(spellings(one) & spellings(other))
    return name_key(_bare(one)) == name_key(_bare(other))


def names_agree(one: str, other: str) -> bool:
    """Whether two names can be one person's, allowing for a missing middle name. It confirms an id, and no more."""

    def within(part: str, whole: str) -> bool:
        parts = words(whole)
        apart, together = {form for word in parts for form in _forms(word)}, _forms("".join(parts))
        # A short word turns up inside others by chance, which only a name that is run together has to risk.
        shortest = 2 if len(parts) == 1 else 4
        for word in words(part):
            # Some systems leave accented letters out.
            forms = _forms(word) | ({word.encode("ascii", "ignore").decode()} if whole.isascii() else set())
            if not any(one in apart or (len(one) >= shortest and one in text) for one in forms for text in together):
                return False
        return True

    return same_name(one, other) or within(one, other) or within(other, one)


def _forms(text: str) -> set[str]:
    return {text, _bare(text)}


def _bare(text: str) -> str:
    """Without accents."""
    letters = (char for char in unicodedata.normalize("NFKD", folded(text)) if not unicodedata.combining(char))
    return "".join(letters).translate(_LATIN)
