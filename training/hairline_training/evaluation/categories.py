"""Sorts photos into categories: by subfolder or name prefix, or as a file lists them."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from hairline.core.errors import HairlineError, cause_of
from hairline_training.data.folders import LabelledPhoto

PAPER = Path(__file__).with_name("paper-categories.model-labelled.csv")
_PREFIX = re.compile(r"[^\W\d_][^\W_]*(?=[_ -])")


def by_name(photos: Sequence[LabelledPhoto]) -> dict[LabelledPhoto, str]:
    """A photo with neither subfolder nor prefix belongs to its set."""
    categories = {}
    for photo in photos:
        subfolder, prefix = photo.name.rpartition("/")[0], _PREFIX.match(photo.name)
        part = subfolder or (prefix and prefix.group())
        categories[photo] = f"{photo.set_name}/{part}" if part else photo.set_name
    return categories


def as_listed(name_or_file: str, photos: Sequence[LabelledPhoto]) -> dict[LabelledPhoto, str]:
    """Only the listed photos. A name may be given with or without its set and its extension."""
    listed = _read(PAPER if name_or_file == "paper" else Path(name_or_file))
    categories = {}
    for photo in photos:
        stem = str(PurePosixPath(photo.name).with_suffix(""))
        for name in (photo.name, stem, f"{photo.set_name}/{photo.name}", f"{photo.set_name}/{stem}"):
            if name in listed:
                categories[photo] = listed[name]
    if not categories:
        raise HairlineError(f"{name_or_file} lists none of these photos: check --data and --split")
    return categories


def _read(path: Path) -> dict[str, str]:
    try:
        head, _, body = path.read_text(encoding="utf-8-sig").partition("\n")
        delimiter = max(",;\t", key=head.count)
        columns = [each.strip(' "').casefold() for each in head.split(delimiter)]
        rows = csv.DictReader(io.StringIO(body), columns, restval="", delimiter=delimiter, skipinitialspace=True)
        return {row["name"].strip(): category for row in rows if (category := " ".join(row["category"].split()))}
    except OSError as error:
        raise HairlineError(f"{path}: {cause_of(error)}") from error
    except (KeyError, ValueError, csv.Error) as error:
        raise HairlineError(f"{path}: needs to be CSV in UTF-8 whose first line is name,category") from error
