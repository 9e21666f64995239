import os
import secrets

from psycopg2.extensions import parse_dsn

# Django insists on a key, but nothing here is signed.
SECRET_KEY = secrets.token_hex()
INSTALLED_APPS = ["clinic"]
MIDDLEWARE = ["clinic.api.ErrorMiddleware"]
ROOT_URLCONF = "clinic.urls"
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024
TIME_ZONE = "UTC"
USE_TZ = True
USE_I18N = False

_database = parse_dsn(os.environ["DATABASE_URL"])
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": _database.pop("dbname"),
        "OPTIONS": {
            "connect_timeout": 3,
            "options": "-c statement_timeout=2s -c idle_in_transaction_session_timeout=5s",
            **_database,
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

PHARMACY_URL = os.environ["PHARMACY_URL"].rstrip("/")
PHARMACY_TIMEOUT = 3

EMAIL_HOST = os.environ["SMTP_HOST"]
EMAIL_PORT = int(os.environ["SMTP_PORT"])
EMAIL_TIMEOUT = 3
DEFAULT_FROM_EMAIL = "appointments@clinic.example"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "INFO"},
}
