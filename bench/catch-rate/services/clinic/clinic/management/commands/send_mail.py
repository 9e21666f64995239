import logging
import signal
import time

from django.core.management.base import BaseCommand
from django.db import Error, connection

from clinic import outbox
from clinic.database import limit_waits

log = logging.getLogger(__name__)

POLL_SECONDS = 0.1
RECONNECT_SECONDS = 1


class Command(BaseCommand):
    help = "Sends the mail in the outbox until it is told to stop."
    requires_system_checks: list[str] = []
    stopping = False

    def handle(self, *args: object, **options: object) -> None:
        limit_waits()
        signal.signal(signal.SIGTERM, self.stop)
        signal.signal(signal.SIGINT, self.stop)
        log.info("sending mail")
        while not self.stopping:
            try:
                if not outbox.send_next():
                    time.sleep(POLL_SECONDS)
            except Error as failure:
                log.error("database unavailable: %s", failure)
                connection.close()
                time.sleep(RECONNECT_SECONDS)

    def stop(self, *_: object) -> None:
        self.stopping = True
