"""Takes a photo with the device's camera."""

import asyncio
import io
from datetime import datetime
from typing import Any

import flet as ft
import flet_camera as fc
from PIL import Image
from PIL.ExifTags import IFD, Base

from hairline.core.errors import HairlineError
from hairline.ui.theme import GAP, TOUCH_PX

_GHOST_OPACITY = 0.35
_SHUTTER_PX = 72
_REFUSED = (
    "Hairline may not use the camera. Allow it in the settings of this device or browser, and try again. "
    "Or take the photo with the camera's own app, and choose Select Image"
)
_UNUSABLE = "No camera answers. Close other apps that use it, or choose Select Image"


def has_camera(page: ft.Page) -> bool:
    """Whether flet-camera runs here."""
    return bool(page.web or (page.platform and page.platform.is_mobile()))


class Viewfinder:
    def __init__(self, page: ft.Page) -> None:
        self._page = page
        self._pressed: asyncio.Future[bool] | None = None
        self.control = ft.Container(expand=True, bgcolor=ft.Colors.BLACK, padding=GAP, visible=False)

    async def take(self, last_visit: bytes | None) -> bytes | None:
        """None if the inspector cancels. The last visit's photo shows faintly over the view."""
        self._pressed = asyncio.get_running_loop().create_future()
        ghost = last_visit and ft.Image(
            last_visit, opacity=_GHOST_OPACITY, fit=ft.BoxFit.COVER, semantics_label="The last visit's photo"
        )
        camera = fc.Camera(content=ghost or None)
        shutter = ft.FilledButton(
            "Take", ft.Icons.CAMERA, width=140, height=_SHUTTER_PX, disabled=True, on_click=lambda: self._press(True)
        )
        self.control.content, self.control.visible = self._lay_out(camera, shutter, bool(ghost)), True
        self._page.update()
        starting = asyncio.create_task(self._start(camera, shutter))
        try:
            either: list[asyncio.Future[Any]] = [starting, self._pressed]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if starting.done():
                starting.result()
            if not await self._pressed:
                return None
            content = await camera.take_picture()
            # In a browser, every camera but a phone's rear one is taken for a selfie's, and mirrored.
            is_mirrored = starting.result() != fc.CameraLensDirection.BACK
            return await asyncio.to_thread(tagged, content, is_mirrored) if self._page.web else content
        except RuntimeError as error:
            is_refused = any(word in str(error).lower() for word in ("denied", "permission", "restricted"))
            raise HairlineError(_REFUSED if is_refused else _UNUSABLE) from error
        finally:
            starting.cancel()
            # Taking the control away lets go of the camera.
            self.control.content, self.control.visible, self._pressed = None, False, None

    def cancel(self) -> bool:
        """Says whether it was open."""
        self._press(False)
        return self._pressed is not None

    def _press(self, is_shutter: bool) -> None:
        if self._pressed and not self._pressed.done():
            self._pressed.set_result(is_shutter)

    async def _start(self, camera: fc.Camera, shutter: ft.Control) -> fc.CameraLensDirection:
        if not (cameras := await camera.get_available_cameras()):
            raise HairlineError(_UNUSABLE)
        rear = next((each for each in cameras if each.lens_direction == fc.CameraLensDirection.BACK), cameras[0])
        await camera.initialize(rear, fc.ResolutionPreset.MAX, enable_audio=False)
        shutter.disabled = False
        shutter.update()
        return rear.lens_direction

    def _lay_out(self, camera: fc.Camera, shutter: ft.Control, has_ghost: bool) -> ft.Control:
        """The buttons lie over the view, so that a turn of the screen changes nothing."""
        words = (
            "Move until the view lies on the last visit's photo."
            if has_ghost
            else "Face the surface, with the card beside the crack."
        )
        hint = ft.Container(
            ft.Text(words, color=ft.Colors.WHITE, size=15), bgcolor=ft.Colors.BLACK_54, padding=8, border_radius=8
        )
        cancel = ft.FilledTonalButton("Cancel", height=TOUCH_PX, on_click=lambda: self._press(False))
        return ft.Stack(
            [
                ft.Container(camera, alignment=ft.Alignment.CENTER),
                ft.Container(hint, top=0, left=0, right=0, alignment=ft.Alignment.TOP_CENTER),
                ft.Row([cancel, shutter], left=0, right=0, bottom=0, alignment=ft.MainAxisAlignment.SPACE_BETWEEN),
            ],
            fit=ft.StackFit.EXPAND,
        )


def tagged(jpeg: bytes, is_mirrored: bool) -> bytes:
    """A browser's photo has no tags. It gets the time, and the orientation that undoes a mirror."""
    tags, file = Image.Exif(), io.BytesIO()
    tags[Base.Orientation] = 2 if is_mirrored else 1
    tags.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = f"{datetime.now():%Y:%m:%d %H:%M:%S}"
    Image.open(io.BytesIO(jpeg)).save(file, "JPEG", quality="keep", exif=tags)
    return file.getvalue()
