"""Hairline as pip installs it, used from a folder whose own `app.py` and `training.py` must not matter."""

import json
import os
import platform
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

# Python refuses to import a module whose entry is None.
WITHOUT = "import sys; sys.modules.update(dict.fromkeys({blocked})); "
TRAINING_ONLY = ["torch", "lightning_fabric", "skimage", "onnx", "tqdm"]
ROOT = Path(__file__).parents[1]


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """From a git URL, of a repository with the files as they are now. Pip builds the wheel from that."""
    folder, repository = tmp_path_factory.mktemp("user"), tmp_path_factory.mktemp("git") / "hairline"
    shutil.copytree(ROOT, repository, ignore=shutil.ignore_patterns(".*", "__pycache__", "runs", "build", "tests"))
    source = str(repository)
    if shutil.which("git"):
        for step in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-mAll"],
        ):
            run("git", *step, cwd=repository, check=True)
        source = f"git+{repository.as_uri()}"
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--no-compile", "--target", folder / "site"]
    run(sys.executable, "-m", "pip", "install", *options, source, check=True)
    for name in ("app", "training"):
        (folder / f"{name}.py").write_text("raise SystemExit('this file is the user`s')")
    return folder


def python(folder, blocked, code):
    environment = os.environ | {"PYTHONPATH": str(folder / "site")}
    return run(sys.executable, "-c", WITHOUT.format(blocked=blocked) + code, cwd=folder, env=environment)


def test_it_installs_typed_and_under_its_own_name_alone(installed):
    packages = {path.parent.name for path in installed.glob("site/*/__init__.py")}
    assert (packages, (installed / "site/hairline/py.typed").exists()) == ({"hairline", "hairline_training"}, True)


def test_it_inspects_its_sample_without_training_tools_scipy_or_flet(installed):
    code = (
        "import hairline; from hairline.cli.main import main; from hairline.core.folders import SAMPLE_PHOTO as photo; "
        "print(photo); print(hairline.inspect(photo)); main(['inspect', str(photo), '--out', 'out'])"
    )
    result = python(installed, [*TRAINING_ONLY, "hairline_training", "scipy", "flet"], code)
    assert result.stdout.startswith(f"{installed / 'site/hairline/assets/sample.jpg'}\n<sample.jpg: 3 cracks"), result
    record = json.loads((installed / "out/sample.json").read_text())
    assert (len(record["cracks"]), record["scale"]["source"]) == (3, "card")


def test_the_screens_need_no_training_tools(installed):
    code = "import hairline.ui.launch, hairline.ui.server"
    assert python(installed, [*TRAINING_ONLY, "hairline_training"], code).stderr == ""


def test_training_has_its_recipes_and_weights_and_says_what_to_install(installed):
    code = "from hairline_training.cli import main; sys.exit(main(['fit']))"
    result = python(installed, TRAINING_ONLY, code)
    assert (result.returncode, "[train]" in result.stderr) == (2, True)
    assert {"default.toml", "default.pt"} <= {path.name for path in installed.glob("site/hairline_training/*/*")}


@pytest.mark.parametrize(
    ("macos", "machine", "version"),
    [("", "", "3.14"), ("15.2", "arm64", "3.14"), ("13.7", "arm64", "3.13"), ("15.2", "x86_64", "3.13")],
)
def test_run_py_sets_up_the_newest_python_that_has_an_onnxruntime(monkeypatch, macos, machine, version):
    monkeypatch.setattr(platform, "mac_ver", lambda: (macos, (), machine))
    assert runpy.run_path(str(ROOT / "run.py"))["wanted_python"]() == version
