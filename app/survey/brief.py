"""What a survey was asked to do, kept so that it can be opened again."""

from dataclasses import asdict, dataclass, field

from app.measurement.scale import GivenScale
from app.survey.ledger import Ledger

_NOTE = "brief"


@dataclass(frozen=True)
class Brief:
    title: str
    inputs: list[str]  # photos and folders
    given_scale: GivenScale = field(default_factory=GivenScale)

    def keep_in(self, ledger: Ledger) -> None:
        ledger.keep_note(_NOTE, asdict(self))

    @classmethod
    def of(cls, ledger: Ledger) -> "Brief | None":
        values = ledger.note(_NOTE)
        return values and cls(values["title"], values["inputs"], GivenScale(**values["given_scale"]))
