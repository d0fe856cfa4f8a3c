"""Masks as people have them: 0/1 or 0/255, class numbers, colours, PNG or JPEG, framed, or drawn on a clear layer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import ImageOps

from hairline.core.arrays import Indices, Mask, Pixels
from hairline.core.errors import HairlineError
from hairline.imaging.decoding import opened
from hairline.imaging.photo import read_pixels

Colour = tuple[int, ...]

_JPEG = (".jpg", ".jpeg", ".jpe", ".jfif")
# A JPEG rings by up to this much, within a block or two of a mark.
_RINGING, _NEARBY = 48, np.ones((17, 17), np.uint8)
# A JPEG of an empty mask is not quite even. Class numbers lie below this too.
_LEAST_CONTRAST = 32
# A lossless mask with more values than this has soft edges, unless they are numbers that count up from 1.
_MOST_CLASSES = 16
# What labelling tools write where nobody looked: 255, and its colour in the PASCAL VOC palette.
_IGNORE_NUMBER, _VOC_VOID = ((255, 255, 255), (224, 224, 192))
# A line's area is at least this many times the square of its greatest width, and a spall's is not.
_LINE_SLENDERNESS = 3
_SPECK_PX = 10
_FRAME_PX = 8
MOST_PIECES = 20_000


@dataclass(frozen=True)
class MaskCode:
    """What a mask's values mean."""

    background: Colour = (0, 0, 0)
    has_class_numbers: bool = False  # then white is the ignore value, and no crack
    crack_values: tuple[Colour, ...] = ()  # as the user named them

    @classmethod
    def of(cls, masks: Sequence[Pixels], crack_values: Sequence[Colour] = ()) -> "MaskCode":
        """Of several masks if there are, since a close-up can be more crack than not, and one may lack a class."""
        colours = [np.median(mask[::5, ::5], axis=(0, 1)) for mask in masks]
        background = tuple(np.median(colours or [np.zeros(3)], axis=0).astype(int).tolist())
        numbered = (
            _class_numbers(mask, _values(mask, background)) for mask in masks if max(background) < _LEAST_CONTRAST
        )
        return cls(background, any(numbered), tuple(crack_values))

    def decode(self, mask: Pixels, path: Path) -> tuple[Mask, Mask | None]:
        """The cracks, and what is marked as to be ignored."""
        values = [] if path.suffix.lower() in _JPEG else _values(mask, self.background)
        if not (values or self.crack_values):
            return without_frame(by_contrast(mask, self.background)), None
        has_numbers = self.has_class_numbers or _class_numbers(mask, values)
        ignorable = {_IGNORE_NUMBER, _VOC_VOID} if has_numbers else {_VOC_VOID} if values[1:] else set()
        ignored = list(ignorable.intersection(values).difference(self.crack_values))
        ignore = without_frame(_where(mask, ignored)) if ignored else None
        if self.crack_values:
            return without_frame(self._named(mask, is_exact=bool(values))), ignore
        # Beside a plain colour, what hardly differs from the background is an editor's noise.
        plain = [each for each in values if np.abs(np.subtract(each, self.background)).max() >= _LEAST_CONTRAST]
        classes = [each for each in (values if has_numbers else plain or values) if each not in ignored]
        cracks = without_frame(_where(mask, classes))
        has_areas = 1 < len(classes) <= _MOST_CLASSES and not all(_is_line(_where(mask, [each])) for each in classes)
        # An ignore value marks areas, or the rim of what is labelled. A line of it that runs alone may be a crack.
        is_lone_line = ignore is not None and _is_line(
            cv2.subtract(ignore, cv2.dilate(cracks, np.ones((21, 21)))), or_none=False
        )
        if has_areas or is_lone_line:
            raise HairlineError(f"it holds the values {_listed(values)}; name those that are cracks with --mask-value")
        return cracks, ignore

    def _named(self, mask: Pixels, *, is_exact: bool) -> Mask:
        """Where edges are soft, a pixel has a value if it is under half as far from it as the background is."""
        found = np.zeros(mask.shape[:2], np.uint8)
        for value in np.array(self.crack_values):
            leeway = 0 if is_exact else np.abs(value - self.background).max() // 2
            cv2.bitwise_or(found, cv2.inRange(mask, value - leeway, value + leeway), dst=found)
        return found


def read_mask(path: Path, crack_values: Sequence[Colour] = ()) -> Mask:
    pixels = read_pixels(path)
    if (drawn := _drawn_on_clear_layer(path)) is not None:
        # Black ink is as much a mark as any other.
        inks = np.where(pixels.max(axis=2, keepdims=True) < _LEAST_CONTRAST, np.uint8(255), pixels)
        pixels = cv2.copyTo(inks, drawn)
        if not (crack_values or _values(pixels, (0, 0, 0))):
            return without_frame(drawn)
    code = MaskCode.of([pixels], crack_values)
    if max(code.background) > 127 and not crack_values:
        raise HairlineError("mostly white or coloured, but all that is no crack must be black; invert it")
    mask, _ = code.decode(pixels, path)
    if crack_values and not mask.any():
        held = _listed(_values(pixels, code.background))
        raise HairlineError(f"no pixel has the value {_listed(crack_values)}" + (f"; it holds {held}" if held else ""))
    if not mask.any() and path.suffix.lower() in _JPEG and cv2.absdiff(pixels, np.array(code.background, float)).any():
        raise HairlineError("its marks are too faint for a JPEG to have kept them; save the mask as PNG")
    return mask


def refuse_speckle(mask: Mask) -> None:
    """Each piece would be measured and listed as a crack."""
    if (count := cv2.connectedComponents(mask)[0] - 1) > MOST_PIECES:
        raise HairlineError(f"the mask has {count:,} pieces, over the limit of {MOST_PIECES:,}; clear its speckle")


def _drawn_on_clear_layer(path: Path) -> Mask | None:
    with opened(path) as image:
        if not image.has_transparency_data:
            return None
        drawn = _over_half_of_nearby(np.asarray(ImageOps.exif_transpose(image).convert("RGBA").getchannel("A")))
    return drawn if drawn.mean() < 127 else None


def parse_mask_value(text: str) -> Colour:
    if re.fullmatch(r"#[0-9a-fA-F]{6}", text := text.strip()):
        return tuple(bytes.fromhex(text[1:]))
    if text.isdecimal() and int(text) <= 255:
        return (int(text),) * 3
    raise HairlineError(f"A mask's value is a number up to 255, or a colour such as #800000, not '{text}'")


def by_contrast(mask: Pixels, background: Colour) -> Mask:
    """For a mask with soft edges: whatever differs plainly from the background."""
    red, green, blue = cv2.split(cv2.absdiff(mask, np.array(background, float)))
    return _over_half_of_nearby(np.maximum(np.maximum(red, green), blue))


def _over_half_of_nearby(strength: Pixels) -> Mask:
    """A mark's edge lies at half of its own strength, so that a weak mark is kept beside a strong one."""
    if (most := int(strength.max())) <= 1:
        return cv2.compare(strength, np.zeros_like(strength), cv2.CMP_GT)
    least = min(max(most, _LEAST_CONTRAST) // 2, _RINGING)
    return cv2.compare(strength, np.maximum(cv2.dilate(strength, _NEARBY) // 2, least), cv2.CMP_GT)


def without_frame(mask: Mask) -> Mask:
    """In place. A plotting program draws one round its pictures, at the edge or just inside it."""
    if min(mask.shape) <= 4 * _FRAME_PX:
        return mask
    sides = (mask, mask[::-1], mask.T, mask.T[::-1])
    ruled = [np.flatnonzero(side[: _FRAME_PX + 1, _FRAME_PX:-_FRAME_PX].mean(axis=1) > 250) for side in sides]
    # A crack can run along one edge or two, but not in the outermost pixel alone.
    is_framed = sum(map(bool, map(len, ruled))) >= 3
    for side, rows in zip(sides, ruled, strict=True):
        if len(rows) and rows[-1] < (_FRAME_PX if is_framed else 1):
            side[: rows[-1] + 1] = 0
    return mask


def _values(mask: Pixels, background: Colour) -> list[Colour]:
    """All but the background's; empty where there are so many that the mask must have soft edges."""
    others = mask[cv2.inRange(mask, np.array(background), np.array(background)) == 0]
    values = [tuple(int(each).to_bytes(3)) for each in np.unique(others @ np.array([1 << 16, 1 << 8, 1]))]
    counts_up = all(each == (number,) * 3 for number, each in enumerate(values, start=1)) and len(values) < 128
    return values if len(values) <= _MOST_CLASSES or counts_up else []


def _class_numbers(mask: Pixels, values: Sequence[Colour]) -> bool:
    """Whether small numbers mark more than specks."""
    numbers = [each for each in values if max(each) < _LEAST_CONTRAST]
    return bool(numbers) and bool(len(_components(_where(mask, numbers))))


def _where(mask: Pixels, values: Sequence[Colour]) -> Mask:
    found = np.zeros(mask.shape[:2], np.uint8)
    for value in values:
        cv2.bitwise_or(found, cv2.inRange(mask, np.array(value), np.array(value)), dst=found)
    return found


def _components(mask: Mask) -> Indices:
    """The area of each connected component that is more than a speck."""
    stats = cv2.connectedComponentsWithStats(mask)[2][1:]
    return stats[stats[:, 2:4].max(axis=1) >= _SPECK_PX, cv2.CC_STAT_AREA]


def _is_line(mask: Mask, *, or_none: bool = True) -> bool:
    if not len(areas := _components(mask)):
        return or_none
    greatest_width = 2 * cv2.distanceTransform(mask, cv2.DIST_L2, 3).max()
    return bool(areas.max() >= _LINE_SLENDERNESS * greatest_width**2)


def _listed(values: Sequence[Colour]) -> str:
    return ", ".join(
        str(each[0]) if len(set(each)) == 1 else f"#{bytes(each).hex()}" for each in values[:_MOST_CLASSES]
    )
