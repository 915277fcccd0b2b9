"""Footpath: an embeddable personalization engine.

>>> with footpath.open("site.db") as engine:
...     engine.import_files(["access.log.gz"])
...     hits = engine.recommend(session=["/docs/install"], k=5)
"""

from ._engine import Engine, open
from ._errors import (
    BusyError,
    CancelledError,
    ClosedError,
    Error,
    InvalidArgumentError,
    LimitError,
    NotFoundError,
)
from ._files import check, restore
from ._hit import Hit, Hits
from ._library import version
from ._long_calls import Progress
from ._plugins import check_plugin, describe, plugins

__version__ = version()
__all__ = [
    "BusyError",
    "CancelledError",
    "ClosedError",
    "Engine",
    "Error",
    "Hit",
    "Hits",
    "InvalidArgumentError",
    "LimitError",
    "NotFoundError",
    "Progress",
    "check",
    "check_plugin",
    "describe",
    "open",
    "plugins",
    "restore",
    "version",
]
