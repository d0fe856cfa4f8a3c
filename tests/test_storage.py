"""The one serialiser, and the store's migrations."""

import json
import re
import sqlite3
import zlib
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hairline.core.errors import DamagedError, DiskError
from hairline.grading.findings import findings_of
from hairline.grading.schemes import SCHEMES
from hairline.inspection.corrections import Region, Sensitivity, Stroke, answer_on
from hairline.inspection.pipeline import inspect
from hairline.inspection.result import Result
from hairline.inspection.serialiser import packed, result_from, result_values, unpacked
from hairline.measurement.defects import KINDS, Area
from hairline.measurement.scale import typed_scale
from hairline.presentation.exports.pictures import overlay_picture
from hairline.presentation.exports.records import inspection_json
from hairline.presentation.wording import Units, defect_name
from hairline.storage.database import Database, Schema
from hairline.storage.results import StoredInspection, result_of
from hairline_training.data.scenes import with_card
from tests.visits import LOWER, UPPER, visit

SQUARE = np.array([[(100, 300)], [(200, 300)], [(200, 350)], [(100, 350)]], np.int32)


@pytest.fixture(scope="module")
def full():
    """With a card, every kind of correction, a retired number, and a counted and a suspected area."""
    bare = visit([UPPER, LOWER], then=lambda scene: with_card(scene, (480, 380), 0.4))
    line = np.array([(50.0, 50), (200, 60)])
    corrections = [
        Sensitivity(0.25),
        Stroke(line, 3, True),
        Stroke(line + 2, 1, False),
        Region(line * (3, 0) + [(-140, 0), (0, 500)]),
    ]
    corrections += [answer_on(crack, bare.mask, is_crack=crack.id == 1) for crack in bare.cracks]
    areas = (
        Area(kind=KINDS["spalling"], id=3, is_confirmed=True, outlines=(SQUARE, SQUARE // 10 + (120, 290))),
        Area(kind=KINDS["rust"], id=4, model_confidence=0.4, is_suspected=True, outlines=(SQUARE + 120,)),
    )
    return replace(bare, scale=bare.own_scale, detection=replace(bare.detection, areas=areas)).with_corrections(
        corrections
    )


def test_a_result_comes_back_whole_and_names_no_class(full):
    stored = packed(result_values(full))
    back = result_from(unpacked(stored))
    assert (type(back), packed(result_values(back)), back.retired) == (Result, stored, full.retired)
    assert inspection_json(findings_of(back, SCHEMES["aashto"])) == inspection_json(
        findings_of(full, SCHEMES["aashto"])
    )
    assert not re.search(rb'"([A-Z][a-z]+){1,2}"', zlib.decompress(stored))


def test_areas_are_exported_and_drawn_by_their_kind_and_leave_the_cracks_alone(full):
    findings = findings_of(full.with_scale(typed_scale(0.5)), SCHEMES["eurocode"])
    record = json.loads(inspection_json(findings))
    (spall,), (rust,) = record["defects"], record["suspected_defects"]
    assert [spall[key] for key in ("kind", "confidence", "area_px2", "area_mm2")] == ["spalling", 1, 4950, 1237.5]
    assert (rust["kind"], rust["outline"][0], defect_name(full.areas[1])) == (
        "rust",
        [220, 420],
        "Suspected rust stain 4",
    )
    assert [crack["id"] for crack in record["cracks"]] == [1, 3]
    assert tuple(overlay_picture(full.photo, findings, Units("mm"))[300, 170]) == KINDS["spalling"].colour


@given(st.data())
def test_damaged_bytes_are_a_clear_error_and_never_another_result(full, data):
    stored = bytearray(packed(result_values(replace(full, defects=full.areas))))
    stored[data.draw(st.integers(2, len(stored) - 1))] ^= data.draw(st.integers(1, 255))
    with pytest.raises(DamagedError):
        result_of(bytes(stored[: data.draw(st.integers(0, len(stored)))]))


def test_a_stored_inspection_keeps_its_sensitivity_and_its_undo(model):
    found = inspect(visit([UPPER, LOWER]).photo, model)
    rejected = found.corrected_by(answer_on(found.cracks[0], found.mask, is_crack=False))
    back = StoredInspection.of(rejected, 100).inspection(found.photo)
    for corrections in ([], [Sensitivity(1)], [Sensitivity(-1)]):
        assert np.array_equal(back.with_corrections(corrections).mask, found.with_corrections(corrections).mask)
    assert [crack.id for crack in back.with_corrections([]).cracks] == [1, 2]


def add_column(name):
    return lambda store: store.rows(f"ALTER TABLE notes ADD COLUMN {name} DEFAULT 7")


@pytest.fixture
def old_file(tmp_path):
    with Database(tmp_path / "file", Schema("store", 5, ("CREATE TABLE notes (a)",), ())).writing() as store:
        store.insert("notes", {"a": 1})
    return tmp_path / "file"


def test_a_file_goes_through_every_migration_once(old_file):
    database = Database(old_file, Schema("store", 5, (), (add_column("b"), add_column("c"))))
    for _ in range(2):
        with database.reading() as store:
            assert tuple(store.row("SELECT *, (SELECT * FROM pragma_user_version) FROM notes")) == (1, 7, 7, 3)


def test_a_migration_that_fails_leaves_the_file_as_it_was(old_file):
    before = old_file.read_bytes()
    with pytest.raises(DiskError), Database(old_file, Schema("store", 5, (), (add_column("b"),) * 2)).reading():
        pass
    assert old_file.read_bytes() == before


def test_an_old_file_that_cannot_be_written_is_read_from_a_migrated_copy(old_file, monkeypatch):
    before, connect = old_file.read_bytes(), sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, *a, **k: connect(path and f"file:{path}?mode=ro", *a, **k, uri=True)
    )
    with Database(old_file, Schema("store", 5, (), (add_column("b"),))).reading() as store:
        assert tuple(store.row("SELECT * FROM notes")) == (1, 7)
    assert old_file.read_bytes() == before
