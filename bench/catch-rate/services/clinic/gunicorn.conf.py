import os

wsgi_app = "clinic.wsgi"
bind = f"127.0.0.1:{os.environ['PORT']}"
workers = 1
threads = 16
# Load before listening, so that an open port means a service that can answer.
preload_app = True
# The gateway must not hold an idle connection to an instance that is about to stop.
keepalive = 0
# On SIGTERM, requests in flight get this many seconds to finish.
graceful_timeout = 15
