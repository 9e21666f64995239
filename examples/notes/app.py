"""A notes service on Postgres. With HEALTH=lying, its readiness probe never asks the database."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psycopg

workers = ThreadPoolExecutor(32)


def run(sql: str, values: tuple[str, ...]) -> tuple[object, ...] | None:
    with psycopg.connect(os.environ["DATABASE_URL"], connect_timeout=2, autocommit=True) as connection:
        cursor = connection.execute(sql, values)
        return cursor.fetchone() if cursor.description else None


def query(sql: str, *values: str, seconds: float = 5) -> tuple[object, ...] | None:
    """The first row. A database that hangs raises TimeoutError, so that no caller waits for ever."""
    return workers.submit(run, sql, values).result(seconds)


def readiness() -> tuple[int, dict[str, object]]:
    if os.environ.get("HEALTH") == "lying":
        return 200, {"database": "ok"}
    try:
        writable = query("SHOW transaction_read_only", seconds=0.75) == ("off",)
    except (psycopg.Error, TimeoutError):
        return 503, {"database": "unreachable"}
    return (200, {"database": "ok"}) if writable else (503, {"database": "read-only"})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path == "/health/live":
            self.reply(200, {"status": "ok"})
        elif self.path == "/health/ready":
            self.reply(*readiness())
        else:
            self.reply(404, {"detail": "There is no such route."})

    def do_POST(self) -> None:
        text = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        try:
            row = query("INSERT INTO notes (text) VALUES (%s) RETURNING id", text)
        except (psycopg.Error, TimeoutError):
            self.reply(503, {"detail": "The database cannot store notes now. Try again shortly."})
        else:
            self.reply(201, {"id": row and row[0], "text": text})

    def reply(self, status: int, body: dict[str, object]) -> None:
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


class Server(ThreadingHTTPServer):
    request_queue_size = 128


if sys.argv[1:] == ["migrate"]:
    query("CREATE TABLE IF NOT EXISTS notes (id serial PRIMARY KEY, text text NOT NULL)")
else:
    Server(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
