"""The report on a photo, a comparison or a structure: what each asks about, and where its details are kept."""

from pathlib import PurePath
from weakref import WeakKeyDictionary

import flet as ft

from hairline.change.pair import Pair
from hairline.grading.schemes import Scheme
from hairline.imaging.photo import Photo
from hairline.inspection.pipeline import Inspection
from hairline.job.details import JobDetails
from hairline.library import lists, places
from hairline.library.account import scheme_of_structure
from hairline.library.entries import Structure, Visit
from hairline.library.surface_rows import latest_surfaces
from hairline.storage.database import Store
from hairline.ui.context import AppContext
from hairline.ui.job.form import Scope
from hairline.ui.job.reporting import Reporting
from hairline.ui.messages import errors_shown
from hairline.ui.theme import tick
from hairline.ui.transfer import Transfer
from hairline.ui.workspace import Workspace

# A photo has no place to keep a job's details, so they last for as long as it is open.
_OF_A_PHOTO: WeakKeyDictionary[Photo, JobDetails] = WeakKeyDictionary()


def _of_photo(
    page: ft.Page, workspace: Workspace, transfer: Transfer, inspection: Inspection, scheme: Scheme | None
) -> Reporting:
    async def keep(job: JobDetails) -> None:
        _OF_A_PHOTO[inspection.photo] = job

    kinds = list(dict.fromkeys(area.kind for area in inspection.areas if not area.is_suspected))
    scope = Scope(scheme or workspace.settings.scheme, kinds, [""])
    return Reporting(page, workspace, transfer, _OF_A_PHOTO.get(inspection.photo, JobDetails()), keep, scope)


async def save_photo_report(page: ft.Page, workspace: Workspace, transfer: Transfer) -> None:
    from hairline.report.of_photos import photo_report

    if (shown := workspace.shown) and shown.inspection and (findings := shown.findings):
        checked = tick("I have checked this result")
        await _of_photo(page, workspace, transfer, shown.inspection, shown.scheme).save_report(
            PurePath(shown.photo.name).stem,
            lambda commission: photo_report(commission, shown.photo, findings, checked.selected),
            [ft.Row([checked])],
        )


async def save_comparison_report(context: AppContext, pair: Pair, visit: Visit | None) -> None:
    from hairline.report.of_comparison import comparison_report

    title = PurePath(pair.current.photo.name).stem
    if visit:
        with errors_shown(context.page, "The library cannot be used"):
            title = (await context.read(lambda store: lists.spot(store, visit.spot_id))).title
    reporting = _of_photo(
        context.page, context.workspace, context.transfer, pair.current, visit.scheme if visit else None
    )
    await reporting.save_report(title, lambda commission: comparison_report(commission, pair))


async def _of_structure(context: AppContext, structure: Structure) -> Reporting:
    settings = context.workspace.settings

    def read(store: Store) -> tuple[JobDetails, Scope]:
        elements = {spot.element for spot in lists.spots(store, structure_id=structure.id, count=-1)}
        elements |= {surface.name for surface in latest_surfaces(store, structure.id)}
        scheme = scheme_of_structure(store, structure.id) or settings.scheme
        kinds = settings.area_kinds if settings.areas else []
        scope = Scope(scheme.with_bands(settings.bands_mm or scheme.bands), kinds, sorted(elements))
        return places.job_details_of(store, structure.id), scope

    async def keep(job: JobDetails) -> None:
        await context.write(lambda store: places.keep_job_details(store, structure.id, job))

    job, scope = await context.read(read)
    return Reporting(context.page, context.workspace, context.transfer, job, keep, scope)


async def edit_structure_details(context: AppContext, structure: Structure) -> None:
    await (await _of_structure(context, structure)).edit_details()


async def save_structure_report(context: AppContext, structure: Structure) -> None:
    from hairline.report.of_structure import structure_report

    reporting = await _of_structure(context, structure)
    await reporting.save_report(
        structure.name, lambda commission: structure_report(commission, context.library, structure)
    )
