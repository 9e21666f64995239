import uuid

from django.db import models
from django.db.models import Q
from django.utils import timezone

VISITS_PER_YEAR = 12


class Account(models.Model):
    name = models.CharField(max_length=200)
    token_hash = models.CharField(max_length=64, unique=True)

    class Meta:
        abstract = True


class Doctor(Account):
    pass


class Patient(Account):
    email = models.EmailField(unique=True)


class Allowance(models.Model):
    """The visits that a patient may still book in one calendar year."""

    patient = models.ForeignKey(Patient, models.PROTECT, db_index=False)
    year = models.PositiveSmallIntegerField()
    visits_left = models.PositiveSmallIntegerField(default=VISITS_PER_YEAR)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["patient", "year"], name="one_allowance_per_year")]


class Slot(models.Model):
    doctor = models.ForeignKey(Doctor, models.PROTECT, db_index=False)
    starts_at = models.DateTimeField()
    is_free = models.BooleanField(default=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["doctor", "starts_at"], name="one_slot_at_a_time")]


class Appointment(models.Model):
    class Status(models.TextChoices):
        BOOKED = "booked"
        CANCELLED = "cancelled"

    patient = models.ForeignKey(Patient, models.PROTECT, db_index=False)
    slot = models.ForeignKey(Slot, models.PROTECT)
    status = models.CharField(max_length=16, choices=Status.choices, default=Status.BOOKED)

    class Meta:
        indexes = [models.Index(fields=["patient", "id"], name="appointments_of_patient")]
        constraints = [
            models.UniqueConstraint(fields=["slot"], condition=Q(status="booked"), name="one_patient_per_slot")
        ]


class Mail(models.Model):
    """The outbox. A row is written with the change that it announces, and deleted once it is sent."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    recipient = models.EmailField()
    subject = models.CharField(max_length=200)
    body = models.TextField()
    attempts = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now, db_index=True)


class Prescription(models.Model):
    appointment = models.ForeignKey(Appointment, models.PROTECT, db_index=False)
    drug = models.CharField(max_length=200)
    refills_left = models.PositiveSmallIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["appointment", "drug"], name="one_prescription_per_drug")]


class Refill(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending"
        ORDERED = "ordered"
        REFUSED = "refused"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    prescription = models.ForeignKey(Prescription, models.PROTECT, db_index=False)
    idempotency_key = models.CharField(max_length=200)
    status = models.CharField(max_length=16, choices=Status.choices, default=Status.PENDING)
    pharmacy_order = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["prescription", "idempotency_key"], name="one_refill_per_key")]
