"""Real processes, killed or starved in the middle of a save."""

import hashlib
import multiprocessing
import os
import signal
import sqlite3
import sys
from contextlib import closing

import pytest

from hairline.core.errors import HairlineError
from hairline.library import lists
from hairline.library.library import DATABASE, Library
from hairline.library.results import stored_inspection
from tests.visits import LOWER, UPPER, keep, viewpoint, visit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")
# A process that has only imported this file, so that each child starts at once and inherits no threads.
PROCESSES = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")


@pytest.fixture
def library(tmp_path):
    PROCESSES.set_forkserver_preload([__name__])
    library = Library(tmp_path)
    keep(library, visit([UPPER]))
    return library


def run(work, *arguments):
    process = PROCESSES.Process(target=work, args=arguments)
    process.start()
    process.join()
    return process.exitcode


def whole_visits(library):
    """How many there are, after the next write has cleared up. Each must be complete, with no stray file beside."""
    with library.writing() as store:
        assert store.rows("PRAGMA integrity_check")[0][0] == "ok"
        (spot,) = lists.spots(store)
        visits = lists.visits(store, spot.id)
        assert spot.visits == len(visits)
        assert all(each.names and stored_inspection(store, each.id).cracks for each in visits)
        assert all(each.comparison for each in visits[1:])
    photos = [path for path in library.folder.glob("photos/**/*") if path.is_file()]
    assert [hashlib.sha256(path.read_bytes()).hexdigest() for path in photos] == [path.stem for path in photos]
    assert len(photos) == len(visits)
    return len(visits)


def save_and_die(library, inspection, moment):
    """Killed as it enters or leaves its `moment`th call that touches the disk or the database."""
    left = [moment]

    def watch(frame, event, function):
        touches = event.startswith("c_") and function.__name__ in ("write", "fsync", "replace", "unlink", "execute")
        if touches and (function.__name__ != "execute" or "storage" in frame.f_code.co_filename):
            query = frame.f_locals.get("query", "")
            left[0] -= not query.startswith("SELECT") and frame.f_code.co_name != "_connected"
            if left[0] == 0:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(watch)
    keep(library, inspection, 2021)


def save_within(library, inspection, most_bytes, dies):
    """A write past the limit fails as on a full disk or, if it `dies`, ends the process inside that write."""
    import resource

    signal.signal(signal.SIGXFSZ, signal.SIG_DFL if dies else signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    try:
        keep(library, inspection, 2021)
    except HairlineError:
        sys.exit(3)


@pytest.mark.slow
def test_a_kill_at_any_moment_of_a_save_leaves_it_whole_or_absent(library):
    inspection, kills = visit([UPPER, LOWER], viewpoint(5)), 0
    while whole_visits(library) == 1:
        kills += 1
        assert run(save_and_die, library, inspection, 2 * kills - 1) == -signal.SIGKILL
    assert kills > 8
    assert whole_visits(library) == 2


@pytest.mark.parametrize("dies", [False, True])
def test_a_full_disk_loses_nothing_whether_the_photo_or_the_database_meets_it(library, dies):
    with closing(sqlite3.connect(library.folder / DATABASE)) as database:
        database.execute("CREATE TABLE ballast AS SELECT zeroblob(2000000)")
    inspection, size = visit([UPPER, LOWER], viewpoint(5)), (library.folder / DATABASE).stat().st_size
    for most_bytes in (0, 100_000, 1_500_000, size + 4096):
        assert run(save_within, library, inspection, most_bytes, dies) == (-signal.SIGXFSZ if dies else 3)
        assert whole_visits(library) == 1


def test_programs_that_save_at_once_all_succeed(library):
    processes = [
        PROCESSES.Process(target=keep, args=(library, visit([UPPER], viewpoint(n)), 2020 + n)) for n in (1, 2, 3)
    ]
    for process in processes:
        process.start()
    while any(process.is_alive() for process in processes):
        with library.reading() as store:
            (spot,) = lists.spots(store)
            assert spot.visits == len(lists.visits(store, spot.id))
        processes[0].join(0.05) or processes[-1].join(0.05)
    assert ([process.exitcode for process in processes], whole_visits(library)) == ([0, 0, 0], 4)


@pytest.mark.parametrize(
    ("change", "cause"), [("user_version = 99", "newer Hairline"), ("application_id = 7", "not a Hairline")]
)
def test_a_newer_or_a_foreign_library_is_refused_untouched(library, change, cause):
    with closing(sqlite3.connect(library.folder / DATABASE)) as database:
        database.execute(f"PRAGMA {change}")
    before = {path: path.is_file() and path.read_bytes() for path in library.folder.rglob("*")}
    with pytest.raises(HairlineError, match=cause):
        keep(library, visit([LOWER]))
    with pytest.raises(HairlineError, match=cause), library.reading():
        pass
    assert {path: path.is_file() and path.read_bytes() for path in library.folder.rglob("*")} == before
