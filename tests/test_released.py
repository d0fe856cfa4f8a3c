"""What users stored with a released version opens whole. tests/released/make.py made it, with that version."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from hairline.change.comparison import COMPARISON_METHOD
from hairline.cli.main import main
from hairline.detection.model import load_model
from hairline.grading.findings import findings_of
from hairline.grading.schemes import SCHEMES
from hairline.imaging.photo import read_photo
from hairline.inspection.pipeline import inspect
from hairline.library import bin, lists, saving
from hairline.library.archive import import_archive
from hairline.library.library import Library
from hairline.library.links import relink
from hairline.library.mending import Mended
from hairline.library.merging_visits import Merged
from hairline.library.results import stored_inspection, stored_tie_points
from hairline.measurement.scale import GivenScale
from hairline.presentation.exports.records import inspection_json
from hairline.storage.drafts import Draft
from hairline.storage.settings import load_settings, own_models
from hairline.survey.jobs import plan
from hairline.survey.ledger import Ledger
from hairline.survey.survey import Survey
from tests.damage import sql


@pytest.fixture(
    autouse=True, params=sorted(Path(__file__).with_name("released").glob("*.zip")), ids=lambda path: path.stem
)
def in_the_stored_folder(request, tmp_path, monkeypatch):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FLET_APP_STORAGE_DATA", str(tmp_path / "data"))


def read(name):
    return json.loads(Path(name).read_text())


def holds(new, old):
    """Keys may have been added."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def record_of(inspection):
    return json.loads(inspection_json(findings_of(inspection, SCHEMES["eurocode"])))


def test_a_library_has_its_history_corrections_pin_tie_points_and_bin(capsys):
    main(["history", "Mill bridge/Pier 2", "--json"])
    assert holds(json.loads(capsys.readouterr().out), read("history.json"))
    with Library().reading() as store:
        (spot,) = lists.spots(store)
        first, second = lists.visits(store, spot.id)
        assert (spot.pin, len(bin.contents(store)), len(stored_tie_points(store, first.id, second.id)[0])) == (
            (120, 80),
            1,
            3,
        )
        corrected = stored_inspection(store, second.id)
    assert holds(record_of(corrected), read("corrected.json"))
    assert len(corrected.with_corrections([]).cracks) == 2
    assert main(["library", "report", "Mill bridge", "--out", "report.pdf"]) == 0


def test_old_comparisons_hold_until_they_are_made_again():
    def methods():
        with Library().reading() as store:
            return [(each.result.method, each.comparison and each.comparison.method) for each in lists.visits(store, 1)]

    with Library().writing() as store:
        relink(store, 1)
    assert methods() == [(1, None), (1, 1)]
    with Library().writing() as store:
        relink(store, 1, renews=True)
    assert methods() == [(1, None), (1, COMPARISON_METHOD)]


def test_its_own_old_export_changes_nothing_in_a_library_and_undoes_no_new_work():
    with Library().writing() as store:
        first = lists.visits(store, 1)[0]
        saving.set_remarks(store, first.id, replace(first.remarks, temperature_c=9.0))
    assert import_archive(Library(), Path("export.hairline")) == (Merged(known=2), Mended())
    with Library().writing() as store:
        assert lists.visit(store, first.id).remarks.temperature_c == 9
        bin.restore(store, "visits", bin.contents(store)[0].id)
        assert [len(stored_inspection(store, each.id).cracks) for each in lists.visits(store, 1)] == [2, 2, 2]


def test_an_export_is_imported_with_its_history(capsys):
    assert main(["library", "import", "export.hairline", "--library", "new"]) == 0
    capsys.readouterr()
    main(["history", "Mill bridge/Pier 2", "--json", "--library", "new"])
    for new, old in zip(json.loads(capsys.readouterr().out), read("history.json"), strict=True):
        assert holds(new, {key: old[key] for key in ("cracks", "visit", "scale")})
        assert (new["comparison"] or {}).get("verdict") == (old["comparison"] or {}).get("verdict")


def test_a_surveys_checked_and_corrected_photos_keep_their_cracks_under_the_new_model(model):
    before = {name: (read(f"survey/{name}.json"), Path(f"survey/{name}.mask.png").read_bytes()) for name in "ab"}
    assert main(["inspect", "photos", "--out", "survey", "--mm-per-px", "0.1", "--report"]) == 0
    for name, (record, mask) in before.items():
        assert record["checked"] and holds(read(f"survey/{name}.json"), record)
        assert Path(f"survey/{name}.mask.png").read_bytes() == mask
    survey = Survey(Ledger(Path("survey")), model, SCHEMES["eurocode"], GivenScale(0.1))
    _, corrected, _ = survey.run(plan([Path("photos")], survey.ledger))
    assert holds(record_of(survey.inspection(corrected))["cracks"], before["b"][0]["cracks"])


def test_a_draft_the_settings_and_an_own_model_open():
    record, stored = record_of(Draft().take_over().inspection), read("corrected.json")
    assert holds(record, {key: stored[key] for key in ("scale", "corrected", "area_m2")})
    assert record["length_px"] == pytest.approx(stored["length_px"], rel=0.01)
    settings = load_settings()
    assert (settings.unit, settings.scheme_name, settings.inspector) == ("in", "aashto", "Site office")
    found = inspect(read_photo(Path("photos/a.jpg")), load_model(*own_models("model")))
    assert ([0 < crack.confidence < 1 for crack in found.cracks], found.suspected) == ([True, True], ())


def test_a_check_that_was_taken_away_does_not_come_back_from_an_older_export():
    library = Library()
    sql(library.database.path, "UPDATE visits SET is_checked = 0, changed_at = changed_at + 1000")
    assert import_archive(library, Path("export.hairline"))[0].conflicts[0] == "Mill bridge/Pier 2, 2020-09-14: checked"
    assert sql(library.database.path, "SELECT max(is_checked) FROM visits") == [(0,)]
