"""What the inspector has done to one photo."""

from dataclasses import asdict, dataclass

from app.corrections import Correction
from app.measurement.scale import Scale
from app.packing import correction_from, correction_values, packed, scale_from, unpacked


@dataclass(frozen=True, eq=False)
class Edits:
    corrections: tuple[Correction, ...] = ()
    has_scale_choice: bool = False
    scale: Scale | None = None  # with a choice, None is the choice of no scale

    def to_bytes(self) -> bytes:
        return packed([correction_values(self.corrections), self.has_scale_choice, self.scale and asdict(self.scale)])

    @classmethod
    def from_bytes(cls, content: bytes) -> "Edits":
        corrections, has_scale_choice, scale = unpacked(content)
        return cls(tuple(map(correction_from, corrections)), has_scale_choice, scale and scale_from(scale))
