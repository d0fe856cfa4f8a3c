"""What a survey was asked to do, and for whom, kept so that it can be opened again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from hairline.detection.model import SHIPPED_AREAS
from hairline.grading.schemes import Scheme, scheme_from, scheme_values
from hairline.job.details import JobDetails
from hairline.measurement.scale import GivenScale
from hairline.presentation.wording import Unit
from hairline.survey.jobs import Job, plan
from hairline.survey.ledger import Ledger

_NOTE, _JOB_NOTE = "brief", "job"


@dataclass(frozen=True)
class SurveySettings:
    title: str
    inputs: list[str]  # photos and folders
    first_name: str = ""  # the title that it began with
    # A survey from the command line keeps what it was given. One from the app follows the settings.
    given_scale: GivenScale = field(default_factory=GivenScale)
    scheme: Scheme | None = None
    model: str | None = None
    left_out: list[str] = field(default_factory=list)  # the real paths of photos that the inspector took out
    area_model: str | None = SHIPPED_AREAS  # with a `model`; None for cracks only
    joins: bool = True  # photos that overlap are joined into surfaces
    photo_scales: Mapping[str, GivenScale] = field(default_factory=dict)  # by title, in place of `given_scale`
    unit: Unit = "mm"

    def jobs(self, ledger: Ledger) -> list[Job]:
        return plan(list(map(Path, self.inputs)), ledger, set(self.left_out))

    def keep_in(self, ledger: Ledger) -> None:
        values = {
            "title": self.title,
            "inputs": self.inputs,
            "first_name": self.first_name,
            "given_scale": {"mm_per_px": self.given_scale.mm_per_px, "distance_m": self.given_scale.distance_m},
            "scheme": self.scheme and scheme_values(self.scheme),
            "model": self.model,
            "left_out": self.left_out,
            "area_model": self.area_model,
            "joins": self.joins,
            "photo_scales": {title: [each.mm_per_px, each.distance_m] for title, each in self.photo_scales.items()},
            "unit": self.unit,
        }
        ledger.keep_note(_NOTE, values)

    @classmethod
    def of(cls, ledger: Ledger) -> "SurveySettings | None":
        """None where the folder holds no survey."""
        if (values := ledger.note(_NOTE)) is None:
            return None
        return cls(
            title=values["title"],
            inputs=values["inputs"],
            first_name=values["first_name"],
            given_scale=GivenScale(values["given_scale"]["mm_per_px"], values["given_scale"]["distance_m"]),
            scheme=values["scheme"] and scheme_from(values["scheme"]),
            model=values["model"],
            left_out=values.get("left_out", []),
            area_model=values.get("area_model", SHIPPED_AREAS),
            joins=values.get("joins", True),
            photo_scales={title: GivenScale(*each) for title, each in values.get("photo_scales", {}).items()},
            unit=values.get("unit", "mm"),
        )


def job_details_of(ledger: Ledger) -> JobDetails:
    return JobDetails.from_values(ledger.note(_JOB_NOTE))


def keep_job_details(ledger: Ledger, job: JobDetails) -> None:
    ledger.keep_note(_JOB_NOTE, job.values)
