"""Each function returns a checked value, or answers 400 with the name of the field."""

import json
from collections.abc import Mapping
from datetime import datetime, timezone

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.http import HttpRequest

from clinic.api import ApiError

Fields = Mapping[str, object]


def json_body(request: HttpRequest) -> Fields:
    try:
        body = json.loads(request.body)
    except (ValueError, RecursionError):
        raise ApiError(400, "the body must be JSON") from None
    if not isinstance(body, dict):
        raise ApiError(400, "the body must be a JSON object")
    return body


def text(fields: Fields, name: str) -> str:
    value = fields.get(name)
    if not isinstance(value, str) or not value.strip() or len(value) > 200 or not value.isprintable():
        raise ApiError(400, f"{name} must be 1 to 200 printable characters")
    return value.strip()


def email(fields: Fields, name: str) -> str:
    value = text(fields, name).lower()
    try:
        validate_email(value)
    except ValidationError:
        raise ApiError(400, f"{name} must be an email address") from None
    return value


def integer(fields: Fields, name: str, low: int, high: int) -> int:
    value = fields.get(name)
    if type(value) is not int or not low <= value <= high:
        raise ApiError(400, f"{name} must be a whole number from {low} to {high}")
    return value


def digits(fields: Fields, name: str) -> int:
    value = text(fields, name)
    if not value.isdecimal() or len(value) > 18:
        raise ApiError(400, f"{name} must be 1 to 18 digits")
    return int(value)


def instant(fields: Fields, name: str) -> datetime:
    try:
        value = datetime.fromisoformat(text(fields, name))
        if value.tzinfo is None:
            raise ValueError("no offset")
        return value.astimezone(timezone.utc).replace(microsecond=0)
    except (ValueError, OverflowError):
        raise ApiError(400, f"{name} must be an ISO 8601 time with an offset") from None
