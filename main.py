"""The entry for `flet run` and `flet build`, which run the checkout's files without installing them."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).with_name("app")))

from hairline.library.library import Library
from hairline.ui.launch import open_app

open_app(Library())
