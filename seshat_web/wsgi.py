import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

os.environ["DJANGO_SETTINGS_MODULE"] = "seshat_web.settings"

application = get_wsgi_application()
reverse("home")  # loads every view now, so that the first visitor does not wait for it
gc.freeze()  # the libraries never become garbage, and walking them made some requests 200 ms slower
