"""Two libraries that were edited apart, and then imported into each other."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hairline.core.errors import HairlineError
from hairline.grading.schemes import SCHEMES
from hairline.imaging.photo import Photo
from hairline.inspection.pipeline import inspect
from hairline.library import bin, lists, places, saving
from hairline.library.archive import export_archive, import_archive
from hairline.library.entries import Remarks
from hairline.library.history import history_records
from hairline.library.library import Library
from hairline.library.mending import mend
from hairline.library.merging_visits import Merged
from hairline.measurement.scale import typed_scale
from hairline_training.data.scenes import even_stroke
from tests.damage import overwrite_root_page, sql
from tests.visits import file_of, keep
from tests.walls import wall

NAMES = ("Deck", "Pier", "Wall")


@cache
def small(photo, mm_per_px=0.1):
    """One of several photos that are too small to be aligned, and so are quick to save."""
    pixels, mask = wall([even_stroke([(5, 10 + 5 * photo), (60, 30)], 2)], (64, 48))
    return inspect(Photo(f"{photo}.png", pixels), mask).with_scale(typed_scale(mm_per_px))


def send(source, target, structure=None):
    with source.reading() as store:
        structure_id = structure and lists.structure_called(store, structure).id
    export_archive(source, path := source.folder.with_suffix(".hairline"), structure_id)
    return import_archive(target, path)[0]


def two_libraries(folder):
    """Both have Bridge/Deck with two visits, an overview and a pin, and Bridge/Pier with one."""
    office, site = Library(folder / "office"), Library(folder / "site")
    for photo, spot in enumerate(("Deck", "Deck", "Pier")):
        keep(office, small(photo), 2020 + photo, "Bridge", spot, notes="damp")
    with office.writing() as store:
        deck = lists.spot_called(store, "Bridge/Deck")
        places.set_overview(store, deck.structure_id, file_of(small(5)), "plan.png")
        places.set_pin(store, deck.id, 1, 1)
    send(office, site)
    return office, site


@pytest.fixture
def libraries(tmp_path):
    return two_libraries(tmp_path)


def contents(library):
    with library.reading() as store:
        overviews = {each.name: each.overview for each in lists.structures(store, count=-1)}
        spots = {
            spot.title: (spot.pin, spot.element, history_records(spot, lists.visits(store, spot.id)))
            for spot in lists.spots(store, count=-1)
        }
        return overviews, spots, sorted(map(tuple, store.rows("SELECT keys, points FROM tie_points")))


def first_visit(library, title="Bridge/Deck"):
    with library.reading() as store:
        return lists.visits(store, lists.spot_called(store, title).id)[0]


def remark(library, **changes):
    visit = first_visit(library)
    with library.writing() as store:
        saving.set_remarks(store, visit.id, replace(visit.remarks, **changes))


def change_spot(library, title, structure, name, element=""):
    with library.writing() as store:
        places.change_spot(store, lists.spot_called(store, title).id, structure, name, element, "", may_unpin=True)


def binned(library):
    with library.reading() as store:
        return bin.contents(store, -1)


def restore_latest(library):
    latest = binned(library)[0]
    with library.writing() as store:
        bin.restore(store, latest.table, latest.id)


@pytest.mark.parametrize(
    ("earlier", "later", "kept"),
    [
        ("not repaired", "repaired", "not repaired\nrepaired"),
        ("wet", "wet, wider", "wet, wider"),
        ("a\nb", "b", "a\nb"),
    ],
)
def test_of_two_notes_no_word_is_lost(libraries, earlier, later, kept):
    office, site = libraries
    remark(site, notes=earlier)
    remark(office, notes=later)
    send(site, office)
    assert first_visit(office).remarks.notes == kept


@pytest.mark.parametrize("first", [0, 1])
def test_a_check_does_not_pass_to_another_result(libraries, first):
    office, site = libraries
    remark(site, is_checked=True)
    keep(office, small(0, 0.5), 2020, "Bridge", "Deck", notes="damp")
    assert send(libraries[first], libraries[1 - first]).conflicts == ["Bridge/Deck, 2020-06-01: checked"]
    send(libraries[1 - first], libraries[first])
    assert {(first_visit(each).mm_per_px, first_visit(each).remarks.is_checked) for each in libraries} == {(0.5, False)}


@pytest.mark.parametrize("damage", ["result", "spots", "structures"])
def test_a_mended_library_takes_nothing_from_a_sound_one_and_gets_it_all_back(libraries, damage):
    office, site = libraries
    remark(office, is_checked=True)
    send(office, site)
    before = contents(office)[1]
    if damage == "result":
        sql(site.database.path, "UPDATE results SET measures = substr(measures, 1, 99)")
    else:
        overwrite_root_page(site.database.path, damage)
    mend(site)
    send(site, office)
    send(office, site)
    for library in libraries:
        assert {title: spot for title, spot in contents(library)[1].items() if spot[2]} == before


def test_a_later_note_undoes_none_of_the_other_sides_work(libraries):
    office, site = libraries
    remark(site, taken_at=datetime(2019, 5, 5), temperature_c=0.0, tags=("Rust",), is_checked=True)
    change_spot(site, "Bridge/Pier", "Weir", "Sluice")
    with site.writing() as store:
        places.set_pin(store, lists.spot_called(store, "Bridge/Deck").id, 7, 8)
    remark(office, notes="dry", tags=("Leakage",))
    change_spot(office, "Bridge/Pier", "Bridge", "Pier", element="Column")
    assert send(office, site).conflicts == send(site, office).conflicts == []
    for library in libraries:
        assert first_visit(library).remarks == Remarks(
            datetime(2019, 5, 5), "dry", 0.0, None, ("Leakage", "Rust"), True
        )
        assert {title: each[:2] for title, each in contents(library)[1].items()} == {
            "Bridge/Deck": ((7, 8), ""),
            "Weir/Sluice": (None, "Column"),
        }
        assert binned(library) == []


def test_what_loses_a_conflict_is_named_and_in_the_bin_and_restoring_it_holds_on_both_sides(libraries):
    office, site = libraries
    remark(site, temperature_c=4.0, notes="damp, by the drain")
    remark(office, temperature_c=14.0, notes="dry")
    lost = "Bridge/Deck, 2020-06-01: the temperature 4 °C"
    assert send(site, office).conflicts == send(office, site).conflicts == [lost]
    assert send(site, office).conflicts == []
    for library in libraries:
        remarks = first_visit(library).remarks
        assert (remarks.temperature_c, remarks.notes) == (14, "damp, by the drain\ndry")
        assert [each.title for each in binned(library)] == [lost]
    restore_latest(site)
    assert [each.title for each in binned(site)] == [lost.replace("4 °C", "14 °C")]
    assert (send(site, office).conflicts, first_visit(office).remarks.temperature_c) == ([], 4)


def test_a_result_that_loses_is_in_the_bin_of_both_sides(libraries):
    office, site = libraries
    for library, mm_per_px in ((site, 0.2), (office, 0.3)):
        keep(library, small(0, mm_per_px), 2020, "Bridge", "Deck", notes="damp")
    assert send(site, office).conflicts == send(office, site).conflicts == ["Bridge/Deck, 2020-06-01: another result"]
    for library in libraries:
        assert first_visit(library).mm_per_px == pytest.approx(0.3)
        restore_latest(library)
        assert first_visit(library).mm_per_px == pytest.approx(0.2)


def test_a_pin_on_an_overview_that_lost_comes_back_with_it(libraries):
    office, site = libraries
    for library, photo in ((site, 6), (office, 7)):
        with library.writing() as store:
            places.set_overview(store, lists.structure_called(store, "Bridge").id, file_of(small(photo)), "plan.png")
    with site.writing() as store:
        places.set_pin(store, lists.spot_called(store, "Bridge/Pier").id, 3, 4)
    assert send(office, site).conflicts == ["Bridge: another overview", "Bridge/Pier: another pin"]
    overview, pin = sorted(binned(site), key=lambda each: each.id)
    with pytest.raises(HairlineError, match="restore the overview first"), site.writing() as store:
        bin.restore(store, "conflicts", pin.id)
    with site.writing() as store:
        for each in (overview, pin):
            bin.restore(store, "conflicts", each.id)
        assert store.photos.whole(lists.structure_called(store, "Bridge").overview) == file_of(small(6))
        assert lists.spot_called(store, "Bridge/Pier").pin == (3, 4)


@pytest.mark.parametrize(("structure", "name", "only"), [("Bridge", "Old deck", None), ("Weir", "Deck", "Bridge")])
def test_a_new_place_under_a_name_that_was_given_up_is_another_place(libraries, structure, name, only):
    office, site = libraries
    change_spot(office, "Bridge/Deck", structure, name)
    keep(office, small(3), 2023, "Bridge", "Deck")
    send(office, site, only)
    assert sorted(len(each[2]) for each in contents(site)[1].values()) == [1, 1, 2]
    send(office, site)
    send(site, office)
    assert contents(site) == contents(office)
    assert len(contents(site)[1][f"{structure}/{name}"][2]) == 2


def test_an_old_backup_undoes_nothing(libraries, tmp_path):
    office, _ = libraries
    export_archive(office, tmp_path / "backup")
    remark(office, notes="", is_checked=True)
    change_spot(office, "Bridge/Pier", "Bridge", "Column")
    before = contents(office)
    assert import_archive(office, tmp_path / "backup")[0] == Merged(known=3)
    assert (contents(office), binned(office)) == (before, [])


def act(store, action, which, choice, side):
    """One edit. The values that it sets are this side's own, so that the other's cannot be taken for them."""
    spots = sorted(lists.spots(store, count=-1), key=lambda spot: spot.id)
    spot = spots[which % len(spots)]
    visits = [visit for each in spots for visit in lists.visits(store, each.id)]
    visit, name = visits[which % len(visits)] if visits else None, NAMES[choice]
    remarks = {
        "date": {"taken_at": datetime(2010 + choice, 1, 1 + side)},
        "notes": {"notes": ["", f"note {side}", "dry"][choice]},
        "temperature": {"temperature_c": [None, 0.0, 10.0 + side][choice]},
        "tags": {"tags": [(), ("Rust",), ("Leakage", "Rust")][choice]},
        "check": {"is_checked": bool(choice)},
    }
    if action in remarks and visit:
        saving.set_remarks(store, visit.id, replace(visit.remarks, **remarks[action]))
    elif action == "save":
        inspection = small(which, 0.2 + side / 10)
        spot_id, remarks = places.ensure_spot(store, spot.structure, name), Remarks(datetime(2020 + which, 6, 1))
        saving.save_visit(store, spot_id, inspection, SCHEMES["eurocode"], file_of(inspection), remarks)
    elif action == "move visit" and visit:
        saving.move_visit(store, visit.id, places.ensure_spot(store, "Bridge", name))
    elif action == "rename spot":
        places.change_spot(store, spot.id, spot.structure, name, f"element {side}" * (choice == 2), "")
    elif action == "move spot":
        places.change_spot(store, spot.id, ("Bridge", "Weir", "Dam")[choice], spot.name, "", "", may_unpin=True)
    elif action == "rename structure":
        places.rename_structure(store, spot.structure_id, ("Bridge", "Weir", "Dam")[choice])
    elif action == "pin":
        places.set_pin(store, spot.id, choice, side)
    elif action == "overview":
        places.set_overview(store, spot.structure_id, file_of(small(5 + choice)), "plan.png")
    elif action == "tie points" and visits[1:]:
        points = np.array([(2.0, 2), (60, 4), (30, 44 - choice - side)])
        saving.keep_tie_points(store, visits[0].id, visits[1].id, (points, points))
    elif action == "delete" and visit:
        bin.delete(store, *(("spots", spot.id) if choice == 2 and spots[1:] else ("visits", visit.id)))
    elif action == "restore":
        for each in bin.contents(store)[:1]:
            bin.restore(store, each.table, each.id)


def work_in(library, *, with_bin):
    """Each photo, result, temperature, note, element and pin that it holds."""
    with library.reading() as store:
        live = "" if with_bin else "WHERE deleted_at IS NULL"
        spots = store.rows(f"SELECT * FROM spots {live}")
        visits = [
            row for row in store.rows(f"SELECT * FROM visits {live}") if row["spot_id"] in {s["id"] for s in spots}
        ]
        work = {(name, row[name]) for row in visits for name in ("photo", "result", "temperature_c", "taken_at")}
        work |= {("notes", line) for row in visits for line in row["notes"].splitlines()}
        work |= {(name, row[name]) for row in spots for name in ("element", "pin")}
        work |= {tuple(row) for row in store.rows("SELECT field, value FROM conflicts") if with_bin}
    return {each for each in work if each[1] not in (None, "")}


ACTIONS = ["date", "notes", "temperature", "tags", "check", "save", "move visit", "rename spot", "move spot"]
ACTIONS += ["rename structure", "pin", "overview", "tie points", "delete", "restore"]
EDITS = st.tuples(st.integers(0, 1), st.sampled_from(ACTIONS), st.integers(0, 3), st.integers(0, 2))


@pytest.mark.slow
@settings(max_examples=60)
@given(st.lists(EDITS, min_size=4, max_size=14))
def test_any_edits_on_two_sides_end_alike_and_no_new_work_is_lost(edits):
    with tempfile.TemporaryDirectory() as folder:
        libraries = two_libraries(Path(folder))
        at_first = work_in(libraries[0], with_bin=False)
        for side, *edit in edits:
            # One that the app would refuse, such as a name that is taken, changes nothing.
            with suppress(HairlineError), libraries[side].writing() as store:
                act(store, *edit, side)
        new_work = [work_in(library, with_bin=False) - at_first for library in libraries]
        one, other = libraries
        for source, target in ((one, other), (other, one)):
            before = {each.title for each in binned(target) if each.table == "conflicts"}
            named = send(source, target).conflicts
            assert {each.title for each in binned(target) if each.table == "conflicts"} - before <= set(named)
        assert contents(one) == contents(other)
        assert new_work[0] | new_work[1] <= work_in(one, with_bin=True) | work_in(other, with_bin=True)
        for source, target in ((one, other), (other, one)):
            again = send(source, target)
            assert again == Merged(known=again.known)
