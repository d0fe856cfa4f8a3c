"""The surveys that the app keeps, each in a folder of its own."""

import filecmp
import shutil
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import chain, count
from os.path import isfile, realpath
from pathlib import Path
from uuid import uuid4

from app.errors import HairlineError, cause_of
from app.export.files import whole_file
from app.settings import data_folder
from app.survey.brief import Brief
from app.survey.ledger import Ledger

_TIME = "%Y-%m-%d %H%M%S"


def surveys() -> dict[Path, Brief]:
    """Each one's folder of results, the newest first."""
    found = {}
    for folder in sorted(_shelf().glob("*/results"), reverse=True):
        with suppress(HairlineError):
            if brief := Brief.of(Ledger(folder)):
                found[folder] = brief
    return found


def started_on(results: Path) -> str:
    return results.parent.name.partition(" ")[0]


def is_on_shelf(results: Path) -> bool:
    return results.parent.parent == _shelf()


def survey_of(folder: Path) -> Path:
    """The survey that was begun with this folder, or else a new one."""
    known = (results for results, brief in surveys().items() if brief.inputs[:1] == [realpath(folder)])
    return next(known, None) or new_survey(folder.name)


def new_survey(title: str) -> Path:
    results = _shelf() / f"{datetime.now():{_TIME}} {uuid4().hex[:6]}" / "results"
    Brief(title, [], title).keep_in(Ledger(results))
    return results


def add_input(results: Path, folder: Path) -> None:
    ledger = Ledger(results)
    if (brief := Brief.of(ledger)) and realpath(folder) not in brief.inputs:
        replace(brief, inputs=[*brief.inputs, realpath(folder)]).keep_in(ledger)


def copies_of(results: Path) -> Path:
    """For photos that a browser or a phone hands over only once."""
    return results.parent / "photos"


def keep_copy(results: Path, name: str, file: Path | None) -> None:
    """Under its own name where that is free. A file that did not arrive is kept as an empty one, to be reported."""
    parts = [part.replace(":", "-") for part in name.replace("\\", "/").split("/") if part.strip(". ")]
    path = copies_of(results).joinpath(*parts)
    for each in chain([path], (path.with_stem(f"{path.stem}-{number}") for number in count(2))):
        if not (isfile(each) and each.stat().st_size):
            with whole_file(each) as partial:
                partial.write_bytes(file.read_bytes() if file else b"")
            return
        if file is None or filecmp.cmp(file, each, shallow=False):
            return


def delete(results: Path) -> None:
    assert is_on_shelf(results)
    try:
        shutil.rmtree(results.parent)
    except OSError as error:
        raise HairlineError(cause_of(error)) from error


def _shelf() -> Path:
    return data_folder() / "surveys"
