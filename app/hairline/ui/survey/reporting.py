"""A survey's job details, its photos' captions, and its report."""

from collections.abc import Sequence
from functools import partial

import flet as ft

from hairline.core.text import counted, storable
from hairline.job.details import JobDetails, checked_text, joint_element
from hairline.measurement.defects import kind_called
from hairline.survey.settings import job_details_of, keep_job_details
from hairline.survey.surfaces import SurveyMap
from hairline.survey.survey import Done
from hairline.ui.context import AppContext
from hairline.ui.forms import ask
from hairline.ui.job.form import Scope
from hairline.ui.job.reporting import Reporting
from hairline.ui.survey.state import OpenSurvey
from hairline.ui.theme import quiet

_FIELDS = {"caption": "Caption", "location": "Location", "element": "Element"}


def _reporting(context: AppContext, now: OpenSurvey) -> Reporting:
    ledger, surfaces = now.survey.ledger, now.surfaces or SurveyMap((), now.done)
    job = job_details_of(ledger)
    groups = [*(each.photos for each in surfaces.joined), *([each] for each in surfaces.alone)]
    elements = {joint_element(job.photo(each.sha256, each.job.title) for each in photos) for photos in groups}
    kinds = sorted({area.kind for each in now.done for area in each.summary.areas})
    scope = Scope(now.survey.scheme, list(map(kind_called, kinds)), sorted(elements))

    async def keep(changed: JobDetails) -> None:
        keep_job_details(ledger, changed)

    return Reporting(context.page, context.workspace, context.transfer, job, keep, scope)


async def edit_job_details(context: AppContext, now: OpenSurvey) -> None:
    await _reporting(context, now).edit_details()


async def save_survey_report(context: AppContext, now: OpenSurvey) -> None:
    from hairline.report.of_photos import survey_report

    make = partial(survey_report, survey=now.survey, surfaces=await now.mapped(), failed=now.failed + now.waiting)
    await _reporting(context, now).save_report(now.settings.title, make)


async def describe(context: AppContext, now: OpenSurvey, photos: Sequence[Done]) -> bool:
    """Only a field that is typed in changes, so each of several photos keeps the rest of its own."""
    ledger, keys = now.survey.ledger, [(each.sha256, each.job.title) for each in photos]
    job = job_details_of(ledger)
    values = {name: {getattr(job.photo(*key), name) for key in keys} for name in _FIELDS}
    shown = {name: min(each) if len(each) == 1 else "" for name, each in values.items()}
    fields = {name: ft.TextField(shown[name], label=label) for name, label in _FIELDS.items()}
    fields["element"].hint_text = "Such as Deck, or Pier 2"
    differ = [quiet("Where they differ, a field is empty, and they stay so unless you type in it.")] * any(
        len(each) > 1 for each in values.values()
    )

    async def work() -> bool:
        typed = {
            name: checked_text(str(each.label), each.value)
            for name, each in fields.items()
            if each.value != shown[name]
        }
        keep_job_details(ledger, job_details_of(ledger).with_photos(dict.fromkeys(keys, typed)))
        return True

    title = counted(len(photos), "photo") if len(photos) > 1 else storable(photos[0].job.title)
    return bool(await ask(context.page, f"Describe {title}", [*fields.values(), *differ], "Save", work))
