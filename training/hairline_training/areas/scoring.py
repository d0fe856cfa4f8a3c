"""Scores a model of areas on what the app would show, and chooses its thresholds."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np

from hairline.core.arrays import Mask, Probability
from hairline.detection.area_model import NEVER, AreaDescription, AreaModel, KindSettings, areas_in
from hairline.presentation.exports.area_picture import UNKNOWN
from hairline_training.areas.labels import MarkedPhoto

_THRESHOLDS = np.arange(0.3, 0.91, 0.05).round(2).tolist()
# A kind is counted from the confidence above which this share of so many areas or more are right.
_RIGHT, _FEWEST = 0.9, 10
# An area is right if this share of it is labelled as its kind.
_ON_LABEL = 0.5
_MUCH, _MUCH_MARKED, _MOST_FALSE = 0.01, "over_1%_marked", 0.02

Answers = list[list[Probability]]  # by photo and kind


def answers_of(model: AreaModel, photos: Sequence[MarkedPhoto]) -> Answers:
    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
        return list(pool.map(model.predict, (photo.pixels for photo in photos)))


def scores_by_set(model: AreaModel, photos: Sequence[MarkedPhoto]) -> dict[str, dict[str, float | None]]:
    """Each kind's IoU, with suspected areas, and the shares of photos that get much, or a counted area."""
    sets = defaultdict(list)
    for photo, answer in zip(photos, answers_of(model, photos), strict=True):
        sets[photo.of.set_name].append((photo, answer))
    return {name: _scores(model.description, own) for name, own in sets.items()}


def chosen_kinds(model: AreaModel, photos: Sequence[MarkedPhoto]) -> list[KindSettings]:
    """For a kind that these photos do not label, the threshold stays and no area is counted."""
    answers, kinds = answers_of(model, photos), []
    for channel, kind in enumerate(model.description.kinds):
        own = [(photo, answer[channel]) for photo, answer in zip(photos, answers, strict=True)]
        labelled = [
            (_label(photo, kind.name, answer.shape), answer) for photo, answer in own if kind.name in photo.kinds
        ]
        best = replace(kind, threshold=_threshold(labelled) or kind.threshold)
        if plain := [(photo, [answer]) for photo, answer in own if not photo.kinds]:
            best = _seldom_false(model.description, best, plain)
        kinds.append(replace(best, counted_from=_counted_from(replace(model.description, kinds=[best]), own)))
    return kinds


def _threshold(labelled: Sequence[tuple[Mask, Probability]]) -> float | None:
    """That of the best IoU. Where too few photos show the kind to tell, the lowest, which misses least."""
    if not (showing := sum(bool(label.any()) for label, _ in labelled)):
        return None
    ious = {each: _iou([(label, answer > 255 * each) for label, answer in labelled]) or 0 for each in _THRESHOLDS}
    return max(ious, key=ious.__getitem__) if showing >= _FEWEST else _THRESHOLDS[0]


def _seldom_false(
    description: AreaDescription, kind: KindSettings, plain: Sequence[tuple[MarkedPhoto, list[Probability]]]
) -> KindSettings:
    """With the least `found_from` at which few of the photos that label no area get much of it."""
    for found_from in (each for each in _THRESHOLDS if each >= kind.threshold):
        kind = replace(kind, found_from=found_from)
        if (_scores(replace(description, kinds=[kind]), plain)[_MUCH_MARKED] or 0) <= _MOST_FALSE:
            break
    return kind


def _counted_from(description: AreaDescription, answers: Sequence[tuple[MarkedPhoto, Probability]]) -> float:
    """Of its only kind. An area in a set that does not label the kind counts as wrong, to be safe."""
    found = []
    for photo, answer in answers:
        for area in areas_in([answer], description, photo.numbers.shape[::-1]):
            inside = cv2.fillPoly(np.zeros_like(photo.numbers), area.outlines, 1) > 0
            found.append((area.confidence, np.mean(_label(photo, area.kind.name, inside.shape)[inside]) >= _ON_LABEL))
    confidences, are_right = np.array(found).reshape(-1, 2).T
    enough = (
        each
        for each in np.unique(confidences).tolist()
        if len(counted := are_right[confidences >= each]) >= _FEWEST and counted.mean() >= _RIGHT
    )
    return next(enough, NEVER)


def _scores(
    description: AreaDescription, answers: Sequence[tuple[MarkedPhoto, list[Probability]]]
) -> dict[str, float | None]:
    pairs, shares, counts = defaultdict(list), [], []
    for photo, answer in answers:
        masks = {kind.name: np.zeros_like(photo.numbers) for kind in description.kinds}
        areas = list(areas_in(answer, description, photo.numbers.shape[::-1]))
        for area in areas:
            cv2.fillPoly(masks[area.kind.name], area.outlines, 1)
        for name in masks.keys() & photo.kinds:
            pairs[name].append(
                (_label(photo, name, photo.numbers.shape), (masks[name] > 0) & (photo.numbers != UNKNOWN))
            )
        shares.append(np.any(list(masks.values()), axis=0).mean())
        counts.append(any(area.confidence >= area.kind.counted_from for area in areas))
    return {
        "photos": len(answers),
        **{f"{kind.name}_iou": _iou(pairs[kind.name]) for kind in description.kinds},
        _MUCH_MARKED: float(np.mean(np.array(shares) > _MUCH)),
        "with_counted_area": float(np.mean(counts)),
    }


def _label(photo: MarkedPhoto, kind: str, shape: Sequence[int]) -> Mask:
    return cv2.resize(photo.numbers, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT) == photo.kinds.get(kind, -1)


def _iou(pairs: Sequence[tuple[Mask, Mask]]) -> float | None:
    """Pooled over all pixels."""
    union = sum(int(np.count_nonzero(label | found)) for label, found in pairs)
    return sum(int(np.count_nonzero(label & found)) for label, found in pairs) / union if union else None
