"""Keeps a survey's surface in the library."""

from collections.abc import Callable
from datetime import datetime

from hairline.library.library import Library
from hairline.library.places import take_over_job
from hairline.library.surface_rows import surfaces_of
from hairline.library.surfaces import OpenedSurface, save_surface
from hairline.survey.settings import job_details_of
from hairline.survey.surfaces import Mapped
from hairline.survey.survey import Survey


def keep_surface(
    library: Library,
    survey: Survey,
    mapped: Mapped,
    names: tuple[str, str],
    taken_at: datetime | None,
    progress: Callable[[float], None],
) -> OpenedSurface:
    """Under the names of a structure and a surface. It is compared with the surveys before and after it."""
    photos = ((survey.file(done), survey.stored(done)) for done in mapped.photos)
    with library.writing() as store:
        is_checked = all(done.is_checked for done in mapped.photos)
        saved = save_surface(store, *names, mapped.sheet, photos, taken_at, is_checked=is_checked)
        take_over_job(store, saved.structure_id, job_details_of(survey.ledger))
        later = [each for each in surfaces_of(store, saved.structure_id) if each.past_id == saved.id]
    for each in later:
        OpenedSurface(library, each.id).compare(progress)
    opened = OpenedSurface(library, saved.id)
    opened.compare(progress)
    return opened
