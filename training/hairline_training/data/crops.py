"""Cuts training batches out of labelled photos."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import compress, repeat

import cv2
import numpy as np

from hairline.core.arrays import Floats, Mask, Pixels, Points
from hairline.imaging.resampling import halved
from hairline_training.data.added_cracks import (
    add_crack,
    add_filled_crack,
    add_gaping_crack,
    add_short_cracks,
    transplant,
)
from hairline_training.data.batches import Batch, Batches, group_by_source
from hairline_training.data.conditions import add_grit, vary_conditions
from hairline_training.data.crack_patterns import add_crack_pattern
from hairline_training.data.folders import LabelledPhoto
from hairline_training.data.labels import darkness, tighten
from hairline_training.data.look_alikes import add_edge, add_graffiti, add_handwriting, add_look_alike
from hairline_training.data.masonry import lay_masonry
from hairline_training.recipe import Recipe, Source

_ANCHORS = 2000
# Random crops come round to all of a smaller photo by themselves.
_MINED_FROM_PX = 1e6
_ON_MISTAKES = 0.7
# A photo with this many pixels of mistakes, or more, is drawn this many times as often as one with none.
_MANY_MISTAKES_PX, _MOST_FAVOURED = 300, 4
_COURSE_PX = (14, 170)
_STRETCH = (0.78, 1.28)
# Where the label is unknown, this rim round an added crack is still taken to be sound.
_KNOWN_RIM = np.ones((9, 9), np.uint8)


@dataclass(eq=False)
class _Prepared:
    source: Source
    # The photo and, in two channels, its label and where that is unknown: at full size, then halved again and again.
    levels: list[tuple[Pixels, Mask]]
    on_crack: Points
    on_clutter: Points  # dark marks that are no crack: the negatives worth learning from
    on_mistakes: Points  # where the generator last saw a crack and there is none


class CropBatches(Batches):
    """Photos, labels and loss weights. Where the label is unknown the weight is the source's `unknown_weight`."""

    def __init__(self, recipe: Recipe, photos: Sequence[LabelledPhoto], rank: int = 0, processes: int = 1) -> None:
        super().__init__(recipe, rank, processes)
        groups = group_by_source(recipe, photos)
        with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
            self._groups = [list(pool.map(_prepare, group, repeat(source))) for source, group in groups.items()]
        self._photos = [photo for group in self._groups for photo in group]
        self._chances = self._chances_now()
        is_donor = [photo.source.donor and len(photo.on_crack) > 0 for photo in self._photos]
        self._donors = list(compress(self._photos, is_donor))
        self._donor_chances = self._chances[is_donor] / self._chances[is_donor].sum()

    def __getitem__(self, step: int) -> Batch:
        rng = self._rng(step)
        chosen = rng.choice(len(self._photos), self._count, p=self._chances)
        pixels, labels, weights = zip(*(self._crop(rng, self._photos[index]) for index in chosen), strict=True)
        return np.stack(pixels), np.stack(labels)[:, None], np.stack(weights)[:, None]

    def aim_at(self, find: Callable[[Pixels], Mask]) -> None:
        """From now on, most crops that are not on a crack lie where `find` wrongly saw one."""

        def search(photo: _Prepared) -> None:
            pixels, marks = photo.levels[0]
            label, unknown = cv2.split(marks)
            if label.size >= _MINED_FROM_PX or photo.source.cluttered:
                is_sound = cv2.bitwise_or(cv2.dilate(label, np.ones((31, 31), np.uint8)), unknown) == 0
                photo.on_mistakes = _anchors(find(pixels) & is_sound)

        with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
            list(pool.map(search, self._photos))
        self._chances = self._chances_now()

    def _chances_now(self) -> Floats:
        """Each source keeps its share. Within a cluttered one, photos with mistakes are favoured."""
        chances = []
        for group in self._groups:
            source = group[0].source
            mistaken = np.minimum([len(photo.on_mistakes) / _MANY_MISTAKES_PX for photo in group], 1)
            favour = 1 + (_MOST_FAVOURED - 1) * mistaken * source.cluttered
            chances.append(source.weight * favour / favour.sum())
        return np.concatenate(chances) / np.concatenate(chances).sum()

    def _crop(self, rng: np.random.Generator, photo: _Prepared) -> tuple[Pixels, Floats, Floats]:
        crops, source = self._recipe.crops, photo.source
        pixels, label, unknown = _cut(rng, photo, crops.size_px, source.on_crack)
        is_plain = not source.cluttered
        if is_plain and not label.any() and rng.random() < crops.masonry:
            course_px = np.exp(rng.uniform(*np.log(_COURSE_PX)))
            pixels, label = lay_masonry(rng, pixels, course_px, cracked=rng.random() < 0.45)
        if crops.grit and rng.random() < crops.grit:
            pixels = add_grit(rng, pixels)
        # Most added cracks go where no other competes for the crop.
        pixels, added = self._with_added_cracks(rng, pixels, room=0.08 if label.any() else 1)
        label = cv2.bitwise_or(label, added)
        if is_plain and not label.any() and rng.random() < crops.edges_and_paint:
            pixels = add_edge(rng, pixels) if rng.random() < 0.6 else add_graffiti(rng, pixels)
        if is_plain and rng.random() < crops.look_alikes:
            pixels = add_look_alike(rng, pixels, label)
        if crops.handwriting and rng.random() < crops.handwriting:
            pixels = add_handwriting(rng, pixels, label)
        target = label.astype(np.float32) / 255
        # A wide crack has many times the pixels of a fine one, and should not drown it.
        weight = 1 - 0.7 * cv2.blur(target, (21, 21))
        if source.labels == "loose":
            weight[cv2.dilate(label, np.ones((3, 3), np.uint8)) > label] *= 0.3
        if unknown.any():
            weight[unknown > cv2.dilate(label, _KNOWN_RIM)] = source.unknown_weight
        return vary_conditions(rng, pixels), target, weight

    def _with_added_cracks(self, rng: np.random.Generator, pixels: Pixels, room: float) -> tuple[Pixels, Mask]:
        """At most one kind is added, and the label of what was."""
        crops = self._recipe.crops
        for share, add in (
            (crops.rendered_cracks, add_crack),
            (crops.transplanted_cracks if self._donors else 0, self._transplant),
            (crops.short_cracks, add_short_cracks),
            (crops.crack_patterns, add_crack_pattern),
            (crops.filled_cracks, add_filled_crack),
            (crops.gaping_cracks, add_gaping_crack),
        ):
            if share and rng.random() < share * room:
                return add(rng, pixels)
        return pixels, np.zeros(pixels.shape[:2], np.uint8)

    def _transplant(self, rng: np.random.Generator, pixels: Pixels) -> tuple[Pixels, Mask]:
        donor = self._donors[rng.choice(len(self._donors), p=self._donor_chances)]
        donor_pixels, label, _ = _cut(rng, donor, len(pixels), on_crack=1)
        return transplant(rng, donor_pixels, label, pixels)


def _prepare(photo: LabelledPhoto, source: Source) -> _Prepared:
    pixels, label, unknown = photo.read_with_unknown()
    dark = darkness(pixels)
    if source.labels == "loose":
        label = tighten(label, dark)
    levels = [(pixels, cv2.merge([label, unknown]))]
    while 0.5 ** (len(levels) - 0.5) > min(source.zoom) and min(levels[-1][1].shape[:2]) > 1:
        half_pixels, half_marks = map(halved, levels[-1])
        levels.append((half_pixels, cv2.threshold(half_marks, 100, 255, cv2.THRESH_BINARY)[1]))
    skipped = unknown * (source.unknown_weight == 0)
    is_sound = ((cv2.dilate(label, np.ones((15, 15), np.uint8)) | skipped) == 0)[::3, ::3]
    clutter = dark[::3, ::3] * is_sound
    on_clutter = 3 * _anchors(clutter > np.percentile(clutter[is_sound] if is_sound.any() else 0, 97))
    return _Prepared(source, levels, _anchors(label), on_clutter, np.empty((0, 2)))


def _anchors(where: Mask) -> Points:
    points = np.argwhere(where)[:, ::-1]
    return points[:: len(points) // _ANCHORS + 1].copy()


def _cut(rng: np.random.Generator, photo: _Prepared, size_px: int, on_crack: float) -> tuple[Pixels, Mask, Mask]:
    """A crop, its label, and where that is unknown. `on_crack` is the chance that it is aimed at a crack."""
    extent = np.array(photo.levels[0][1].shape[1::-1])
    anchors = photo.on_crack
    if rng.random() >= on_crack or not len(anchors):
        anchors = photo.on_mistakes if len(photo.on_mistakes) and rng.random() < _ON_MISTAKES else photo.on_clutter
    centre = anchors[rng.integers(len(anchors))] if len(anchors) and rng.random() < 0.9 else rng.uniform(0, extent)
    # Resampling softens a photo, so some crops keep the camera's own pixels.
    untouched = rng.random() < 0.3
    zoom = 1.0 if untouched else np.exp(rng.uniform(*np.log(sorted(photo.source.zoom))))
    angle = rng.integers(4) * 90 + (0 if untouched or rng.random() < 0.4 else rng.uniform(-45, 45))
    reach = np.minimum(size_px / zoom, extent) / 2
    centre = np.clip(centre + rng.uniform(-0.8, 0.8, 2) * reach, reach, extent - reach)

    level = int(np.clip(np.round(-np.log2(zoom)), 0, len(photo.levels) - 1))
    centre = np.floor(centre / 2**level) - 0.5
    warp: Floats = cv2.getRotationMatrix2D(tuple(centre), float(angle), zoom * 2**level)
    warp[:, 2] -= centre
    if not untouched and rng.random() < 0.4:
        # A surface that is seen at a slant.
        stretch = rng.uniform(*_STRETCH)
        warp *= np.array([[stretch], [1 / stretch]])
    warp[:, 2] += (size_px - 1) / 2
    pixels, marks = (
        cv2.warpAffine(each, warp, (size_px, size_px), borderMode=cv2.BORDER_REFLECT) for each in photo.levels[level]
    )
    if rng.random() < 0.5:
        pixels, marks = cv2.flip(pixels, 1), cv2.flip(marks, 1)
    label, unknown = cv2.split(cv2.threshold(marks, 120, 255, cv2.THRESH_BINARY)[1])
    return pixels, label, unknown
