"""Which pairs of many photos are worth matching, in time that grows little faster than their number."""

from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np

from hairline.core.arrays import Pixels

INDEXED = 500  # of each photo's descriptors

_DIMENSIONS, _SAMPLED = 40, 5000
_NEIGHBOURS, _CHECKS = 6, 32
# A neighbour votes if it is this much nearer than the last one, which stands for chance.
_DISTINCT = 0.7
_FEWEST_VOTES = 4
# So few photos are all matched with each other.
_FEW = 6
_KD_TREE = 1


def votes_for_pairs(descriptors: Sequence[Pixels]) -> Counter[tuple[int, int]]:
    """Each descriptor votes for the photos that hold its nearest neighbours. A pair has its lower index first."""
    owners = np.repeat(np.arange(len(descriptors)), [len(each) for each in descriptors])
    if len(descriptors) <= _FEW or len(owners) < _DIMENSIONS:
        return Counter({(one, other): _FEWEST_VOTES for other in range(len(descriptors)) for one in range(other)})
    step = len(owners) // _SAMPLED + 1
    sampled = np.concatenate([each[::step] for each in descriptors]).astype(np.float32)
    axes = np.linalg.eigh(np.cov(sampled.T))[1][:, -_DIMENSIONS:].astype(np.float32)
    points = np.concatenate([each @ axes for each in descriptors])
    cv2.setRNGSeed(0)
    index = cv2.flann.Index(points, {"algorithm": _KD_TREE, "trees": 2})
    found, squares = index.knnSearch(points, _NEIGHBOURS + 1, params={"checks": _CHECKS})
    nearest = np.asarray(found, int)
    # Among many copies of one view no neighbour is distinct, but all are far nearer than is usual.
    chance = np.maximum(squares[:, -1:], np.quantile(squares[:, -1], 0.1))
    rows, columns = np.nonzero((squares < _DISTINCT**2 * chance) & (owners[nearest] != owners[:, None]))
    voters = np.sort(np.stack([owners[rows], owners[nearest[rows, columns]]]), axis=0)
    pairs, votes = np.unique(voters, axis=1, return_counts=True)
    return Counter(
        {(one, other): count for one, other, count in np.vstack([pairs, votes]).T.tolist() if count >= _FEWEST_VOTES}
    )
