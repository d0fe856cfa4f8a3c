"""Makes, names, moves and pins structures and spots."""

import json
from collections.abc import Callable
from dataclasses import replace
from itertools import chain, count

from hairline.core.errors import HairlineError
from hairline.core.text import checked_name, folded, storable
from hairline.job.details import JobDetails
from hairline.library.edits import edit, insert
from hairline.library.links import sum_up
from hairline.library.lists import structure_named
from hairline.storage.database import Store

# Of a name, so many letters leave room for a number.
_NUMBERED_NAME = 110


class PinnedError(HairlineError):
    """A change would cost a spot its pin."""


_LASTING = ("client", "job_number", "site")
# Rates mean nothing in another currency, nor a logo beside another firm.
_PAIRS = (("repairs", "currency"), ("firm", "logo"))


def structure_id_of(store: Store, name: str) -> int | None:
    structure = structure_named(store, name)
    return structure.id if structure else None


def spot_id_of(store: Store, structure_id: int, name: str) -> int | None:
    query = "SELECT id FROM spots WHERE deleted_at IS NULL AND structure_id = ? AND folded = ?"
    row = store.row(query, structure_id, folded(name))
    return row["id"] if row else None


def ensure_structure(store: Store, name: str) -> int:
    return structure_id_of(store, name) or insert(store, "structures", **named("structure", name))


def ensure_spot(store: Store, structure: str, name: str) -> int:
    structure_id = ensure_structure(store, structure)
    known_id = spot_id_of(store, structure_id, name)
    return known_id or insert(store, "spots", structure_id=structure_id, **named("spot", name))


def rename_structure(store: Store, structure_id: int, name: str) -> None:
    store.live("structures", structure_id)
    if structure_id_of(store, name) not in (None, structure_id):
        raise HairlineError(f"There is already a structure called '{name.strip()}'")
    edit(store, "structures", structure_id, **named("structure", name))
    for row in store.rows("SELECT id FROM spots WHERE deleted_at IS NULL AND structure_id = ?", structure_id):
        sum_up(store, row["id"])


def change_spot(
    store: Store, spot_id: int, structure: str, name: str, element: str, face: str, *, may_unpin: bool = False
) -> None:
    """Another structure's name moves the spot there. That takes its pin off the old one's overview, if it may."""
    row, structure_id = store.live("spots", spot_id), ensure_structure(store, structure)
    if spot_id_of(store, structure_id, name) not in (None, spot_id):
        raise HairlineError(f"{structure.strip()} already has a spot called '{name.strip()}'")
    if structure_id != row["structure_id"]:
        if row["pin"] and not may_unpin:
            raise PinnedError(f"This would move the spot to '{structure.strip()}' and remove its pin. Check the name")
        edit(store, "spots", spot_id, pin=None)
    where = {"element": storable(element).strip(), "face": storable(face).strip()}
    edit(store, "spots", spot_id, structure_id=structure_id, **where, **named("spot", name))
    sum_up(store, spot_id)


def set_overview(store: Store, structure_id: int, content: bytes, file_name: str) -> None:
    """Pins on another picture would point at the wrong places, so they go with it."""
    old, new = store.live("structures", structure_id)["overview"], store.photos.add(content, file_name)
    edit(store, "structures", structure_id, overview=new)
    if old != new:
        for row in store.rows("SELECT id FROM spots WHERE structure_id = ? AND pin NOT NULL", structure_id):
            edit(store, "spots", row["id"], pin=None)
    if old:
        store.photos.mark(old)


def job_details_of(store: Store, structure_id: int) -> JobDetails:
    return JobDetails.from_values(json.loads(store.live("structures", structure_id)["job"] or "null"))


def keep_job_details(store: Store, structure_id: int, job: JobDetails) -> None:
    if job != job_details_of(store, structure_id):
        edit(store, "structures", structure_id, job=json.dumps(job.values))


def take_over_job(store: Store, structure_id: int, job: JobDetails) -> None:
    """From a survey that is saved to it, what it lacks of the details that outlast a visit."""
    own = job_details_of(store, structure_id)
    lacking = [name for name in _LASTING if not getattr(own, name)]
    lacking += [name for pair in _PAIRS if not any(getattr(own, each) for each in pair) for name in pair]
    keep_job_details(store, structure_id, replace(own, **{name: getattr(job, name) for name in lacking}))


def set_pin(store: Store, spot_id: int, x: float, y: float) -> None:
    overview = store.live("structures", store.live("spots", spot_id)["structure_id"])["overview"]
    edit(store, "spots", spot_id, pin=json.dumps([float(x), float(y), overview]))


def named(kind: str, name: str) -> dict[str, str]:
    """The columns of a name."""
    return {"name": checked_name(kind, name), "folded": folded(name)}


def free_name(name: str, is_free: Callable[[str], bool]) -> str:
    """The name itself, or else with the first number that makes it free."""
    return next(filter(is_free, chain([name], (f"{name[:_NUMBERED_NAME]} ({number})" for number in count(2)))))
