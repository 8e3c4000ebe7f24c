"""Regression reports from a short YAML spec."""

from typing import TYPE_CHECKING, Any

from reportgen.errors import InputError, OutputError, ReportgenError
from reportgen.version import __version__

if TYPE_CHECKING:
    from reportgen.api import Report, build, run

__all__ = ["InputError", "OutputError", "Report", "ReportgenError", "__version__", "build", "run"]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that the command's help need not wait for numpy."""
    if name not in __all__:
        raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
    from reportgen import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
