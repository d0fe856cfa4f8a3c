import json
from dataclasses import replace
from datetime import datetime

import cv2
import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from hairline.cli.main import main
from hairline.core.errors import HairlineError
from hairline.geometry.homography import mapped
from hairline.grading.findings import findings_of
from hairline.grading.schemes import SCHEMES
from hairline.inspection.corrections import Region, Sensitivity, Stroke, answer_on
from hairline.library import bin, lists, places, saving
from hairline.library.entries import letter, past_of
from hairline.library.library import Library
from hairline.library.results import stored_inspection
from hairline.library.trends import events, trends
from hairline.library.wording import trend_words, visit_words
from hairline.presentation.exports.records import inspection_json
from hairline.presentation.wording import crack_name
from hairline_training.data.scenes import even_stroke, parted, with_card
from tests.visits import LOWER, UPPER, file_of, keep, part, surface, viewpoint, visit
from tests.walls import pages_of, save

pytestmark = pytest.mark.slow


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "Bücherei ?#%")


def history(library, title="Mill bridge/Pier 2"):
    with library.reading() as store:
        return lists.visits(store, lists.spot_called(store, title).id)


def titles(library, search=""):
    with library.reading() as store:
        return [spot.title for spot in lists.spots(store, search)]


def test_a_stored_inspection_comes_back_whole_and_can_be_corrected_further(library):
    bare = visit([UPPER, LOWER], then=lambda scene: with_card(scene, (480, 380), 0.4))
    bare = bare.with_scale(bare.own_scale)
    line = np.array([(50.0, 50), (200, 60)])
    corrections = [
        Sensitivity(0.25),
        answer_on(bare.cracks[1], bare.mask, is_crack=False),
        Stroke(line, 3, True),
        Region(line * (3, 0) + [(-140, 0), (0, 500)]),
    ]
    inspection = bare.with_corrections(corrections)
    with library.reading() as store:
        assert lists.spots(store) == []
    assert not library.folder.exists()
    saved = keep(library, inspection)
    with library.reading() as store:
        back = stored_inspection(store, saved.id)
    first, second = (inspection_json(findings_of(each, SCHEMES["eurocode"])) for each in (inspection, back))
    assert first == second
    assert back.scale.source == "card"
    assert np.array_equal(back.with_corrections(back.corrections).mask, inspection.mask)
    assert np.array_equal(back.with_corrections(()).mask, bare.mask)
    assert [path.read_bytes() for path in library.folder.glob("photos/*.png")] == [file_of(inspection)]


def test_cracks_keep_their_names_when_their_order_changes_or_one_is_missed(library):
    keep(library, visit([part(UPPER, 0, 0.4), LOWER]), 2020)
    keep(library, visit([UPPER, LOWER], viewpoint(10, 0.9), found=[UPPER]), 2021)
    keep(library, visit([UPPER, LOWER], viewpoint(-8, 0.8, 10)), 2022)
    first, second, third = history(library)
    assert (first.letters, second.letters, third.letters) == ({1: "A", 2: "B"}, {1: "B"}, {1: "B", 2: "A"})
    assert visit_words(second, [first], "mm").startswith("Active since 2020-06-01. Crack B is")
    assert third.comparison.verdict == "dormant"
    assert [letter(each) for each in (26, 27, 703)] == ["Z", "AA", "AAA"]


def test_a_join_counts_only_the_gap_and_pieces_count_nothing(library):
    left, right = part(UPPER, 0, 0.45), part(UPPER, 0.65, 1)
    keep(library, visit([left, right]), 2020)
    keep(library, visit([UPPER], viewpoint(7)), 2021)
    keep(library, visit([UPPER], viewpoint(-5), found=[part(UPPER, 0, 0.15), part(UPPER, 0.3, 1)]), 2022)
    first, joined, broken = visits = history(library)
    assert events(joined, first) == ["Crack A now runs into B."]
    assert events(broken, joined) == ["Crack A was found in 2 pieces."]
    names = [[crack_name(crack.id, each.letters) for crack in each.result.cracks] for each in visits]
    assert list(map(sorted, names)) == [["A", "B"], ["A"], ["A1", "A2"]]
    (trend,) = trends(visits)
    assert np.diff(trend.length.sizes) == pytest.approx([UPPER.length_px - left.length_px - right.length_px, 0], abs=15)


def test_the_rate_per_year_needs_one_scale_and_no_steady_viewpoint(library):
    for year, view in enumerate((viewpoint(5, 0.8), viewpoint(-9, 1.0, 12), viewpoint(0, 0.9))):
        grown, wall = part(UPPER, 0, 0.6 + 0.2 * year, wider_px=year), parted(surface(), UPPER.points, year)
        keep(library, visit([grown, LOWER], view, wall, mm_per_px=None if year else 0.125), 2020 + year)
    growing, steady = trends(history(library))
    assert growing.width.per_year == pytest.approx(0.1, rel=0.25)
    assert growing.length.per_year == pytest.approx(0.02 * UPPER.length_px, rel=0.12)
    assert trend_words(growing, "mm")[1].endswith("mm a year")
    assert visit_words(history(library)[2], [], "mm").endswith("mm wider.")
    assert "steady" in trend_words(steady, "mm")[0]


def test_creep_too_slow_for_any_two_visits_adds_up(library):
    for year in range(3):
        keep(library, visit([part(UPPER, 0, 0.7 + 0.035 * year)], viewpoint(4 * year)), 2020 + year)
    first, second, third = history(library)
    assert (second.comparison.verdict, third.comparison.verdict, third.past_id) == ("dormant", "active", first.id)


def test_an_older_photo_takes_its_place_and_a_stray_one_does_not_cut_the_history(library):
    keep(library, visit([UPPER, LOWER]), 2022)
    keep(library, visit([LOWER], wall=surface(2)), 2021)
    keep(library, visit([LOWER], viewpoint(9)), 2020)
    oldest, stray, latest = visits = history(library)
    assert (stray.comparison.verdict, latest.comparison.verdict, past_of(latest, visits)) == (
        "inconclusive",
        "active",
        oldest,
    )
    assert oldest.letters[1] == latest.letters[2]
    with library.writing() as store:
        saving.set_remarks(store, oldest.id, replace(oldest.remarks, taken_at=datetime(2023, 1, 1)))
    assert [crack.kind for crack in history(library)[-1].comparison.cracks] == ["unchanged", "no longer seen"]


def covered(scene):
    return cv2.rectangle(scene.copy(), (60, 100), (680, 280), (230, 230, 225), cv2.FILLED)


def test_growth_behind_an_obstruction_shows_at_the_next_clear_visit(library):
    keep(library, visit([part(UPPER, 0, 0.5)]), 2020)
    keep(library, visit([], viewpoint(4), then=covered), 2021)
    keep(library, visit([UPPER], viewpoint(-4)), 2022)
    assert [each.comparison.verdict for each in history(library)[1:]] == ["inconclusive", "active"]
    (trend,) = trends(history(library))
    assert [date.year for date in trend.dates] == [2020, 2022]
    assert trend.length.sizes == pytest.approx((UPPER.length_px / 2, UPPER.length_px), abs=20)


def test_growth_that_one_mask_missed_reaches_the_chart_with_the_next(library):
    keep(library, visit([part(UPPER, 0, 0.5), part(LOWER, 0, 0.5)]), 2020)
    keep(library, visit([UPPER, LOWER], viewpoint(4), found=[part(UPPER, 0, 0.5), LOWER]), 2021)
    keep(library, visit([UPPER, LOWER], viewpoint(-4)), 2022)
    lengths = next(trend for trend in trends(history(library)) if trend.name == "A").length.sizes
    assert lengths[2] - lengths[0] == pytest.approx(UPPER.length_px / 2, abs=20)


def test_a_close_up_on_the_same_day_neither_calms_a_spot_nor_shrinks_its_cracks(library):
    wide = part(LOWER, 0, 1, 4)
    keep(library, visit([part(UPPER, 0, 0.5), wide], mm_per_px=0.1), 2020)
    keep(library, visit([UPPER, wide], viewpoint(3)), 2021)
    keep(library, visit([UPPER, wide], np.array([[2, 0, -500], [0, 2, -100], [0, 0, 1.0]])), 2021)
    assert history(library)[-1].comparison.verdict == "dormant"
    with library.reading() as store:
        (spot,) = lists.spots(store)
    assert (spot.verdict, spot.widest_mm) == ("active", pytest.approx(0.6, abs=0.1))
    assert trends(history(library))[1].length.sizes[-1] == pytest.approx(UPPER.length_px / 10, rel=0.1)


def test_tapped_points_link_two_visits_and_outlast_a_new_result(library):
    plain, view = np.full_like(surface(), 170), viewpoint(12, 0.9)
    short, long = (even_stroke([(100, 270), (end, 270)], 3) for end in (450, 600))
    past, current = keep(library, visit([short], view, plain)), keep(library, visit([long], wall=plain), 2021)
    assert (current.comparison.verdict, current.letters) == ("inconclusive", {1: "B"})
    points = np.array([(100.0, 270), (450, 270), (300, 80)])
    with library.writing() as store:
        saving.keep_tie_points(store, past.id, current.id, (mapped(view, points), points))
    assert (history(library)[1].comparison.verdict, history(library)[1].letters) == ("active", {1: "A"})
    again = keep(library, visit([long], wall=plain, mm_per_px=0.1), 2021)
    assert (again.comparison.verdict, again.letters) == ("active", {1: "A"})


def test_active_spots_come_first_then_the_widest_and_text_stays_text(library):
    awkward = "x'); DROP TABLE spots; -- 100%_"
    keep(library, visit([LOWER], mm_per_px=0.05), spot="Fine", notes="Rost am GELÄNDER")
    keep(library, visit([LOWER], mm_per_px=0.5), spot=awkward, tags=("Leakage",))
    keep(library, visit([LOWER]), spot="Growing")
    keep(library, visit([LOWER, UPPER], viewpoint(5)), 2021, " mill  BRIDGE", "growing")
    assert titles(library) == [f"Mill bridge/{name}" for name in ("Growing", awkward, "Fine")]
    assert titles(library, "gela\u0308nder mill") == ["Mill bridge/Fine"]
    assert titles(library, "%") == titles(library, "leak") == [f"Mill bridge/{awkward}"]


def test_spots_and_visits_are_renamed_and_moved(library):
    first, second = keep(library, visit([UPPER])), keep(library, visit([UPPER, LOWER], viewpoint(5)), 2021, spot="Oops")
    with library.writing() as store:
        saving.move_visit(store, second.id, first.spot_id)
        places.change_spot(store, first.spot_id, "Weir", "Wall 1/2", "Abutment", "East")
        places.rename_structure(store, places.ensure_structure(store, "Weir"), "Old weir")
    assert titles(library, "old abutment") == ["Old weir/Wall 1/2"]
    assert history(library, "old weir/wall 1/2")[1].comparison.verdict == "active"
    with pytest.raises(HairlineError, match="already has a spot"), library.writing() as store:
        places.change_spot(store, first.spot_id, "Mill bridge", "OOPS", "", "")


def test_a_deletion_is_undone_and_only_emptying_the_bin_removes_photos(library):
    first, second = keep(library, visit([UPPER])), keep(library, visit([UPPER, LOWER], viewpoint(5)), 2021)
    with library.writing() as store:
        bin.delete(store, "visits", first.id)
        assert lists.spot(store, first.spot_id).verdict is None
        bin.delete(store, "structures", lists.spot(store, first.spot_id).structure_id)
    keep(library, visit([LOWER]))
    with library.writing() as store:
        assert [each.table for each in bin.contents(store)] == ["structures", "visits"]
        bin.restore(store, "visits", first.id)
    assert history(library, "Mill bridge (2)/Pier 2") == [first, second]
    with library.writing() as store:
        bin.delete(store, "spots", first.spot_id)
        bin.empty(store)
    assert [path.read_bytes() for path in library.folder.glob("photos/*.png")] == [file_of(visit([LOWER]))]


def test_the_commands_save_compare_and_print_the_history(library, tmp_path, capsys):
    def run(*arguments):
        status = main([*map(str, arguments), "--library", str(library.folder)])
        return status, capsys.readouterr()

    def inspect(photo, *options):
        return run("inspect", photo, "--out", tmp_path / "out", "--spot", "Brücke/Pfeiler 2", *options)[1].out

    exif = Image.Exif()
    exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = "2021:02:03 04:05:06"
    exif.get_ifd(IFD.GPSInfo).update(
        {
            GPS.GPSLatitude: (33, 30, 0),
            GPS.GPSLatitudeRef: "S",
            GPS.GPSLongitude: (70, 15, 36),
            GPS.GPSLongitudeRef: "W",
        }
    )
    later = save(tmp_path / "later.jpg", visit([UPPER, LOWER], viewpoint(6)).photo.pixels, exif=exif, quality=95)
    earlier = save(tmp_path / "earlier.png", visit([UPPER]).photo.pixels)
    assert "The first visit" in inspect(earlier, "--date", "1.7.2020", "--temperature-c", "21")
    assert "Active since 2020-07-01. Crack B is new" in inspect(later, "--temperature-c=-3,5", "--gauge-mm", "0,3")
    assert "Already in" in inspect(later, "--notes", "=1+1")
    assert "Given this scale" in inspect(later, "--mm-per-px", "0.1")

    first, second = json.loads(run("history", "brücke/pfeiler 2", "--json")[1].out)
    written = json.loads((tmp_path / "out/later.json").read_text())
    assert [crack | {"name": "", "joins": []} for crack in written["cracks"]] == [
        crack | {"name": ""} for crack in second["cracks"]
    ]
    assert (first["photo"]["file"], first["comparison"], second["comparison"]["verdict"]) == (
        "earlier.png",
        None,
        "active",
    )
    assert second["visit"]["place"] == pytest.approx({"latitude": -33.5, "longitude": -70.26})
    assert [second["visit"][key] for key in ("taken_at", "gauge_mm", "notes")] == ["2021-02-03T04:05:06", 0.3, "=1+1"]
    assert "24.5 °C colder" in run("history", "Brücke/Pfeiler 2")[1].out
    assert run("library", "list")[1].out.startswith("Brücke/Pfeiler 2: active, widest 0.")
    status, printed = run("history", "Brücke/Pfeiler 3")
    assert (status, "no spot 'Brücke/Pfeiler 3'" in printed.err) == (2, True)


def test_a_crack_that_creeps_stays_active_between_the_visits_that_can_show_it(library):
    verdicts = []
    for year, share in enumerate([0.6, 0.62, 0.64, 0.66, 0.68, 0.7, 0.72, 0.74, 0.76, 0.78, *[0.78] * 10], start=2000):
        last = keep(library, visit([part(UPPER, 0, share)], light=1 - (year - 2000) / 200, mm_per_px=0.1), year)
        with library.reading() as store:
            verdicts.append(lists.spot(store, last.spot_id).verdict)
    assert set(verdicts[verdicts.index("active") : 10]) == {"active"}
    assert (verdicts.index("active") < 6, verdicts[-1]) == (True, "dormant")


def test_photos_of_different_places_under_one_spot_hide_no_crack(library, tmp_path):
    for seed, wider_px in ((2, 0), (3, 6), (4, 0)):
        last = keep(library, visit([part(UPPER, 0, 1, wider_px)], wall=surface(seed), mm_per_px=0.1))
    with library.reading() as store:
        assert lists.spot(store, last.spot_id).widest_mm == pytest.approx(0.85, abs=0.05)
    report = tmp_path / "report.pdf"
    assert main(["library", "report", "Mill bridge", "--out", str(report), "--library", str(library.folder)]) == 0
    assert "The widest is 0.8" in pages_of(report)[0].replace("\xa0", " ")


def test_a_new_mask_for_a_visit_keeps_its_scale_and_notes_but_not_its_check(library, tmp_path):
    first = visit([UPPER, LOWER], mm_per_px=0.1)
    spot_id = keep(library, first, notes="By the drain", gauge_mm=0.3, is_checked=True).spot_id
    (tmp_path / "wall.png").write_bytes(file_of(first))
    mask = save(tmp_path / "mask.png", visit([UPPER]).mask)
    options = ["--out", str(tmp_path / "out"), "--spot", "Mill bridge/Pier 2", "--library", str(library.folder)]
    assert main(["inspect", str(tmp_path / "wall.png"), "--mask", str(mask), *options]) == 0
    with library.reading() as store:
        (again,) = lists.visits(store, spot_id)
        assert bin.would_displace(store, "visits", bin.contents(store)[0].id)
    assert (len(again.result.cracks), again.mm_per_px) == (1, pytest.approx(0.1))
    assert (again.remarks.notes, again.remarks.gauge_mm, again.remarks.is_checked) == ("By the drain", 0.3, False)


def test_a_typo_in_a_spots_structure_does_not_cost_its_pin(library):
    spot_id = keep(library, visit([UPPER])).spot_id
    with library.writing() as store:
        places.set_pin(store, spot_id, 10, 20)
    with pytest.raises(places.PinnedError), library.writing() as store:
        places.change_spot(store, spot_id, "Mill brigde", "Pier 2", "", "")
    with library.reading() as store:
        assert (lists.spot(store, spot_id).pin, len(lists.structures(store))) == ((10, 20), 1)
