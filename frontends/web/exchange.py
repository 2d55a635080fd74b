"""One exchange with the page: reading what it has sent, asking the service, and putting the result into JSON."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple, NoReturn, TypeVar, cast

from flask import abort, current_app, request

from ...interpreter.service import Request
from .folder import Folder
from .workers import Workers

Json = dict[str, object]
Value = TypeVar("Value", str, int, bool)
Result = TypeVar("Result")
# Each sort of slow work has its own workers, so that it never waits behind another.
Lane = Literal["odds", "previews", "handouts"]
_PATIENCE_SECONDS = 120
_NESTED = (list, tuple)


class Site(NamedTuple):
    folder: Folder
    workers: Mapping[Lane, Workers]


def _site() -> Site:
    return current_app.extensions["retinue"]


def folder() -> Folder:
    return _site().folder


def run(job: Request[Result]) -> Result:
    return folder().service.run(job)


def run_apart(lane: Lane, job: Request[Result], seconds: float = _PATIENCE_SECONDS) -> Result:
    has_left: Callable[[], bool] = request.environ.get("waitress.client_disconnected", lambda: False)
    return _site().workers[lane].run(job, seconds, has_left)


def _sent(key: str) -> object:
    body: object = request.get_json()
    return cast("Json", body).get(key) if isinstance(body, dict) else None


def _refuse(key: str) -> NoReturn:
    abort(400, f'"{key}" is missing, or of the wrong sort.')


def _checked(key: str, value: object, sort: type[Value]) -> Value:
    # To `isinstance`, true would be a number.
    if type(value) is not sort:
        _refuse(key)
    return cast("Value", value)


def required(key: str, sort: type[Value]) -> Value:
    return _checked(key, _sent(key), sort)


def optional(key: str, sort: type[Value]) -> Value | None:
    return None if _sent(key) is None else required(key, sort)


def flag(key: str) -> bool:
    return bool(optional(key, bool))


def optional_list(key: str, sort: type[Value]) -> list[Value] | None:
    items = _sent(key)
    if items is None:
        return None
    if not isinstance(items, list):
        _refuse(key)
    return [_checked(key, item, sort) for item in cast("list[object]", items)]


def values(key: str) -> Json:
    """Values by name, which the service checks against the rules. If it is missing, there are none."""
    given = _sent(key)
    if given is not None and not isinstance(given, dict):
        _refuse(key)
    return cast("Json", given or {})


def names(key: str) -> dict[str, str]:
    return {name: _checked(key, value, str) for name, value in values(key).items()}


def as_json(record: NamedTuple) -> Json:
    """A result, with the records inside it as objects too."""
    plain: Json = record._asdict()
    for name, value in plain.items():
        if isinstance(value, _NESTED):
            plain[name] = _nested(cast("Sequence[object]", value))
    return plain


def _nested(items: Sequence[object]) -> object:
    if hasattr(items, "_fields"):
        return as_json(cast("NamedTuple", items))
    return [_nested(cast("Sequence[object]", item)) if isinstance(item, _NESTED) else item for item in items]
