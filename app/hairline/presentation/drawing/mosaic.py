"""Draws any view of a surface from its photos, each part from the one that shows it best."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache, partial
from itertools import batched
from types import SimpleNamespace

import cv2
import numpy as np

from hairline.core.arrays import Floats, Pixels
from hairline.geometry.homography import mapped, similarity
from hairline.imaging.resampling import Pyramid
from hairline.mapping.exposure import gains_of
from hairline.mapping.surface import Surface
from hairline.presentation.drawing.marks import WHITE
from hairline.presentation.drawing.view import BACKDROP, Drawable, View

_OVERVIEW_PX = 2400
_PREVIEWS_AT_HAND, _ORIGINALS_AT_HAND = 12, 3
_QUALITY_CELLS = 48
# A quality is drawn as a byte, with this many levels to each doubling of resolution.
_LEVELS = 28
# A preview serves until it would be enlarged by more than this.
_MOST_ENLARGED = 1.3
_AT_ONCE = 2


class Mosaic:
    most_zoom = 1.0

    def __init__(
        self, surface: Surface, preview: Callable[[int], Pyramid], original: Callable[[int], Pyramid | None]
    ) -> None:
        """Both give the picture of a photo by its index; `original` gives None for one that is no longer there."""
        self._surface = surface
        self._preview = lru_cache(_PREVIEWS_AT_HAND)(preview)
        self._original = lru_cache(_ORIGINALS_AT_HAND)(original)

    def draw(self, view: View) -> Pixels:
        overview = self._overview
        return view.on(overview) if view.zoom <= overview.most_zoom else self.composed(view)

    def composed(self, view: View, backdrop: tuple[int, int, int] = BACKDROP) -> Pixels:
        """From the photos themselves, however small the view."""
        picture, best = np.empty((*view.size[::-1], 3), np.uint8), np.zeros(view.size[::-1], np.uint8)
        cv2.rectangle(picture, (0, 0), view.size, backdrop, cv2.FILLED)
        shown = self._surface.ranking.within(view.to_photo(np.array([(0, 0), view.size])))
        warped = partial(self._warped, view, self._gains)
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            for indices in batched(shown, _AT_ONCE, strict=False):
                for box, pixels, quality in filter(None, pool.map(warped, indices)):
                    cv2.copyTo(pixels, cv2.compare(quality, best[box], cv2.CMP_GT), picture[box])
                    np.maximum(best[box], quality, out=best[box])
        return picture

    def on_paper(self) -> Drawable:
        """With white round it."""
        return SimpleNamespace(most_zoom=self.most_zoom, draw=partial(self.composed, backdrop=WHITE))

    def release(self) -> None:
        """Frees the photos that it holds, as when another surface is to be drawn."""
        self._preview.cache_clear()
        self._original.cache_clear()

    @cached_property
    def _gains(self) -> Floats:
        def thumbnail(index: int) -> Pixels:
            preview = self._preview(index)
            halved = preview.level(round(-math.log2(preview.most_zoom)) + 2)
            return cv2.resize(halved, (_QUALITY_CELLS, _QUALITY_CELLS), interpolation=cv2.INTER_AREA)

        if (count := len(self._surface.photos)) == 1:
            return np.ones((1, 3))
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            return gains_of(self._surface, list(pool.map(thumbnail, range(count))))

    @cached_property
    def _overview(self) -> Pyramid:
        canvas = self._surface.result.photo
        halvings = max(0, math.ceil(math.log2(max(canvas.width_px, canvas.height_px) / _OVERVIEW_PX)))
        step = 2**halvings
        size = -(-canvas.width_px // step), -(-canvas.height_px // step)
        return Pyramid(
            self.composed(View(size, ((size[0] * step - 1) / 2, (size[1] * step - 1) / 2), 1 / step)), halvings
        )

    def _warped(self, view: View, gains: Floats, index: int) -> tuple[tuple[slice, slice], Pixels, Pixels] | None:
        """Where in the view a photo lies, its pixels there, and its quality there, which is 0 outside it."""
        placed = self._surface.photos[index]
        outline = view.to_picture(placed.outline)
        low, high = (np.clip(each, 0, view.size).astype(int) for each in (outline.min(axis=0), outline.max(axis=0) + 2))
        if (high <= low).any():
            return None
        to_box = similarity(view.to_picture(np.zeros(2)) - low, view.zoom) @ placed.to_surface
        size, zoom = (high - low).tolist(), view.zoom * placed.zoom
        pyramid = self._preview(index)
        if pyramid.most_zoom < 1 and zoom > _MOST_ENLARGED * pyramid.most_zoom:
            pyramid = self._original(index) or pyramid
        halvings = max(math.floor(-math.log2(zoom)), round(-math.log2(pyramid.most_zoom)))
        from_level = _from_grid(np.full(2, -0.5), np.full(2, 2**halvings))
        pixels = cv2.warpPerspective(
            pyramid.level(halvings), to_box @ from_level, size, borderMode=cv2.BORDER_REPLICATE
        )
        cv2.transform(pixels, np.diag(gains[index]), dst=pixels)

        first, _, last, _ = placed.result.region
        from_cells = _from_grid(first, (last - first) / _QUALITY_CELLS)
        cells = mapped(from_cells, np.indices((_QUALITY_CELLS, _QUALITY_CELLS)).T)
        levels = np.clip(128 + _LEVELS * placed.own_quality(cells), 1, 255).astype(np.uint8)
        quality = cv2.warpPerspective(levels, to_box @ from_cells, size, flags=cv2.INTER_NEAREST)
        return np.s_[low[1] : high[1], low[0] : high[0]], pixels, quality


def _from_grid(corner: Floats, cell_px: Floats) -> Floats:
    """To a photo's pixels, from a grid whose first cell has its upper left at this corner."""
    x, y = corner + cell_px / 2
    return np.array([[cell_px[0], 0, x], [0, cell_px[1], y], [0, 0, 1]])
