"""The terms of the public sets."""

from collections.abc import Iterable

_NON_COMMERCIAL = {"deepcrack", "conglomerate", "cfd"}


def holds_non_commercial(set_names: Iterable[str]) -> bool:
    return any(name.casefold() in _NON_COMMERCIAL for name in set_names)
