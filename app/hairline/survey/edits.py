"""What the inspector has done to one photo."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from hairline.inspection.corrections import Correction
from hairline.inspection.serialiser import correction_from, correction_values, packed, scale_from, unpacked
from hairline.measurement.scale import Scale


@dataclass(frozen=True, eq=False)
class Edits:
    corrections: tuple[Correction, ...] = ()
    has_scale_choice: bool = False
    scale: Scale | None = None  # with a choice, None is the choice of no scale
    earlier: "Edits | None" = None  # holds the choice of scale that a scale for many photos replaced

    def with_common_scale(self, scale: Scale | None) -> "Edits":
        """With None, it is taken back, and the photo has the scale that it had before."""
        if scale:
            return Edits(self.corrections, True, scale, replace(self, corrections=(), earlier=None))
        return replace(self.earlier or Edits(), corrections=self.corrections)

    def to_bytes(self) -> bytes:
        return packed(self._values())

    @classmethod
    def from_bytes(cls, content: bytes) -> "Edits":
        return cls._from_values(unpacked(content))

    def _values(self) -> list[Any]:
        own = [correction_values(self.corrections), self.has_scale_choice, self.scale and asdict(self.scale)]
        return [*own, self.earlier._values()] if self.earlier else own

    @classmethod
    def _from_values(cls, values: list[Any]) -> "Edits":
        corrections, has_scale_choice, scale, *earlier = values
        corrections = tuple(map(correction_from, corrections))
        return cls(corrections, has_scale_choice, scale and scale_from(scale), *map(cls._from_values, earlier))
