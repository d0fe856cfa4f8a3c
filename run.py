"""Sets Hairline up in .venv, with nothing but Python, and runs it.

python run.py             open the app
python run.py inspect ... any other command of `hairline`
python run.py test        run the tests
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def wanted_python() -> str:
    """The newest that onnxruntime has a wheel for on this machine."""
    macos, _, machine = platform.mac_ver()
    is_old_mac = macos and (machine == "x86_64" or int(macos.split(".")[0]) < 14)
    return "3.13" if is_old_mac else (ROOT / ".python-version").read_text().strip()


def make_environment(version: str) -> None:
    """Under another Python, uv finds the wanted one on this machine, or fetches it."""
    settings = ENVIRONMENT / "pyvenv.cfg"
    if settings.exists() and f"version = {version}." in settings.read_text():
        return
    if platform.python_version().startswith(f"{version}."):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt", clear=True)
        return
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        python = Path(folder, PYTHON.relative_to(ENVIRONMENT))
        subprocess.run([python, "-m", "pip", "install", "-q", "uv"], check=True)
        make = ["python", "-m", "venv", "--clear", str(ENVIRONMENT)]
        subprocess.run([python, "-m", "uv", "run", "--no-project", "--python", version, *make], check=True, cwd=folder)


def install(*, for_tests: bool) -> None:
    """Only when pyproject.toml has changed, so that the app starts without a network."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamps = [ENVIRONMENT / "installed-tests", ENVIRONMENT / "installed-app"][: 1 if for_tests else 2]
    if any(stamp.exists() and stamp.read_text() == wanted for stamp in stamps):
        return
    print("Setting Hairline up. This takes a few minutes, once.", flush=True)
    make_environment(wanted_python())
    subprocess.run([PYTHON, "-m", "pip", "install", "-q", "-e", ".[dev]" if for_tests else "."], cwd=ROOT, check=True)
    stamps[-1].write_text(wanted)


def install_browser() -> None:
    """The system's Chromium where there is one or it can be had from apt, else Playwright's own."""
    if shutil.which("chromium") or shutil.which("chromium-browser"):
        return
    if Path("/etc/debian_version").exists() and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(["apt-get", "install", "-qq", "-y", "chromium"], check=True)
    else:
        subprocess.run([PYTHON, "-m", "playwright", "install", "chromium"], check=True)


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["test"]:
        install(for_tests=True)
        install_browser()
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    install(for_tests=False)
    return subprocess.call([PYTHON.with_name("hairline"), *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError:
        sys.exit("Setting up failed; the lines above say why.")
    except KeyboardInterrupt:
        sys.exit(130)
