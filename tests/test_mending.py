"""A damaged library, survey or draft says so, and can go on."""

import json
import re
import shutil
from pathlib import Path

import pytest

from hairline.cli.main import main
from hairline.core.errors import DamagedError
from hairline.grading.schemes import SCHEMES
from hairline.library import lists
from hairline.library.archive import export_archive, import_archive
from hairline.library.library import Library
from hairline.library.mending import Mended, mend
from hairline.library.merging_visits import Merged
from hairline.library.orphans import RECOVERED
from hairline.measurement.scale import GivenScale, typed_scale
from hairline.storage.drafts import Draft, Work
from hairline.survey import folders
from hairline.survey.jobs import plan
from hairline.survey.ledger import LEDGER, Ledger
from hairline.survey.survey import Survey
from tests.damage import overwrite_root_page, sql
from tests.visits import LOWER, UPPER, file_of, keep, viewpoint, visit
from tests.walls import save

pytestmark = pytest.mark.slow


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setenv("FLET_APP_STORAGE_DATA", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    library = Library()
    keep(library, visit([UPPER], mm_per_px=0.1), 2020, notes="damp")
    keep(library, visit([UPPER, LOWER], viewpoint(5)), 2021)
    export_archive(library, Path("backup"))
    return library


def history(capsys):
    capsys.readouterr()
    assert main(["history", "Mill bridge/Pier 2", "--json"]) == 0
    return json.loads(capsys.readouterr().out)


DAMAGE = {
    "missing": Path.unlink,
    "empty": lambda path: path.write_bytes(b""),
    "overwritten": lambda path: path.write_bytes(b"rot" * 9000),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4 // 4096 * 4096]),
    "the results' page": lambda path: overwrite_root_page(path, "results"),
    "the structures' page": lambda path: overwrite_root_page(path, "structures"),
    "the spots' page": lambda path: overwrite_root_page(path, "spots"),
    "one result": lambda path: sql(path, "UPDATE results SET measures = substr(measures, 1, 99) WHERE id = 1"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_library_says_so_and_a_backup_mends_it(library, damage, capsys):
    before = history(capsys)
    DAMAGE[damage](library.database.path)
    assert main(["history", "Mill bridge/Pier 2", "--json"]) == 1
    assert re.search("is damaged.*Import a backup.*hairline library mend", capsys.readouterr().err)
    assert main(["library", "import", "backup"]) == 0
    assert history(capsys) == before
    assert mend(library) == Mended()


@pytest.mark.parametrize("damage", DAMAGE)
def test_without_a_backup_every_photo_gets_a_visit_again(library, damage):
    DAMAGE[damage](library.database.path)
    damaged = library.database.path.read_bytes() if library.database.path.exists() else b""
    mended = mend(library)
    with library.reading() as store:
        visits = [each for spot in lists.spots(store) for each in lists.visits(store, spot.id)]
    assert sorted(len(each.result.cracks) for each in visits) == [1, 2]
    assert mended.recovered or mended.redone or mended.stand_ins
    assert not mended.damaged_copy or mended.damaged_copy.read_bytes() == damaged
    assert bool(mended.recovered) or visits[0].remarks.notes == "damp"


def visits_of(library):
    with library.reading() as store:
        return {spot.title: lists.visits(store, spot.id) for spot in lists.spots(store)}


@pytest.mark.parametrize("table", ["structures", "spots"])
@pytest.mark.parametrize("has_backup", [True, False])
def test_a_lost_place_costs_none_of_its_visits(library, table, has_backup):
    keep(library, visit([LOWER], mm_per_px=0.2), 2022, notes="since the backup", is_checked=True)
    (before,) = visits_of(library).values()
    overwrite_root_page(library.database.path, table)
    mended = import_archive(library, Path("backup"))[1] if has_backup else mend(library)
    ((title, after),) = visits_of(library).items()
    assert [(each.remarks, each.mm_per_px) for each in after] == [(each.remarks, each.mm_per_px) for each in before]
    assert (title == "Mill bridge/Pier 2", bool(mended.stand_ins)) == (has_backup, not has_backup)
    with library.reading() as store:
        assert (RECOVERED in [each.name for each in lists.structures(store)]) == title.startswith(RECOVERED)


def test_a_visit_that_is_redone_never_takes_the_place_of_another_lost_result(library):
    sql(library.database.path, "UPDATE visits SET result_id = 3 - result_id")
    sql(library.database.path, "DELETE FROM results")
    sql(library.database.path, "DELETE FROM sqlite_sequence WHERE name = 'results'")
    assert len(mend(library).redone) == 2
    assert [len(each.result.cracks) for each in visits_of(library)["Mill bridge/Pier 2"]] == [1, 2]


def test_an_import_names_the_lost_results_that_the_backup_did_not_have(library):
    keep(library, visit([LOWER]), 2022)
    sql(library.database.path, "UPDATE results SET measures = substr(measures, 1, 99) WHERE id IN (1, 3)")
    mended = import_archive(library, Path("backup"))[1]
    assert (mended.redone, mended.damaged_copy.exists()) == (["wall.png"], True)


@pytest.mark.parametrize("column", ["preview", "probability", "detected", "detection"])
@pytest.mark.parametrize("has_photos", [True, False])
def test_a_result_whose_cracks_and_mask_are_whole_is_kept(library, column, has_photos, capsys):
    before = history(capsys)
    sql(library.database.path, f"UPDATE results SET {column} = substr({column}, 1, 20)")
    if not has_photos:
        shutil.rmtree(library.folder / "photos")
    assert (mend(library).redone, history(capsys)) == ([], before)
    import_archive(library, Path("backup"))
    assert sql(
        library.database.path, "SELECT count(probability) FROM results JOIN visits ON result_id = results.id"
    ) == [(2,)]


def test_damaged_letters_reach_no_export_and_are_mended(library):
    sql(library.database.path, "UPDATE visits SET traces = substr(traces, 1, 20)")
    export_archive(library, Path("backup"))
    assert import_archive(Library(Path("other")), Path("backup"))[0].added == 2
    with pytest.raises(DamagedError, match="letters"):
        keep(library, visit([UPPER], viewpoint(3)), 2022)
    mend(library)
    assert list(keep(library, visit([UPPER], viewpoint(3)), 2022).letters.values()) == ["A"]


def test_an_export_of_a_damaged_library_names_that_library_and_keeps_the_last_export(library):
    last = Path("backup").read_bytes()
    DAMAGE["one result"](library.database.path)
    with pytest.raises(DamagedError, match=re.escape(f"in {library.folder} is damaged")):
        export_archive(library, Path("backup"))
    assert Path("backup").read_bytes() == last


def test_nothing_is_saved_into_a_library_that_has_lost_its_database(library):
    library.database.path.unlink()
    with pytest.raises(DamagedError, match="its photos are there"):
        keep(library, visit([LOWER]))
    assert not library.database.path.exists()


def test_a_backup_puts_back_a_damaged_mask(library):
    sql(library.database.path, "UPDATE results SET probability = substr(probability, 1, 200)")
    import_archive(library, Path("backup"))
    assert mend(library) == Mended()


def test_a_lost_photo_is_named_and_the_rest_is_exported(library, capsys):
    before = history(capsys)
    next(library.folder.glob("photos/*.png")).unlink()
    assert main(["library", "export", "--out", "new"]) == 1
    assert "Lost or damaged, though their results are kept: wall.png" in capsys.readouterr().err
    shutil.rmtree(library.folder)
    assert import_archive(library, Path("new"))[0] == Merged(added=2, lost_photos=["wall.png"])
    assert history(capsys) == before


def test_an_export_keeps_a_photo_that_only_the_export_it_replaces_still_has(library):
    photo = next(library.folder.glob("photos/*.png"))
    content = photo.read_bytes()
    photo.unlink()
    assert export_archive(library, Path("backup")).lost_photos == []
    import_archive(library, Path("backup"))
    assert photo.read_bytes() == content


@pytest.mark.parametrize("damage", ["the results' page", "one result"])
def test_a_damaged_survey_says_so_and_goes_on_with_its_edits(tmp_path, monkeypatch, model, capsys, damage):
    monkeypatch.chdir(tmp_path)
    save(Path("photos/a.png"), visit([UPPER]).photo.pixels)
    run = ["inspect", "photos", "--out", "out"]
    main(run)
    survey = Survey(Ledger(Path("out")), model, SCHEMES["eurocode"], GivenScale())
    (done,) = survey.run(plan([Path("photos")], survey.ledger))
    survey.edit(done, lambda edits: edits.with_common_scale(typed_scale(0.2)))
    DAMAGE[damage](Path("out", LEDGER))
    assert main(run) == 1
    assert re.search("survey in out is damaged.*--mend", capsys.readouterr().err)
    assert main([*run, "--mend"]) == 0
    assert json.loads(Path("out/a.json").read_text())["scale"]["mm_per_px"] == 0.2


@pytest.fixture
def masked_survey(tmp_path, monkeypatch):
    """Of one photo, with a mask and a scale of the inspector's. Gives the command that runs it."""
    monkeypatch.chdir(tmp_path)
    save(Path("photos/a.png"), visit([UPPER, LOWER]).photo.pixels)
    save(Path("mask.png"), visit([LOWER]).mask)
    main(run := ["inspect", "photos", "--out", "out"])
    main(["inspect", "photos/a.png", "--out", "out", "--mask", "mask.png", "--mm-per-px", "0.2"])
    return run


@pytest.mark.parametrize("damage", ["files", "owners", "preview"])
def test_a_mended_survey_keeps_a_given_mask_and_scale(masked_survey, damage):
    if damage == "preview":
        sql(Path("out", LEDGER), "UPDATE results SET preview = zeroblob(9)")
    else:
        overwrite_root_page(Path("out", LEDGER), damage)
    assert main([*masked_survey, "--mend"]) == 0
    records = [json.loads(path.read_text()) for path in Path("out").glob("*.json")]
    assert {(len(each["cracks"]), each["scale"]["mm_per_px"]) for each in records} == {(1, 0.2)}
    assert Path("out", f"{LEDGER}.damaged").exists()


def test_a_given_mask_whose_result_is_lost_is_named_and_its_file_set_aside(masked_survey, capsys):
    mask = Path("out/a.mask.png").read_bytes()
    DAMAGE["the results' page"](Path("out", LEDGER))
    assert main([*masked_survey, "--mend"]) == 0
    assert "look at them again: a" in capsys.readouterr().err
    assert Path("out/a.mask.png.outdated").read_bytes() == mask


def test_a_survey_that_cannot_be_read_at_all_is_still_listed_and_keeps_its_photos(tmp_path, monkeypatch):
    monkeypatch.setenv("FLET_APP_STORAGE_DATA", str(tmp_path))
    results = folders.new_survey("Bridge")
    photo = save(folders.copies_of(results) / "a.png", visit([UPPER]).photo.pixels)
    DAMAGE["overwritten"](results / LEDGER)
    assert folders.surveys()[results].title == "A damaged survey"
    folders.mend(results)
    assert [job.photo for job in folders.surveys()[results].jobs(Ledger(results))] == [photo]


@pytest.mark.parametrize("damage", ["missing", "overwritten", "one result"])
def test_a_damaged_draft_gives_back_its_photo(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("FLET_APP_STORAGE_DATA", str(tmp_path))
    inspection, draft = visit([UPPER]), Draft()
    draft.keep(Work(inspection, file_of(inspection), is_only_copy=True))
    draft.release()
    DAMAGE[damage](next(tmp_path.glob("drafts/*/draft.sqlite")))
    assert Draft().take_over() == file_of(inspection)
