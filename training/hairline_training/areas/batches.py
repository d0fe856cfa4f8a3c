"""Cuts batches for the area model, with real areas moved onto other photos, and rendered spalls."""

from collections.abc import Sequence

import cv2
import numpy as np

from hairline.core.arrays import Floats, Mask, Pixels
from hairline_training.areas.labels import MarkedPhoto
from hairline_training.areas.spalls import add_spall, repaint, roughen
from hairline_training.data.added_cracks import add_gaping_crack
from hairline_training.data.batches import Batch, Batches, group_by_source
from hairline_training.data.conditions import add_grit, add_shadow, vary_conditions
from hairline_training.data.look_alikes import add_edge, add_graffiti, add_look_alike
from hairline_training.data.masonry import lay_masonry
from hairline_training.recipe import Recipe, Source

# Labels are cut at this fraction of the photo's size, at which the model answers.
STRIDE = 4
# Few, since colour tells rust.
_TINTED = 0.06
# Of a crop that a spall fills beyond this share, nobody could say that it is one.
_RIMLESS = 0.8
_COURSE_PX = (20, 170)
_RIM = np.ones((15, 15), np.uint8)


class AreaBatches(Batches):
    """Photos, and labels and loss weights with a channel for each kind.

    A kind that a photo's set does not label counts as absent, with the source's `unknown_weight`.
    """

    def __init__(self, recipe: Recipe, photos: Sequence[MarkedPhoto], rank: int = 0, processes: int = 1) -> None:
        super().__init__(recipe, rank, processes)
        assert recipe.areas
        self._areas = recipe.areas
        marked = {photo.of: photo for photo in photos}
        groups = group_by_source(recipe, list(marked))
        self._photos = [(marked[photo], source) for source, group in groups.items() for photo in group]
        chances = np.array([source.weight / len(groups[source]) for _, source in self._photos])
        self._chances = chances / chances.sum()
        self._plain = [each for each in self._photos if not each[1].cluttered] or self._photos
        self._donors = {
            kind: [
                (photo, source)
                for photo, source in self._photos
                if source.donor and kind in photo.kinds and (photo.numbers == photo.kinds[kind]).any()
            ]
            for kind in self._areas.kinds
        }

    def __getitem__(self, step: int) -> Batch:
        rng = self._rng(step)
        chosen = rng.choice(len(self._photos), self._count, p=self._chances)
        pixels, labels, weights = zip(*(self._crop(rng, *self._photos[index]) for index in chosen), strict=True)
        return np.stack(pixels), np.stack(labels), np.stack(weights)

    def _crop(self, rng: np.random.Generator, photo: MarkedPhoto, source: Source) -> tuple[Pixels, Floats, Floats]:
        kinds = self._areas.kinds
        pixels, numbers = self._cut(rng, photo, source, photo.numbers if rng.random() < source.on_crack else None)
        labels = np.stack([_shrunk(numbers == photo.kinds.get(kind, -1)) for kind in kinds])
        known = np.array([1 if kind in photo.kinds else source.unknown_weight for kind in kinds], np.float32)
        # A picture of numbers gives a pixel one kind, though a spall goes on beneath the rusty bar in it.
        cover = np.where(numbers > 0, np.bincount(numbers.ravel())[numbers], numbers.size)
        hidden = [cover < np.count_nonzero(numbers == photo.kinds.get(kind, -1)) for kind in kinds]
        weights = known[:, None, None] * (1 - np.stack(list(map(_shrunk, hidden))))
        if not source.cluttered and not numbers.any():
            pixels = self._with_look_alikes(rng, pixels)
        if added := self._add_area(rng, pixels, room=0.3 if numbers.any() else 1):
            kind, pixels, mask = added
            share = _shrunk(mask > 0)
            labels *= 1 - share
            labels[kinds.index(kind)] += share
            weights[kinds.index(kind)][cv2.dilate(share, _RIM) > 0] = 1
        if "spalling" in kinds and labels[kinds.index("spalling")].mean() > _RIMLESS:
            weights[kinds.index("spalling")] = 0
        if rng.random() < self._areas.shadows:
            pixels = add_shadow(rng, pixels)
        if rng.random() < self._areas.enlarged:
            zoom = rng.uniform(0.35, 0.7)
            small = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
            pixels = cv2.resize(small, pixels.shape[1::-1])
        return vary_conditions(rng, pixels, _TINTED), labels, weights

    def _with_look_alikes(self, rng: np.random.Generator, pixels: Pixels) -> Pixels:
        """Paint, brick, aggregate and wide cracks, none of which is an area."""
        crops = self._recipe.crops
        if rng.random() < self._areas.roughened:
            pixels = roughen(rng, pixels)
        elif rng.random() < self._areas.repainted:
            pixels = repaint(rng, pixels)
        elif rng.random() < crops.masonry:
            pixels, _ = lay_masonry(rng, pixels, rng.uniform(*_COURSE_PX), cracked=rng.random() < 0.5)
        elif rng.random() < crops.grit:
            pixels = add_grit(rng, pixels)
        if rng.random() < crops.gaping_cracks:
            pixels, _ = add_gaping_crack(rng, pixels)
        if rng.random() < crops.edges_and_paint:
            pixels = add_edge(rng, pixels) if rng.random() < 0.7 else add_graffiti(rng, pixels)
        if rng.random() < crops.look_alikes:
            pixels = add_look_alike(rng, pixels, np.zeros(pixels.shape[:2], np.uint8))
        return pixels

    def _add_area(self, rng: np.random.Generator, pixels: Pixels, room: float) -> tuple[str, Pixels, Mask] | None:
        if "spalling" in self._areas.kinds and rng.random() < self._areas.rendered_spalls * room:
            rough, _ = self._cut(rng, *self._plain[rng.integers(len(self._plain))], None)
            return "spalling", *add_spall(rng, pixels, rough)
        for kind, donors in self._donors.items():
            if donors and rng.random() < self._areas.transplanted.get(kind, 0) * room:
                photo, source = donors[rng.integers(len(donors))]
                donor, numbers = self._cut(rng, photo, source, photo.numbers == photo.kinds[kind], smaller=True)
                return kind, *_transplant(rng, donor, numbers == photo.kinds[kind], numbers == 0, pixels)
        return None

    def _cut(
        self, rng: np.random.Generator, photo: MarkedPhoto, source: Source, aim: Mask | None, *, smaller: bool = False
    ) -> tuple[Pixels, Pixels]:
        """A crop and its numbers. A zoom of 1 is the size at which the app reads the photo."""
        size_px, extent = self._recipe.crops.size_px, np.array(photo.numbers.shape[::-1])
        zoom = np.exp(rng.uniform(*np.log(source.zoom))) * self._areas.read_px / photo.numbers.size**0.5
        zoom *= rng.uniform(0.5, 1) if smaller else 1
        anchors = 4 * np.argwhere(aim[::4, ::4])[:, ::-1] if aim is not None else ()
        centre = anchors[rng.integers(len(anchors))] if len(anchors) else rng.uniform(0, extent)
        reach = np.minimum(size_px / zoom, extent) / 2
        centre = np.clip(centre + rng.uniform(-0.8, 0.8, 2) * reach, reach, extent - reach)
        angle = rng.normal(0, 10) + (90 * rng.integers(4) if rng.random() < 0.3 else 0)
        warp: Floats = cv2.getRotationMatrix2D(tuple(centre), float(angle), float(zoom))
        warp[:, 2] -= centre
        stretch = np.exp(rng.normal(0, 0.1))
        warp *= np.array([[stretch * rng.choice([-1, 1])], [1 / stretch]])
        warp[:, 2] += size_px / 2
        pixels, numbers = (
            cv2.warpAffine(each, warp, (size_px, size_px), flags=flags, borderMode=cv2.BORDER_REFLECT)
            for each, flags in ((photo.pixels, cv2.INTER_LINEAR), (photo.numbers, cv2.INTER_NEAREST))
        )
        return pixels, numbers


def _shrunk(mask: Mask) -> Floats:
    return cv2.resize(mask.astype(np.float32), None, fx=1 / STRIDE, fy=1 / STRIDE, interpolation=cv2.INTER_AREA)


def _transplant(
    rng: np.random.Generator, donor: Pixels, area: Mask, sound: Mask, pixels: Pixels
) -> tuple[Pixels, Mask]:
    """With a rim of the donor's own surface, which is brought to the colour of `pixels` and fades into it."""
    area = area.astype(np.uint8)
    near = cv2.dilate(area, _RIM)
    rim = near & sound
    ratio = (np.array(cv2.mean(pixels, rim)[:3]) + 5) / (np.array(cv2.mean(donor, rim)[:3]) + 5)
    matched = cv2.transform(donor, np.diag(ratio))
    # Beneath paint, an area has a colour of its own.
    own = cv2.convertScaleAbs(donor, alpha=ratio.mean() * rng.uniform(0.7, 1.1))
    core = cv2.blur(area.astype(np.float32), (3, 3)) * np.float32(rng.random() < 0.6)
    matched = cv2.blendLinear(own, matched, core, 1 - core)
    alpha = cv2.blur(near.astype(np.float32), _RIM.shape)
    return cv2.blendLinear(matched, pixels, alpha, np.maximum(1 - alpha, 0)), area
