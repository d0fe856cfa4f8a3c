"""A photo's crack probability: the model's answers at several sizes, each computed in overlapping tiles."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import cv2
import numpy as np

from hairline.core.arrays import Mask, Pixels, Probability
from hairline.detection.description import Description
from hairline.detection.model import Model
from hairline.imaging.resampling import Pyramid, halved

_COARSE_SHARE_OF_TIME = 0.4

Progress = Callable[[float], None]


def find_probability(model: Model, pixels: Pixels, progress: Progress = lambda _: None) -> Probability:
    """The smaller sizes see wide cracks and more context. Where they see any trace, full size draws the fine ones."""
    if max(pixels.shape[:2]) < model.description.smallest_px:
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
        None if blend is None else cv2.threshold(blend, model.description.noise_level, 1, cv2.THRESH_BINARY)[1],
    )
    return _blended(full, full_weight, blend)


def _blended(answer: Probability, weight: float, half_size: Probability | None) -> Probability:
    if half_size is None:
        return cv2.convertScaleAbs(answer, alpha=weight)
    doubled = cv2.resize(half_size, None, fx=2, fy=2)[: answer.shape[0], : answer.shape[1]]
    return cv2.addWeighted(answer, weight, doubled, 1, 0, dst=answer)


class Span(NamedTuple):
    """Along one axis, what a tile reads, and the part of that whose answer is kept."""

    read: slice
    kept: slice
    fade_px: int  # its first pixels, which the last span keeps too


def spans(length_px: int, description: Description) -> list[Span]:
    """Even spans that start on the model's own grid, so that neighbours agree where they meet."""
    grid, margin = description.size_multiple_px, description.margin_px
    inner = max(1, length_px - 2 * margin)
    count = math.ceil(inner / ((description.tile_px - 2 * margin) // grid * grid))
    stride = math.ceil(inner / count / grid) * grid
    return [
        Span(
            read=slice(start, min(start + stride + 2 * margin, length_px)),
            kept=slice(
                start and start + margin // 2,
                length_px if start + stride >= inner else start + stride + margin // 2 + margin,
            ),
            fade_px=start and margin,
        )
        for start in range(0, inner, stride)
    ]


def predict_in_tiles(
    model: Model, pictures: Sequence[Pixels], progress: Progress, wanted: Mask | None = None
) -> list[Probability]:
    """`progress` gets the share done. Away from `wanted`, a mask of half the size, the answer may be left at 0."""
    results = [np.zeros(picture.shape[:2], np.uint8) for picture in pictures]
    jobs = [
        (level, rows, columns)
        for level, picture in enumerate(pictures)
        for rows in spans(picture.shape[0], model.description)
        for columns in spans(picture.shape[1], model.description)
    ]
    with ThreadPoolExecutor(model.tiles_at_once) as pool:
        answers = pool.map(lambda job: _predict_tile(model, pictures[job[0]], job[1], job[2], wanted), jobs)
        for done, ((level, rows, columns), answer) in enumerate(zip(jobs, answers, strict=True), start=1):
            target = results[level][rows.kept, columns.kept]
            # Tiles see different surroundings and never quite agree, so each fades into the last.
            _fade(answer[:, : columns.fade_px], target[:, : columns.fade_px])
            _fade(answer[: rows.fade_px].T, target[: rows.fade_px].T)
            target[:] = answer
            progress(done / len(jobs))
    return results


def _predict_tile(model: Model, picture: Pixels, rows: Span, columns: Span, wanted: Mask | None) -> Probability:
    tile, grid = picture[rows.read, columns.read], model.description.size_multiple_px
    box = np.s_[0 : tile.shape[0], 0 : tile.shape[1]]
    if wanted is not None:
        x, y, width, height = cv2.boundingRect(wanted[_half(rows.read), _half(columns.read)])
        margin = model.description.margin_px if width else 0
        top, left = (max(0, 2 * each - margin) // grid * grid for each in (y, x))
        box = np.s_[top : 2 * (y + height) + margin, left : 2 * (x + width) + margin]
    answer, part = np.zeros(tile.shape[:2], np.uint8), tile[box]
    if part.size:
        height, width = part.shape[:2]
        padded = cv2.copyMakeBorder(part, 0, -height % grid, 0, -width % grid, cv2.BORDER_REFLECT)
        answer[box] = model.predict(padded)[:height, :width]
    return answer[
        rows.kept.start - rows.read.start : rows.kept.stop - rows.read.start,
        columns.kept.start - columns.read.start : columns.kept.stop - columns.read.start,
    ]


def _half(span: slice) -> slice:
    return slice(span.start // 2, (span.stop + 1) // 2)


def _fade(new: Probability, old: Probability) -> None:
    """Makes `new` start as `old` in its first column."""
    share = np.linspace(0, 1, new.shape[1], dtype=np.float32)
    new[:] = new * share + old * (1 - share) + 0.5
