import os

from django.core.wsgi import get_wsgi_application

from clinic.database import limit_waits

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "clinic.settings")
limit_waits()
application = get_wsgi_application()
