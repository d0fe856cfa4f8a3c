"""A photo's crack probability, from the model's answers at several sizes."""

import cv2

from app.arrays import Pixels, Probability
from app.detection.model import Model
from app.detection.tiles import Progress, predict_in_tiles
from app.pyramid import Pyramid, halved

_COARSE_SHARE_OF_TIME = 0.4
# A quarter of a thumbnail shows nothing, so a smaller picture is enlarged first. Chosen on `val`.
_SMALLEST_PX = 320
# Of 255. Sound concrete reaches this all over, and a short, fine crack leaves little more. Chosen on `val`.
_NOISE = 1


def find_probability(model: Model, pixels: Pixels, progress: Progress = lambda _: None) -> Probability:
    """The smaller sizes see wide cracks and more context. Where they see any trace, full size draws the fine ones."""
    if max(pixels.shape[:2]) < _SMALLEST_PX:
        return halved(
            find_probability(model, cv2.resize(pixels, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC), progress)
        )
    full_weight, *weights = model.description.scale_weights
    halves = list(map(Pyramid(pixels).level, range(1, len(weights) + 1)))
    answers = predict_in_tiles(model, halves, lambda done: progress(_COARSE_SHARE_OF_TIME * done))
    blend = None
    for answer, weight in zip(answers[::-1], weights[::-1], strict=True):
        blend = _blended(answer, weight, blend)
    (full,) = predict_in_tiles(
        model,
        [pixels],
        lambda done: progress(1 - (1 - _COARSE_SHARE_OF_TIME) * (1 - done)),
        None if blend is None else cv2.threshold(blend, _NOISE, 1, cv2.THRESH_BINARY)[1],
    )
    return _blended(full, full_weight, blend)


def _blended(answer: Probability, weight: float, half_size: Probability | None) -> Probability:
    if half_size is None:
        return cv2.convertScaleAbs(answer, alpha=weight)
    doubled = cv2.resize(half_size, None, fx=2, fy=2)[: answer.shape[0], : answer.shape[1]]
    return cv2.addWeighted(answer, weight, doubled, 1, 0, dst=answer)
