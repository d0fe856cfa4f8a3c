"""Inspects an orthophoto window by window, and joins the cracks across the windows."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hairline.core.errors import HairlineError
from hairline.core.typed import MM_PER_PX
from hairline.geometry.homography import similarity
from hairline.grading.findings import findings_of
from hairline.imaging.photo import read_photo
from hairline.imaging.resampling import Pyramid
from hairline.mapping.orthophoto import Orthophoto, Window
from hairline.mapping.placed import Placed
from hairline.mapping.surface import surface_of
from hairline.presentation.drawing.mosaic import Mosaic
from hairline.presentation.sheet import Sheet
from hairline.storage.results import preview_pyramid, result_of
from hairline.survey.arranging import Report
from hairline.survey.cluster import Workers
from hairline.survey.jobs import Job
from hairline.survey.map_cache import MapCache
from hairline.survey.photos import sha256_of
from hairline.survey.survey import Survey


def orthophoto_sheet(survey: Survey, job: Job, number: int, workers: Workers, report: Report) -> Sheet:
    raster, cache = Orthophoto(job.photo), MapCache(survey.ledger.folder)
    sha256, windows = sha256_of(job.photo), raster.windows()

    def examined(window: Window) -> dict[str, Any]:
        """Its stored measures and preview, or nothing where it has no data."""
        key = sha256, None, json.dumps([window, survey.found_by])
        if (values := cache.get(key)) is None:
            stored = (content := raster.file_of(window)) and workers.examine(Path(job.title), (), content)
            parts = {"measures": stored.measures, "preview": stored.preview} if stored else {}
            cache.put({key: (values := {name: np.frombuffer(part, np.uint8) for name, part in parts.items()})})
        return values

    def placed(window: Window) -> Placed | None:
        if not (values := examined(window)):
            return None
        result = result_of(values["measures"].tobytes())
        # What the model takes for a crack from so high up is a path or a ditch.
        result = result if MM_PER_PX.highest >= raster.scale.mm_per_px else replace(result, defects=())
        return Placed(result, raster.georeference.to_surface @ similarity(window[:2]))

    shown: dict[Window, Placed] = {}
    pool = ThreadPoolExecutor(workers.at_once)
    try:
        for count, (window, photo) in enumerate(zip(windows, pool.map(placed, windows), strict=True), start=1):
            shown |= {window: photo} if photo else {}
            report(f"Inspecting {job.title}", count / len(windows))
    finally:
        pool.shutdown(cancel_futures=True)
    if not shown:
        raise HairlineError("it shows nothing: every pixel is marked as no data")
    windows, surface = list(shown), surface_of(job.title, list(shown.values()), raster.size_px, raster.scale)

    def preview(index: int) -> Pyramid:
        return preview_pyramid(examined(windows[index])["preview"].tobytes(), surface.photos[index].result.photo)

    def original(index: int) -> Pyramid:
        return Pyramid(read_photo(job.photo, raster.file_of(windows[index])).pixels)

    findings, titles = findings_of(surface.result, survey.scheme), [job.title] * len(windows)
    mosaic = Mosaic(surface, preview, original)
    return Sheet(
        number, job.title, surface, findings, mosaic, titles, is_squared=True, georeference=raster.georeference
    )
