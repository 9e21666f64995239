from django.db import IntegrityError
from django.http import HttpRequest, JsonResponse

from clinic import inputs
from clinic.api import ApiError
from clinic.auth import hash_token, new_token
from clinic.models import Doctor, Patient


def enrol_doctor(request: HttpRequest) -> JsonResponse:
    name = inputs.text(inputs.json_body(request), "name")
    token = new_token()
    doctor = Doctor.objects.create(name=name, token_hash=hash_token(token))
    return JsonResponse({"id": doctor.id, "name": doctor.name, "token": token}, status=201)


def register_patient(request: HttpRequest) -> JsonResponse:
    body = inputs.json_body(request)
    name, email = inputs.text(body, "name"), inputs.email(body, "email")
    token = new_token()
    try:
        patient = Patient.objects.create(name=name, email=email, token_hash=hash_token(token))
    except IntegrityError:
        raise ApiError(409, "this email is already registered") from None
    return JsonResponse({"id": patient.id, "name": patient.name, "email": patient.email, "token": token}, status=201)
