"""A survey's report and data, as it stands."""

from collections.abc import Callable
from functools import partial

from app.errors import HairlineError
from app.export.table import cracks_csv
from app.survey.bundle import drawings_zip
from app.survey.tables import photos_csv, photos_geojson
from app.ui.library.desk import Desk
from app.ui.library.page import Action
from app.ui.reporting import save_report
from app.ui.survey.state import OpenSurvey
from app.ui.transfer import save_file


async def save_survey_report(desk: Desk, now: OpenSurvey) -> None:
    from app.report.of_photos import survey_report

    make = partial(survey_report, survey=now.survey, done=now.done, failed=now.failed + now.waiting)
    await save_report(desk.page, desk.workspace, desk.transfer, now.brief.title, make)


def data_exports(desk: Desk, now: OpenSurvey) -> dict[str, Action]:
    async def save(name: str, make: Callable[[], bytes]) -> None:
        await save_file(desk.page, desk.transfer, name, make)

    def places() -> bytes:
        if not any(each.summary.place for each in now.done):
            raise HairlineError("no photo holds a GPS position")
        return photos_geojson(now.done)

    def cracks() -> bytes:
        return cracks_csv(row for each in now.done for row in now.survey.crack_rows(each))

    return {
        "Crack table (CSV)": partial(save, "cracks.csv", cracks),
        "Photo table (CSV)": partial(save, "photos.csv", lambda: photos_csv(now.done, now.failed + now.waiting)),
        "Places for a map (GeoJSON)": partial(save, "photos.geojson", places),
        "Centre lines for CAD (DXF)": partial(save, "centre-lines.zip", lambda: drawings_zip(now.survey, now.done)),
    }
