"""What needs no database."""

from ctypes import c_void_p
from typing import Any

from ._library import Json, Path, call_for_json, file_name, given
from ._long_calls import Progress, with_progress
from ._watch import Watch


def describe() -> Json:
    """Declares the stored settings and each call's options, with their defaults."""
    return call_for_json("footpath_describe")


def plugins(**options: Any) -> Json:
    """Lists the plugins with their settings, and the files that did not load."""
    return call_for_json("footpath_plugins", given(options))


def check_plugin(path: Path | type, *, progress: Progress | None = None, **options: Any) -> Json:
    """Runs the behavioural suite, inside this process, on a plugin's file or on a class."""
    if not isinstance(path, type):
        return with_progress(
            progress, call_for_json, "footpath_check_plugin", file_name(path), given(options)
        )
    from .recommender._adapter import plugin_for

    plugin = plugin_for(path, None, Watch())

    # After a second Ctrl-C the call outlives this function, so it must hold the plugin itself.
    def check(*callback: Any) -> Json:
        entry = c_void_p(plugin.address)
        return call_for_json("footpath_check_plugin_entry", entry, given(options), *callback)

    return with_progress(progress, check)
