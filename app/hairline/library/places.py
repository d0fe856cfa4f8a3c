"""Makes, names, moves and pins structures and spots."""

import json
import time
from uuid import uuid4

from hairline.core.errors import HairlineError
from hairline.core.text import checked_name, folded, storable
from hairline.library.library import Store
from hairline.library.links import sum_up
from hairline.library.lists import structure_named


class PinnedError(HairlineError):
    """A change would cost a spot its pin."""


def structure_id_of(store: Store, name: str) -> int | None:
    structure = structure_named(store, name)
    return structure.id if structure else None


def spot_id_of(store: Store, structure_id: int, name: str) -> int | None:
    query = "SELECT id FROM spots WHERE deleted_at IS NULL AND structure_id = ? AND folded = ?"
    row = store.row(query, structure_id, folded(name))
    return row["id"] if row else None


def ensure_structure(store: Store, name: str) -> int:
    return structure_id_of(store, name) or store.insert(
        "structures", {"keys": fresh_keys(), **named("structure", name)}
    )


def ensure_spot(store: Store, structure: str, name: str) -> int:
    structure_id = ensure_structure(store, structure)
    return spot_id_of(store, structure_id, name) or store.insert(
        "spots", {"keys": fresh_keys(), "structure_id": structure_id, **named("spot", name)}
    )


def rename_structure(store: Store, structure_id: int, name: str) -> None:
    store.live("structures", structure_id)
    if structure_id_of(store, name) not in (None, structure_id):
        raise HairlineError(f"There is already a structure called '{name.strip()}'")
    store.update("structures", structure_id, **named("structure", name))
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
        if row["pin_x"] is not None and not may_unpin:
            raise PinnedError(f"This would move the spot to '{structure.strip()}' and remove its pin. Check the name")
        store.update("spots", spot_id, pin_x=None, pin_y=None)
    where = {"element": storable(element).strip(), "face": storable(face).strip()}
    store.update("spots", spot_id, structure_id=structure_id, **where, **named("spot", name))
    sum_up(store, spot_id)


def set_overview(store: Store, structure_id: int, content: bytes, file_name: str) -> None:
    use_overview(store, structure_id, store.photos.add(content, file_name), time.time())


def use_overview(store: Store, structure_id: int, new: str, chosen_at: float) -> None:
    """Pins on another picture would point at the wrong places, so they go with it."""
    old = store.live("structures", structure_id)["overview"]
    store.update("structures", structure_id, overview=new, overview_at=chosen_at)
    if old and old != new:
        store.photos.mark(old)
        store.rows("UPDATE spots SET pin_x = NULL, pin_y = NULL WHERE structure_id = ?", structure_id)


def set_pin(store: Store, spot_id: int, x: float, y: float) -> None:
    store.update("spots", store.live("spots", spot_id)["id"], pin_x=x, pin_y=y, changed_at=time.time())


def fresh_keys() -> str:
    return json.dumps([uuid4().hex])


def named(kind: str, name: str) -> dict[str, object]:
    return {"name": checked_name(kind, name), "folded": folded(name), "changed_at": time.time()}
