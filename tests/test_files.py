"""No command overwrites a file of the user's, and none leaves its scratch behind for good."""

import subprocess
import sys
import zipfile

import pytest

from hairline.cli.main import main
from hairline.core.files import atomic_file
from hairline.library.library import Library
from tests.visits import UPPER, keep, visit

WRITER = (
    "import os, pathlib, sys; from hairline.core.files import atomic_file; "
    "writing = atomic_file(pathlib.Path(sys.argv[1])); writing.__enter__().write_text('half'); os._exit(0)"
)


@pytest.mark.parametrize("name", ["card.pdf", "card.png"])
def test_the_card_replaces_an_earlier_card_and_nothing_else(tmp_path, name):
    path = tmp_path / name
    assert [main(["card", "--out", str(path)]) for _ in range(2)] == [0, 0]
    path.write_bytes(b"%PDF the client's report")
    assert (main(["card", "--out", str(path)]), path.read_bytes()) == (2, b"%PDF the client's report")


def test_an_export_replaces_an_earlier_export_and_no_other_zip(tmp_path):
    keep(Library(tmp_path / "library"), visit([UPPER]))
    export = ["library", "export", "--library", str(tmp_path / "library"), "--out"]
    assert [main([*export, str(tmp_path / "backup.hairline")]) for _ in range(2)] == [0, 0]
    with zipfile.ZipFile(sheet := tmp_path / "costs.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "")
    before = sheet.read_bytes()
    assert (main([*export, str(sheet)]), sheet.read_bytes()) == (2, before)


def test_what_a_killed_program_left_goes_with_the_next_write_and_what_a_live_one_holds_stays(tmp_path):
    with atomic_file(tmp_path / "live") as partial:
        partial.write_text("whole")
        subprocess.run([sys.executable, "-c", WRITER, tmp_path / "killed"], check=True)
        assert len(list(tmp_path.iterdir())) == 2
        subprocess.run([sys.executable, "-m", "hairline", "card", "--out", tmp_path / "card.png"], check=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["card.png", "live"]
