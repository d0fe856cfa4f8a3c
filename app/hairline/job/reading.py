"""What a job's file and a table of photos share: their text, and the photos that they name."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from hairline.core.errors import HairlineError
from hairline.core.text import folded

_MOST_BYTES = 20_000_000


def content_of(path: Path) -> bytes:
    with path.open("rb") as file:
        if len(content := file.read(_MOST_BYTES + 1)) > _MOST_BYTES:
            raise HairlineError(f"it is over {_MOST_BYTES // 10**6} MB")
    return content


def text_of(content: bytes, remedy: str) -> str:
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise HairlineError(
            f"line {line} is not in UTF-8, so its letters can be read in several ways; {remedy}"
        ) from error


class PhotoNames:
    """Finds a survey's photo by its title, its file's name with or without the suffix, or a longer path."""

    def __init__(self, titles: Iterable[str]) -> None:
        self._exact = set(titles)
        self._whole, self._short = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
        for title in sorted(self._exact):
            path = PurePosixPath(folded(title))
            self._whole[str(path)].append(title)
            for name in {path.name, path.stem, str(path.parent / path.stem)}:
                self._short[name].append(title)

    def title_of(self, name: str) -> str:
        if name in self._exact:
            return name
        parts = folded(name).replace("\\", "/").split("/")
        tails = ("/".join(parts[start:]) for start in range(len(parts)))
        found = next(filter(None, map(self._whole.get, tails)), None) or self._short.get("/".join(parts), [])
        if not found:
            raise HairlineError(f"no photo is called '{name}'")
        if len(found) > 1:
            raise HairlineError(f"'{name}' may be {found[0]} or {found[1]}; write one of those")
        return found[0]
