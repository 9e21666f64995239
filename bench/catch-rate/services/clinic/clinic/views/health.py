import logging

from django.db import Error, connection
from django.http import HttpRequest, JsonResponse

from clinic.api import ApiError

log = logging.getLogger(__name__)


def live(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"status": "alive"})


def ready(request: HttpRequest) -> JsonResponse:
    """Only the database counts: mail can wait, and only refills need the pharmacy."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error as failure:
        log.error("not ready: %s", failure)
        raise ApiError(503, "the database is unavailable") from failure
    return JsonResponse({"status": "ready"})
