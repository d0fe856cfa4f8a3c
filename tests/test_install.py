import json
import subprocess
import sys
import zipfile

import pytest

# Python refuses to import a module whose entry is None.
WITHOUT = "import sys; sys.modules.update(dict.fromkeys({blocked})); sys.path.insert(0, 'site'); "
TRAINING_ONLY = ["torch", "lightning_fabric", "skimage", "scipy", "onnx", "tqdm"]


@pytest.fixture(scope="module")
def installed(tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=pytestconfig.rootpath, check=True
    )
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder


def python(folder, blocked, code):
    return subprocess.run(
        [sys.executable, "-c", WITHOUT.format(blocked=blocked) + code], cwd=folder, capture_output=True, text=True
    )


def test_the_wheel_inspects_its_sample_without_training_tools_or_flet(installed):
    code = "from hairline import cli, bundled as b; print(b.MODELS); cli.main(['inspect', str(b.SAMPLE_PHOTO), '--out', 'out'])"
    result = python(installed, [*TRAINING_ONLY, "training", "flet"], code)
    assert result.stdout.splitlines()[0].endswith(str(installed / "site/app/models")), result.stderr
    record = json.loads((installed / "out/sample.json").read_text())
    assert (len(record["cracks"]), record["scale"]["source"]) == (3, "card")


def test_the_screens_need_no_training_tools(installed):
    assert python(installed, [*TRAINING_ONLY, "training"], "import app.ui.launch, app.ui.server").stderr == ""


def test_training_without_its_extra_says_what_to_install(installed):
    result = python(installed, TRAINING_ONLY, "from hairline_training.cli import main; sys.exit(main(['fit']))")
    assert result.returncode == 2
    assert "[train]" in result.stderr
