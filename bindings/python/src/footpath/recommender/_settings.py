"""A class's settings, which are the arguments of its constructor."""

import inspect
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args, get_origin

from .._library import Json

_TYPES: dict[Any, str] = {
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "text",
    list: "list",
    tuple: "list",
    dict: "map",
}


@dataclass(frozen=True)
class Setting:
    """Says more of an argument: `l2: Annotated[float, Setting("The penalty", min=0)] = 100`.

    `auto` chooses among the values in `tune` on held-out queries.
    """

    help: str = ""
    min: float | None = None
    max: float | None = None
    tune: Sequence[Any] | None = None


def _declaration(owner: str, argument: inspect.Parameter) -> Json:
    hint, default, setting = argument.annotation, argument.default, Setting()
    if get_origin(hint) is Annotated:
        hint, *notes = get_args(hint)
        setting = next((note for note in notes if isinstance(note, Setting)), setting)
    if default is argument.empty or argument.kind is argument.POSITIONAL_ONLY:
        raise TypeError(
            f"{owner}'s argument {argument.name} must take a keyword, and have a default"
        )
    kind = next((name for base, name in _TYPES.items() if isinstance(default, base)), None)
    if kind is None:
        raise TypeError(
            f"the default of {owner}'s argument {argument.name} must be a bool, int, float, str, "
            f"list of str or dict, not {default!r:.80}"
        )
    declared = {
        "name": argument.name,
        "type": "number" if kind == "integer" and hint is float else kind,
        "default": default,
        "help": setting.help or f"An argument of {owner}",
        "min": setting.min,
        "max": setting.max,
        "tune": setting.tune,
        "choices": get_args(hint) if kind == "text" and get_origin(hint) is Literal else None,
    }
    return {key: value for key, value in declared.items() if value is not None}


def declarations_of(recommender: type) -> list[Json]:
    """As fp_plugin.settings has them."""
    try:
        signature = inspect.signature(recommender, eval_str=True)
    except NameError as error:
        message = f"the annotations of {recommender.__name__}'s arguments cannot be read: {error}"
        raise TypeError(message) from error
    return [
        _declaration(recommender.__name__, argument)
        for argument in signature.parameters.values()
        if argument.kind not in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)
    ]


def value_of(declaration: Json, number: float, text: str) -> Any:
    """A setting, from the two forms in which the host gives it."""
    match declaration["type"]:
        case "boolean":
            return bool(number)
        case "integer":
            return int(number)
        case "number":
            return number
        case "text":
            return text
        case "list" if isinstance(declaration["default"], tuple):
            return tuple(json.loads(text))
    return json.loads(text)
