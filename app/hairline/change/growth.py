"""From what both photos show along a crack to how much of it is new."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from hairline.change.sightings import Sighting
from hairline.core.arrays import Floats, Points
from hairline.detection.confidence import evidence_along
from hairline.inspection.pipeline import Detection
from hairline.measurement.defects import Crack

# In compared pixels. All chosen on benchmarks/growth.py and on the real pairs of `train` and `val`.
SHORTEST_GROWTH_PX = 30
END_UNCERTAINTY_PX = 9
LENGTH_UNCERTAINTY = 0.14  # as a share of the new length
# A line is absent from the other photo if that has under this share of its darkness, and lacks so many noises of it.
_ABSENT, _CLEAR_NOISES = 0.3, 3.5
# A flash, or a camera's noise filter, can wipe out a line that takes less of the light than this.
_FAINTEST = 0.12
_PROVEN_SHARE = 0.55  # of a run's points
# A new line in which the model has less confidence is for the inspector to settle.
_SURELY_A_CRACK = 0.6
# So are so many new runs of so short a mean length, which may be crazing or a word.
_TANGLE_RUNS, _TANGLE_RUN_PX = 4, 70
_TOUCHING_PX, _AT_A_TIP_PX = 8, 14


@dataclass(frozen=True, eq=False)
class Run:
    """A stretch of crack that the other photo does not show."""

    points: Points
    length_px: float
    is_absent: bool  # the other photo plainly shows no line there
    is_recognised: bool  # and it shows the same surface, by its pattern
    is_proven: bool  # or at least a plain one that looks alike, in a place that is vouched for
    is_suspect: bool  # or nothing that could have hidden a crack


def stretches(holds: Floats) -> list[slice]:
    edges = np.flatnonzero(np.diff(np.r_[False, holds, False]))
    return list(map(slice, edges[::2], edges[1::2]))


def lone_runs(sighting: Sighting, is_known: Floats, is_placed: Floats) -> list[Run]:
    """`is_known` marks points beside which the other photo's own inspection has a crack.

    `is_placed` marks those that an old crack or matched features show to be on the same wall.
    """
    in_both = cv2.medianBlur((sighting.is_in_both | is_known).astype(np.uint8)[:, None], 15)[:, 0] > 0
    is_absent = (
        sighting.is_ridge
        & (sighting.other_darkness < _ABSENT * sighting.darkness)
        & (sighting.darkness - sighting.other_darkness > np.maximum(_CLEAR_NOISES * sighting.noise, _FAINTEST))
    )
    is_visible = sighting.is_same_surface | sighting.is_alike
    # At a step, another viewpoint shows another part of the gap.
    is_flat = sighting.edge_asymmetry < 1
    runs = []
    for rows in stretches(sighting.is_shared & ~in_both):
        absent, recognised, suspect = (
            bool((is_absent & each)[rows].mean() >= _PROVEN_SHARE)
            for each in (True, is_flat & sighting.is_same_surface, is_flat & sighting.is_unobstructed)
        )
        # A plain wall could be any plain wall.
        proven = recognised or (absent and bool((is_flat & is_visible & is_placed)[rows].all()))
        length_px = float(sighting.steps_px[rows].sum())
        runs.append(Run(sighting.points[rows], length_px, absent, recognised, proven, suspect))
    return runs


def new_and_unsure(
    runs: Sequence[Run], crack: Crack, detection: Detection, coarseness: float
) -> tuple[list[Run], list[Run]]:
    """The runs that are proven to be new crack, and those that may be. One between two old ones was merely hidden."""
    width_px = max(float(np.median(branch.widths_px)) for branch in crack.branches)
    reach_px, tips = _AT_A_TIP_PX * coarseness + width_px, np.array(crack.tips).reshape(-1, 2)
    lengths_px = [run.length_px for run in runs if run.is_absent]
    is_tangle = len(lengths_px) >= _TANGLE_RUNS and np.mean(lengths_px) < _TANGLE_RUN_PX * coarseness
    new, unsure = [], []
    for group in touching(runs, coarseness):
        ends = np.concatenate([run.points[[0, -1]] for run in group])
        is_at_a_tip = not crack.is_suspected and (np.linalg.norm(ends[:, None] - tips, axis=2) < reach_px).any()
        is_crack = crack.is_confirmed or (not is_tangle and _confidence(group, detection) >= _SURELY_A_CRACK)
        for run in group:
            if run.is_proven and is_crack:
                new.append(run)
            elif run.is_proven or run.is_suspect or (is_at_a_tip and run.is_absent):
                unsure.append(run)
    return long_enough(new, coarseness), long_enough(unsure, coarseness)


def _confidence(group: Sequence[Run], detection: Detection) -> float:
    """The model's, in these runs alone: an old crack does not vouch for the handwriting that touches it."""
    points, length_px = np.concatenate([run.points for run in group]), max(run.length_px for run in group)
    evidence = evidence_along(detection.probability, points, length_px, detection.threshold or 0)
    return detection.calibration.confidence(evidence)


def touching(runs: Sequence[Run], coarseness: float) -> list[list[Run]]:
    """The runs in groups that hang together, as a stretch with forks in it does."""
    if len(runs) < 2:
        return [[run] for run in runs]
    # SciPy is slow to import, and inspecting a photo does not need it.
    from scipy.cluster.hierarchy import DisjointSet
    from scipy.spatial import KDTree

    groups = DisjointSet(range(len(runs)))
    ends = np.array([run.points[[0, -1]] for run in runs]).reshape(-1, 2)
    for one, other in KDTree(ends).query_pairs(_TOUCHING_PX * coarseness):
        groups.merge(one // 2, other // 2)
    return [[runs[index] for index in sorted(group)] for group in groups.subsets()]


def long_enough(runs: Sequence[Run], coarseness: float) -> list[Run]:
    """Those that, with the ones they touch, are too long to be a pore, a flake or a crack's uncertain tip."""
    groups = touching(runs, coarseness)
    return [
        run for each in groups if sum(run.length_px for run in each) >= SHORTEST_GROWTH_PX * coarseness for run in each
    ]
