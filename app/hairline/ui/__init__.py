"""The screens. Only this package imports Flet."""
