"""How much wider a crack is than in the other photo, and how much of that the light could have done.

The factors were chosen on benchmarks/growth.py and on the real pairs of `train` and `val`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hairline.change.sightings import Sighting
from hairline.core.arrays import Floats, Indices, Points
from hairline.measurement.widths import FLOOR_DEPTH

_FEWEST_PX = 40
_PART_PX = 250
# Of many parts, one will stand out by chance.
_CAUTION_WITH_PARTS = 1.8


@dataclass(frozen=True, eq=False)
class Widening:
    px: float
    uncertainty_px: float
    at: Points  # the points over which it holds

    @property
    def is_wider(self) -> bool:
        return self.px > self.uncertainty_px

    @property
    def is_sure(self) -> bool:
        return abs(self.px) > self.uncertainty_px


def width_noise_of(cracks: Sequence[Sighting]) -> float:
    """How far the change in width jumps from one stretch to the next, as a share of the width.

    A crack opens evenly. A new light or viewpoint acts on each of its bends in another way.
    """
    jumps, sizes = [np.zeros(1)], [np.full(1, 1e-3)]
    for crack in cracks:
        areas = crack.dips[_measured(crack), :, 0]
        steps = np.abs(np.diff(areas[:, 0] - areas[:, 1]))
        jumps.append(steps[steps > 0])
        sizes.append(areas[1:][steps > 0].mean(axis=1) + 1e-3)
    shares, weights = np.concatenate(jumps) / np.concatenate(sizes), np.concatenate(sizes)
    return float(np.quantile(shares, 0.5, weights=weights, method="inverted_cdf"))


def widening(crack: Sighting, zoom: float, width_noise: float) -> Widening | None:
    """Of the whole crack or, where only a part of it has opened, of that part. None if too little was compared."""
    rows = _measured(crack)
    if len(rows) < _FEWEST_PX:
        return None
    # A short crack has as few stretches to even out its errors as a part has.
    caution = float(np.clip(np.sqrt(_PART_PX / len(rows)), 1, _CAUTION_WITH_PARTS))
    whole = _widening(crack, rows, zoom, width_noise, caution)
    parts = [
        _widening(crack, rows[start : start + _PART_PX], zoom, width_noise, _CAUTION_WITH_PARTS)
        for start in range(0, len(rows) - _PART_PX, _PART_PX // 4)
    ]
    most = max(parts, key=lambda part: part.px / part.uncertainty_px, default=whole)
    # As much as another part seems to have closed, the light or the viewpoint can make this one seem to have opened.
    closing_px = max([0, *(-part.px for part in parts)])
    most = replace(most, uncertainty_px=most.uncertainty_px + closing_px)
    return most if most.is_wider and not whole.is_wider else whole


def _measured(crack: Sighting) -> Indices:
    return np.flatnonzero(~np.isnan(crack.dips[:, 0, 0]))


def _widening(sighting: Sighting, rows: Indices, zoom: float, width_noise: float, caution: float) -> Widening:
    area, span, depth, _ = np.median(sighting.dips[rows].mean(axis=1), axis=0)
    coarseness, differs, blur_px, edge_asymmetry, darkness = (
        float(np.median(each[rows]))
        for each in (
            sighting.coarseness,
            sighting.differs,
            sighting.blur_px,
            sighting.edge_asymmetry,
            sighting.darkness,
        )
    )
    # Blur keeps a fine crack's area and hides its edges. A wide one shows them, and light does not move them.
    finer_span = np.median(sighting.dips[rows, :, 1], axis=0).min()
    by_edges = np.clip((finer_span / max(1, zoom) - 7) / 3, 0, 1) * np.clip((depth - 0.3) / 0.15, 0, 1)
    differences = sighting.dips[rows, 0] - sighting.dips[rows, 1]
    changes = differences @ ((1 - by_edges) / FLOOR_DEPTH, by_edges, 0, 0)
    # A change of contrast may be a tone curve or a haze, which act unlike on a crack's floor. Both must show it.
    by_haze = np.median(differences[:, 3] - differences[:, 0]) * (1 - by_edges) / FLOOR_DEPTH
    light = [
        0.07,
        8 * max(differs - 0.002, 0),  # the surface itself looks different, so the light or the view has turned
        0.45 * _spread((sighting.darkness - sighting.other_darkness)[rows]) / max(darkness, 0.01),
    ]
    terms = [
        0.24 * coarseness,
        np.linalg.norm(light) * area / FLOOR_DEPTH * (1 - 0.6 * by_edges),
        1.3 * _spread(changes),
        2.2 * width_noise * area,
        1.5 * by_edges * np.median(differences[:, 2]) * span,  # a floor that is lit in only one photo shifts the edges
        0.45 * edge_asymmetry * span,  # at a step, the viewpoint decides how far one sees into the gap
        0.9 * by_edges * blur_px * coarseness,
    ]
    uncertainty = caution * np.linalg.norm(terms) + 0.65 * abs(by_haze)
    return Widening(float(np.median(changes) + by_haze / 2), float(uncertainty), sighting.points[rows])


def _spread(values: Floats) -> float:
    return 1.48 * float(np.median(np.abs(values - np.median(values))))
