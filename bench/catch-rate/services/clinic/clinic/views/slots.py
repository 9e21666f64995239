from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone

from clinic import inputs
from clinic.api import PAGE_SIZE, ApiError
from clinic.auth import authenticate
from clinic.models import Doctor, Slot


def publish(request: HttpRequest) -> JsonResponse:
    doctor = authenticate(request, Doctor)
    starts_at = inputs.instant(inputs.json_body(request), "starts_at")
    if starts_at <= timezone.now():
        raise ApiError(400, "starts_at must be in the future")
    slot, created = Slot.objects.get_or_create(doctor=doctor, starts_at=starts_at)
    return JsonResponse(_present(slot), status=201 if created else 200)


def list_free(request: HttpRequest, doctor_id: int) -> JsonResponse:
    doctor = get_object_or_404(Doctor, id=doctor_id)
    slots = Slot.objects.filter(doctor=doctor, is_free=True, starts_at__gt=timezone.now())
    if "after" in request.GET:
        slots = slots.filter(starts_at__gt=inputs.instant(request.GET, "after"))
    page = list(slots.order_by("starts_at")[:PAGE_SIZE])
    after = page[-1].starts_at if len(page) == PAGE_SIZE else None
    return JsonResponse({"slots": [_present(slot) for slot in page], "next": after})


def _present(slot: Slot) -> dict[str, object]:
    return {"id": slot.id, "doctor_id": slot.doctor_id, "starts_at": slot.starts_at}
