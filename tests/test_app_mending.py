"""Damage, conflicts and old comparisons, as the app shows them."""

import re
import zipfile
from dataclasses import replace
from pathlib import Path

from hairline.cli.main import main
from hairline.library import lists, saving
from hairline.library.archive import export_archive, import_archive
from hairline.library.library import Library
from hairline.survey.ledger import LEDGER
from tests.browser import App, served
from tests.damage import overwrite_root_page, sql
from tests.visits import LOWER, UPPER, keep, visit
from tests.walls import save


def test_a_damaged_library_takes_a_backup_and_is_mended(browser, url, tmp_path):
    library = Library(tmp_path / "library")
    keep(library, visit([UPPER]))
    export_archive(library, tmp_path / "backup")
    keep(library, visit([LOWER]), structure="Weir")
    library.database.path.unlink()
    app = App(browser, url, 390, 844)
    app.click("Library")
    app.sees("is damaged: its photos are there")
    assert app.misfits() == []
    app.select_image(tmp_path / "backup", "Import a backup")
    app.sees("1 stored photo had no visit")
    app.click("OK")
    app.sees("Mill bridge")
    library.database.path.write_bytes(b"rot" * 9000)
    app.click("Library")
    app.click("Mend it")
    app.sees("2 photos had no visit")
    app.click("OK")
    app.sees("Recovered photos")
    app.page.close()


def test_an_old_library_opens_and_a_conflict_is_named_and_restored(browser, url, tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("released") / "0.1.0.zip") as archive:
        archive.extractall(tmp_path / "old")
    office, site = Library((tmp_path / "old/data/library").rename(tmp_path / "library")), Library(tmp_path / "site")
    import_archive(site, tmp_path / "old/export.hairline")
    for library, temperature_c in ((office, 7.0), (site, 12.0)):
        with library.writing() as store:
            first = lists.visits(store, 1)[0]
            saving.set_remarks(store, first.id, replace(first.remarks, temperature_c=temperature_c))
    export_archive(site, tmp_path / "sent")
    app = App(browser, url, 900, 900)
    for name in ("Library", "More actions"):
        app.click(name)
    app.select_image(tmp_path / "sent", "Import")
    app.sees("2020-09-14: the temperature 7 °C")
    for name in ("OK", "More actions", "Bin"):
        app.click(name)
    app.sees("Replaced by a later change")
    app.page.get_by_role("button", name="Restore").first.click()
    app.sees("the temperature 12 °C")
    for name in ("Back", "Mill bridge/Pier 2", "Compare them again"):
        app.click(name)
    app.page.get_by_role("button", name=re.compile("Compar(e them|ing the)")).wait_for(state="detached")
    with office.reading() as store:
        first, second = lists.visits(store, 1)
    assert (first.remarks.temperature_c, second.comparison.method, second.comparison.verdict) == (7, 2, "active")
    app.page.close()


def test_a_damaged_survey_is_mended(browser, tmp_path):
    save(tmp_path / "photos/a.png", visit([UPPER]).photo.pixels)
    main(["inspect", str(tmp_path / "photos"), "--out", str(tmp_path / "out")])
    overwrite_root_page(tmp_path / "out" / LEDGER, "notes")
    with served(tmp_path, "app", "--web", "--survey", tmp_path / "out") as url:
        app = App(browser, url, first_words="This survey is damaged")
        app.click("Mend it")
        app.sees("1 crack in 1 of 1 photo")
        sql(tmp_path / "out" / LEDGER, "UPDATE results SET mask = substr(mask, 1, 99)")
        app.click("a.png")
        app.sees("is damaged: a stored result cannot be read")
        for name in ("OK", "More actions", "Check and mend", "Mend it"):
            app.click(name)
        app.sees("look at them again: a")
        app.click("OK")
        app.page.wait_for_timeout(1000)
        app.click("a.png")
        app.sees("1 crack,")
        app.page.close()
