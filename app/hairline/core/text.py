"""Text that came from outside, and the names that users give to structures and spots."""

import re
import unicodedata

from hairline.core.errors import HairlineError

_LONGEST_NAME = 120
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ufffe\uffff]")


def storable(text: str) -> str:
    """A file's name can hold bytes that are no text."""
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode()).replace("\0", "")


def printable(text: str) -> str:
    """Without the control characters that no document can hold. Lines stay lines."""
    return _UNPRINTABLE.sub(" ", "\n".join(storable(text).splitlines()))


def folded(text: str) -> str:
    """Names that differ only in case, spacing or the way accents are stored are one name."""
    return " ".join(storable(text).split()).casefold()


def checked_name(kind: str, text: str) -> str:
    name = " ".join(storable(text).split())
    if not name:
        raise HairlineError(f"The {kind} needs a name")
    if len(name) > _LONGEST_NAME:
        raise HairlineError(f"A {kind}'s name can have at most {_LONGEST_NAME} characters")
    if kind == "structure" and "/" in name:
        raise HairlineError("A structure's name cannot hold a slash, which parts it from its spot's")
    return name


def split_title(title: str) -> tuple[str, str]:
    structure, slash, spot = title.partition("/")
    if not slash:
        raise HairlineError(f"a spot is named as STRUCTURE/SPOT, such as 'Mill bridge/Pier 2', not '{title}'")
    return checked_name("structure", structure), checked_name("spot", spot)


def counted(count: int, thing: str) -> str:
    """Such as "1 photo" or "2 photos"."""
    return f"{count} {thing}{'' if count == 1 else 's'}"


def first_sentence(text: str) -> str:
    """Without its full stop."""
    return text.partition(". ")[0].removesuffix(".")


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves a user's other capitals."""
    return text[:1].upper() + text[1:]
