"""What the inspector has done to a survey's map. A photo is named by its SHA-256, so an edit outlasts a renaming."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from hairline.survey.ledger import Ledger

_NOTE = "map"

Point = tuple[float, float]


@dataclass(frozen=True)
class Ties:
    first: str
    second: str
    in_first: list[Point]
    in_second: list[Point]


@dataclass(frozen=True)
class Taps:
    """The ends of a known length, or the corners of a rectangle, each in the photo that shows it best."""

    photos: list[str]
    points: list[Point]
    lengths_mm: list[float | None]  # from each point to the next, where known
    error_px: float  # of a tap


@dataclass(frozen=True)
class MapEdits:
    names: Mapping[str, str] = field(default_factory=dict)  # a surface has the name of its first photo that has one
    apart: tuple[str, ...] = ()  # the photos that were taken out of their surfaces
    ties: tuple[Ties, ...] = ()
    taps: tuple[Taps, ...] = ()

    def named(self, photos: Collection[str], name: str) -> "MapEdits":
        others = {photo: each for photo, each in self.names.items() if photo not in photos}
        return replace(self, names=others | {next(iter(photos)): name})

    def parted(self, photo: str, surface: Collection[str]) -> "MapEdits":
        """Its surface keeps its name."""
        rest, name = [each for each in surface if each != photo], self.name_of(surface)
        names = {each: word for each, word in self.names.items() if each != photo}
        ties = tuple(each for each in self.ties if photo not in (each.first, each.second))
        edits = replace(self, names=names, apart=(*self.apart, photo), ties=ties)
        return edits.named(rest, name) if name and rest else edits

    def tied(self, ties: Ties) -> "MapEdits":
        return replace(self, ties=(*self.ties, ties))

    def untied(self, ties: Ties) -> "MapEdits":
        pair = ties.first, ties.second
        return replace(self, ties=tuple(each for each in self.ties if (each.first, each.second) != pair))

    def tapped(self, taps: Taps, surface: Collection[str]) -> "MapEdits":
        """In place of the surface's last one of that kind."""
        kept = (each for each in self.taps if len(each.points) != len(taps.points) or each.photos[0] not in surface)
        return replace(self, taps=(*kept, taps))

    def without_those_of(self, photos: Collection[str]) -> "MapEdits":
        """Their names stay. No photo is kept apart any longer, since which surface it left is not known."""
        return replace(
            self,
            apart=(),
            ties=tuple(each for each in self.ties if each.first not in photos and each.second not in photos),
            taps=tuple(each for each in self.taps if each.photos[0] not in photos),
        )

    def name_of(self, photos: Collection[str]) -> str | None:
        return next((self.names[photo] for photo in photos if photo in self.names), None)

    @property
    def layout_values(self) -> dict[str, Any]:
        """Those that decide which photos join."""
        ties = [{"photos": [each.first, each.second], "points": [each.in_first, each.in_second]} for each in self.ties]
        return {"apart": self.apart, "ties": ties}

    def keep_in(self, ledger: Ledger) -> None:
        taps = [
            {"photos": each.photos, "points": each.points, "lengths_mm": each.lengths_mm, "error_px": each.error_px}
            for each in self.taps
        ]
        ledger.keep_note(_NOTE, {"names": self.names, "taps": taps, **self.layout_values})

    @classmethod
    def of(cls, ledger: Ledger) -> "MapEdits":
        if (values := ledger.note(_NOTE)) is None:
            return cls()
        return cls(
            values["names"],
            tuple(values["apart"]),
            tuple(Ties(*each["photos"], *each["points"]) for each in values["ties"]),
            tuple(
                Taps(each["photos"], each["points"], each["lengths_mm"], each["error_px"]) for each in values["taps"]
            ),
        )
