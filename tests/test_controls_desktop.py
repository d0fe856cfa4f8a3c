import pytest

from tests.controls import press_everything


@pytest.mark.timeout(600)
def test_no_button_or_menu_item_fails_at_a_desktops_size(browser, tmp_path, monkeypatch):
    press_everything(browser, tmp_path, monkeypatch, (1280, 720))
