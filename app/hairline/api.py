"""Hairline from Python. docs/python.md has examples."""

import hashlib
import os
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from hairline.change import pair as pairs
from hairline.core.arrays import Mask, Pixels
from hairline.core.errors import HairlineError, naming
from hairline.core.typed import DISTANCE_M, LIMIT_MM, MM_PER_PX, PROVIDERS, Quantity
from hairline.detection.model import SHIPPED_AREAS, Model, load_model
from hairline.grading.findings import Findings, findings_of
from hairline.grading.schemes import DEFAULT_SCHEME, SCHEMES, Scheme, own_scheme
from hairline.imaging.encoding import as_jpeg
from hairline.imaging.given_mask import read_mask
from hairline.imaging.photo import Photo, PhotoInfo, photo_of_image, read_photo
from hairline.inspection import pipeline
from hairline.measurement.scale import GivenScale, typed_scale
from hairline.presentation.change_wording import pair_note, verdict_words
from hairline.presentation.drawing.view import View
from hairline.presentation.exports.change_records import ComparisonRecord, pair_record
from hairline.presentation.exports.pictures import change_picture, overlay_picture
from hairline.presentation.exports.records import InspectionRecord, as_json, inspection_record
from hairline.presentation.wording import Units, answer
from hairline.survey.photos import sha256_of

PhotoSource = str | os.PathLike[str] | bytes | Image.Image | Pixels
MaskSource = str | os.PathLike[str] | Mask

# A notebook keeps every picture in its file, so a result shows itself no larger than this.
_NOTEBOOK_PX = 1000
_NAMELESS = "photo"

_loaded_model = lru_cache(maxsize=2)(lambda name, provider, areas, changed_at: load_model(name, provider, areas))


@dataclass(frozen=True, eq=False, repr=False)
class InspectionResult(InspectionRecord):
    """What was found in one photo. Its attributes are the keys of `STEM.json`, and `mask`."""

    _inspection: pipeline.Inspection
    _findings: Findings

    @property
    def mask(self) -> Mask:
        """Height x width bytes, of the upright photo: 255 on the counted cracks, and 0 elsewhere. Read-only."""
        view = self._inspection.mask.view()
        view.flags.writeable = False
        return view

    def overlay(self) -> Image.Image:
        """The photo at full size, with its cracks coloured by width and numbered."""
        return Image.fromarray(self._overlay(None))

    def to_json(self) -> str:
        """As `hairline inspect` writes it."""
        return _json_of(self, InspectionRecord)

    def __repr__(self) -> str:
        return f"<{self.photo.file}: {answer(self._findings, Units.of(self._findings, 'mm'))}>"

    def _repr_jpeg_(self) -> bytes:
        return as_jpeg(self._overlay(_notebook_view(self._inspection.photo)), 90)

    def _overlay(self, view: View | None) -> Pixels:
        return overlay_picture(self._inspection.photo, self._findings, Units.of(self._findings, "mm"), view)


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonResult(ComparisonRecord):
    """What has changed between two photos. Its attributes are the keys of `comparison.json`."""

    _pair: pairs.Pair

    def overlay(self) -> Image.Image:
        """The current photo at full size, with the changes drawn on it."""
        return Image.fromarray(change_picture(self._pair, "mm"))

    def to_json(self) -> str:
        """As `hairline compare` writes it."""
        return _json_of(self, ComparisonRecord)

    def __repr__(self) -> str:
        words = filter(None, (verdict_words(self._pair.comparison, "mm"), pair_note(self._pair)))
        return f"<{self.past} to {self.current}: {' '.join(words)}>"

    def _repr_jpeg_(self) -> bytes:
        return as_jpeg(change_picture(self._pair, "mm", _notebook_view(self._pair.current.photo)), 90)


def inspect(
    photo: PhotoSource,
    *,
    mm_per_px: float | None = None,
    distance_m: float | None = None,
    limit_mm: float | None = None,
    scheme: str | None = None,
    mask: MaskSource | None = None,
    model: str | os.PathLike[str] = "default",
    area_model: str | os.PathLike[str] | None = SHIPPED_AREAS,
    provider: Literal["auto", "cpu", "cuda"] = "auto",
) -> InspectionResult:
    """Finds and measures the defects in a photo: a path, a file's bytes, a Pillow image or an RGB array.

    The keywords are the options of `hairline inspect`; `area_model=None` is for cracks only.
    Input that cannot be used raises `HairlineError`.
    """
    if mm_per_px is not None and distance_m is not None:
        raise HairlineError("give mm_per_px or distance_m, and not both")
    given = GivenScale(_checked(MM_PER_PX, mm_per_px), _checked(DISTANCE_M, distance_m))
    grading = _scheme(scheme, _checked(LIMIT_MM, limit_mm))
    pixels, sha256 = _read(photo)
    scale = given.of(pixels)
    inspection = pipeline.inspect(
        pixels, _model(os.fspath(model), provider, area_model) if mask is None else _mask(mask)
    )
    findings = findings_of(inspection := inspection.with_scale(scale or inspection.scale), grading)
    return InspectionResult(**vars(inspection_record(findings, sha256)), _inspection=inspection, _findings=findings)


def compare(
    past: PhotoSource | InspectionResult,
    current: PhotoSource | InspectionResult,
    *,
    mm_per_px: float | None = None,
    model: str | os.PathLike[str] = "default",
    provider: Literal["auto", "cpu", "cuda"] = "auto",
) -> ComparisonResult:
    """Says what has grown between two photos of one spot, or two results of `inspect`.

    Photos that both have a date are put in its order. `mm_per_px` is the scale of the one given as `current`.
    Input that cannot be used raises `HairlineError`.
    """
    size = _checked(MM_PER_PX, mm_per_px)
    first, second = (
        (each if isinstance(each, InspectionResult) else inspect(each, model=model, provider=provider))._inspection
        for each in (past, current)
    )
    pair = pairs.compare(*pairs.in_order(first, second.with_scale(typed_scale(size)) if size else second))
    return ComparisonResult(**vars(pair_record(pair)), _pair=pair)


def _read(source: PhotoSource) -> tuple[Photo, str | None]:
    """The photo, which shares nothing with its source, and the SHA-256 of its file if it has one."""
    if isinstance(source, np.ndarray):
        if source.dtype != np.uint8 or source.ndim not in (2, 3) or source.shape[2:] not in ((), (3,), (4,)):
            raise HairlineError(f"an array must be height x width x 3 RGB bytes, not {source.shape} of {source.dtype}")
        source = Image.fromarray(source)
    if isinstance(source, Image.Image):
        return photo_of_image(source, Path(getattr(source, "filename", "")).name or _NAMELESS), None
    if isinstance(source, bytes | bytearray):
        return read_photo(Path(_NAMELESS), source), hashlib.sha256(source).hexdigest()
    if not isinstance(source, str | os.PathLike):
        raise HairlineError(f"a photo is a path, bytes, a Pillow image or an RGB array, not {type(source).__name__}")
    with naming(os.fspath(source)):
        return read_photo(Path(source)), sha256_of(Path(source))


def _mask(source: MaskSource) -> Mask:
    if not isinstance(source, np.ndarray):
        with naming(os.fspath(source)):
            return read_mask(Path(source))
    if source.ndim != 2 or len(np.unique(source[source != 0])) > 1:
        raise HairlineError("a mask's array must be height x width, with 0 for no crack and one other value for crack")
    return np.where(source != 0, np.uint8(255), np.uint8(0))


def _model(name: str, provider: str, area_model: str | os.PathLike[str] | None) -> Model:
    """Loaded once, and again when its file has changed."""
    if provider not in PROVIDERS:
        raise HairlineError(f"the provider is one of {', '.join(PROVIDERS)}, not '{provider}'")
    areas = os.fspath(area_model) if area_model else None
    files = filter(Path.is_file, map(Path, filter(None, (name, areas))))
    return _loaded_model(name, provider, areas, tuple((path.resolve(), path.stat().st_mtime_ns) for path in files))


def _scheme(name: str | None, limit_mm: float | None) -> Scheme:
    if name and limit_mm:
        raise HairlineError("give limit_mm or scheme, and not both")
    if name and name not in SCHEMES:
        raise HairlineError(f"the scheme is one of {', '.join(SCHEMES)}, not '{name}'")
    return own_scheme(limit_mm) if limit_mm else SCHEMES[name or DEFAULT_SCHEME]


def _checked(quantity: Quantity, value: float | str | None) -> float | None:
    """Text, as from a spreadsheet's cell, is read as the command line would."""
    if value is None:
        return None
    return quantity.parse(value) if isinstance(value, str) else quantity.check(float(value))


def _json_of(result: object, record: type[InspectionRecord | ComparisonRecord]) -> str:
    return as_json({each.name: getattr(result, each.name) for each in fields(record)}).decode()


def _notebook_view(photo: PhotoInfo) -> View:
    zoom = min(1, _NOTEBOOK_PX / max(photo.width_px, photo.height_px))
    size = max(1, round(photo.width_px * zoom)), max(1, round(photo.height_px * zoom))
    return View(size, (0, 0), 1e-9).kept_on(photo.width_px, photo.height_px)
