"""A report, and the three files that are written from it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from hairline.presentation.exports.names import QUANTITIES, WORD_REPORT
from hairline.report.content import Content
from hairline.report.takeoff import Takeoff


@dataclass(frozen=True, eq=False)
class Report:
    takeoff: Takeoff
    compose: Callable[[], Content]  # it draws the pictures, which a workbook does without

    @cached_property
    def content(self) -> Content:
        return self.compose()

    def file(self, name: str) -> bytes:
        """By its name among the exports. Each library is imported only when its file is wanted."""
        if name == QUANTITIES:
            from hairline.report.workbook import as_xlsx

            return as_xlsx(self.takeoff)
        if name == WORD_REPORT:
            from hairline.report.word import as_docx

            return as_docx(self.content)
        from hairline.report.pdf import as_pdf

        return as_pdf(self.content)
