"""A georeferenced raster of any size, read window by window. It needs the extra `geo`."""

import io
import math
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from PIL.TiffImagePlugin import ImageFileDirectory_v2

from hairline.core.arrays import Floats, Pixels, Points
from hairline.core.errors import HairlineError
from hairline.geometry.homography import mapped, similarity
from hairline.imaging.no_data import is_number
from hairline.imaging.photo import white_of
from hairline.measurement.scale import Scale

# Any crack that is shorter than the overlap lies whole in one window.
_WINDOW_PX, _OVERLAP_PX = 3584, 256
_GEO_KEYS, _BIG_TIFF = 34735, b"+"
_LONGITUDE_LATITUDE, _GEOCENTRIC = "EPSG:4326", "EPSG:4978"
_SAMPLED_PX = 1024
_CACHE_MB = 64
# Of a survey without ground control.
_UNCERTAINTY = 0.01

Window = tuple[int, int, int, int]  # left, top, width, height


@dataclass(frozen=True, eq=False)
class Georeference:
    crs: Any
    to_crs: Floats  # from the raster's pixels
    to_surface: Floats  # the same, to square pixels

    @property
    def is_on_earth(self) -> bool:
        """A site's own grid is not."""
        return bool(self.crs.is_geographic or self.crs.is_projected)

    def longitudes_and_latitudes(self, points: Points) -> Points:
        """Of points of the surface."""
        from rasterio.warp import transform

        x, y = mapped(self.to_crs @ np.linalg.inv(self.to_surface), points).T
        return np.transpose(transform(self.crs, _LONGITUDE_LATITUDE, x, y))


def is_georeferenced(path: Path) -> bool:
    """By its header alone, and without rasterio."""
    with suppress(OSError, SyntaxError, struct.error), path.open("rb") as file:
        header = file.read(16)
        tags = ImageFileDirectory_v2(header if _BIG_TIFF in header[2:4] else header[:8])
        file.seek(tags.next)
        tags.load(file)
        return _GEO_KEYS in tags
    return False


class Orthophoto:
    def __init__(self, path: Path) -> None:
        if not find_spec("rasterio"):
            raise HairlineError('an orthophoto needs the extra "geo": in a checkout, pip install ".[geo]"')
        self._path = path
        with self._opened() as raster:
            if raster.crs is None or raster.transform.is_identity:
                raise HairlineError("its georeference is incomplete; export it again, or inspect it as a photo")
            self._size = np.array([raster.width, raster.height])
            names = [each.name for each in raster.colorinterp]
            is_rgb = {"red", "green", "blue"} <= set(names)
            self._bands = [names.index(each) + 1 for each in ("red", "green", "blue")] if is_rgb else [1, 1, 1]
            self._palette = raster.colormap(1) if names[0] == "palette" else None
            self._white = 255.0 if raster.dtypes[0] == "uint8" else white_of(self._sample(raster))
            # GDAL counts from a pixel's corner, and we from its middle.
            to_crs = np.reshape(raster.transform, (3, 3)) @ similarity((0.5, 0.5))
            # One that is stored south up is read from its last row, or it would be drawn mirrored.
            self._is_flipped = raster.transform.determinant > 0
            if self._is_flipped:
                to_crs = to_crs @ np.array([(1, 0, 0), (0, -1, raster.height - 1), (0, 0, 1)])
            to_mm = _to_mm(raster.crs, to_crs, self._size / 2)
        mm_per_px = float(np.sqrt(np.linalg.det(to_mm)))
        to_surface = np.eye(3)
        to_surface[:2, :2] = to_mm / mm_per_px
        corners = mapped(to_surface, np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * self._size - 0.5)
        self.georeference = Georeference(raster.crs, to_crs, similarity(-corners.min(axis=0) - 0.5) @ to_surface)
        self.scale = Scale("georeference", np.diag([mm_per_px, mm_per_px, 1]), _UNCERTAINTY)
        width_px, height_px = np.rint(np.ptp(corners, axis=0)).astype(int).tolist()
        self.size_px = width_px, height_px

    def windows(self) -> list[Window]:
        """They overlap, and are all about as large."""
        spans = []
        for side_px in self._size.tolist():
            count = max(1, math.ceil((side_px - _OVERLAP_PX) / (_WINDOW_PX - _OVERLAP_PX)))
            starts = np.linspace(0, max(0, side_px - _OVERLAP_PX), count + 1).round().astype(int).tolist()
            spans.append([(start, min(side_px, end + _OVERLAP_PX) - start) for start, end in pairwise(starts)])
        return [(left, top, width, height) for top, height in spans[1] for left, width in spans[0]]

    def file_of(self, window: Window) -> bytes | None:
        """As a TIFF that is transparent where there is no data. None where there is none at all."""
        left, top, width, height = window
        top, step = (int(self._size[1]) - top - height, -1) if self._is_flipped else (top, 1)
        with self._opened() as raster:
            box = (top, top + height), (left, left + width)
            has_data = raster.dataset_mask(window=box)[::step] > 0
            if not has_data.any():
                return None
            values = np.moveaxis(raster.read(self._bands, window=box), 0, 2)[::step]
        if values.dtype.kind == "f":
            has_data &= is_number(values).all(axis=2)
        if not has_data.any():
            return None
        image, file = Image.fromarray(self._in_bytes(values)), io.BytesIO()
        if not has_data.all():
            image.putalpha(Image.fromarray(has_data))
        image.save(file, "TIFF")
        return file.getvalue()

    def _in_bytes(self, values: Floats) -> Pixels:
        if self._palette:
            return np.array([colour[:3] for colour in self._palette.values()], np.uint8)[values[..., 0]]
        if values.dtype == np.uint8:
            return np.ascontiguousarray(values)
        return np.clip(np.nan_to_num(values) * np.float32(255 / self._white) + 0.5, 0, 255).astype(np.uint8)

    def _sample(self, raster: Any) -> Floats:
        shape = tuple(np.minimum(self._size[::-1], _SAMPLED_PX).tolist())
        return raster.read(self._bands[1], out_shape=shape, masked=True).filled(0)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        import rasterio

        try:
            # PROJ would fetch a missing grid from the internet.
            with (
                rasterio.Env(GDAL_CACHEMAX=_CACHE_MB, PROJ_NETWORK="OFF"),
                rasterio.open(self._path, driver="GTiff") as raster,
            ):
                yield raster
        except rasterio.errors.RasterioError as error:
            raise HairlineError("the orthophoto is truncated or damaged") from error


def _to_mm(crs: Any, to_crs: Floats, middle: Points) -> Floats:
    """What a pixel amounts to on the ground, as a matrix that keeps the rows level.

    It is measured on the Earth, since the map's unit may be a foot, a degree, or a metre of Web Mercator.
    """
    from rasterio.warp import transform

    step_px = 100
    points = mapped(to_crs, middle + step_px * np.array([(0, 0), (1, 0), (0, 1)]))
    if crs.is_geographic or crs.is_projected:
        points = np.transpose(transform(crs, _GEOCENTRIC, *points.T, np.zeros(3)))
    else:
        points = points * crs.units_factor[1]
    steps_mm = (points[1:] - points[0]) * 1000 / step_px
    return np.linalg.cholesky(steps_mm @ steps_mm.T).T
