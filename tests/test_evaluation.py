import json
import shutil

import cv2
import pytest

from hairline.detection.model import shipped_models
from hairline_training.cli import main
from tests.walls import jagged, save, wall

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """The last photo has a label and no crack."""
    root = tmp_path_factory.mktemp("sets") / "mixed"
    pixels, mask = wall([jagged((10, 40), (340, 200), 3)], (352, 256))
    for name in ("deck/a", "deck/b", "pier_1", "7", "$x^_1"):
        save(root / f"images/{name}.png", wall([], (352, 256))[0] if "$" in name else pixels)
        save(root / f"masks/{name}.png", mask)
    return root


def scores(capsys, *options):
    assert main(["evaluate", "--json", *map(str, options)]) == 0
    return json.loads(capsys.readouterr().out)["models"]


def test_categories_come_from_subfolders_or_prefixes(mixed, capsys):
    found = scores(capsys, "--data", mixed)["default"]
    assert {name: each["photos"] for name, each in found["categories"].items()} == {
        "mixed": 2,
        "mixed/deck": 2,
        "mixed/pier": 1,
    }
    assert found["worst"][0] == "mixed/$x^_1.png"
    assert found["folders"]["mixed"]["line_recall"] == pytest.approx(0.8, abs=0.02)


def test_a_list_of_categories_picks_its_photos(mixed, tmp_path, capsys):
    listing = tmp_path / "list.csv"
    listing.write_text('name,category\r\npier_1, wet\r\nmixed/deck/a.png,"dry, old"\r\n\r\n', encoding="utf-8-sig")
    assert list(scores(capsys, "--data", mixed, "--categories", listing)["default"]["categories"]) == [
        "dry, old",
        "wet",
    ]
    listing.write_text("Name; Category\npier_1; wet")
    assert list(scores(capsys, "--data", mixed, "--categories", listing)["default"]["categories"]) == ["wet"]
    listing.write_text("pier_1;wet\n7;dry")
    for name, cause in ((listing, "name,category"), ("paper", "none of these photos")):
        assert main(["evaluate", "--data", str(mixed), "--categories", str(name)]) == 2
        assert cause in capsys.readouterr().err


def test_several_models_get_tables_json_and_plots(mixed, tmp_path, capsys):
    twin, out = shutil.copy(shipped_models()["default"], tmp_path / "twin.onnx"), tmp_path / "out"
    assert main(["evaluate", "--model", "default", str(twin), "--data", str(mixed), "--out", str(out)]) == 0
    printed = capsys.readouterr().out
    assert printed.strip() == (out / "scores.txt").read_text().strip()
    assert all(word in printed for word in ("twin.onnx", "empty_mask_csi", "csi by category", "weak_recall"))
    first, second = json.loads((out / "scores.json").read_text())["models"].values()
    assert first == second
    plots = {path.stem for path in out.glob("*.png") if cv2.imread(str(path)).std() > 10}
    assert plots == {"precision-recall", "running-csi", "confusion", "csi-blocks", "categories", "worst-1", "worst-2"}
