"""Cuts training batches out of labelled photos."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from app.arrays import Floats, Mask, Pixels, Points
from app.pyramid import halved
from training.data.added_cracks import add_crack, add_short_cracks, transplant
from training.data.batches import Batch, Batches, group_by_source
from training.data.conditions import add_grit, vary_conditions
from training.data.folders import LabelledPhoto
from training.data.labels import darkness, tighten
from training.data.look_alikes import add_edge, add_graffiti, add_look_alike
from training.data.masonry import lay_masonry
from training.recipe import Recipe, Source

_ANCHORS = 2000
# Random crops come round to all of a smaller photo by themselves.
_MINED_FROM_PX = 1e6
_ON_MISTAKES = 0.7
_COURSE_PX = (14, 170)


@dataclass(eq=False)
class _Prepared:
    levels: list[tuple[Pixels, Mask]]  # full size, then halved again and again
    on_crack: Points
    on_clutter: Points  # dark marks that are no crack: the negatives worth learning from
    on_mistakes: Points  # where the generator last saw a crack and there is none


class CropBatches(Batches):
    """Photos, labels and loss weights."""

    def __init__(self, recipe: Recipe, photos: Sequence[LabelledPhoto], rank: int = 0, processes: int = 1) -> None:
        super().__init__(recipe, rank, processes)
        self._photos = [
            (source, _prepare(photo, source), source.weight / len(group))
            for source, group in group_by_source(recipe, photos).items()
            for photo in group
        ]
        weights = np.array([weight for *_, weight in self._photos])
        self._chances = weights / weights.sum()

    def __getitem__(self, step: int) -> Batch:
        rng = self._rng(step)
        chosen = rng.choice(len(self._photos), self._count, p=self._chances)
        pixels, labels, weights = zip(*(self._crop(rng, *self._photos[i][:2]) for i in chosen), strict=True)
        return np.stack(pixels), np.stack(labels)[:, None], np.stack(weights)[:, None]

    def aim_at(self, find: Callable[[Pixels], Mask]) -> None:
        """From now on, most crops that are not on a crack lie where `find` wrongly saw one."""
        for _, photo, _ in self._photos:
            pixels, label = photo.levels[0]
            if label.size >= _MINED_FROM_PX:
                photo.on_mistakes = _anchors(find(pixels) & (cv2.dilate(label, np.ones((31, 31), np.uint8)) == 0))

    def _crop(self, rng: np.random.Generator, source: Source, photo: _Prepared) -> tuple[Pixels, Floats, Floats]:
        crops = self._recipe.crops
        pixels, label = _cut(rng, source, photo, crops.size_px)
        if not label.any() and rng.random() < crops.masonry:
            course_px = np.exp(rng.uniform(*np.log(_COURSE_PX)))
            pixels, label = lay_masonry(rng, pixels, course_px, cracked=rng.random() < 0.45)
        if crops.grit and rng.random() < crops.grit:
            pixels = add_grit(rng, pixels)
        # Most added cracks go where no other competes for the crop.
        room = 0.08 if label.any() else 1
        if rng.random() < crops.rendered_cracks * room:
            pixels, added = add_crack(rng, pixels)
            label = label | added
        elif rng.random() < crops.transplanted_cracks * room:
            donor_source, donor, _ = self._photos[rng.choice(len(self._photos), p=self._chances)]
            pixels, added = transplant(rng, *_cut(rng, donor_source, donor, crops.size_px), pixels)
            label = label | added
        elif crops.short_cracks and rng.random() < crops.short_cracks * room:
            pixels, added = add_short_cracks(rng, pixels)
            label = label | added
        if crops.edges_and_paint and not label.any() and rng.random() < crops.edges_and_paint:
            pixels = add_edge(rng, pixels) if rng.random() < 0.6 else add_graffiti(rng, pixels)
        if rng.random() < crops.look_alikes:
            pixels = add_look_alike(rng, pixels, label)
        target = label.astype(np.float32) / 255
        # A wide crack has many times the pixels of a fine one, and should not drown it.
        weight = 1 - 0.7 * cv2.blur(target, (21, 21))
        if source.labels == "loose":
            weight[cv2.dilate(label, np.ones((3, 3), np.uint8)) > label] *= 0.3
        return vary_conditions(rng, pixels), target, weight


def _prepare(photo: LabelledPhoto, source: Source) -> _Prepared:
    pixels, label = photo.read()
    dark = darkness(pixels)
    if source.labels == "loose":
        label = tighten(label, dark)
    levels = [(pixels, label)]
    while 0.5 ** (len(levels) - 0.5) > min(source.zoom) and min(levels[-1][1].shape) > 1:
        half_pixels, half_label = map(halved, levels[-1])
        levels.append((half_pixels, cv2.threshold(half_label, 100, 255, cv2.THRESH_BINARY)[1]))
    clutter = (dark * (cv2.dilate(label, np.ones((15, 15), np.uint8)) == 0))[::3, ::3]
    return _Prepared(levels, _anchors(label), 3 * _anchors(clutter > np.percentile(clutter, 97)), np.empty((0, 2)))


def _anchors(where: Mask) -> Points:
    points = np.argwhere(where)[:, ::-1]
    return points[:: len(points) // _ANCHORS + 1].copy()


def _cut(rng: np.random.Generator, source: Source, photo: _Prepared, size_px: int) -> tuple[Pixels, Mask]:
    extent = np.array(photo.levels[0][1].shape[::-1])
    anchors = photo.on_crack
    if rng.random() >= source.on_crack:
        anchors = photo.on_mistakes if len(photo.on_mistakes) and rng.random() < _ON_MISTAKES else photo.on_clutter
    centre = anchors[rng.integers(len(anchors))] if len(anchors) and rng.random() < 0.9 else rng.uniform(0, extent)
    # Resampling softens a photo, so some crops keep the camera's own pixels.
    untouched = rng.random() < 0.3
    zoom = 1.0 if untouched else np.exp(rng.uniform(*np.log(sorted(source.zoom))))
    angle = rng.integers(4) * 90 + (0 if untouched or rng.random() < 0.4 else rng.uniform(-45, 45))
    reach = np.minimum(size_px / zoom, extent) / 2
    centre = np.clip(centre + rng.uniform(-0.8, 0.8, 2) * reach, reach, extent - reach)

    level = int(np.clip(np.round(-np.log2(zoom)), 0, len(photo.levels) - 1))
    centre = np.floor(centre / 2**level) - 0.5
    warp = cv2.getRotationMatrix2D(tuple(centre), float(angle), zoom * 2**level)
    warp[:, 2] += (size_px - 1) / 2 - centre
    pixels, label = (
        cv2.warpAffine(each, warp, (size_px, size_px), borderMode=cv2.BORDER_REFLECT) for each in photo.levels[level]
    )
    if rng.random() < 0.5:
        pixels, label = cv2.flip(pixels, 1), cv2.flip(label, 1)
    return pixels, cv2.threshold(label, 120, 255, cv2.THRESH_BINARY)[1]
