"""Finds the links between many photos, without matching every pair."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from scipy.cluster.hierarchy import DisjointSet

from hairline.core.arrays import Pixels
from hairline.registration.candidates import votes_for_pairs
from hairline.registration.links import Link

Pair = tuple[int, int]

# Each photo is matched with its likeliest few. Then, while it has not failed too often, with any of another group.
_LIKELIEST, _MOST_FAILURES = 5, 3
_BATCH = 16


def find_links(
    descriptors: Sequence[Pixels],
    may_overlap: Callable[[int, int], bool],
    match: Callable[[Sequence[Pair]], Iterable[Link | None]],
    progress: Callable[[float], None],
) -> dict[Pair, Link]:
    """`match` gets a few pairs at a time, so that it can use every core."""
    candidates = [pair for pair, _ in votes_for_pairs(descriptors).most_common() if may_overlap(*pair)]
    links: dict[Pair, Link] = {}
    groups, tries, failures = DisjointSet(range(len(descriptors))), Counter[int](), Counter[int]()
    batch: list[Pair] = []

    def settle() -> None:
        for pair, link in zip(batch, match(batch), strict=True):
            if link is None:
                failures.update(pair)
                continue
            links[pair] = link
            if link.is_flat:
                groups.merge(*pair)
        batch.clear()
        progress(min(1, tries.total() / (_LIKELIEST + 1) / max(1, len(descriptors))))

    for pair in candidates:
        is_apart = not groups.connected(*pair)
        if any(failures[photo] < _MOST_FAILURES and (is_apart or tries[photo] < _LIKELIEST) for photo in pair):
            tries.update(pair)
            batch.append(pair)
            if len(batch) == _BATCH:
                settle()
    settle()
    return links
