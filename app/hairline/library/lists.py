"""Reads a library. Lists come a page at a time, so that their cost does not grow with it."""

import sqlite3

from hairline.core.errors import HairlineError
from hairline.core.text import folded, split_title
from hairline.library.chain import in_shared_scale
from hairline.library.entries import Spot, Structure, Visit
from hairline.storage.database import Store

PAGE = 20

_SPOTS = """SELECT spots.*, structures.name AS structure,
    (SELECT scheme FROM visits WHERE spot_id = spots.id AND visits.deleted_at IS NULL
        ORDER BY taken_at DESC, saved_at DESC, id DESC LIMIT 1) AS scheme
    FROM spots
    CROSS JOIN structures ON structure_id = structures.id WHERE spots.deleted_at IS NULL"""
_BY_URGENCY = "ORDER BY is_active DESC, is_over DESC, widest_mm DESC, spots.folded LIMIT ?"
_VISITS = """SELECT id, spot_id, photo, photo_name, mm_per_px, scheme, names, past_id,
    taken_at, notes, temperature_c, gauge_mm, tags, is_checked, gauges,
    (SELECT json_group_array(json_array(drawn_on_id, json(gauge), json(reading))) FROM readings
        WHERE visit_id = id) AS readings,
    (SELECT measures FROM results WHERE results.id = result_id) AS measures,
    (SELECT comparison FROM comparisons WHERE current_id = id AND past_id = visits.past_id) AS comparison,
    (SELECT comparison FROM comparisons WHERE current_id = id AND past_id = first_id) AS since_first
    FROM visits WHERE deleted_at IS NULL"""


def structures(store: Store, search: str = "", count: int = PAGE) -> list[Structure]:
    query = "SELECT * FROM structures WHERE deleted_at IS NULL AND instr(folded, ?) ORDER BY folded LIMIT ?"
    return [Structure.from_row(row) for row in store.rows(query, folded(search), count)]


def spots(store: Store, search: str = "", structure_id: int | None = None, count: int = PAGE) -> list[Spot]:
    """Active ones first, then those over their limit, and among those alike the widest."""
    words = folded(search).split()[:20]
    query = _SPOTS + " AND instr(words, ?)" * len(words) + " AND structure_id = ?" * bool(structure_id)
    rows = store.rows(f"{query} {_BY_URGENCY}", *words, *filter(None, [structure_id]), count)
    return [Spot.from_row(row) for row in rows]


def spot(store: Store, spot_id: int) -> Spot:
    store.live("spots", spot_id)
    return Spot.from_row(store.rows(f"{_SPOTS} AND spots.id = ?", spot_id)[0])


def spot_if_there(store: Store, spot_id: int | None) -> Spot | None:
    row = store.row(f"{_SPOTS} AND spots.id = ?", spot_id)
    return Spot.from_row(row) if row else None


def spot_called(store: Store, title: str) -> Spot:
    names = map(folded, split_title(title))
    if row := store.row(f"{_SPOTS} AND structures.folded = ? AND spots.folded = ?", *names):
        return Spot.from_row(row)
    raise HairlineError(f"the library has no spot '{title}'; `hairline library list` shows those that it has")


def structure_named(store: Store, name: str) -> Structure | None:
    row = store.row("SELECT * FROM structures WHERE deleted_at IS NULL AND folded = ?", folded(name))
    return Structure.from_row(row) if row else None


def structure_called(store: Store, name: str) -> Structure:
    if structure := structure_named(store, name):
        return structure
    raise HairlineError(f"the library has no structure '{name}'")


def visits(store: Store, spot_id: int, count: int = -1) -> list[Visit]:
    """Oldest first. With a count, the latest so many."""
    latest_first = "ORDER BY taken_at DESC, saved_at DESC, id DESC LIMIT ?"
    rows = store.rows(f"{_VISITS} AND spot_id = ? {latest_first}", spot_id, count)
    return in_shared_scale([Visit.from_row(row) for row in reversed(rows)])


def visit(store: Store, visit_id: int) -> Visit:
    return next(each for each in visits(store, store.live("visits", visit_id)["spot_id"]) if each.id == visit_id)


def visit_of_photo(store: Store, stored_name: str, likely_spot_id: int | None) -> Visit | None:
    """At any spot."""
    row = visit_row_of_photo(store, stored_name, likely_spot_id)
    return visit(store, row["id"]) if row else None


def visit_row_of_photo(store: Store, stored_name: str, likely_spot_id: int | None) -> sqlite3.Row | None:
    query = """SELECT visits.* FROM visits CROSS JOIN spots ON spot_id = spots.id
        WHERE photo = ? AND visits.deleted_at IS NULL AND spots.deleted_at IS NULL ORDER BY spot_id IS ? DESC"""
    return store.row(query, stored_name, likely_spot_id)


def pins(store: Store, structure_id: int) -> list[Spot]:
    return [Spot.from_row(row) for row in store.rows(f"{_SPOTS} AND structure_id = ? AND pin NOT NULL", structure_id)]


def thumbnail(store: Store, visit_id: int) -> bytes:
    row = store.row("SELECT preview FROM visits JOIN results ON results.id = result_id WHERE visits.id = ?", visit_id)
    return row["preview"] if row else b""
