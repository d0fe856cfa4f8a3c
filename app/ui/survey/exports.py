"""A survey's report and data, as it stands."""

from collections.abc import Awaitable, Callable
from functools import partial

from app.errors import HairlineError
from app.survey.bundle import drawings_zip
from app.survey.tables import CRACKS, PHOTOS, PLACES, tables_of
from app.ui.desk import Desk
from app.ui.reporting import save_report
from app.ui.survey.state import OpenSurvey
from app.ui.transfer import save_file


async def save_survey_report(desk: Desk, now: OpenSurvey) -> None:
    from app.report.of_photos import survey_report

    make = partial(survey_report, survey=now.survey, done=now.done, failed=now.failed + now.waiting)
    await save_report(desk.page, desk.workspace, desk.transfer, now.brief.title, make, scheme=now.survey.scheme)


def data_exports(desk: Desk, now: OpenSurvey) -> dict[str, Callable[[], Awaitable[bool]]]:
    def table(name: str) -> bytes:
        if make := tables_of(now.survey, now.done, now.failed + now.waiting)[name]:
            return make()
        raise HairlineError("no photo holds a GPS position")

    files: dict[str, tuple[str, Callable[[], bytes]]] = {
        "Crack table (CSV)": (CRACKS, partial(table, CRACKS)),
        "Photo table (CSV)": (PHOTOS, partial(table, PHOTOS)),
        "Places for a map (GeoJSON)": (PLACES, partial(table, PLACES)),
        "Centre lines for CAD (DXF)": ("centre-lines.zip", lambda: drawings_zip(now.survey, now.done)),
    }
    return {words: partial(save_file, desk.page, desk.transfer, *file) for words, file in files.items()}
