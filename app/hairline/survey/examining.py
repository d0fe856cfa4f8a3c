"""The work on one photo of a survey, whichever machine does it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hairline.core.arrays import Mask
from hairline.detection.model import Model
from hairline.imaging.photo import read_photo
from hairline.inspection.corrections import Correction
from hairline.inspection.pipeline import Inspection, inspect
from hairline.presentation.exports.pictures import mask_png
from hairline.survey.miniature import Miniature


@dataclass(frozen=True, eq=False)
class Examined:
    miniature: Miniature
    mask_png: bytes

    @classmethod
    def of(cls, inspection: Inspection) -> "Examined":
        return cls(Miniature.of(inspection), mask_png(inspection))


Examiner = Callable[[Path, tuple[Correction, ...]], Examined]


def examine(
    finder: Model | Mask, path: Path, corrections: tuple[Correction, ...], content: bytes | None = None
) -> Examined:
    return Examined.of(corrected(finder, path, corrections, content))


def corrected(
    finder: Model | Mask, path: Path, corrections: tuple[Correction, ...], content: bytes | None = None
) -> Inspection:
    return inspect(read_photo(path, content), finder, corrections=corrections)
