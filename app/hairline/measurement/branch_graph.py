"""A skeleton as branches between tips and junctions, and its pruning."""

from collections import defaultdict

import numpy as np

from hairline.core.arrays import Floats
from hairline.geometry.skeleton import Skeleton

# A bump in the mask's outline grows a spur about as long as the mask is wide.
_SPUR_RADII = 2.0
_SPUR_PX = 6.0


def _chains(skeleton: Skeleton) -> list[list[int]]:
    """The runs of points from one tip or junction to the next, and the rings that have neither."""
    degrees = skeleton.degrees
    is_node = (degrees != 2).tolist()
    # A point inside a run has two neighbours, so their sum less the last one is the next.
    sums = skeleton.neighbours[:, :2].sum(axis=1).tolist()
    walked = np.zeros(len(degrees), bool)
    arrivals = set()
    chains = []

    def walk(start: int, step: int) -> None:
        chain = [start, step]
        while not is_node[step] and step != start:
            step = sums[step] - chain[-2]
            chain.append(step)
        walked[chain] = True
        arrivals.add((chain[-1], chain[-2]))
        chains.append(chain)

    for node in np.flatnonzero(degrees != 2).tolist():
        for step in skeleton.neighbours[node, : degrees[node]].tolist():
            if (node, step) not in arrivals:
                walk(node, step)
    for point in np.flatnonzero(~walked & (degrees == 2)).tolist():
        if not walked[point]:
            walk(point, int(skeleton.neighbours[point, 0]))
    return chains


class BranchGraph:
    """`chains` holds each branch's points as indices into the skeleton; `at`, the branches that end at a node."""

    def __init__(self, skeleton: Skeleton) -> None:
        self.chains = dict(enumerate(_chains(skeleton)))
        self.at: dict[int, list[int]] = defaultdict(list)
        for key, chain in self.chains.items():
            self.at[chain[0]].append(key)
            self.at[chain[-1]].append(key)

    def prune(self, radii_px: Floats) -> None:
        """Removes spurs and the detours round pinholes, shortest first, until none is left."""
        while True:
            count = len(self.chains)
            for key in sorted(self.chains, key=lambda key: len(self.chains[key])):
                if key in self.chains and self._is_artefact(key, radii_px):
                    for node in set(self._remove(key)):
                        self._join_at(node)
            if len(self.chains) == count:
                return

    def groups(self) -> dict[int, int]:
        """For each node, the first node of all that it hangs together with."""
        group: dict[int, int] = {}
        for first in self.at:
            waiting = [first]
            while waiting:
                node = waiting.pop()
                if node not in group:
                    group[node] = first
                    waiting += [self.chains[key][end] for key in self.at[node] for end in (0, -1)]
        return group

    def _is_artefact(self, key: int, radii_px: Floats) -> bool:
        chain = self.chains[key]
        first, last = self.at[chain[0]], self.at[chain[-1]]
        short = _SPUR_PX + _SPUR_RADII * max(radii_px[chain[0]], radii_px[chain[-1]])
        if len(chain) > 2 * short or max(len(first), len(last)) < 3:
            return False
        if min(len(first), len(last)) == 1:
            return bool(len(chain) <= short)
        twins = (self.chains[other] for other in set(first) & set(last) - {key})
        return chain[0] == chain[-1] or any(len(twin) <= len(chain) for twin in twins)

    def _remove(self, key: int) -> tuple[int, int]:
        chain = self.chains.pop(key)
        self.at[chain[0]].remove(key)
        self.at[chain[-1]].remove(key)
        return chain[0], chain[-1]

    def _join_at(self, node: int) -> None:
        if len(self.at[node]) != 2 or len(set(self.at[node])) == 1:
            return
        kept, gone = self.at[node]
        head, tail = self.chains[kept], self.chains[gone]
        self._remove(kept)
        self._remove(gone)
        chain = (head if head[-1] == node else head[::-1]) + (tail if tail[0] == node else tail[::-1])[1:]
        self.chains[kept] = chain
        self.at[chain[0]].append(kept)
        self.at[chain[-1]].append(kept)
