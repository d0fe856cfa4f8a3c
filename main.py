"""The entry for `flet run` and `flet build`."""

from app.library.library import Library
from app.ui.launch import open_app

open_app(Library())
