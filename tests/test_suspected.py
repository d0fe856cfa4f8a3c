import csv
import io
import json
from datetime import datetime

import cv2
import ezdxf
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hairline.change.pair import compare
from hairline.cli.main import main
from hairline.detection.confidence import Calibration, evidence_along
from hairline.detection.model import load_model
from hairline.grading.findings import findings_of
from hairline.grading.schemes import SCHEMES
from hairline.imaging.encoding import as_png
from hairline.imaging.photo import Photo
from hairline.imaging.resampling import Pyramid
from hairline.inspection.corrections import Region, Sensitivity, Stroke, answer_on
from hairline.inspection.pipeline import inspect
from hairline.library import lists
from hairline.library.entries import Remarks
from hairline.library.library import Library
from hairline.library.places import ensure_spot
from hairline.library.results import stored_inspection
from hairline.library.saving import save_visit
from hairline.library.wording import remark_words, spot_words
from hairline.measurement.defects import CRACK
from hairline.measurement.scale import GivenScale, typed_scale
from hairline.presentation.change_wording import verdict_words
from hairline.presentation.drawing.painter import Painter
from hairline.presentation.drawing.view import View
from hairline.presentation.exports.records import inspection_json
from hairline.presentation.wording import Units, answer
from hairline.survey.data_set import export_data_set
from hairline.survey.edits import Edits
from hairline.survey.jobs import plan
from hairline.survey.ledger import Ledger
from hairline.survey.review import answered, open_questions
from hairline.survey.survey import Survey
from hairline_training.data.folders import find_labelled
from hairline_training.data.rendering import Stroke as Rendered
from tests.doubts import FINE, LONG, SIZE, WIDE, doubted_wall, save_doubting_model
from tests.walls import pages_of, save, share_found

EUROCODE = SCHEMES["eurocode"]


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    return save_doubting_model(tmp_path_factory.mktemp("model") / "doubting.onnx")


@pytest.fixture(scope="module")
def doubting(model_file):
    return load_model(str(model_file))


@pytest.fixture(scope="module")
def doubted(doubting):
    return inspect(Photo("wall.png", doubted_wall()), doubting).with_scale(typed_scale(0.1))


def words(inspection):
    return answer(findings_of(inspection, EUROCODE), Units("mm"))


def answering(inspection, stroke, is_crack):
    crack = min(
        inspection.cracks + inspection.suspected, key=lambda each: np.abs(each.points - stroke.points[90]).sum(1).min()
    )
    return inspection.with_corrections([*inspection.corrections, answer_on(crack, inspection.mask, is_crack=is_crack)])


def test_a_suspected_crack_is_in_the_answer_and_in_no_total_grade_or_mask(doubted):
    record = json.loads(inspection_json(findings_of(doubted, EUROCODE)))
    (crack,), suspected = record["cracks"], record["suspected"]
    assert (record["length_px"], crack["grade"]) == (crack["length_px"], "Within the limit")
    assert [(each["id"], each["grade"], set(each)) for each in suspected] == [
        (n, "Suspected", set(crack)) for n in (2, 3)
    ]
    assert max(each["confidence"] for each in suspected) < 0.5 < crack["confidence"] < 1
    assert [share_found(each, doubted.mask) > 0.9 for each in (LONG, WIDE, FINE)] == [True, False, False]
    assert not doubted.mask[300:].any()
    assert words(doubted).startswith("1 crack, ")
    assert words(doubted)[:-4].endswith("within the 0.30 mm limit. 2 more to check, up to 0.7")


def test_there_is_no_all_clear_beside_a_suspected_crack(doubted):
    assert words(answering(doubted, LONG, False)).startswith("2 suspected cracks to check, up to 0.7")


def test_a_suspected_crack_is_drawn_dashed_on_the_overlay_and_beside_the_mask(doubted):
    painter = Painter(Pyramid(doubted.photo.pixels), findings_of(doubted, EUROCODE), Units("mm"))
    for picture in (painter.overlay(View.whole(*SIZE)), painter.mask(View.whole(*SIZE), doubted.mask)):
        dashes = cv2.inRange(picture[400:, :450], np.subtract(CRACK.colour, 60), np.add(CRACK.colour, 60))
        assert cv2.connectedComponents(dashes)[0] > 15


def test_accepting_counts_it_rejecting_drops_it_and_undo_brings_the_doubt_back(doubted):
    accepted = answering(doubted, WIDE, True)
    assert words(accepted).startswith("2 cracks")
    assert "over the 0.30 mm limit. 1 more to check" in words(accepted)
    assert {crack.seed: crack.id for crack in accepted.defects} == {crack.seed: crack.id for crack in doubted.defects}
    assert (accepted.cracks[1].confidence, share_found(WIDE, accepted.mask) > 0.9) == (1, True)
    both = answering(accepted, FINE, False)
    assert (len(both.cracks), both.suspected) == (2, ())
    undone = both.with_corrections([])
    assert (words(undone), np.array_equal(undone.mask, doubted.mask)) == (words(doubted), True)
    assert [each.confidence for each in undone.suspected] == pytest.approx(
        [each.confidence for each in doubted.suspected]
    )


def test_answers_hold_at_any_sensitivity_and_the_highest_counts_everything(doubted):
    assert doubted.with_corrections([Sensitivity(1)]).suspected == ()
    given_answers = answering(answering(doubted, WIDE, True), FINE, False).corrections
    for level in (-1, 1):
        mask = doubted.with_corrections([*given_answers, Sensitivity(level)]).mask
        assert (share_found(WIDE, mask) > 0.9, share_found(FINE, mask) < 0.1) == (True, True)


def test_tracing_confirms_a_suspected_crack_and_a_region_leaves_one_out(doubted):
    traced = doubted.with_corrections([Stroke(WIDE.points[40:120], 3, is_crack=True)])
    assert (len(traced.cracks), len(traced.suspected), share_found(WIDE, traced.mask) > 0.9) == (2, 1, True)
    assert (
        len(doubted.with_corrections([Region(np.array([(0, 0), (450, 700)]))]).found_mask()[300:, 450:].nonzero()[0])
        == 0
    )


def test_a_given_mask_is_the_inspectors_word(doubted):
    given_mask = inspect(doubted.photo, doubted.found_mask())
    assert ([each.confidence for each in given_mask.cracks], given_mask.suspected) == ([1, 1, 1], ())


@given(level=st.integers(80, 250), tail=st.integers(0, 70))
def test_with_no_calibration_confidence_is_the_mean_probability_and_a_faint_tail_takes_nothing(level, tail):
    probability = np.zeros((20, 400), np.uint8)
    probability[10, :200], probability[10, 200:] = level, tail
    points = np.column_stack([np.arange(0, 400, 2), np.full(200, 11)])
    assert Calibration().confidence(evidence_along(probability, points, 400, 0.3)) == pytest.approx(level / 255)


def test_the_library_keeps_suspected_cracks_and_says_so(doubted, tmp_path):
    only_doubts = answering(doubted, LONG, False)
    with Library(tmp_path).writing() as store:
        spot_id, original = ensure_spot(store, "Bridge", "Pier"), as_png(doubted.photo.pixels)
        visit = save_visit(store, spot_id, only_doubts, EUROCODE, original, Remarks(datetime(2026, 1, 1)))
        assert remark_words(visit, "mm").startswith("2 suspected cracks to check, up to 0.7")
        assert "2 to check" in spot_words(lists.spot(store, spot_id), "mm")
        assert words(answering(stored_inspection(store, visit.id), WIDE, True)) == words(
            answering(only_doubts, WIDE, True)
        )


def test_a_suspected_crack_that_has_grown_is_never_called_dormant(doubting):
    def verdict(*pair):
        past, current = (inspect(Photo("", doubted_wall([each])), doubting) for each in pair)
        assert (past.cracks, current.cracks) == ((), ())
        return verdict_words(compare(past, current).comparison, "mm")

    assert verdict(FINE, FINE) == "Dormant. No crack is counted, and no suspected one has grown."
    shorter = Rendered(FINE.points[:150], FINE.widths_px[:150])
    assert verdict(shorter, FINE).startswith("Inconclusive. A suspected crack seems to have grown.")


@pytest.fixture
def surveyed(tmp_path, model_file):
    for name, strokes in {"all": (LONG, WIDE, FINE), "fine": (FINE,), "sound": ()}.items():
        save(tmp_path / "photos" / f"{name}.png", doubted_wall(strokes))
    options = ["--model", str(model_file), "--mm-per-px", "0.1", "--report", "--dxf"]
    assert main(["inspect", str(tmp_path / "photos"), "--out", str(tmp_path / "out"), *options]) == 0
    return tmp_path / "out"


def opened(out, model):
    ledger = Ledger(out)
    survey = Survey(ledger, model, EUROCODE, GivenScale(0.1))
    return survey, {each.job.title: each for each in survey.run(plan([out.parent / "photos"], ledger))}


def test_a_surveys_tables_report_and_drawing_show_what_is_suspected(surveyed):
    rows = {row["photo"]: row for row in csv.DictReader(io.StringIO((surveyed / "photos.csv").read_text("utf-8-sig")))}
    assert [(name, row["standing"], row["cracks"], row["suspected"]) for name, row in rows.items()] == [
        ("all.png", "Within the limit", "1", "2"),
        ("fine.png", "Only suspected cracks", "0", "1"),
        ("sound.png", "No cracks", "0", "0"),
    ]
    assert len((surveyed / "cracks.csv").read_text().splitlines()) == 2
    first, *rest = pages_of(surveyed / "report.pdf")
    assert "1 crack found in 1 of 3 photos" in first
    assert "3 suspected cracks are still to be checked, up to 0.7" in first.replace("\xa0", " ")
    assert "would worsen the grade of 1 photo" in first
    assert " ".join(rest).count("Suspected: not counted") == 3
    assert "no crack was found sound.png Method" in " ".join(rest)
    drawing = ezdxf.readfile(surveyed / "fine.dxf")
    assert {line.dxf.layer for line in drawing.modelspace().query("LWPOLYLINE")} == {"Photo", "Suspected"}


def keep_answer(survey, asked, is_crack):
    finding = asked.finding_in(survey.findings(asked.done))
    inspection = answered(survey.inspection(asked.done), finding, is_real=is_crack)
    survey.edit(asked.done, lambda _: Edits(inspection.corrections))
    return survey.update(asked.done.job)


def test_a_review_asks_first_what_would_change_a_grade_and_both_answers_are_trained_on(surveyed, doubting, tmp_path):
    survey, photos = opened(surveyed, doubting)
    first, *rest = open_questions(list(photos.values()))
    assert (first.done.job.title, first.question.decides_grade, round(first.question.width, 1)) == (
        "all.png",
        True,
        0.7,
    )
    assert [each.question.is_suspected for each in rest] == [True, True, False]
    assert keep_answer(survey, first, True).summary.status == "Over the limit"
    assert keep_answer(survey, *open_questions([photos["fine.png"]]), False).summary.status == "No cracks"

    assert export_data_set(Library(tmp_path / "none"), [surveyed], tmp_path / "set") == {"train": 1, "val": 1}
    labels = [(each.read()[1], each) for split in ("train", "val") for each in find_labelled([tmp_path / "set"], split)]
    (rejected, sound), (accepted, cracked) = sorted(labels, key=lambda pair: pair[0].sum())
    assert (rejected.any(), sound.unknown) == (False, None)
    assert [share_found(each, accepted) > 0.9 for each in (LONG, WIDE, FINE)] == [True, True, False]
    assert [share_found(each, cracked.read_with_unknown()[2]) > 0.9 for each in (WIDE, FINE)] == [False, True]


def test_what_was_checked_or_corrected_keeps_its_cracks_under_a_newer_edition_of_the_model(
    surveyed, doubting, tmp_path
):
    survey, photos = opened(surveyed, doubting)
    keep_answer(survey, open_questions([photos["all.png"]])[0], True)
    survey.edit(photos["fine.png"], lambda edits: edits, is_checked=True)
    before = opened(surveyed, doubting)[1]

    newer = load_model(str(save_doubting_model(tmp_path / "newer" / "doubting.onnx", "A newer edition")))
    survey, after = opened(surveyed, newer)
    assert [(each.is_new, each.is_checked) for each in after.values()] == [(False, False), (False, True), (True, False)]
    assert [each.summary for each in after.values()] == [each.summary for each in before.values()]
    assert words(survey.inspection(after["all.png"])) == before["all.png"].summary.words
    survey.detect_anew(after["fine.png"].job)
    anew = survey.update(after["fine.png"].job)
    assert (anew.is_new, anew.is_checked) == (True, False)
