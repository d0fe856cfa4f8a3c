"""What the inspector has done to one photo of a survey."""

from dataclasses import dataclass, replace

from hairline.inspection.corrections import Correction
from hairline.inspection.serialiser import (
    correction_from,
    correction_values,
    packed,
    scale_from,
    scale_values,
    unpacked,
)
from hairline.measurement.scale import Scale


@dataclass(frozen=True, eq=False)
class Edits:
    corrections: tuple[Correction, ...] = ()
    # The last one holds, and None is the choice of no scale. One before it is what a scale for many photos replaced.
    scale_choices: tuple[Scale | None, ...] = ()

    def with_common_scale(self, scale: Scale | None) -> "Edits":
        """With None, it is taken back, and the photo has the scale that it had before."""
        return replace(self, scale_choices=(*self.scale_choices[-1:], scale) if scale else self.scale_choices[:-1])

    def with_correction(self, correction: Correction) -> "Edits":
        return replace(self, corrections=(*self.corrections, correction))

    def to_bytes(self) -> bytes:
        corrections = list(map(correction_values, self.corrections))
        return packed({"corrections": corrections, "scales": list(map(scale_values, self.scale_choices))})

    @classmethod
    def from_bytes(cls, content: bytes) -> "Edits":
        values = unpacked(content)
        scales = tuple(each and scale_from(each) for each in values["scales"])
        return cls(tuple(map(correction_from, values["corrections"])), scales)
