"""One drawing of a wall from many photos, with each crack counted once."""

import csv
import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import cv2
import ezdxf
import numpy as np
import pytest
from distributed import LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from hairline.cli.main import main
from hairline.geometry.homography import mapped, similarity
from hairline.grading.schemes import SCHEMES
from hairline.imaging.photo import PhotoInfo
from hairline.inspection.corrections import Stroke, answer_on
from hairline.mapping.layout import layout_of
from hairline.mapping.overlaps import find_links
from hairline.mapping.plane import plane_of
from hairline.measurement.defects import OFF_SURFACE
from hairline.measurement.scale import GivenScale, Scale
from hairline.presentation.wording import crack_name
from hairline.registration.links import Link, _flatness
from hairline.survey import arranging
from hairline.survey.cluster import Workers
from hairline.survey.edits import Edits
from hairline.survey.jobs import plan
from hairline.survey.ledger import Ledger
from hairline.survey.map_cache import MAP_CACHE
from hairline.survey.map_edits import MapEdits
from hairline.survey.mapping import Mapper
from hairline.survey.review import answered, open_questions, repeated_questions
from hairline.survey.survey import Survey
from hairline.survey.tapping import taps_on, ties_between
from hairline_training.data.masonry import lay_masonry
from hairline_training.data.scenes import photograph, seen_through, tilt, with_card
from tests.sweeps import LONG, SHORT, SIZE, bare, cracked, on_surface, photograph_all, surfaces_in
from tests.visits import part
from tests.walls import gps_tags, pages_of, save

pytestmark = pytest.mark.slow
RECTANGLE = np.array([(300, 200), (1200, 200), (1200, 800), (300, 800)], float)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    views = photograph_all(folder / "photos", cracked())
    return folder, views, surfaces_in(folder / "out", folder / "photos", "--mm-per-px", "0.1", "--report")


class Site:
    """A copy of the first run with no scale, to be edited."""

    def __init__(self, first_run, folder, model):
        original, self.views, _ = first_run
        self.ledger = Ledger(shutil.copytree(original / "out", folder / "out"))
        self.survey = Survey(self.ledger, model, SCHEMES["eurocode"], GivenScale())
        self._mapper, self._jobs = Mapper(self.survey), plan([original / "photos"], self.ledger)

    def map(self, change=lambda edits: edits):
        change(MapEdits.of(self.ledger)).keep_in(self.ledger)
        return self._mapper.map(list(self.survey.run(self._jobs)), Workers.here(self.survey.finder))

    def on(self, surface, points):
        to_surface = surface.sheet.surface.photos[0].to_surface
        return mapped(to_surface @ self.views[surface.photos[0].job.title], np.array(points, float))


@pytest.fixture
def site(first_run, tmp_path, model):
    return Site(first_run, tmp_path, model)


def test_photos_in_any_order_join_with_close_seams_and_each_crack_is_counted_once(first_run):
    _, views, (surface,) = first_run
    assert sorted(each["file"] for each in surface["photos"]) == sorted(views)
    assert np.ptp(on_surface(surface, views, [(750, 500), (600, 480)]), axis=0).max() < 1
    zoom = np.linalg.norm(np.subtract(*on_surface(surface, views, RECTANGLE[:2])[0])) / 900
    lengths_px = [crack["length_px"] / zoom for crack in surface["cracks"]]
    assert lengths_px == pytest.approx([LONG.length_px, SHORT.length_px], rel=0.05)
    assert [crack["width_px"]["mean"] / zoom for crack in surface["cracks"]] == pytest.approx([4, 2], abs=0.35)
    long = surface["cracks"][0]
    assert (len(long["branches"]), len(long["tips"]), len(long["seen_in"]) >= 3) == (1, 2, True)
    assert sum(band["length_mm"] for band in surface["bands"]) == pytest.approx(surface["length_mm"], rel=1e-3)
    assert surface["bands"][1] == {
        "from_mm": 0.3,
        "to_mm": None,
        "length_mm": pytest.approx(long["length_mm"], rel=0.03),
    }


def test_the_drawing_lies_on_its_picture_in_millimetres(first_run):
    folder, _, (surface,) = first_run
    space = ezdxf.readfile(folder / "out" / surface["drawing"]).modelspace()
    (image,), picture = space.query("IMAGE"), np.asarray(Image.open(folder / "out" / surface["picture"]).convert("L"))
    assert (image.image_def.dxf.filename, image.dxf.u_pixel.x) == (surface["picture"], pytest.approx(0.1, rel=0.1))
    line = np.array(space.query('LWPOLYLINE[layer=="Over the limit"]').first.get_points("xy")) / image.dxf.u_pixel.x
    assert np.quantile(picture[len(picture) - 1 - line[:, 1].astype(int), line[:, 0].astype(int)], 0.9) < 70


def test_the_tables_and_the_report_count_each_crack_once(first_run):
    folder, _, _ = first_run
    rows = list(csv.DictReader((folder / "out/cracks.csv").open(encoding="utf-8-sig")))
    assert [(row["surface"], row["surface_crack"]) for row in rows] == [("Surface 1", "1"), ("Surface 1", "2")]
    own = json.loads((folder / "out" / rows[0]["photo"]).with_suffix(".json").read_text())["cracks"]
    assert int(rows[0]["crack"]) in [crack["id"] for crack in own]
    first, second, *_ = pages_of((folder / "out/report.pdf").read_bytes())
    assert "2 cracks found on the surface" in first
    assert "Surface 1" in second and "Drawn at 1:" in second


def test_inspect_counts_each_crack_once_too_unless_it_is_told_not_to(first_run, tmp_path):
    out = shutil.copytree(first_run[0] / "out", tmp_path / "out")

    def rows(*options):
        assert main(["inspect", str(first_run[0] / "photos"), "--out", str(out), *options]) == 0
        return len((out / "cracks.csv").read_text().splitlines()) - 1

    assert rows() == 2
    assert rows("--each-photo") >= 5


@pytest.mark.slow
def test_a_cluster_makes_the_same_map(first_run, tmp_path):
    folder, _, surfaces = first_run
    quiet = {"dashboard_address": None, "host": "127.0.0.1", "silence_logs": 50}
    with LocalCluster(n_workers=1, threads_per_worker=1, **quiet) as cluster:
        options = "--mm-per-px", "0.1", "--scheduler", cluster.scheduler_address
        assert surfaces_in(tmp_path, folder / "photos", *options) == surfaces


def test_a_run_goes_on_from_what_the_last_had_matched_and_from_a_damaged_record(first_run, tmp_path, monkeypatch):
    folder, _, surfaces = first_run
    out = shutil.copytree(folder / "out", tmp_path / "out")
    MapEdits(apart=("another photo",)).keep_in(Ledger(out))
    with monkeypatch.context() as patch:
        for name in ("signature_of", "link_between"):
            patch.delattr(arranging, name)
        assert surfaces_in(out, folder / "photos", "--mm-per-px", "0.1") == surfaces
    (out / MAP_CACHE).write_bytes(b"no database" * 500)
    assert surfaces_in(out, folder / "photos", "--mm-per-px", "0.1") == surfaces


def test_like_looking_walls_never_join_though_they_bear_the_same_stamp_and_card(tmp_path):
    for seed in (1, 2):
        wall = lay_masonry(np.random.default_rng(4), bare(seed)[:700, :700], 70, cracked=False)[0]
        wall = cv2.putText(with_card(wall, (60, 60), 0.3), "2027-01-07 No 14", (60, 600), 0, 2, (250, 160, 0), 4)
        save(tmp_path / f"photos/{seed}.jpg", photograph(np.random.default_rng(seed), wall), quality=95)
    assert [len(each["photos"]) for each in surfaces_in(tmp_path / "out", tmp_path / "photos")] == [1, 1]


def test_photos_of_two_visits_do_not_join(tmp_path):
    for year in (2025, 2026):
        tags = gps_tags(1, 2)
        tags.get_ifd(0x8769)[0x9003] = f"{year}:09:14 10:30:00"
        save(tmp_path / f"photos/{year}.jpg", cracked()[:600, :800], exif=tags, quality=95)
    assert len(surfaces_in(tmp_path / "out", tmp_path / "photos")) == 2


@pytest.mark.parametrize(("wider_px", "surfaces"), [(0, 1), (3, 2)])
def test_photos_from_a_fixed_camera_join_only_if_their_cracks_are_alike(tmp_path, wider_px, surfaces):
    for number, crack in enumerate((LONG, part(LONG, 0, 1, wider_px))):
        save(tmp_path / f"photos/{number}.jpg", photograph(np.random.default_rng(number), cracked([crack])[:600, :800]))
    assert len(surfaces_in(tmp_path / "out", tmp_path / "photos")) == surfaces


def test_one_card_scales_and_squares_the_whole_surface_and_every_photo_of_it(tmp_path):
    views = photograph_all(tmp_path / "photos", with_card(cracked(), (60, 660), 0.25), most_tilt=20)
    (surface,) = surfaces_in(tmp_path / "out", tmp_path / "photos")
    corners_mm = on_surface(surface, views, RECTANGLE).mean(axis=0) * surface["mm_per_px"]
    scale = surface["scale"]
    far = scale["uncertainty"] + scale["uncertainty_per_px"] * 1300
    assert np.linalg.norm(corners_mm - np.roll(corners_mm, -1, axis=0), axis=1) == pytest.approx(
        [225, 150] * 2, rel=far
    )
    assert (surface["squared"], scale["source"], scale["uncertainty"] < far < 0.08) == (True, "card", True)
    scales = [json.loads((tmp_path / "out" / name).with_suffix(".json").read_text())["scale"] for name in views]
    assert {each["source"] for each in scales} == {"card", "surface"}
    assert [each["mm_per_px"] for each in scales] == pytest.approx([0.25] * 6, rel=0.2)


def test_a_photo_that_joins_no_other_is_a_surface_and_its_card_squares_it(tmp_path):
    view = tilt(SIZE, 25, 70)
    photo = save(tmp_path / "wall.jpg", seen_through(with_card(cracked(), (1000, 600), 0.25), view), quality=95)
    (surface,) = surfaces_in(tmp_path / "out", photo)
    corners = on_surface(surface, {"wall.jpg": view}, RECTANGLE)[0] * surface["mm_per_px"]
    assert np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1) == pytest.approx([225, 150] * 2, rel=0.02)
    assert surface["length_mm"] == pytest.approx(
        json.loads((tmp_path / "out/wall.json").read_text())["length_mm"], rel=1e-3
    )


@pytest.mark.parametrize(("corners", "lengths_mm", "tolerance"), [(2, [450], 0.06), (4, [450, 300], 0.005)])
def test_a_known_length_or_a_rectangle_scales_the_surface_until_it_is_undone(site, corners, lengths_mm, tolerance):
    (before,) = site.map().joined
    taps = replace(taps_on(before, site.on(before, RECTANGLE[:corners]), 1), lengths_mm=lengths_mm)
    (after,) = site.map(lambda edits: edits.tapped(taps, before.files)).joined
    points_mm = after.sheet.findings.result.scale.place(site.on(after, RECTANGLE))
    assert np.linalg.norm(points_mm - np.roll(points_mm, -1, axis=0), axis=1) == pytest.approx(
        [450, 300] * 2, rel=tolerance
    )
    assert (after.sheet.is_squared, {each.summary.scale_source for each in after.photos}) == (corners == 4, {"surface"})
    (undone,) = site.map(lambda edits: edits.without_those_of(after.files)).joined
    assert {each.summary.mm_per_px for each in undone.photos} == {None}


def test_a_photo_is_taken_out_and_joined_again_by_tie_points_and_the_name_stays(site):
    (whole,) = site.map().joined
    site.map(lambda edits: edits.named(whole.files, "North face"))
    parted = site.map(lambda edits: edits.parted(whole.files[0], whole.files))
    (rest,), (left_out,) = parted.joined, parted.alone
    assert (rest.sheet.name, len(rest.photos), left_out.sha256) == ("North face", 5, whole.files[0])
    alone = Mapper(site.survey).alone(parted, left_out)
    points = np.array([(600, 420), (900, 440), (750, 580)])
    middle = mapped(np.linalg.inv(site.views[left_out.job.title]), np.array([340.0, 310.0]))
    points = np.add(points, ((middle[0] - 750) * 0.5, 0))
    ties = ties_between(rest, alone, site.on(rest, points) + 2, site.on(alone, points))
    (again,) = site.map(lambda edits: edits.tied(ties)).joined
    assert (again.sheet.name, len(again.photos), len(again.sheet.findings.cracks)) == ("North face", 6, 2)


def test_what_is_removed_or_traced_in_one_photo_reaches_the_map(site):
    (before,) = site.map().joined
    sources = before.sheet.surface.joined[2].sources
    done = before.photos[max(sources, key=lambda each: each.crack.length_px).photo]
    inspection, view = site.survey.inspection(done), site.views[done.job.title]
    short = min(inspection.cracks, key=lambda each: np.median(each.branches[0].widths_px))
    traced = Stroke(mapped(view, np.array([(640.0, 620), (860, 620)])), 3, is_crack=True)
    site.survey.edit(done, lambda _: Edits((answer_on(short, inspection.mask, is_crack=False), traced)))
    (after,) = site.map().joined
    assert len(sources) > 1
    assert [round(each.px.length / 100) for each in after.sheet.findings.cracks[1:]] == [2]
    assert after.sheet.findings.cracks[1].crack.is_confirmed


def test_a_review_asks_once_about_a_crack_that_many_photos_show(site):
    surfaces = site.map()
    first, *_ = asked = open_questions(surfaces.done, repeated_questions(surfaces))
    assert len(asked) <= 2 < len(open_questions(surfaces.done))
    inspection = site.survey.inspection(first.done)
    accepted = answered(inspection, first.finding_in(site.survey.findings(first.done)), is_real=True)
    site.survey.edit(first.done, lambda _: Edits(accepted.corrections))
    surfaces = site.map()
    assert len(open_questions(surfaces.done, repeated_questions(surfaces))) == len(asked) - 1


def test_a_photo_keeps_the_maps_number_for_each_piece_of_a_crack():
    assert [crack_name(each, {1: "3", 2: "3", 4: OFF_SURFACE, 5: OFF_SURFACE}) for each in (2, 5)] == ["3", OFF_SURFACE]


def grid_of_links(rng, columns, rows, noise_px=0.3):
    views = [
        tilt((800, 600), rng.uniform(0, 20), rng.uniform(0, 360)) @ similarity((-500 * column, -380 * row))
        for row, column in np.ndindex(rows, columns)
    ]
    links = {}
    for first in range(len(views)):
        for second in [first + 1] * (first % columns < columns - 1) + [first + columns] * (
            first + columns < len(views)
        ):
            middle = np.mean(
                [mapped(np.linalg.inv(views[each]), np.array([400, 300])) for each in (first, second)], axis=0
            )
            points = middle + rng.uniform(-100, 100, (30, 2))
            links[first, second] = Link(
                mapped(views[first], points), mapped(views[second], points) + rng.normal(0, noise_px, (30, 2))
            )
    return [PhotoInfo("", width_px=800, height_px=600)] * len(views), views, links


@settings(max_examples=6)
@given(st.integers(0, 99), st.sampled_from([(40, 1), (12, 4), (2, 1)]))
def test_error_does_not_pile_up_along_a_sweep(seed, shape):
    photos, views, links = grid_of_links(np.random.default_rng(seed), *shape)
    (group,) = layout_of(photos, links).groups
    middles = np.array([mapped(np.linalg.inv(view), np.array([400, 300])) for view in views])
    step = np.array([(0, 0), (10, 0)])
    sizes = [
        np.linalg.norm(np.subtract(*mapped(each @ view, middle + step)))
        for each, view, middle in zip(group.to_plane, views, middles, strict=True)
    ]
    assert (group.seams_px.max() < 1.5, max(sizes) / min(sizes) < 1.25) == (True, True)


def test_a_false_link_is_dropped_and_photos_with_depth_stand_alone():
    photos, _, links = grid_of_links(np.random.default_rng(1), 5, 4)
    (group,) = layout_of(photos, links | {(0, 19): links[0, 1]}).groups
    assert (len(group.photos), group.seams_px.max() < 1.5) == (20, True)
    layout = layout_of(
        photos, {pair: replace(link, flatness=0.3 if 0 in pair else 0.8) for pair, link in links.items()}
    )
    assert (layout.groups[0].photos, 0 in layout.uneven) == (tuple(range(1, 20)), True)
    assert (layout.groups[0].has_depth, group.has_depth) == (True, False)


def test_the_pairs_that_are_matched_grow_with_the_photos_and_not_with_their_square():
    rng, tried = np.random.default_rng(1), []
    descriptors = rng.integers(0, 200, (6100, 128)).astype(np.uint8)

    def match(pairs):
        tried.extend(pairs)
        return [Link(np.zeros((9, 2)), np.zeros((9, 2))) if other - one == 1 else None for one, other in pairs]

    links = find_links([descriptors[60 * n : 60 * n + 100] for n in range(100)], lambda *_: True, match, lambda _: None)
    assert (len(links), len(tried) < 600) == (99, True)


def test_a_photo_in_which_a_crack_is_plainly_wider_is_not_hidden_by_a_narrower_one(tmp_path):
    for name, wider_px, box in (("a", -2, np.s_[:700, 400:1400]), ("b", 2, np.s_[40:740, 100:1100])):
        save(tmp_path / f"photos/{name}.jpg", cracked([part(LONG, 0.45, 0.7, wider_px)])[box], quality=95)
    (surface,) = surfaces_in(tmp_path / "out", tmp_path / "photos")
    wider = json.loads((tmp_path / "out/b.json").read_text())["cracks"][0]
    assert surface["cracks"][0]["width_px"]["max"] == pytest.approx(wider["width_px"]["max"], abs=0.3)


def test_scales_that_disagree_leave_an_uncertainty_that_covers_both():
    photo = PhotoInfo("", width_px=1000, height_px=800)
    results = [
        SimpleNamespace(photo=photo, scale=Scale("points", np.diag([each, each, 1]), 0.005, (500, 400)))
        for each in (0.1, 0.085)
    ]
    scale = plane_of(results, np.array([similarity((0, 0)), similarity((0, 0))]), np.zeros(2), []).scale
    assert all(abs(each / scale.mm_per_px - 1) <= scale.uncertainty + 0.005 for each in (0.1, 0.085))


def test_photos_that_have_the_names_of_a_maps_files_keep_their_results(tmp_path):
    for name, photo in zip(("map", "surface-1"), photograph_all(tmp_path, cracked(), 2, 1), strict=True):
        (tmp_path / photo).rename(tmp_path / f"{name}.jpg")
    for _ in range(2):
        (surface,) = surfaces_in(tmp_path, tmp_path, "--mm-per-px", 0.1, "--dxf")
        assert sorted(each["file"] for each in surface["photos"]) == ["map.jpg", "surface-1.jpg"]
    assert ezdxf.readfile(tmp_path / surface["drawing"]).modelspace().query("IMAGE")
    assert json.loads((tmp_path / "map.jpg.json").read_text())["cracks"]


def test_matches_that_lie_exactly_in_one_plane_are_flat():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        first = rng.uniform(0, 800, (30, 2)).astype(np.float32)
        second = first + np.float32([480, 0])
        second[:2] = rng.uniform(0, 800, (2, 2))
        assert _flatness(first, second, similarity((480, 0))) == 1
