"""What the routes share: dispatch by method, and errors as JSON."""

import logging
from collections.abc import Callable

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

log = logging.getLogger(__name__)

PAGE_SIZE = 20

View = Callable[..., HttpResponse]


class ApiError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def error(status: int, message: str) -> JsonResponse:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
    return JsonResponse({"error": message}, status=status, headers=headers.get(status))


def methods(**views: View) -> View:
    def dispatch(request: HttpRequest, **params: int) -> HttpResponse:
        if request.method in views:
            return views[request.method](request, **params)
        response = error(405, "method not allowed")
        response["Allow"] = ", ".join(views)
        return response

    return dispatch


class ErrorMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, ApiError):
            return error(exception.status, str(exception))
        if isinstance(exception, (OperationalError, InterfaceError)):
            log.error("database unavailable: %s", exception)
            return error(503, "temporarily unavailable")
        return None
