"""Finds the dip that a crack makes in a grey profile across it. Rows are profiles."""

from dataclasses import dataclass

import numpy as np

from hairline.core.arrays import Floats

# Samples to each side of the line.
_REACH = 24
_STEPS = np.arange(-_REACH, _REACH + 1, dtype=np.float32)
# Distances from the line, as (half widths, plus pixels). A tight window for the area and a near
# surface let in the least grain. Chosen on the gauge readings, with FLOOR_DEPTH.
_AREA = (1.3, 0.2)
_AREA_IF_CLEAR = 0.4
_SURFACE = (1.5, 1.0)
_END = (2.2, 6.0)
# One side is in shadow when it has less than this share of the other's light.
_SHADOWED = 0.65
# Over rows this short, the product is several times faster than `cumsum`.
_RUNNING_SUM = np.tri(2 * _REACH + 1, dtype=np.float32).T.copy()


@dataclass(frozen=True, eq=False)
class Dips:
    offset_px: Floats  # of the dip's middle from the line
    span_px: Floats  # from edge to edge, at half the depth
    area_px: Floats  # the width of a black line that would take away as much light
    contrast: Floats  # grey levels from the darker side down to the floor
    depth: Floats  # share of the surface's light that the floor lacks
    own_depth: Floats  # the same against the darker side, so that a shadow adds nothing
    sharpness: Floats  # the edges' slope, in depths per span
    edge_asymmetry_px: Floats  # how much longer the second edge takes to rise than the first
    grain: Floats  # the surface's own variation, as a share of its light


def profile_offsets(half_widths_px: Floats) -> Floats:
    """Where to sample across cracks of about these half widths."""
    steps = (_END[0] * half_widths_px + _END[1]) / _REACH
    return np.outer(steps.astype(np.float32), _STEPS)


def find_dips(grey: Floats, half_widths_px: Floats, *, rough: bool = False) -> Dips:
    x, half_widths_px = profile_offsets(half_widths_px), half_widths_px.astype(np.float32)
    step, half = x[:, 1] - x[:, 0], half_widths_px[:, None]
    rows = np.arange(len(grey))
    surface_from = _SURFACE[0] * half + _SURFACE[1]
    lowest = np.where(np.abs(x) <= half + 1, grey, np.inf).argmin(axis=1)
    grey = _without_shadow_beside(grey, lowest, step)
    left, right = _median(grey, x <= -surface_from), _median(grey, x >= surface_from)
    level = np.maximum((left + right) / 2, 1)

    floor = grey[rows, lowest]
    # The darkest sample of a wide crack lies below its floor, so find the edges, then both again.
    for _ in range(1 if rough else 2):
        start = -_edge(grey[:, ::-1], x, 2 * _REACH - lowest, (left + floor) / 2, surface_from)
        end = _edge(grey, x, lowest, (right + floor) / 2, surface_from)
        middle, span = (start + end) / 2, np.maximum(end - start, step)
        floor = _mean(grey, _window(x, middle, np.maximum(span / 2 - 3, step / 2)))
        floor = np.maximum(floor, grey[rows, lowest])

    departures = np.abs(grey - np.where(x < 0, left[:, None], right[:, None]))
    grain = 1.25 * _mean(departures, np.abs(x) >= surface_from) / level
    depth = np.clip(1 - floor / level, 0, 1)
    # The clearer the dip, the more of its skirts can be taken in without taking in grain.
    half_widths = _AREA[0] + _AREA_IF_CLEAR * np.clip(depth / np.maximum(grain, 1e-3) / 20 - 0.5, 0, 1)
    # Over a window that is even about the crack, a shadow's edge adds as much as it takes.
    window = _window(x, middle, half_widths * np.minimum(span / 2, half_widths_px) + _AREA[1])
    area = np.einsum("ij,ij->i", level[:, None] - grey, window)
    slope = np.gradient(grey, axis=1) / step[:, None]
    falls, rises = -_mean(slope, _window(x, start, step / 2)), _mean(slope, _window(x, end, step / 2))
    ramps_px = np.clip([left - floor, right - floor] / np.maximum([falls, rises], 0.1), 0, 2 * span)
    return Dips(
        offset_px=middle,
        span_px=span,
        area_px=np.maximum(area * step / level, 0),
        contrast=np.minimum(left, right) - floor,
        depth=depth,
        own_depth=np.clip(1 - floor / np.maximum(np.minimum(left, right), 1), 0, 1),
        sharpness=np.clip((falls + rises) / 2 * span / np.maximum(level - floor, 1), 0, 4),
        edge_asymmetry_px=ramps_px[1] - ramps_px[0],
        grain=grain,
    )


def _without_shadow_beside(grey: Floats, lowest: Floats, step: Floats) -> Floats:
    """Where a shadow's edge runs near the crack, gives both sides the light that the crack lies in."""
    left, right = grey[:, :5].mean(axis=1), grey[:, -5:].mean(axis=1)
    rows = np.flatnonzero(np.minimum(left, right) < _SHADOWED * np.maximum(left, right))
    part, dark, lit = grey[rows], np.minimum(left, right)[rows, None], np.maximum(left, right)[rows, None]
    to_dark = (np.arange(grey.shape[1]) - lowest[rows, None]) * np.sign(left - right)[rows, None]
    brightness = (part - dark) / (lit - dark)

    shoulder = np.where(to_dark > 0, brightness, -np.inf)
    in_light = shoulder.max(axis=1, keepdims=True) > 0.4
    past_shoulder = to_dark > np.take_along_axis(to_dark, shoulder.argmax(axis=1, keepdims=True), axis=1)
    # In the shadow, the rise out of the crack pauses at the shadow's level before it goes on to the light.
    half_out = np.take_along_axis(brightness, lowest[rows, None], axis=1) / 2
    pause = ((to_dark < 0) & (brightness > half_out) & (brightness < 0.5)).sum(axis=1, keepdims=True)
    in_shadow = ~in_light & ((pause - 0.5) * step[rows, None] > 1.8)
    evened = grey.copy()
    evened[rows] = np.where(in_light & past_shoulder, lit, np.where(in_shadow, np.minimum(part, dark), part))
    return evened


def _edge(grey: Floats, x: Floats, lowest: Floats, level: Floats, limit: Floats) -> Floats:
    """Where the darkness to the right of the lowest sample ends, stepping over a lit patch of floor."""
    rows, columns = np.arange(len(grey)), np.arange(grey.shape[1], dtype=np.int8)
    darkness = (level[:, None] - grey) @ _RUNNING_SUM
    np.putmask(darkness, (columns < lowest[:, None].astype(np.int8)) | (x > limit), -np.inf)
    last = darkness.argmax(axis=1)
    inner, outer = level - grey[rows, last], level - grey[rows, last + 1]
    share = np.clip(inner / np.maximum(inner - outer, 1e-6), 0, 1)
    return x[rows, last] + share * (x[:, 1] - x[:, 0])


def _window(x: Floats, middle: Floats, reach: Floats) -> Floats:
    """The share of each sample that lies within `reach` of `middle`."""
    step = x[:, 1:2] - x[:, :1]
    share = np.abs(_STEPS - middle[:, None] / step)
    np.subtract(reach[:, None] / step + 0.5, share, out=share)
    return np.clip(share, 0, 1, out=share)


def _mean(values: Floats, weights: Floats) -> Floats:
    return np.einsum("ij,ij->i", values, weights) / np.maximum(np.einsum("ij->i", weights, dtype=values.dtype), 1e-6)


def _median(values: Floats, chosen: Floats) -> Floats:
    ordered = np.sort(np.where(chosen, values, np.inf), axis=1)
    rows, count = np.arange(len(values)), np.count_nonzero(chosen, axis=1)
    return (ordered[rows, (count - 1) // 2] + ordered[rows, count // 2]) / 2
