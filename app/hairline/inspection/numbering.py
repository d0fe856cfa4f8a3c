"""Gives cracks their numbers, which they keep through a correction and get back when it is undone."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from hairline.measurement.defects import Crack

Course = frozenset[tuple[int, int]]  # the cells of a coarse grid that a crack runs through

_CELL_PX = 8
# Of the shorter of two cracks. With less than this in common, they only touch or cross.
_LEAST_SHARED = 0.3


def numbered(
    cracks: Sequence[Crack], before: Sequence[Crack], retired: Mapping[int, Course]
) -> tuple[list[Crack], dict[int, Course]]:
    """Numbers those cracks that have no number. Gives them all, and the courses of the numbers now out of use.

    One that runs where an earlier crack ran takes its number: of two parts the longer does, and of two joined
    cracks the longer one's stays. Any other gets a number that this photo has never had.
    """
    kept = {crack.id for crack in cracks}
    free = {**retired, **{each.id: _course(each) for each in before if each.id not in kept}}
    unused = count(max([0, *retired, *(each.id for each in before)]) + 1)
    courses = {index: _course(crack) for index, crack in enumerate(cracks) if free and not crack.id}
    inherited: dict[int, int] = {}
    for _, index, number in sorted(_likenesses(courses, free), key=lambda each: -each[0]):
        if index not in inherited and number in free:
            inherited[index] = number
            del free[number]
    numbers = (crack.id or inherited.get(index) or next(unused) for index, crack in enumerate(cracks))
    return [replace(crack, id=number) for crack, number in zip(cracks, numbers, strict=True)], free


def _course(crack: Crack) -> Course:
    return frozenset(map(tuple, (crack.points // _CELL_PX).astype(int).tolist()))


def _likenesses(courses: Mapping[int, Course], earlier: Mapping[int, Course]) -> Iterator[tuple[float, int, int]]:
    """For each pair that runs together: the share of the longer one that both cover, and their two keys."""
    numbers_at = defaultdict(list)
    for number, course in earlier.items():
        for cell in course:
            numbers_at[cell].append(number)
    for index, course in courses.items():
        for number, shared in sorted(Counter(each for cell in course for each in numbers_at.get(cell, ())).items()):
            shorter, longer = sorted((len(course), len(earlier[number])))
            if shared >= _LEAST_SHARED * shorter:
                yield shared / longer, index, number
