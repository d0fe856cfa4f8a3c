import sqlite3
import zipfile
import zlib
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from hairline.core.errors import HairlineError
from hairline.imaging.encoding import as_png
from hairline.library import bin, lists, places, saving
from hairline.library.archive import export_archive, import_archive
from hairline.library.history import history_records
from hairline.library.library import DATABASE, Library
from hairline.library.merging_visits import Merged
from tests.visits import LOWER, UPPER, file_of, keep, part, viewpoint, visit

pytestmark = pytest.mark.slow


@pytest.fixture
def phone(tmp_path):
    library = Library(tmp_path / "phone")
    first = keep(library, visit([part(UPPER, 0, 0.6)], mm_per_px=0.1), 2020, notes="damp", tags=("Rust",))
    keep(library, visit([UPPER], viewpoint(8)), 2021, temperature_c=-4.0)
    keep(library, visit([LOWER]), structure="Weir")
    with library.writing() as store:
        places.set_overview(store, lists.spot(store, first.spot_id).structure_id, file_of(visit([])), "plan.png")
        places.set_pin(store, first.spot_id, 10, 20)
    return library


@pytest.fixture
def office(tmp_path):
    return Library(tmp_path / "office")


def send(source, target, structure_id=None):
    path = source.folder.parent / "sent.hairline"
    export_archive(source, path, structure_id)
    return import_archive(target, path)[0]


def contents(library):
    with library.reading() as store:
        spots = lists.spots(store)
        return {
            each.title: (each.pin, each.verdict, history_records(each, lists.visits(store, each.id))) for each in spots
        }


def files(library):
    return {path.relative_to(library.folder): path.read_bytes() for path in library.folder.rglob("*") if path.is_file()}


def test_an_export_arrives_whole_and_a_second_import_adds_nothing(phone, office):
    assert send(phone, office) == Merged(added=3)
    assert send(phone, office) == send(office, phone) == Merged(known=3)
    assert contents(office) == contents(phone)
    assert files(office).keys() == files(phone).keys()


def test_one_structure_travels_alone(phone, office):
    with phone.reading() as store:
        weir = lists.structure_called(store, "weir")
    send(phone, office, weir.id)
    assert (list(contents(office)), len(list(office.folder.glob("photos/*.png")))) == (["Weir/Pier 2"], 1)


def test_work_on_both_sides_is_merged(phone, office):
    send(phone, office)
    with office.writing() as store:
        places.rename_structure(store, lists.structure_called(store, "Mill bridge").id, "B 12")
    keep(office, visit([UPPER, LOWER], viewpoint(3)), 2022, "B 12")
    third = keep(phone, visit([UPPER, LOWER], viewpoint(-6)), 2023)
    with phone.writing() as store:
        first = lists.visits(store, third.spot_id)[0]
        saving.set_remarks(store, first.id, replace(first.remarks, notes="dry"))
    assert send(phone, office) == Merged(added=1, updated=1, known=2)
    records = contents(office)["B 12/Pier 2"][2]
    assert records[0]["visit"]["notes"] == "dry"
    assert [each["comparison"]["verdict"] for each in records[1:]] == ["active", "active", "dormant"]
    assert [[crack["name"] for crack in each["cracks"]] for each in records] == [["A"], ["A"], ["A", "B"], ["A", "B"]]
    assert send(phone, office) == Merged(known=4)


def test_a_tick_on_site_neither_undoes_nor_vouches_for_the_offices_corrections(office, tmp_path):
    phone, partly = Library(tmp_path / "phone"), visit([UPPER, LOWER], found=[UPPER])
    first = keep(phone, partly)
    send(phone, office)
    keep(office, visit([UPPER, LOWER], mm_per_px=0.1))
    with phone.writing() as store:
        saving.set_remarks(store, first.id, replace(first.remarks, is_checked=True))
    assert [title.rpartition(": ")[2] for title in send(phone, office).conflicts] == ["checked"]
    assert send(office, phone) == Merged(updated=1)
    for library in (phone, office):
        (record,) = contents(library)["Mill bridge/Pier 2"][2]
        assert ([crack["name"] for crack in record["cracks"]], record["visit"]["checked"]) == (["A", "B"], False)
        assert record["scale"]["mm_per_px"] == 0.1


def test_spots_that_were_merged_by_name_stay_one_when_renamed_and_a_new_overview_travels(phone, office):
    keep(office, visit([part(UPPER, 0, 0.3)], viewpoint(3)), 2019)
    send(phone, office)
    with phone.writing() as store:
        spot = lists.spot_called(store, "Mill bridge/Pier 2")
        places.change_spot(store, spot.id, "Mill bridge", "North pier", "", "")
        places.set_overview(store, spot.structure_id, file_of(visit([LOWER])), "plan.png")
        places.set_pin(store, spot.id, 30, 40)
    send(phone, office)
    merged = contents(office)
    assert (sorted(merged), merged["Mill bridge/North pier"][0]) == (
        ["Mill bridge/North pier", "Weir/Pier 2"],
        (30, 40),
    )


def test_a_spot_restored_beside_its_imported_copy_is_exported_too(phone, office, tmp_path):
    export_archive(phone, tmp_path / "backup")
    with phone.writing() as store:
        spot_id = lists.spot_called(store, "Weir/Pier 2").id
        bin.delete(store, "spots", spot_id)
    import_archive(phone, tmp_path / "backup")
    with phone.writing() as store:
        bin.restore(store, "spots", spot_id)
    assert send(phone, office) == Merged(added=4)


def test_an_export_never_overwrites_its_own_library(phone):
    before = files(phone)
    for name in before:
        with pytest.raises(HairlineError, match="library's own"):
            export_archive(phone, phone.folder / name)
    assert files(phone) == before


def test_a_backup_puts_back_a_deleted_spot_and_a_lost_photo(phone, tmp_path):
    before = contents(phone)
    export_archive(phone, tmp_path / "backup")
    with phone.writing() as store:
        bin.delete(store, "spots", lists.spot_called(store, "Weir/Pier 2").id)
        bin.empty(store)
    for photo in phone.folder.glob("photos/*.png"):
        photo.write_bytes(b"rot")
    import_archive(phone, tmp_path / "backup")
    assert contents(phone) == before
    assert min(photo.stat().st_size for photo in phone.folder.glob("photos/*.png")) > 1000


def test_a_damaged_archive_changes_nothing(phone, office, tmp_path):
    keep(office, visit([LOWER]), structure="Own")
    before, path = files(office), tmp_path / "sent"
    export_archive(phone, path)
    whole = path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    last, database = list(members)[-1], members["library.sqlite"]
    damaged = [b"", b"no zip", whole[: len(whole) // 2]]
    damaged += [
        whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(500, len(whole) - 2000, len(whole) // 9)
    ]
    for changes in ({last: b"other"}, {last: None}, {"library.sqlite": database[:9000]}, {"library.sqlite": b""}):
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in (members | changes).items():
                archive.writestr(name if content is not None else "../elsewhere", content or b"")
        damaged.append(path.read_bytes())
    for content in damaged:
        path.write_bytes(content)
        with pytest.raises(HairlineError, match="damaged"):
            import_archive(office, path)
        assert files(office) == before


def test_an_archive_that_swells_is_refused_from_its_header(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.hairline", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(DATABASE, bytes(10_000_000))
    with pytest.raises(HairlineError, match="100 times its size"):
        import_archive(Library(tmp_path / "library"), tmp_path / "a.hairline")
    assert not (tmp_path / "library").exists()


@pytest.mark.parametrize(
    ("change", "make"),
    [
        *(
            (f"UPDATE {name} = ?", lambda: [zlib.compress(bytes(130 * 1024**2), 1)])
            for name in ("results SET measures", "results SET detection", "visits SET traces")
        ),
        *(
            (f"UPDATE results SET {name} = ?", lambda: [as_png(np.zeros((3000, 3000), np.uint8))])
            for name in ("mask", "detected", "probability", "preview")
        ),
        ("UPDATE results SET measures = substr(measures, 1, 40)", list),
        ("DELETE FROM results", list),
        ("UPDATE visits SET photo = '../../outside.png'", list),
        ("CREATE VIEW endless AS WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT * FROM n", list),
    ],
)
def test_an_archive_whose_results_swell_or_do_not_fit_their_photos_is_refused(office, tmp_path, change, make):
    phone, path = Library(tmp_path / "phone"), tmp_path / "sent"
    keep(phone, visit([LOWER]))
    with closing(sqlite3.connect(phone.folder / DATABASE)) as database, database:
        database.execute(change, make())
    with zipfile.ZipFile(path, "w") as archive:
        for file in (phone.folder / DATABASE, *phone.folder.glob("photos/*.png")):
            archive.write(file, file.relative_to(phone.folder))
    with pytest.raises(HairlineError, match=r"damaged|cannot be one of its own"):
        import_archive(office, path)
    assert not office.folder.exists()
