"""Makes the test data of a released version: what a user would have stored with it.

Run from a checkout of that version, with an empty folder to work in and the archive to write:

    PYTHONPATH=. python make.py /site 0.1.0.zip
"""

import json
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from app.cli import main
from app.corrections import Region, Sensitivity, removal_of, traced
from app.detection.model import load_model
from app.drafts import Draft, Work
from app.export.record import inspection_json
from app.findings import findings_of
from app.inspection import inspect
from app.library import bin, lists, places, saving
from app.library.entries import Remarks
from app.library.library import Library
from app.measurement.grades import SCHEMES
from app.measurement.scale import GivenScale, typed_scale
from app.own_models import add_model
from app.photo import read_photo
from app.settings import Settings, save_settings
from app.survey.edits import Edits
from app.survey.jobs import plan
from app.survey.ledger import Ledger
from app.survey.survey import Survey

from tests.visits import LOWER, UPPER, part, visit
from tests.walls import gps_tags, save

folder, archive = (Path(each).resolve() for each in sys.argv[1:])
os.environ["FLET_APP_STORAGE_DATA"] = str(folder / "data")
model, scheme, library = load_model(), SCHEMES["eurocode"], Library()
photos = [
    save(folder / f"photos/{name}.jpg", visit(strokes, light=light).photo.pixels, quality=80, exif=gps_tags(1, 2))
    for name, strokes, light in (
        ("a", [part(UPPER, 0, 0.6), LOWER], 1),
        ("b", [UPPER, LOWER], 0.95),
        ("c", [part(UPPER, 0, 1, 2), LOWER], 0.9),
    )
]


def corrections_of(inspection):
    boxes = [(0, 0), (700, 520)], [(20, 20), (720, 540)]
    stroke = traced(inspection.photo.pixels, np.array([(100, 480), (300, 490)]), 10)
    removal = removal_of(inspection.cracks[-1], inspection.mask)
    return Sensitivity(0.25), removal, stroke, *(Region(np.array(box)) for box in boxes)


inspections = [inspect(read_photo(path), model).with_scale(typed_scale(0.1)) for path in photos]
inspections[1] = inspections[1].with_corrections(corrections_of(inspections[1]))
with library.writing() as store:
    spot_id, visits = places.ensure_spot(store, "Mill bridge", "Pier 2"), []
    for year, path, inspection in zip((2020, 2021, 2022), photos, inspections, strict=True):
        remarks = Remarks(
            inspection.photo.origin.taken_at.replace(year=year), "By the drain", 4.5, 0.3, ("Rust",), True
        )
        visits.append(saving.save_visit(store, spot_id, findings_of(inspection, scheme), path.read_bytes(), remarks))
    points = np.array([(100.0, 100), (600, 120), (350, 480)])
    saving.keep_taps(store, visits[0].id, visits[1].id, (points, points))
    places.set_overview(store, lists.spot(store, spot_id).structure_id, photos[0].read_bytes(), "plan.jpg")
    places.set_pin(store, spot_id, 120, 80)
    bin.delete(store, "visits", visits[2].id)
main(["library", "export", "--out", str(folder / "export.hairline")])

main(["inspect", str(folder / "photos"), "--out", str(folder / "survey"), "--mm-per-px", "0.1"])
survey = Survey(Ledger(folder / "survey"), model, scheme, GivenScale(0.1))
first, second, _ = survey.run(plan([folder / "photos"], survey.ledger))
survey.edit(first, lambda edits: edits, is_checked=True)
survey.edit(second, lambda _: Edits(inspections[1].corrections, True, typed_scale(0.2)), is_checked=True)
main(["inspect", str(folder / "photos"), "--out", str(folder / "survey"), "--mm-per-px", "0.1"])

Draft().keep(Work(inspections[1], photos[1].read_bytes(), is_only_copy=False))
own = add_model(Path("models/cyclegan.onnx"))
save_settings(replace(Settings(), unit="in", scheme_name="aashto", model=own, inspector="Site office"))
(folder / "corrected.json").write_bytes(inspection_json(findings_of(inspections[1], scheme)))
with (folder / "history.json").open("w") as sys.stdout:
    main(["history", "Mill bridge/Pier 2", "--json"])
assert json.loads((folder / "history.json").read_text())
shutil.make_archive(str(archive.with_suffix("")), "zip", folder)
