"""What Hairline is, and on what terms."""

import flet as ft

from app import __version__
from app.ui.theme import heading, panel


def about() -> ft.Control:
    return panel(
        heading(f"About Hairline {__version__}", 16),
        ft.Text("Hairline finds and measures cracks on this device. Photos and results never leave it."),
        ft.Text(
            "The model can miss a crack, or take a joint or a mark for one: compare the mask with the photo. "
            "The true width lies within the ± beside it about 9 times in 10. "
            "A grade is a prompt for an engineer, never a structural judgement."
        ),
        ft.Text(
            "The program is under the MIT licence. The default model learnt from public crack photos, and "
            "some of its training data allows non-commercial use only. The model cyclegan has no such data behind it."
        ),
    )
