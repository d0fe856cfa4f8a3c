"""The scale that a surface lends to one of its photos."""

from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Any

from hairline.inspection.serialiser import packed, scale_from, scale_values, unpacked
from hairline.measurement.scale import GivenScale, Scale
from hairline.survey.jobs import Job
from hairline.survey.ledger import Ledger


@dataclass(frozen=True)
class Loan:
    """It ends with another photo's content, and when a scale is given anew."""

    ledger: Ledger
    job: Job
    sha256: str
    given: GivenScale

    @property
    def note(self) -> Any:
        """As the ledger keeps it."""
        return self.ledger.note(self._name)

    @property
    def scale(self) -> Scale | None:
        note = self.note
        return scale_from(unpacked(b64decode(note["scale"]))) if note and note["to"] == self._terms else None

    def change(self, scale: Scale | None) -> bool:
        """Says whether it was another before."""
        note = scale and {"to": self._terms, "scale": b64encode(packed(scale_values(scale))).decode()}
        if is_new := note != self.note:
            self.ledger.keep_note(self._name, note)
        return is_new

    @property
    def _name(self) -> str:
        return f"scale lent to {self.job.stem.as_posix()}"

    @property
    def _terms(self) -> list[object]:
        return [self.sha256, self.given.mm_per_px, self.given.distance_m]
