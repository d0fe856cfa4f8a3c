"""What a survey was asked to do, kept so that it can be opened again."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from hairline.grading.schemes import Scheme
from hairline.measurement.scale import GivenScale
from hairline.survey.jobs import Job, plan
from hairline.survey.ledger import Ledger

_NOTE = "brief"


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

    def jobs(self, ledger: Ledger) -> list[Job]:
        return plan(list(map(Path, self.inputs)), ledger, set(self.left_out))

    def keep_in(self, ledger: Ledger) -> None:
        ledger.keep_note(_NOTE, asdict(self))

    @classmethod
    def of(cls, ledger: Ledger) -> "SurveySettings | None":
        if (values := ledger.note(_NOTE)) is None:
            return None
        scheme = values["scheme"] and Scheme(
            values["scheme"]["title"], *(tuple(values["scheme"][key]) for key in ("limits", "names"))
        )
        return cls(**values | {"given_scale": GivenScale(**values["given_scale"]), "scheme": scheme})
