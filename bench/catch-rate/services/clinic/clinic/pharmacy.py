import json
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from django.conf import settings


class Refused(Exception):
    """The pharmacy has not taken the order, and never will."""


class Unavailable(Exception):
    """The pharmacy may or may not have taken the order. It is safe to ask again with the same key."""


def place_order(*, key: str, patient_name: str, drug: str) -> str:
    """Returns the pharmacy's id for the order."""
    request = Request(
        f"{settings.PHARMACY_URL}/orders",
        data=json.dumps({"patient": patient_name, "drug": drug}).encode(),
        headers={"Content-Type": "application/json", "Idempotency-Key": key},
    )
    try:
        with urlopen(request, timeout=settings.PHARMACY_TIMEOUT) as response:
            order = json.load(response)
    except HTTPError as failure:
        failure.close()
        if failure.code == 422:
            raise Refused from failure
        raise Unavailable(f"status {failure.code}") from failure
    except (OSError, HTTPException, ValueError) as failure:
        raise Unavailable(repr(failure)) from failure
    match order:
        case {"id": str(order_id)} if order_id:
            return order_id
    raise Unavailable("the answer has no order id")
