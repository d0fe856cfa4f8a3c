"""The surveys that the app keeps, each in a folder of its own."""

import filecmp
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import chain, count
from os.path import isfile, realpath
from pathlib import Path
from uuid import uuid4

from hairline.core.errors import DamagedError, HairlineError, cause_of
from hairline.core.files import atomic_file
from hairline.core.folders import data_folder
from hairline.survey.ledger import Ledger
from hairline.survey.settings import SurveySettings

_TIME = "%Y-%m-%d %H%M%S"


def surveys() -> dict[Path, SurveySettings]:
    """Each one's folder of results, the newest first."""
    found: dict[Path, SurveySettings] = {}
    for folder in sorted(_surveys_folder().glob("*/results"), reverse=True):
        with suppress(HairlineError):
            try:
                settings = SurveySettings.of(Ledger(folder))
            except DamagedError:
                settings = SurveySettings("A damaged survey", [])
            found |= {folder: settings} if settings else {}
    return found


def mend(results: Path) -> list[Path]:
    """One whose settings are lost goes on with the photos that it is still known to have."""
    ledger = Ledger(results)
    reset = ledger.mend()
    if SurveySettings.of(ledger) is None:
        roots = {str(owner.path.parents[len(stem.parts) - 1]) for stem, owner in ledger.owners().items()}
        copies = [realpath(copies_of(results))] if is_the_apps_own(results) and copies_of(results).is_dir() else []
        SurveySettings("Mended survey", sorted({*roots, *copies})).keep_in(ledger)
    return reset


def reset_words(stems: Sequence[Path]) -> str:
    return f"What was stored of these could not be read, so look at them again: {', '.join(map(str, stems))}"


def started_on(results: Path) -> str:
    return results.parent.name.partition(" ")[0]


def is_the_apps_own(results: Path) -> bool:
    return results.parent.parent == _surveys_folder()


def survey_of(folder: Path) -> Path:
    """The survey that was begun with this folder, or else a new one."""
    known = (results for results, settings in surveys().items() if settings.inputs[:1] == [realpath(folder)])
    return next(known, None) or new_survey(folder.name)


def new_survey(title: str) -> Path:
    results = _surveys_folder() / f"{datetime.now():{_TIME}} {uuid4().hex[:6]}" / "results"
    SurveySettings(title, [], title).keep_in(Ledger(results))
    return results


def add_input(results: Path, folder: Path) -> None:
    ledger = Ledger(results)
    if (settings := SurveySettings.of(ledger)) and realpath(folder) not in settings.inputs:
        replace(settings, inputs=[*settings.inputs, realpath(folder)]).keep_in(ledger)


def copies_of(results: Path) -> Path:
    """For photos that a browser or a phone hands over only once."""
    return results.parent / "photos"


def expect_copies(results: Path, names: Iterable[str]) -> None:
    """An empty file stands for each until it arrives, so that a copying that is cut short leaves none unreported."""
    try:
        for path in (_copy_path(results, name) for name in names):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.open("ab").close()
    except OSError as error:
        raise HairlineError(cause_of(error)) from error


def _copy_path(results: Path, name: str) -> Path:
    parts = [part.replace(":", "-") for part in name.replace("\\", "/").split("/") if part.strip(". ")]
    return copies_of(results).joinpath(*parts)


def keep_copy(results: Path, name: str, file: Path) -> None:
    """Under its own name where that is free."""
    path = _copy_path(results, name)
    for each in chain([path], (path.with_stem(f"{path.stem}-{number}") for number in count(2))):
        if not (isfile(each) and each.stat().st_size):
            with atomic_file(each) as partial:
                partial.write_bytes(file.read_bytes())
            return
        if filecmp.cmp(file, each, shallow=False):
            return


def keep_replacement(results: Path, failed: Path, name: str, file: Path) -> None:
    """For a photo that was taken out. If that was a copy of ours, it goes; a file of the user's stays."""
    ledger, failed = Ledger(results), Path(realpath(failed))
    if failed.is_relative_to(realpath(copies_of(results))) and (settings := SurveySettings.of(ledger)):
        failed.unlink(missing_ok=True)
        replace(settings, left_out=[path for path in settings.left_out if path != str(failed)]).keep_in(ledger)
    add_input(results, copies_of(results))
    keep_copy(results, name, file)


def delete(results: Path) -> None:
    assert is_the_apps_own(results)
    try:
        shutil.rmtree(results.parent)
    except OSError as error:
        raise HairlineError(cause_of(error)) from error


def _surveys_folder() -> Path:
    return data_folder() / "surveys"
