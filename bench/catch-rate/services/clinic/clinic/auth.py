"""Bearer tokens. Only their hashes are stored."""

import hashlib
import secrets
from typing import TypeVar

from django.http import HttpRequest

from clinic.api import ApiError
from clinic.models import Account

A = TypeVar("A", bound=Account)


def new_token() -> str:
    return secrets.token_hex(32)


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def authenticate(request: HttpRequest, role: type[A]) -> A:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer" and (account := role.objects.filter(token_hash=hash_token(token)).first()):
        return account
    raise ApiError(401, f"a {role.__name__.lower()}'s token is required")
