import logging
from datetime import timedelta

from django.core.mail import EmailMessage
from django.db import transaction
from django.utils import timezone

from clinic.models import Appointment, Mail

log = logging.getLogger(__name__)

# Longer than a send can take. If a worker dies, its mail falls due again after this.
LEASE = timedelta(seconds=30)
MAX_BACKOFF_SECONDS = 300


def notify(appointment: Appointment) -> None:
    """Queues a notice of the appointment's status. Call it in the transaction that sets that status."""
    slot = appointment.slot
    Mail.objects.create(
        recipient=appointment.patient.email,
        subject=f"Your appointment is {appointment.status}",
        body=f"Your visit to {slot.doctor.name} on {slot.starts_at:%Y-%m-%d at %H:%M} UTC is {appointment.status}.",
    )


def send_next() -> bool:
    """Tries the mail that has been due for longest. Returns False if none is due."""
    mail = _claim()
    if mail is None:
        return False
    headers = {"Message-ID": f"<{mail.id}@clinic.example>"}
    try:
        EmailMessage(mail.subject, mail.body, to=[mail.recipient], headers=headers).send()
    except (OSError, ValueError) as failure:
        log.warning("mail %s failed on attempt %d: %s", mail.id, mail.attempts, failure)
        backoff = timedelta(seconds=min(2 ** (mail.attempts - 1), MAX_BACKOFF_SECONDS))
        Mail.objects.filter(id=mail.id).update(due_at=timezone.now() + backoff)
    else:
        mail.delete()
    return True


@transaction.atomic
def _claim() -> Mail | None:
    now = timezone.now()
    mail = Mail.objects.select_for_update(skip_locked=True).filter(due_at__lte=now).order_by("due_at").first()
    if mail is not None:
        mail.attempts += 1
        mail.due_at = now + LEASE
        mail.save(update_fields=["attempts", "due_at"])
    return mail
