"""What a phone's plugins really do, answered over Flet's own transport."""

import asyncio

import cv2
import numpy as np
import pytest

from hairline.storage.drafts import Draft, Work
from hairline.ui import transfer
from hairline.ui.inspect import opening
from tests.phone import Phone, on_own_loop, running_app
from tests.visits import UPPER, file_of, visit
from tests.walls import save


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FLET_APP_STORAGE_DATA", str(tmp_path))


def picked(path):
    save(path, visit([UPPER]).photo.pixels, format="JPEG", quality=95)
    return [{"id": 0, "name": "wall.jpg", "path": str(path), "size": path.stat().st_size}]


def leave_the_only_copy_of_a_photo():
    inspection, draft = visit([UPPER]), Draft()
    draft.keep(Work(inspection, file_of(inspection), is_only_copy=True))
    draft.release()


@on_own_loop
async def test_an_ipad_gives_a_jpeg_keeps_no_copy_of_it_and_takes_the_mask_in_its_save_dialog(tmp_path):
    copy = tmp_path / "Documents/picked_images/image_1234_5678"
    async with running_app(tmp_path) as server:
        phone = await Phone(server, pick_files=picked(copy), save_file="Files/wall.mask.png").open("ios")
        await phone.press("Select Image")
        asked = await phone.was_asked("pick_files")
        assert (asked["file_type"], asked["compression_quality"]) == ("image", 100)
        await phone.sees("1 crack,")
        await phone.press("Save PNG")
        saved = await phone.was_asked("save_file")
        await phone.sees("Saved wall.mask.png")
    assert cv2.imdecode(np.frombuffer(saved["src_bytes"], np.uint8), 0).shape == (540, 720)
    assert (copy.exists(), "share_files" in phone.calls) == (False, False)


@on_own_loop
async def test_android_is_asked_for_a_document_which_keeps_its_position_and_is_not_deleted(tmp_path):
    original = tmp_path / "DCIM/wall.jpg"
    async with running_app(tmp_path) as server:
        phone = await Phone(server, pick_files=picked(original)).open("android")
        await phone.press("Select Image")
        assert (await phone.was_asked("pick_files"))["file_type"] == "custom"
        await phone.sees("1 crack,")
    assert original.exists()


@on_own_loop
async def test_a_file_dialog_opens_again_as_soon_as_the_last_was_answered(tmp_path, monkeypatch):
    monkeypatch.setattr(transfer, "DOUBLE_CLICK_SECONDS", 60)
    async with running_app(tmp_path) as server:
        phone = await Phone(server, pick_files=[]).open("android")
        for _ in range(2):
            await phone.press("Select Image")
            assert (await phone.was_asked("pick_files"))["file_type"] == "custom"


@on_own_loop
async def test_the_only_copy_of_a_photo_outlasts_back_and_a_cancelled_save(tmp_path):
    leave_the_only_copy_of_a_photo()
    async with running_app(tmp_path) as server:
        phone = await Phone(server, save_file=None).open("android")
        await phone.sees("1 crack,")
        await phone.press("The photo itself")
        await phone.was_asked("save_file")
        await phone.leave()

        phone = await Phone(server, save_file="Pictures/wall.png").open("android")
        await phone.sees("1 crack,")
        assert list(tmp_path.glob("drafts/*/photo"))
        await phone.press("The photo itself")
        assert (await phone.was_asked("save_file"))["src_bytes"] == file_of(visit([UPPER]))
        await phone.sees("Saved wall.png")


@on_own_loop
async def test_a_damaged_draft_says_so_and_its_photo_comes_back(tmp_path):
    leave_the_only_copy_of_a_photo()
    next(tmp_path.glob("drafts/*/draft.sqlite")).write_bytes(b"rot" * 999)
    async with running_app(tmp_path) as server:
        phone = await Phone(server).open("android")
        await phone.sees("Unsaved work was damaged")
        await phone.sees("1 crack,")


@on_own_loop
async def test_an_error_in_a_handler_is_one_message_and_the_app_goes_on(tmp_path, monkeypatch):
    async def fail(_):
        await asyncio.sleep(0)
        raise ZeroDivisionError("by design")

    monkeypatch.setattr(opening.Opening, "try_sample", fail)
    async with running_app(tmp_path) as server:
        phone = await Phone(server, pick_files=picked(tmp_path / "wall.jpg")).open("android")
        await phone.press("Try a sample")
        await phone.sees("ZeroDivisionError: by design")
        await phone.press("Select Image")
        await phone.sees("1 crack,")
    assert phone.crashes == []
