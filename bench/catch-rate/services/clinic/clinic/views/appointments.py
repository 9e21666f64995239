from django.db import transaction
from django.db.models import F, QuerySet
from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone

from clinic import inputs, outbox
from clinic.api import PAGE_SIZE, ApiError
from clinic.auth import authenticate
from clinic.models import Allowance, Appointment, Patient, Slot


def book(request: HttpRequest, slot_id: int) -> JsonResponse:
    patient = authenticate(request, Patient)
    with transaction.atomic():
        slot = get_object_or_404(Slot.objects.select_related("doctor").select_for_update(of=["self"]), id=slot_id)
        if not slot.is_free:
            mine = _appointments_of(patient).filter(slot=slot, status=Appointment.Status.BOOKED).first()
            if mine is None:
                raise ApiError(409, "this slot is taken")
            return JsonResponse(_present(mine))
        if slot.starts_at <= timezone.now():
            raise ApiError(409, "this slot has passed")
        _use_visit(patient, slot.starts_at.year)
        slot.is_free = False
        slot.save(update_fields=["is_free"])
        appointment = Appointment.objects.create(patient=patient, slot=slot)
        outbox.notify(appointment)
    return JsonResponse(_present(appointment), status=201)


def cancel(request: HttpRequest, appointment_id: int) -> JsonResponse:
    patient = authenticate(request, Patient)
    with transaction.atomic():
        appointment = get_object_or_404(_appointments_of(patient).select_for_update(of=["self"]), id=appointment_id)
        if appointment.status == Appointment.Status.CANCELLED:
            return JsonResponse(_present(appointment))
        if appointment.slot.starts_at <= timezone.now():
            raise ApiError(409, "this appointment has begun")
        appointment.status = Appointment.Status.CANCELLED
        appointment.save(update_fields=["status"])
        # The slot before the allowance, as in book, so that the two cannot deadlock.
        Slot.objects.filter(id=appointment.slot_id).update(is_free=True)
        _return_visit(patient, appointment.slot.starts_at.year)
        outbox.notify(appointment)
    return JsonResponse(_present(appointment))


def list_mine(request: HttpRequest) -> JsonResponse:
    appointments = _appointments_of(authenticate(request, Patient))
    if "after" in request.GET:
        appointments = appointments.filter(id__gt=inputs.digits(request.GET, "after"))
    page = list(appointments.order_by("id")[:PAGE_SIZE])
    after = page[-1].id if len(page) == PAGE_SIZE else None
    return JsonResponse({"appointments": [_present(appointment) for appointment in page], "next": after})


def read(request: HttpRequest, appointment_id: int) -> JsonResponse:
    patient = authenticate(request, Patient)
    appointment = get_object_or_404(_appointments_of(patient), id=appointment_id)
    allowance = Allowance.objects.get(patient=patient, year=appointment.slot.starts_at.year)
    prescriptions = appointment.prescription_set.order_by("drug").values("id", "drug", "refills_left")
    return JsonResponse(
        {**_present(appointment), "visits_left": allowance.visits_left, "prescriptions": list(prescriptions)}
    )


def _appointments_of(patient: Patient) -> QuerySet[Appointment]:
    return patient.appointment_set.select_related("slot__doctor")


def _use_visit(patient: Patient, year: int) -> None:
    allowance, _ = Allowance.objects.get_or_create(patient=patient, year=year)
    if not Allowance.objects.filter(id=allowance.id, visits_left__gt=0).update(visits_left=F("visits_left") - 1):
        raise ApiError(409, f"no visits are left for {year}")


def _return_visit(patient: Patient, year: int) -> None:
    Allowance.objects.filter(patient=patient, year=year).update(visits_left=F("visits_left") + 1)


def _present(appointment: Appointment) -> dict[str, object]:
    return {
        "id": appointment.id,
        "status": appointment.status,
        "slot_id": appointment.slot_id,
        "starts_at": appointment.slot.starts_at,
        "doctor": appointment.slot.doctor.name,
    }
