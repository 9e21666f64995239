from django.http import HttpRequest, JsonResponse
from django.urls import path, register_converter
from django.urls.converters import IntConverter

from clinic.api import error, methods
from clinic.views import accounts, appointments, health, prescriptions, slots


class IdConverter(IntConverter):
    # A number too large for a bigint would make Postgres pass over the index.
    regex = "[0-9]{1,18}"


register_converter(IdConverter, "id")

urlpatterns = [
    path("healthz", methods(GET=health.live)),
    path("readyz", methods(GET=health.ready)),
    path("internal/doctors", methods(POST=accounts.enrol_doctor)),
    path("patients", methods(POST=accounts.register_patient)),
    path("slots", methods(POST=slots.publish)),
    path("doctors/<id:doctor_id>/slots", methods(GET=slots.list_free)),
    path("slots/<id:slot_id>/book", methods(POST=appointments.book)),
    path("appointments", methods(GET=appointments.list_mine)),
    path("appointments/<id:appointment_id>", methods(GET=appointments.read)),
    path("appointments/<id:appointment_id>/cancel", methods(POST=appointments.cancel)),
    path("appointments/<id:appointment_id>/prescriptions", methods(POST=prescriptions.issue)),
    path("prescriptions/<id:prescription_id>/refills", methods(POST=prescriptions.order_refill)),
]


def handler400(request: HttpRequest, exception: Exception) -> JsonResponse:
    return error(400, "bad request")


def handler404(request: HttpRequest, exception: Exception) -> JsonResponse:
    return error(404, "not found")


def handler500(request: HttpRequest) -> JsonResponse:
    return error(500, "internal error")
