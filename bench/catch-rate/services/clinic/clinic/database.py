"""A deadline on our side of the connection: statement_timeout cannot help when the server is silent."""

import select

from psycopg2 import OperationalError, extensions

WAIT_SECONDS = 3


def limit_waits() -> None:
    extensions.set_wait_callback(_wait)


def _wait(connection: extensions.connection) -> None:
    while (state := connection.poll()) != extensions.POLL_OK:
        poller = select.poll()
        poller.register(connection, select.POLLIN if state == extensions.POLL_READ else select.POLLOUT)
        if not poller.poll(WAIT_SECONDS * 1000):
            raise OperationalError(f"the database was silent for {WAIT_SECONDS} s")
