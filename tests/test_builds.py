"""All that can be checked of `flet build` without Flutter."""

import asyncio
import re
import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
from flet_cli.cli import get_parser
from flet_cli.commands import build_base, flutter_base
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from hairline.ui.back import BackButton
from tests.browser import App, started
from tests.walls import jagged, save, wall

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
# The versions that Flet's index has wheels of.
ON_PHONES = {
    "numpy": "2.4.6",
    "pillow": "12.2.0",
    "opencv-python-headless": "5.0.0.93",
    "onnxruntime": "1.27.0",
    "scipy": "1.18.0",
}
PURE_PYTHON = {"ezdxf", "flet", "flet-camera", "fpdf2", "openpyxl", "platformdirs", "python-docx", "xlsxwriter"}
NOT_ON_PHONES = ["skimage", "torch", "pillow_heif", "distributed", "matplotlib", "hairline_training", "PIL._webp"]


class PackagingReachedError(Exception):
    pass


def packaging_of(target, project):
    """Flet's own reading of the project, up to the command that would package it."""

    def stop(command, *_, **__):
        raise PackagingReachedError(command)

    options = get_parser().parse_args(["build", target, str(project)])
    build = options.handler.__self__
    build.options, build.target_platform, build.dart_exe = options, target, "dart"
    build.run, build.update_status = stop, lambda _: None
    build.cleanup = lambda _, message=None: pytest.fail(message)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(PackagingReachedError) as reached:
        patch.setattr(flutter_base.BaseFlutterCommand, "initialize_command", lambda _: None)
        # Flet would download its list of Python versions.
        patch.setattr(
            build_base,
            "resolve_python_version",
            lambda *_: MagicMock(short="3.14", android_abis=["arm64-v8a", "armeabi-v7a", "x86_64"]),
        )
        for step in (
            build.initialize_command,
            build.validate_entry_point,
            build.setup_template_data,
            build.package_python_app,
        ):
            step()
    (command,) = reached.value.args
    return (
        build,
        command,
        lambda flag: [value for before, value in pairwise(command) if before == flag],
    )


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return shutil.copytree(
        ROOT,
        tmp_path_factory.mktemp("build") / "project",
        ignore=shutil.ignore_patterns(".*", "__pycache__", "runs", "build"),
    )


@pytest.fixture(scope="module")
def bundle(project, tmp_path_factory):
    excluded = packaging_of("apk", project)[2]("--exclude")
    copy = tmp_path_factory.mktemp("phone") / "bundle"
    shutil.copytree(project, copy, ignore=lambda folder, _: excluded if Path(folder) == project else [])
    paths = [copy, *copy.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    yield copy
    for path in paths:
        path.chmod(0o755)


@pytest.fixture(scope="module")
def phone_python(pytestconfig):
    """Code to run first, after which Python has a phone's libraries and no others of note."""
    pins = [f"{name}=={version}" for name, version in ON_PHONES.items()]
    folder = pytestconfig.cache.mkdir("-".join([sys.implementation.cache_tag, *ON_PHONES.values()]))
    if not (folder / "onnxruntime").exists():
        install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile", "--target", folder]
        if subprocess.run([*install, *pins]).returncode:
            pytest.skip("the phones' versions cannot be installed here")
    return f"import sys; sys.modules.update(dict.fromkeys({NOT_ON_PHONES})); sys.path.insert(0, {str(folder)!r}); "


@pytest.mark.parametrize("target", ["apk", "ipa", "windows", "macos", "linux"])
def test_flet_accepts_the_configuration(project, target):
    build, command, values_of = packaging_of(target, project)
    data, is_phone = build.template_data, target in ("apk", "ipa")
    assert (data["product_name"], data["org_name"], data["python_module_name"]) == ("Hairline", "org.hairline", "main")
    assert ("--compile-packages" in command) == is_phone
    assert values_of("--arch") == {"apk": ["arm64-v8a,x86_64"], "macos": ["arm64"]}.get(target, [])
    if target == "apk":
        assert [name for name, is_on in data["options"]["android_permissions"].items() if is_on] == [
            "android.permission.CAMERA",
            "android.permission.ACCESS_MEDIA_LOCATION",
        ]
    if target == "ipa":
        assert "cracks" in data["options"]["info_plist"]["NSCameraUsageDescription"]
    if is_phone:
        system = {"platform_system": "Android" if target == "apk" else "iOS"}
        needed = {
            each.name: each
            for each in map(Requirement, values_of("-r"))
            if not each.marker or each.marker.evaluate(system)
        }
        assert set(needed) == PURE_PYTHON | set(ON_PHONES)
        assert all(version in needed[name].specifier for name, version in ON_PHONES.items())


def test_an_intel_mac_and_macos_13_have_an_onnxruntime_that_will_do():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = map(Requirement, project["dependencies"])
    assert "3.13" in SpecifierSet(project["requires-python"])
    assert "1.23.2" in next(each for each in needed if each.name == "onnxruntime").specifier


def test_the_bundle_holds_the_app_and_little_else(bundle):
    folders = {path.name for path in bundle.iterdir() if path.is_dir()}
    assert folders == {"app", "assets", "models"}
    assert sum(path.stat().st_size for path in bundle.glob("models/*")) < 25e6


def test_a_phone_can_import_every_module_but_the_web_servers(bundle, phone_python):
    code = (
        "sys.modules.update(dict.fromkeys(['flet_web', 'flet_desktop', 'fastapi', 'uvicorn', 'starlette'])); "
        "sys.path.insert(0, 'app'); import hairline, importlib, pkgutil; "
        "names = {each.name for each in pkgutil.walk_packages(hairline.__path__, 'hairline.')}; "
        "names -= {f'hairline.{each}' for each in ('ui.server', 'ui.uploads', 'ui.browser_transfer', '__main__')}; "
        "list(map(importlib.import_module, names)); print(sys.modules['onnxruntime'].__version__, hairline.__file__)"
    )
    result = subprocess.run(
        [sys.executable, "-B", "-c", phone_python + code], cwd=bundle, capture_output=True, text=True
    )
    assert result.stdout.strip() == f"{ON_PHONES['onnxruntime']} {bundle / 'app/hairline/__init__.py'}", result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak of memory from /proc")
def test_the_read_only_bundle_starts_from_main_and_inspects_12_mp_under_500_mb(bundle, phone_python, browser, tmp_path):
    photo = save(tmp_path / "wall.jpg", wall([jagged((300, 400), (3700, 2500), 4)], (4000, 3000))[0], quality=92)
    before = set(bundle.rglob("*"))
    command = [
        sys.executable,
        "-B",
        "-c",
        phone_python + "import runpy; runpy.run_path('main.py', run_name='__main__')",
    ]
    with started(tmp_path, command, cwd=bundle) as (url, process):
        app = App(browser, url, 390, 844)
        app.select_image(photo)
        app.sees("1 crack,")
        assert app.download("More exports", "Report", "Save the report").suggested_filename == "wall-report.pdf"
        peak_kb = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])
        app.page.close()
    print(f"Peak: {peak_kb / 1024:.0f} MB")
    assert peak_kb < 500 * 1000
    assert set(bundle.rglob("*")) == before


def test_a_phones_back_button_leaves_the_app_only_when_there_is_no_step_to_take():
    steps, answers = [False, True], []

    async def step_back():
        return steps.pop()

    async def confirm_pop(leaves):
        answers.append(leaves)

    view = SimpleNamespace(confirm_pop=confirm_pop)
    BackButton(SimpleNamespace(web=False, route="/", views=[view], data=None), step_back)
    with ThreadPoolExecutor() as pool:
        for _ in range(2):
            pool.submit(asyncio.run, view.on_confirm_pop()).result()
    assert (view.can_pop, answers) == (False, [False, True])
