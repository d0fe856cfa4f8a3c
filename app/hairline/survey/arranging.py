"""Finds which of a survey's photos overlap and where they lie, doing only what is missing."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import batched
from typing import Any

import cv2
import numpy as np

from hairline.core.arrays import Pixels
from hairline.imaging.exif import Camera
from hairline.imaging.photo import PhotoInfo
from hairline.mapping.layout import Group, Layout, layout_of, without_series
from hairline.mapping.overlaps import Pair, find_links
from hairline.measurement.size import size_of
from hairline.registration.candidates import INDEXED
from hairline.registration.features import Features
from hairline.registration.links import Link, Signature, given_link, link_between, signature_of
from hairline.survey.cluster import Workers
from hairline.survey.map_cache import ALL, Key, MapCache
from hairline.survey.map_edits import MapEdits
from hairline.survey.survey import Done, Survey

# Told what is being done, and the share of that which is. It may raise, to stop the work.
Report = Callable[[str, float], None]

# Photos that were taken further apart are of two visits, and the better one would hide what the other shows.
_ONE_VISIT = timedelta(days=7)
_SIGNATURES_AT_HAND, _KEPT_TOGETHER = 128, 16


class Arranger:
    def __init__(self, survey: Survey, done: Sequence[Done], workers: Workers, report: Report) -> None:
        self._survey, self._done, self._workers, self._report = survey, done, workers, report
        self._cache = MapCache(survey.ledger.folder)
        self._signature = lru_cache(_SIGNATURES_AT_HAND)(self._stored_signature)

    def layout(self, edits: MapEdits) -> Layout:
        files = [each.sha256 for each in self._done]
        key = ALL, ALL, json.dumps([files, edits.layout_values])
        if values := self._cache.get(key):
            groups = (Group(tuple(photos), *rest) for photos, *rest in values["groups"])
            return Layout(tuple(groups), frozenset(values["uneven"]))
        photos, descriptors, sizes_px = self._signed()
        with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
            links = find_links(
                descriptors,
                lambda one, other: self._may_overlap(self._done[one], self._done[other], edits),
                lambda pairs: self._matched(pairs, pool),
                lambda share: self._report("Matching the photos", share),
            )
        links = without_series(photos, links, np.array(sizes_px))
        for ties in (each for each in edits.ties if each.first in files and each.second in files):
            pair = files.index(ties.first), files.index(ties.second)
            links.pop(pair[::-1], None)
            first, second = map(self._signature, pair)
            links[pair] = given_link(first, second, np.array(ties.in_first), np.array(ties.in_second))
        self._report("Placing the photos", 0)
        layout = layout_of(photos, links)
        self._cache.drop_all_but(files)
        stored = [(group.photos, group.to_plane, group.seams_px, group.has_depth) for group in layout.groups]
        self._cache.put({key: {"groups": stored, "uneven": sorted(layout.uneven)}})
        return layout

    def _signed(self) -> tuple[list[PhotoInfo], list[Pixels], list[list[float]]]:
        """Makes the signatures that are missing. Of each, only what all pairs are chosen by stays in memory."""
        photos, descriptors, sizes_px = [], [], []
        with ThreadPoolExecutor(self._workers.at_once) as pool:
            for batch in batched(self._done, max(_KEPT_TOGETHER, 2 * self._workers.at_once), strict=False):
                known = [self._cache.get(_signature_key(each)) for each in batch]
                missing = [each for each, values in zip(batch, known, strict=True) if not values]
                made = dict(zip(map(_signature_key, missing), pool.map(self._signature_values, missing), strict=True))
                self._cache.put(made)
                for each, values in zip(batch, known, strict=True):
                    values = values or made[_signature_key(each)]
                    (width_px, height_px), camera = values["size_px"], Camera(values["focal_length_px"])
                    photos.append(PhotoInfo("", width_px=width_px, height_px=height_px, camera=camera))
                    descriptors.append(values["descriptors"][:INDEXED].copy())
                    sizes_px.append(values["cracks_px"])
                self._report("Recognising the photos", len(photos) / len(self._done))
        return photos, descriptors, sizes_px

    def _signature_values(self, done: Done) -> dict[str, Any]:
        stored = self._survey.stored(done)
        photo, cards = stored.result.photo, [card.outline for card in stored.result.cards]
        signature = self._workers.run(signature_of, stored.preview, (photo.width_px, photo.height_px), cards)
        sizes = [size_of(crack, None) for crack in stored.result.cracks]
        return {
            "cracks_px": [sum(size.length for size in sizes), max((size.max_width for size in sizes), default=0)],
            "size_px": (photo.width_px, photo.height_px),
            "focal_length_px": photo.camera.focal_length_px,
            "points": signature.features.points,
            "descriptors": signature.features.descriptors,
            "pattern": np.frombuffer(signature.pattern, np.uint8),
            "to_pattern": signature.to_pattern,
        }

    def _stored_signature(self, index: int) -> Signature:
        values = self._cache.get(_signature_key(self._done[index])) or self._signature_values(self._done[index])
        features = Features(values["points"], values["descriptors"])
        return Signature(features, values["pattern"].tobytes(), values["to_pattern"])

    def _matched(self, pairs: Sequence[Pair], pool: ThreadPoolExecutor) -> list[Link | None]:
        def match(pair: Pair) -> list[object]:
            link = link_between(*map(self._signature, pair))
            return [link.first, link.second, link.flatness] if link else []

        keys: dict[Pair, Key] = {
            pair: (self._done[pair[0]].sha256, self._done[pair[1]].sha256, "link") for pair in pairs
        }
        known = {key: self._cache.get(key) for key in keys.values()}
        missing = [pair for pair, key in keys.items() if known[key] is None]
        made = dict(zip(map(keys.__getitem__, missing), pool.map(match, missing), strict=True))
        self._cache.put(made)
        return [Link(*values) if (values := (known | made)[keys[pair]]) else None for pair in pairs]

    @staticmethod
    def _may_overlap(one: Done, other: Done, edits: MapEdits) -> bool:
        dates = [datetime.fromisoformat(each.summary.taken_at) for each in (one, other) if each.summary.taken_at]
        is_one_visit = len(dates) < 2 or abs(dates[0] - dates[1]) <= _ONE_VISIT
        return is_one_visit and one.sha256 not in edits.apart and other.sha256 not in edits.apart


def _signature_key(done: Done) -> Key:
    return done.sha256, done.sha256, "signature"
