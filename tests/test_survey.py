import asyncio
import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import ezdxf
import geojson
import numpy as np
import pytest
from distributed import LocalCluster

from hairline.cli.main import main
from hairline.core.errors import HairlineError
from hairline.grading.schemes import SCHEMES
from hairline.inspection.corrections import Note, Region, Sensitivity
from hairline.inspection.marking import brushed
from hairline.measurement.defects import KINDS
from hairline.measurement.scale import GivenScale, typed_scale
from hairline.survey import folders
from hairline.survey import survey as surveying
from hairline.survey.edits import Edits
from hairline.survey.jobs import plan
from hairline.survey.ledger import Ledger
from hairline.survey.progress import Progress
from hairline.survey.settings import SurveySettings
from hairline.survey.survey import Done, Survey
from hairline.ui.survey.state import OpenSurvey
from tests.walls import gps_tags, jagged, pages_of, save, wall

pytestmark = pytest.mark.slow
CRACK = jagged((30, 60), (370, 220), 4)
WIDE, FINE, SOUND = (wall(strokes, (400, 320))[0] for strokes in ([CRACK], [jagged((30, 60), (370, 220), 2)], []))


@pytest.fixture(autouse=True)
def in_a_folder_with_a_survey(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FLET_APP_STORAGE_DATA", str(tmp_path / "data"))
    save(tmp_path / "bridge/east/DJI_0001.JPG", FINE, quality=95, exif=gps_tags(-37.82, 144.93))
    save(tmp_path / "bridge/west/DJI_0001.JPG", WIDE, quality=95, exif=gps_tags(-37.821, 144.931))
    save(tmp_path / "bridge/=1+1.png", SOUND)


@pytest.fixture
def inspected(monkeypatch):
    """The names of the photos that the model has run on."""
    names, inspect = [], surveying.inspect
    monkeypatch.setattr(
        surveying, "inspect", lambda photo, *a, **k: names.append(photo.name) or inspect(photo, *a, **k)
    )
    return names


def run(*options):
    return main(["inspect", "bridge", "--out", "out", *options])


def table(name):
    return list(csv.DictReader(Path("out", name).read_text("utf-8-sig").splitlines()))


def results(folder="out"):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("[!.]*") if path.is_file()}


def test_a_second_run_does_only_what_is_missing(inspected):
    run()
    before = results()
    Path("out/east/DJI_0001.mask.png").unlink()
    Path("out/west/DJI_0001.json").unlink()
    inspected.clear()
    assert (run(), inspected, results()) == (0, [], before)
    save(Path("bridge/=1+1.jpg"), WIDE)
    assert (run(), inspected) == (0, ["=1+1.jpg"])
    assert results()[Path("=1+1.json")] == before[Path("=1+1.json")]


def test_a_new_scale_or_limit_runs_no_model_and_gives_what_a_first_run_would(inspected):
    run("--mm-per-px", "1")
    for options in (["--mm-per-px", "0.1"], ["--mm-per-px", "0.1", "--limit-mm", "0.5"], []):
        inspected.clear()
        assert (run(*options), inspected) == (0, [])
        shutil.rmtree("anew", ignore_errors=True)
        run(*options, "--out", "anew")
        assert results() == results("anew")


def test_a_photo_changed_behind_its_size_and_date_is_inspected_again():
    path = save(Path("bridge/a.bmp"), SOUND)
    run()
    stat = path.stat()
    os.utime(save(path, WIDE), ns=(stat.st_atime_ns, stat.st_mtime_ns))
    run()
    assert len(json.loads(Path("out/a.json").read_text())["cracks"]) == 1


def test_results_are_set_aside_when_their_photo_is_replaced_by_one_that_cannot_be_read():
    alone = ["inspect", "bridge/west/DJI_0001.JPG", "--out", "out"]
    main(alone)
    before, photo = results(), Path(alone[1])
    photo.rename("elsewhere")
    assert main(alone) == 1
    assert {name for name, content in results().items() if content != before[name]} == {
        Path("photos.csv"),
        Path("photos.geojson"),
    }
    photo.write_bytes(Path("elsewhere").read_bytes()[:5000])
    assert main(alone) == 1
    for name in ("DJI_0001.json", "DJI_0001.mask.png"):
        assert not Path("out", name).exists()
        assert Path("out", f"{name}.outdated").read_bytes() == before[Path(name)]
    assert (table("cracks.csv"), table("photos.csv")[0]["standing"]) == ([], "Not inspected")
    Path("elsewhere").replace(photo)
    assert (main(alone), results()[Path("DJI_0001.json")]) == (0, before[Path("DJI_0001.json")])


def test_another_model_under_the_same_name_is_run(inspected, model):
    Path("mine.onnx").write_bytes(model.file)
    run("--model", "mine.onnx")
    Path("mine.onnx").write_bytes(model.file.replace(b'"threshold": 0.', b'"threshold": 1.'))
    run("--model", "mine.onnx")
    assert (len(inspected), table("cracks.csv")) == (6, [])


def test_no_file_that_the_user_made_or_changed_is_overwritten(capsys):
    run("--report")
    mine = {
        Path(name): b"mine" for name in ("cracks.csv", "report.pdf", "east/DJI_0001.mask.png", "west/DJI_0001.json")
    }
    for name, content in mine.items():
        ("out" / name).write_bytes(content)
    assert [run("--report", "--mm-per-px", size) for size in "12"] == [0, 0]
    assert mine.items() <= results().items()
    assert "so this result is cracks-2.csv" in capsys.readouterr().err
    assert [row["scale_source"] for row in table("cracks-2.csv")] == ["typed", "typed"]
    assert json.loads(Path("out/east/DJI_0001.JPG.json").read_text())["scale"]["mm_per_px"] == 2


def test_what_is_no_photo_of_the_users_is_passed_over():
    for name in (
        "Thumbs.db",
        "._a.jpg",
        "clip.MP4",
        "a.overlay.png",
        ".cache/a.jpg",
        "@eaDir/a.jpg",
        "x/change.png",
        "x/comparison.json",
    ):
        Path("bridge", name).parent.mkdir(exist_ok=True)
        Path("bridge", name).write_text("not a photo")
    assert run() == 0
    assert len(table("photos.csv")) == 3


def test_the_table_of_photos_has_the_worst_first_and_names_the_bad():
    Path("bridge/bad.jpg").write_text("not a photo")
    assert run("--mm-per-px", "0.1") == 1
    assert [(row["photo"], row["standing"]) for row in table("photos.csv")] == [
        ("west/DJI_0001.JPG", "Over the limit"),
        ("east/DJI_0001.JPG", "Within the limit"),
        ("'=1+1.png", "No cracks"),
        ("bad.jpg", "Not inspected"),
    ]


def test_the_places_are_valid_geojson_with_longitude_first():
    run("--mm-per-px", "0.1")
    places = geojson.loads(Path("out/photos.geojson").read_text())
    assert places.is_valid
    east, west = places["features"]
    assert east["geometry"]["coordinates"] == pytest.approx([144.93, -37.82])
    assert west["properties"]["max_width_mm"] == pytest.approx(0.4, abs=0.06)


def test_the_drawing_is_in_millimetres_and_the_right_way_up():
    run("--mm-per-px", "0.5", "--dxf")
    drawing = ezdxf.readfile("out/west/DJI_0001.dxf")
    assert (drawing.units, drawing.audit().has_errors) == (ezdxf.units.MM, False)
    (line,) = drawing.modelspace().query('LWPOLYLINE[layer=="Over the limit"]')
    points = np.array(line.get_points("xy"))
    assert np.hypot(*np.diff(points, axis=0).T).sum() == pytest.approx(CRACK.length_px / 2, rel=0.04)
    left = CRACK.points[CRACK.points[:, 0].argmin()]
    assert points[points[:, 0].argmin()] == pytest.approx([left[0] / 2, (320 - left[1]) / 2], abs=4)


def test_with_no_scale_there_is_no_drawing(capsys):
    run("--dxf")
    assert not list(Path("out").rglob("*.dxf"))
    assert "no scale" in capsys.readouterr().err


def test_edits_and_checks_outlast_a_new_run_and_another_model(model):
    survey = Survey(Ledger(Path("out")), model, SCHEMES["eurocode"], GivenScale())
    jobs = plan([Path("bridge")], survey.ledger)
    *_, west = survey.run(jobs)
    left_half = Edits((Region(np.array([(0, 0), (200, 320)])),), (typed_scale(0.01),))
    survey.edit(west, lambda _: left_half)
    survey.edit(survey.update(west.job), lambda edits: edits, is_checked=True)
    assert run("--mm-per-px", "1") == 0
    record = json.loads(Path("out/west/DJI_0001.json").read_text())
    assert (record["checked"], record["corrected"], record["scale"]["mm_per_px"]) == (True, True, 0.01)
    assert record["length_px"] == pytest.approx(CRACK.length_px / 2, rel=0.15)
    sound, east, again = replace(survey, finder=replace(model, name="another", file=b"another")).run(jobs)
    assert (again.is_checked, again.summary.is_corrected, again.is_new, east.is_new) == (True, True, False, True)
    assert sorted([sound, east, again], key=lambda each: each.summary.order) == [again, east, sound]
    assert [each.summary.status for each in (again, east, sound)] == ["Within the limit", "No scale", "No scale"]


def test_edits_follow_a_photo_that_is_renamed_but_not_its_copy(model):
    survey = Survey(Ledger(Path("out")), model, SCHEMES["eurocode"], GivenScale())
    *_, west = survey.run(plan([Path("bridge")], survey.ledger))
    survey.edit(west, lambda edits: edits, is_checked=True)
    shutil.copy(west.job.photo, "bridge/copy.jpg")
    run()
    assert [row["photo"] for row in table("photos.csv") if row["checked"] == "yes"] == ["west/DJI_0001.JPG"]
    Path("bridge/copy.jpg").unlink()
    west.job.photo.rename("bridge/pier.jpg")
    run()
    assert [row["photo"] for row in table("photos.csv") if row["checked"] == "yes"] == ["pier.jpg"]


def test_a_photo_too_coarse_to_show_a_crack_at_the_limit_is_not_called_clear():
    run("--mm-per-px", "3", "--report")
    assert table("photos.csv")[-1]["standing"] == "Too coarse to judge"
    assert "up to 3 mm, so a crack that is over the limit may not be seen" in pages_of("out/report.pdf")[0]


def many(count):
    for number in range(count):
        save(Path(f"bridge/{number}.png"), np.roll(WIDE, number, axis=0), compress_level=1)


def test_a_killed_run_goes_on_where_it_was(inspected):
    many(20)
    command = [sys.executable, "-m", "hairline", "inspect", "bridge", "--out", "out"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as first:
        lines = [first.stdout.readline() for _ in range(5)]
        first.send_signal(signal.SIGKILL)
    assert lines[-1].startswith("[5 of 23, ") and " left] " in lines[-1]
    assert run() == 0
    assert 0 < len(inspected) <= 18
    run("--out", "anew")
    assert results() == results("anew")


def test_closing_a_run_cancels_the_rest_and_photos_done_hold_no_memory(model, inspected):
    many(30)
    survey = Survey(Ledger(Path("out")), model, SCHEMES["eurocode"], GivenScale())
    outcomes = survey.run(plan([Path("bridge")], survey.ledger), at_once=2)
    next(outcomes)
    outcomes.close()
    assert len(inspected) <= 4
    tracemalloc.start()
    kept = list(survey.run(plan([Path("bridge")], survey.ledger)))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < len(kept) * WIDE.nbytes / 20


def test_the_time_left_is_that_of_the_photos_that_needed_work(monkeypatch):
    monkeypatch.setattr(time, "monotonic", iter([0, 0.01, 3.01]).__next__)
    progress = Progress(102)
    for is_new in (False, True):
        progress.add(Done(None, "", None, False, is_new, False))
    assert progress.words == "2 of 102, 5 min left"


def test_a_cluster_that_loses_a_worker_gives_the_same_results():
    many(14)
    command = [sys.executable, "-m", "hairline", "inspect", "bridge", "--out", "out", "--scheduler"]
    quiet = {"dashboard_address": None, "host": "127.0.0.1", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **quiet) as cluster,
        subprocess.Popen([*command, cluster.scheduler_address], stdout=subprocess.PIPE) as survey,
    ):
        for _ in range(3):
            survey.stdout.readline()
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        assert sum(line.startswith(b"[") for line in survey.stdout) == 14
    assert survey.returncode == 0
    run("--out", "anew")
    assert results() == results("anew")


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_a_cluster_that_loses_its_last_worker_ends_the_run_and_so_does_ctrl_c(is_interrupted):
    many(14)
    command = [sys.executable, "-m", "hairline", "inspect", "bridge", "--out", "out", "--scheduler"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    quiet = {"dashboard_address": None, "host": "127.0.0.1", "silence_logs": 50}
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, **quiet) as cluster,
        subprocess.Popen([*command, cluster.scheduler_address], **pipes) as survey,
    ):
        survey.stdout.readline()
        cluster.scale(0)
        if is_interrupted:
            survey.send_signal(signal.SIGINT)
        try:
            errors = survey.communicate(timeout=90)[1]
        finally:
            survey.kill()
    assert survey.returncode == (130 if is_interrupted else 1)
    assert ("stopped" if is_interrupted else "no worker left") in errors


def opened(model):
    ledger = Ledger(Path("out").resolve())
    settings = SurveySettings.of(ledger)
    survey = Survey(ledger, model, settings.scheme, settings.given_scale)
    return survey, {each.job.title: each for each in survey.run(settings.jobs(ledger))}


def test_opening_correcting_and_saving_a_photo_to_the_library_runs_no_model(model, monkeypatch):
    run("--mm-per-px", "0.1")
    monkeypatch.setattr(type(model), "predict", None)
    survey, photos = opened(model)
    west = photos["west/DJI_0001.JPG"]
    assert survey.inspection(west).corrected_by(Sensitivity(1)).mask.sum() > survey.inspection(west).mask.sum()
    survey.edit(west, lambda _: Edits((Region(np.array([(0, 0), (200, 320)])),)))
    assert survey.update(west.job).summary.length == pytest.approx(CRACK.length_px / 20, rel=0.15)
    assert run("--mm-per-px", "0.1", "--spot", "Bridge/Pier") == 0


def test_a_check_keeps_the_drawing_and_goes_when_a_new_scale_changes_the_grade(model):
    run("--mm-per-px", "0.05", "--dxf")
    survey, photos = opened(model)
    for done in photos.values():
        survey.edit(done, lambda edits: edits, is_checked=True)
        survey.update(done.job)
    assert len(list(Path("out").rglob("*.dxf"))) == 2
    run("--mm-per-px", "0.1")
    assert [(row["standing"], row["checked"]) for row in table("photos.csv")] == [
        ("Over the limit", "no"),
        ("Within the limit", "yes"),
        ("No cracks", "yes"),
    ]
    assert ezdxf.readfile("out/west/DJI_0001.dxf").modelspace().query("TEXT")[0].dxf.text.startswith("1: 0.4")


def test_a_scale_for_many_photos_is_taken_back_to_the_one_before():
    own = Edits((), (typed_scale(0.07),))
    stored = Edits.from_bytes(own.with_common_scale(typed_scale(0.5)).to_bytes())
    assert [each.scale_choices[-1].mm_per_px for each in (stored, stored.with_common_scale(None))] == pytest.approx(
        [0.5, 0.07]
    )
    assert not Edits().with_common_scale(typed_scale(0.5)).with_common_scale(None).scale_choices


def test_a_mask_for_one_photo_stays_in_its_survey_through_later_runs(model):
    run("--mm-per-px", "0.1")
    assert main(["inspect", "bridge/west/DJI_0001.JPG", "--mask", half_mask(), "--out", "out"]) == 0
    masked = results()
    assert [row["photo"] for row in table("photos.csv")] == ["west/DJI_0001.JPG", "east/DJI_0001.JPG", "'=1+1.png"]
    assert float(table("photos.csv")[0]["length_mm"]) == pytest.approx(CRACK.length_px / 20, rel=0.15)
    survey, photos = opened(model)
    assert survey.inspection(photos["west/DJI_0001.JPG"]).mask[:, 210:].sum() == 0
    assert (run("--mm-per-px", "0.1"), results()) == (0, masked)
    run("--mm-per-px", "0.1", "--anew")
    assert json.loads(Path("out/west/DJI_0001.json").read_text())["model"] == "default"


def test_a_second_run_into_one_folder_is_refused_while_the_first_lasts(capsys):
    with Ledger(Path("out")).reserved():
        assert run() == main(["compare", "bridge/=1+1.png", "bridge/=1+1.png", "--out", "out"]) == 2
    assert (capsys.readouterr().err.count("another run is writing"), results()) == (2, {})
    assert run() == 0


def test_a_window_writes_nothing_while_another_program_runs_its_survey(model):
    run()
    ledger = Ledger(Path("out"))
    window = OpenSurvey(SurveySettings.of(ledger), opened(model)[0], lambda: None, None)

    async def check_during_and_after_a_run():
        await window.run()
        with Ledger(Path("out")).reserved(), pytest.raises(HairlineError, match="another run"):
            await window.mark(window.done, is_checked=True)
        assert not any(each.is_checked for each in window.done)
        await window.mark(window.done, is_checked=True)

    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, check_during_and_after_a_run()).result()
    assert [each.is_checked for each in window.done] == [True] * 3


def test_a_photo_that_is_opened_again_has_the_correction_that_waits_for_the_map(model):
    run("--mm-per-px", "0.1")
    survey, photos = opened(model)
    done = photos["west/DJI_0001.JPG"]
    corrected = survey.inspection(done).corrected_by(Region(np.array([(0, 0), (200, 300)])))

    async def work():
        now = OpenSurvey(SurveySettings.of(survey.ledger), survey, lambda: None, None)
        await now.run()
        now.surfaces = None
        *_, (again, _) = await asyncio.gather(
            now.mapped(), now.keep(done, corrected, has_new_scale=False), now.with_file(done)
        )
        return again

    with ThreadPoolExecutor() as pool:
        assert len(pool.submit(asyncio.run, work()).result().corrections) == 1


def test_several_photos_are_detected_anew_and_the_tables_keep_the_others(capsys):
    run("--mm-per-px", "0.1")
    before, photos = table("photos.csv"), sorted(map(str, Path("bridge").rglob("DJI_0001.*")))
    capsys.readouterr()
    assert (len(photos), main(["inspect", *photos, "--out", "out", "--anew"])) == (2, 0)
    assert (table("photos.csv"), "found before" in capsys.readouterr().out) == (before, False)


def test_a_photo_that_has_gone_keeps_its_row_and_is_named_until_it_is_dropped(capsys):
    run("--mm-per-px", "0.1")
    Path("bridge/west/DJI_0001.JPG").rename("elsewhere.jpg")
    assert run("--mm-per-px", "0.1", "--report") == 0
    assert "west/DJI_0001.JPG: the photo is no longer there" in capsys.readouterr().err
    assert [(row["standing"], bool(row["fault"])) for row in table("photos.csv")[:2]] == [
        ("Over the limit", True),
        ("Within the limit", False),
    ]
    assert "no longer there: west/DJI_0001.JPG" in pages_of(Path("out/report.pdf"))[0]
    assert (run("--mm-per-px", "0.1", "--drop-missing"), len(table("photos.csv"))) == (0, 2)
    assert not list(Path("out/west").iterdir())


def test_with_the_card_unplugged_every_stored_result_shows_in_the_order_of_names(model, monkeypatch):
    run("--mm-per-px", "0.1")
    Path("bridge").rename("unplugged")
    # Photos are inspected side by side, and so are stored in any order.
    owners = Ledger(Path("out")).owners()
    monkeypatch.setattr(Ledger, "owners", lambda _: dict(sorted(owners.items(), reverse=True)))
    shown = [each for each in opened(model)[1].values() if isinstance(each, Done)]
    assert [(each.is_missing, each.summary.cracks) for each in shown] == [(True, 0), (True, 1), (True, 1)]
    assert (run("--mm-per-px", "0.1", "--drop-missing"), len(table("cracks.csv"))) == (1, 2)


def test_a_linked_subfolder_is_surveyed_once_and_a_loop_is_not_followed():
    save(Path("card/south.jpg"), WIDE)
    for link, target in (("bridge/linked", "card"), ("bridge/east/loop", "bridge"), ("bridge/up", ".")):
        Path(link).symlink_to(Path(target).resolve())
    assert run() == 0
    assert len(photos := [row["photo"] for row in table("photos.csv")]) == 4
    assert "linked/south.jpg" in photos


def test_a_photo_that_was_taken_out_stays_out_and_the_report_says_so(model):
    Path("bridge/bad.jpg").write_text("not a photo")
    assert run() == 1
    survey, photos = opened(model)
    survey.take_out([photos[name].job for name in ("bad.jpg", "west/DJI_0001.JPG")], SurveySettings.of(survey.ledger))
    assert (run("--report"), len(table("photos.csv")), Path("out/west/DJI_0001.json").exists()) == (0, 2, False)
    assert "took 2 photos out of the survey" in pages_of(Path("out/report.pdf"))[0]


def test_a_copy_stays_on_the_shelf_and_replaces_no_other():
    folder = folders.new_survey("Bridge")
    for name, source in (("../../a.jpg", "east"), ("/a.jpg", "west"), ("a.jpg", "west")):
        folders.keep_copy(folder, name, Path("bridge", source, "DJI_0001.JPG"))
    assert sorted(path.relative_to(folder.parent).as_posix() for path in Path().resolve().rglob("a*.jpg")) == [
        "photos/a-2.jpg",
        "photos/a.jpg",
    ]
    assert folders.survey_of(Path("bridge")) != folder


def half_mask():
    return str(save(Path("half.png"), wall([CRACK], (400, 320))[1] * (np.arange(400) < 200).astype(np.uint8)))


def test_a_new_mask_supersedes_earlier_corrections_and_follows_its_photo_through_a_rename(model):
    run("--mm-per-px", "0.1")
    survey, photos = opened(model)
    survey.edit(photos["west/DJI_0001.JPG"], lambda _: Edits((Region(np.array([(0, 0), (9, 9)])),)))
    assert main(["inspect", "bridge/west/DJI_0001.JPG", "--mask", half_mask(), "--out", "out"]) == 0
    Path("bridge/west/DJI_0001.JPG").rename("bridge/pier.jpg")
    assert run("--mm-per-px", "0.1") == 0
    record = json.loads(Path("out/pier.json").read_text())
    assert (record["model"], record["length_px"]) == (None, pytest.approx(CRACK.length_px / 2, rel=0.15))
    assert (len(table("photos.csv")), list(Path("out/west").iterdir())) == (3, [])
    assert (main(["inspect", "bridge/pier.jpg", "--anew", "--out", "out"]), len(table("photos.csv"))) == (0, 3)
    assert json.loads(Path("out/pier.json").read_text())["model"] == "default"


def test_a_note_holds_no_model_off_and_a_mask_leaves_it_and_the_marked_areas(model):
    run("--mm-per-px", "0.1")
    survey, photos = opened(model)
    done = photos["west/DJI_0001.JPG"]
    inspection = survey.inspection(done)
    note = Note.on(inspection.cracks[0], "Weeping")
    survey.edit(done, lambda _: Edits((note,)))
    run("--mm-per-px", "0.1", "--model", "research")
    assert json.loads(Path("out/west/DJI_0001.json").read_text())["model"] == "research"

    mark = brushed(inspection, KINDS["hollow"], np.array([(50.0, 280), (150, 280)]), 30, adds=True)
    survey.edit(done, lambda _: Edits((note, mark)))
    assert main(["inspect", "bridge/west/DJI_0001.JPG", "--mask", half_mask(), "--out", "out"]) == 0
    record = json.loads(Path("out/west/DJI_0001.json").read_text())
    assert (record["cracks"][0]["note"], record["defects"][0]["kind"]) == ("Weeping", "hollow")


def test_corrections_follow_two_photos_that_swap_their_names(model):
    run("--mm-per-px", "0.1")
    survey, photos = opened(model)
    survey.edit(photos["west/DJI_0001.JPG"], lambda _: Edits((Region(np.array([(0, 0), (200, 320)])),)))
    for old, new in (("west", "other"), ("east", "west"), ("other", "east")):
        Path("bridge", old).rename(Path("bridge", new))
    run("--mm-per-px", "0.1")
    assert [row["photo"] for row in table("photos.csv") if row["corrected"] == "yes"] == ["east/DJI_0001.JPG"]


def test_a_photo_that_went_while_its_folder_moved_is_named_and_an_empty_folder_drops_nothing():
    run()
    Path("bridge").rename("card")
    Path("card/west/DJI_0001.JPG").unlink()
    for _ in range(2):
        main(["inspect", "card", "--out", "out"])
        assert [row["photo"] for row in table("photos.csv") if row["fault"]] == ["west/DJI_0001.JPG"]
    shutil.rmtree("card")
    Path("card").mkdir()
    assert main(["inspect", "card", "--out", "out", "--drop-missing"]) == 1
    assert len(list(Path("out").rglob("*.mask.png"))) == 3
