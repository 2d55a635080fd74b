"""Reads what the page has sent."""

from typing import Any

from flask import abort, current_app, request

from .folder import Folder
from .jobs import Workers

Json = dict[str, Any]
_REQUIRED: Any = object()


def asked(key: str, sort: type, default: Any = _REQUIRED) -> Any:
    body: Any = request.get_json()
    value: Any = body.get(key) if isinstance(body, dict) else None  # pyright: ignore
    if value is None and default is not _REQUIRED:
        return default
    inside: list[Any] = list(value.values()) if type(value) is dict else value if type(value) is list else []  # pyright: ignore
    if type(value) is not sort or any(isinstance(each, dict) for each in inside):
        abort(400, f'"{key}" is missing, or of the wrong sort.')
    return value


def folder() -> Folder:
    return current_app.extensions["folder"]


def workers() -> Workers:
    return current_app.extensions["workers"]
