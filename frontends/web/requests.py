"""Reads what the page has sent."""

from typing import Any

from flask import abort, current_app, request

from .folder import Folder
from .jobs import Workers

Json = dict[str, Any]
_REQUIRED: Any = object()


def asked(key: str, sort: type, default: Any = _REQUIRED) -> Any:
    body = request.get_json()
    value: Any = body.get(key) if hasattr(body, "get") else None
    if value is None and default is not _REQUIRED:
        return default
    if not _fits(value, sort):
        abort(400, f'"{key}" is missing, or of the wrong sort.')
    return value


def _fits(value: Any, sort: type) -> bool:
    if sort is not value.__class__:
        return False
    parts: Any = value.values() if sort is dict else value if sort is list else ()
    return not any(isinstance(each, dict) for each in parts)


def asked_names(key: str) -> dict[str, str]:
    names: dict[str, Any] = asked(key, dict, {})
    if not all(isinstance(name, str) for name in names.values()):
        abort(400, f'"{key}" holds something other than names.')
    return names


def folder() -> Folder:
    return current_app.extensions["folder"]


def workers(which: str = "workers") -> Workers:
    return current_app.extensions[which]
