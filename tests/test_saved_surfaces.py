"""A surface in the library, and what has changed on it by the next survey."""

import json
import re
import shutil
import sqlite3

import cv2
import numpy as np
import pytest

from hairline.cli.main import main
from hairline.inspection.corrections import Stroke
from hairline.library import bin, lists
from hairline.library.archive import export_archive, import_archive
from hairline.library.library import DATABASE, Library
from hairline.library.mending import mend
from hairline.library.surface_rows import surfaces_of
from hairline.library.surfaces import OpenedSurface
from hairline.survey.data_set import export_data_set
from hairline.survey.edits import Edits
from hairline.survey.ledger import Ledger
from hairline_training.data.scenes import parted
from tests.browser import App, served
from tests.sweeps import LONG, SHORT, bare, cracked, photograph_all, surfaces_in
from tests.visits import part
from tests.walls import jagged, pages_of

pytestmark = pytest.mark.slow
NEW = jagged((1100, 650), (1300, 850), 2.5, seed=8)


def survey(folder, year, wall):
    photograph_all(folder / f"{year}", wall, 2, 2, seed=year, most_tilt=3)
    options = "--mm-per-px", 0.1, "--surface", "Mill bridge/North face", "--date", f"{year}-06-01"
    surfaces_in(folder / f"{year}-out", folder / f"{year}", *options, "--library", folder / "library")


def comparison(folder, year):
    return json.loads((folder / f"{year}-out/surface-1.comparison.json").read_text())


@pytest.fixture(scope="module")
def surveyed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("surfaces")
    for year in (2020, 2021):
        survey(folder, year, cracked([LONG, part(SHORT, 0, 0.6)]))
    survey(folder, 2022, cracked([part(LONG, 0, 1, 2), SHORT, NEW], parted(bare(), LONG.points, 2)))
    return folder


@pytest.fixture
def library(surveyed, tmp_path):
    return Library(shutil.copytree(surveyed / "library", tmp_path / "library"))


def listed(library):
    with library.reading() as store:
        return surfaces_of(store, lists.structure_called(store, "Mill bridge").id)


def test_a_surface_that_has_not_changed_is_dormant(surveyed):
    assert (comparison(surveyed, 2021)["verdict"], comparison(surveyed, 2021)["compared_share"] > 0.9) == (
        "dormant",
        True,
    )


def test_new_longer_and_moved_cracks_are_each_found_once(surveyed):
    moved, longer, new = comparison(surveyed, 2022)["cracks"]
    assert [each["change"] for each in (moved, longer, new)] == ["wider", "longer", "new"]
    assert moved["opening_px"] == pytest.approx(2, abs=0.3)
    assert longer["length_change_px"] == pytest.approx(0.4 * SHORT.length_px, abs=longer["length_uncertainty_px"])
    assert new["length_change_px"] == pytest.approx(NEW.length_px, abs=new["length_uncertainty_px"])
    assert (surveyed / "2022-out/surface-1.changes.jpg").stat().st_size > 10_000


def report_on(library, path):
    assert main(["library", "report", "Mill bridge", "--out", str(path), "--library", str(library.folder)]) == 0
    return [" ".join(page.split()) for page in pages_of(path)]


def test_the_structures_report_says_since_when_each_crack_has_grown_and_by_how_much(library, tmp_path):
    first, *rest = report_on(library, tmp_path / "report.pdf")
    assert "2021-06-01 to 2022-06-01" in first
    assert "North face, since 2021-06-01: Active." in first
    assert "North face: what has changed since 2021-06-01." in " ".join(rest)
    assert re.search(r"Crack 2 Longer Length \+\d+ mm ± [\d.]+ mm", " ".join(rest))


def test_a_last_survey_with_no_scale_gives_the_report_no_limit_in_pixels(library, surveyed, tmp_path):
    options = "--surface", "Mill bridge/North face", "--date", "2023-06-01", "--library", library.folder
    surfaces_in(tmp_path / "out", sorted((surveyed / "2022").iterdir())[0], *options)
    assert "Graded by Eurocode 2" in report_on(library, tmp_path / "report.pdf")[0]


def test_a_structures_report_is_not_called_checked_while_its_surface_is_not(library, surveyed, tmp_path):
    assert "No result has been marked as checked" in report_on(library, tmp_path / "report.pdf")[0]
    spot = "--spot", "Mill bridge/Pier 2", "--library", str(library.folder), "--mm-per-px", "0.1"
    assert main(["inspect", str(surveyed / "2020/0.jpg"), "--out", str(tmp_path / "spot"), *spot]) == 0
    with library.writing() as store:
        store.rows("UPDATE visits SET is_checked = 1")
    assert "has checked 1 of the 2 results" in report_on(library, tmp_path / "second.pdf")[0]

    for name in ("2022", "2022-out"):
        shutil.copytree(surveyed / name, tmp_path / name)
    ledger = Ledger(tmp_path / "2022-out")
    for stem, owner in ledger.owners().items():
        ledger.change(stem, owner.sha256, is_checked=True)
    save(tmp_path, 2022, "--mm-per-px", 0.1)
    assert "has checked every result" in report_on(library, tmp_path / "third.pdf")[0]


def test_a_surfaces_corrected_photo_goes_into_the_data_set(library, surveyed, tmp_path):
    for name in ("2022", "2022-out"):
        shutil.copytree(surveyed / name, tmp_path / name)
    save(tmp_path, 2022)
    ledger = Ledger(tmp_path / "2022-out")
    stem, owner = next(iter(ledger.owners().items()))
    edits = Edits((Stroke(np.array([(20.0, 20), (200, 20)]), 3, is_crack=True),))
    ledger.change(stem, owner.sha256, edits=edits.to_bytes(), is_applied=False)
    save(tmp_path, 2022)
    assert export_data_set(library, [], tmp_path / "set") == {"train": 1, "val": 0}


def test_surfaces_travel_in_an_export_once(library, tmp_path):
    export_archive(library, tmp_path / "all.hairline")
    other = Library(tmp_path / "other")
    assert [import_archive(other, tmp_path / "all.hairline")[0].surfaces for _ in range(2)] == [3, 0]
    assert [each.comparison for each in listed(other)] == [each.comparison for each in listed(library)]
    assert len(OpenedSurface(other, listed(other)[0].id).sheet.findings.cracks) == 3


def test_a_deleted_survey_leaves_no_stale_verdict_and_its_photos_stay_until_the_bin_is_emptied(library):
    last, middle, first = listed(library)
    with library.writing() as store:
        bin.delete(store, "surfaces", middle.id)
    assert (listed(library)[0].past_id, listed(library)[0].comparison) == (first.id, None)
    with library.writing() as store:
        bin.restore(store, "surfaces", middle.id)
        bin.empty(store)
    assert (listed(library)[0], len(list(library.folder.glob("photos/*.jpg")))) == (last, 12)
    with library.writing() as store:
        bin.delete(store, "structures", last.structure_id)
        bin.empty(store)
        assert not store.rows("SELECT 1 FROM results")
    assert not list(library.folder.glob("photos/*.jpg"))


def test_mending_keeps_sound_surfaces_and_a_backup_brings_a_damaged_one_back(library, tmp_path):
    export_archive(library, tmp_path / "backup.hairline")
    assert (mend(library).recovered, len(listed(library))) == (0, 3)
    with sqlite3.connect(library.folder / DATABASE) as database:
        database.execute("UPDATE results SET measures = x'00' WHERE id = 1")
    database.close()
    assert (mend(library).dropped_surfaces, len(listed(library))) == (["North face"], 2)
    import_archive(library, tmp_path / "backup.hairline")
    assert len(listed(library)) == 3


def test_an_inspector_scales_names_and_saves_a_map_and_sees_what_has_changed(browser, surveyed, library, tmp_path):
    out = shutil.copytree(surveyed / "2022-out", tmp_path / "out")
    surface = json.loads((out / "map.json").read_text())["surfaces"][0]
    size = surface["width_px"], surface["height_px"]
    with served(tmp_path, "app", "--web", "--survey", str(out)) as url:
        app = App(browser, url, first_words="each crack is counted once")
        app.click("Map")
        app.sees("3 cracks, ")
        app.click("Actions for this surface")
        app.click("Set the scale by a known length")
        for x in (300, 1300):
            app.drag(size, (x, 550), on="Map")
        app.type("Length between the points", "0,2 m")
        app.click("Set scale")
        app.sees("Scale from two points: 0.2 mm/px")
        assert app.misfits() == []
        app.drag(size, surface["cracks"][2]["widest_at"], on="Map")
        app.sees("Checked")
        app.click("Back to the survey")
        app.click("Actions for this surface")
        assert app.download("Drawing for CAD").suggested_filename == "surface-1.zip"
        app.click("Library")
        app.click("Mill bridge")
        app.page.get_by_text("surveyed on 2022").click()
        app.sees("Crack 3: new")
        app.page.close()
    assert sorted(path.name for path in out.glob("*.outdated")) == ["map.json.outdated", "surface-1.dxf.outdated"]


def save(folder, year, *options):
    """Gives its comparison."""
    place = "--surface", "Mill bridge/North face", "--date", f"{year}-06-01", "--library", folder / "library"
    surfaces_in(folder / f"{year}-out", folder / f"{year}", *place, *options)
    return comparison(folder, year) if (folder / f"{year}-out/surface-1.comparison.json").exists() else None


def test_a_survey_that_is_saved_again_without_a_photo_is_not_compared_with_itself(surveyed, library, tmp_path, capsys):
    for name in ("2022", "2022-out"):
        shutil.copytree(surveyed / name, tmp_path / name)
    (tmp_path / "2022/0.jpg").unlink()
    assert save(tmp_path, 2022, "--mm-per-px", 0.1, "--drop-missing", "--report")["verdict"] == "active"
    assert len(listed(library)) == 3
    assert main(["library", "list", "--library", str(library.folder)]) == 0
    assert "North face: a surface, surveyed on 2022-06-01. Active." in capsys.readouterr().out
    report = ["library", "report", "Mill bridge", "--out", str(tmp_path / "all.pdf"), "--library", str(library.folder)]
    assert main(report) == 0
    for path in (tmp_path / "2022-out/report.pdf", tmp_path / "all.pdf"):
        assert "since 2021-06-01: Active." in " ".join(pages_of(path.read_bytes())[0].split())


def test_a_nearer_survey_of_a_part_is_no_all_clear_also_without_a_scale(tmp_path):
    photograph_all(tmp_path / "2020", cracked([LONG]), 2, 2, most_tilt=3)
    photograph_all(
        tmp_path / "2021", cv2.resize(cracked([LONG])[100:600, :800], None, fx=1.8, fy=1.8), 2, 1, most_tilt=3
    )
    save(tmp_path, 2020)
    found = save(tmp_path, 2021)
    assert (found["verdict"], found["compared_share"]) == ("inconclusive", pytest.approx(0.52, abs=0.1))


def test_another_sound_wall_is_no_all_clear_and_an_earlier_survey_may_be_saved_later(tmp_path):
    for year in (2021, 2020):
        photograph_all(tmp_path / f"{year}", bare(year), 2, 1)
        save(tmp_path, year)
    assert listed(Library(tmp_path / "library"))[0].comparison.obstacle == "unaligned"
