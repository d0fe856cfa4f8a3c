"""Makes a survey's photos into surfaces, on which each crack is counted once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hairline.core.arrays import Floats
from hairline.geometry.homography import jacobian, mapped
from hairline.grading.findings import findings_of
from hairline.inspection.result import Result
from hairline.mapping.layout import Group, Layout
from hairline.mapping.placed import Placed
from hairline.mapping.plane import Reference, plane_of, plane_of_photo
from hairline.mapping.surface import surface_of
from hairline.presentation.drawing.mosaic import Mosaic
from hairline.presentation.sheet import Sheet
from hairline.presentation.surface_wording import DEPTH, UNEVEN
from hairline.survey.arranging import Arranger, Report
from hairline.survey.cluster import Workers
from hairline.survey.jobs import Job
from hairline.survey.map_edits import MapEdits, Taps
from hairline.survey.surfaces import Mapped, SurveyMap
from hairline.survey.survey import Done, Survey

# A porch or a buttress may well be this much nearer or farther than the wall.
_UNCERTAINTY_WITH_DEPTH = 0.3
_EXACT = ("card", "points")


class Mapper:
    """Keeps the surfaces that it has made, so that after a correction only that photo's is made again."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._made: dict[tuple[object, ...], Sheet] = {}
        self._results: dict[Job, tuple[object, Result]] = {}

    def map(self, done: Sequence[Done], workers: Workers, report: Report = lambda doing, share: None) -> SurveyMap:
        """It also lends each surface's scale to those of its photos that have none."""
        survey, edits = self._survey, MapEdits.of(self._survey.ledger)
        done = sorted(done, key=lambda each: each.job.stem)
        layout = Arranger(survey, done, workers, report).layout(edits) if len(done) > 1 else Layout((), frozenset())
        grouped, tapped = {index for group in layout.groups for index in group.photos}, _alone_with_taps(edits)
        singles = [_single(index) for index, each in enumerate(done) if index not in grouped and each.sha256 in tapped]
        groups, joined = [*layout.groups, *singles], []
        made: dict[tuple[object, ...], Sheet] = {}
        for number, group in enumerate(groups, start=1):
            report("Joining the cracks", (number - 1) / len(groups))
            photos = [done[index] for index in group.photos]
            files = [each.sha256 for each in photos]
            taps = [each for each in edits.taps if set(each.photos) <= set(files)]
            key = (*map(survey.version_of, photos), group.to_plane.tobytes(), repr(taps))
            sheet = made[key] = self._made.get(key) or self._sheet(photos, group, taps)
            remarks = [DEPTH] * group.has_depth + [UNEVEN] * (not layout.uneven.isdisjoint(group.photos))
            sheet = replace(sheet, number=number, name=edits.name_of(files) or f"Surface {number}", remarks=remarks)
            joined.append(Mapped(sheet, tuple(self._with_lent_scales(photos, sheet, group))))
        self._made = made
        grouped.update(group.photos[0] for group in singles)
        alone = [
            survey.lend_scale(each, None) if each.summary.scale_source == "surface" else each
            for index, each in enumerate(done)
            if index not in grouped
        ]
        return SurveyMap(joined, alone, frozenset(done[index].sha256 for index in layout.uneven), edits)

    def alone(self, of: SurveyMap, done: Done) -> Mapped:
        """Made only when it is asked for, since a survey may have thousands."""
        number = len(of.joined) + [each.job for each in of.alone].index(done.job) + 1
        sheet = self._sheet([done], _single(0), [])
        del self._results[done.job]
        remarks = [UNEVEN] * (done.sha256 in of.uneven)
        return Mapped(replace(sheet, number=number, name=of.name_of_alone(done), remarks=remarks), (done,))

    def _result(self, done: Done) -> Result:
        version, known = self._survey.version_of(done), self._results.get(done.job)
        if known and known[0] == version:
            return known[1]
        result = self._survey.result(done)
        self._results[done.job] = version, result
        return result

    def _sheet(self, photos: Sequence[Done], group: Group, taps: Sequence[Taps]) -> Sheet:
        survey, results = self._survey, list(map(self._result, photos))
        to_plane = {photo.sha256: each for photo, each in zip(photos, group.to_plane, strict=True)}
        if len(photos) > 1 or taps:
            plane = plane_of(results, group.to_plane, group.seams_px, [_reference(each, to_plane) for each in taps])
        else:
            plane = plane_of_photo(results[0])
        scale = plane.scale
        if scale and group.has_depth:
            scale = replace(scale, uncertainty=max(scale.uncertainty, _UNCERTAINTY_WITH_DEPTH))
        surface = surface_of("", list(map(Placed, results, plane.to_surface, group.seams_px)), plane.size_px, scale)
        mosaic = Mosaic(
            surface, lambda index: survey.stored(photos[index]).pyramid(), lambda index: survey.original(photos[index])
        )
        findings, titles = findings_of(surface.result, survey.scheme), [each.job.title for each in photos]
        return Sheet(0, "", surface, findings, mosaic, titles, plane.is_squared)

    def _with_lent_scales(self, photos: Sequence[Done], sheet: Sheet, group: Group) -> Iterator[Done]:
        """A card or a known length anywhere on the surface is better than a photo's own distance."""
        surface = sheet.surface
        is_exact = surface.result.scale is not None and surface.result.scale.source in _EXACT
        for index, (done, placed) in enumerate(zip(photos, surface.photos, strict=True)):
            own = placed.result.scale
            takes_it = not group.has_depth and (own is None or (is_exact and own.source not in _EXACT))
            yield self._survey.lend_scale(done, surface.scale_for(index) if takes_it else None)


def _single(index: int) -> Group:
    return Group((index,), np.eye(3)[None], np.zeros(1))


def _alone_with_taps(edits: MapEdits) -> set[str]:
    return {each.photos[0] for each in edits.taps if len(set(each.photos)) == 1}


def _reference(taps: Taps, to_plane: dict[str, Floats]) -> Reference:
    tapped = [(to_plane[photo], np.array(point)) for photo, point in zip(taps.photos, taps.points, strict=True)]
    pixel = max(np.linalg.norm(jacobian(*each), 2) for each in tapped)
    return Reference(np.array([mapped(*each) for each in tapped]), tuple(taps.lengths_mm), taps.error_px * float(pixel))
