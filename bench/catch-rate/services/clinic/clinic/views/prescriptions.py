import logging

from django.db import transaction
from django.db.models import F
from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404

from clinic import inputs, pharmacy
from clinic.api import ApiError
from clinic.auth import authenticate
from clinic.models import Appointment, Doctor, Patient, Prescription, Refill

log = logging.getLogger(__name__)

MAX_REFILLS = 12


def issue(request: HttpRequest, appointment_id: int) -> JsonResponse:
    doctor = authenticate(request, Doctor)
    body = inputs.json_body(request)
    drug, refills = inputs.text(body, "drug"), inputs.integer(body, "refills", 1, MAX_REFILLS)
    with transaction.atomic():
        appointments = Appointment.objects.filter(slot__doctor=doctor).select_for_update(of=["self"])
        appointment = get_object_or_404(appointments, id=appointment_id)
        if appointment.status == Appointment.Status.CANCELLED:
            raise ApiError(409, "this appointment is cancelled")
        prescription, created = appointment.prescription_set.get_or_create(
            drug=drug, defaults={"refills_left": refills}
        )
    if not created:
        raise ApiError(409, "this drug is already prescribed")
    return JsonResponse({"id": prescription.id, "drug": drug, "refills_left": refills}, status=201)


def order_refill(request: HttpRequest, prescription_id: int) -> JsonResponse:
    patient = authenticate(request, Patient)
    refill = _reserve(patient, prescription_id, inputs.text(request.headers, "Idempotency-Key"))
    if refill.status == Refill.Status.PENDING:
        _send_to_pharmacy(refill, patient)
        refill.refresh_from_db(fields=["status", "pharmacy_order"])
    if refill.status == Refill.Status.REFUSED:
        raise ApiError(422, "the pharmacy refused this order")
    return JsonResponse({"id": refill.id, "status": refill.status, "pharmacy_order": refill.pharmacy_order}, status=201)


@transaction.atomic
def _reserve(patient: Patient, prescription_id: int, key: str) -> Refill:
    """Commits before the pharmacy is called, so that no order can exist there without a record here."""
    prescriptions = Prescription.objects.filter(appointment__patient=patient).select_for_update(of=["self"])
    prescription = get_object_or_404(prescriptions, id=prescription_id)
    if earlier := prescription.refill_set.filter(idempotency_key=key).first():
        return earlier
    if prescription.refills_left == 0:
        raise ApiError(409, "no refills are left")
    prescription.refills_left -= 1
    prescription.save(update_fields=["refills_left"])
    return prescription.refill_set.create(idempotency_key=key)


def _send_to_pharmacy(refill: Refill, patient: Patient) -> None:
    # Requests with the same key may overlap. Only the first to finish still finds the refill pending.
    pending = Refill.objects.filter(id=refill.id, status=Refill.Status.PENDING)
    try:
        order = pharmacy.place_order(key=str(refill.id), patient_name=patient.name, drug=refill.prescription.drug)
    except pharmacy.Refused:
        with transaction.atomic():
            if pending.update(status=Refill.Status.REFUSED):
                Prescription.objects.filter(id=refill.prescription_id).update(refills_left=F("refills_left") + 1)
    except pharmacy.Unavailable as failure:
        log.error("refill %s is still pending: %s", refill.id, failure)
        raise ApiError(503, "the pharmacy has not confirmed the order; repeat it with the same key") from failure
    else:
        pending.update(status=Refill.Status.ORDERED, pharmacy_order=order)
