"""Settings come from `SESHAT_WEB_*` variables; docs/deployment.md lists them."""

from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url
import django_stubs_ext

from seshat_web.broker_url import with_tls_checks
from seshat_web.embedded import servers
from seshat_web.environment import setting, validate_environment
from seshat_web.home import Home

django_stubs_ext.monkeypatch()

_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent  # a wheel, or a checkout
_LOOPBACK = ["127.0.0.1", "localhost", "[::1]"]


validate_environment()
_home = Home.from_environment()
SECRET_KEY = _home.secret("SECRET_KEY")
ENCRYPTION_KEYS = _home.secret("ENCRYPTION_KEYS").split(",")  # the first encrypts; any may decrypt
SIGNING_KEY = _home.secret("SIGNING_KEY")
HOME_FOLDER = _home.path
SNAPSHOT_FOLDER = _home.folder("snapshots")
UPLOAD_FOLDER = _home.folder("uploads")
LOCAL_REPOSITORY = _home.path / "mappings.git"
DEMO = (_home.path / "is-demo").exists()

DEBUG = False
SITE_URL = setting("URL", "http://127.0.0.1:8000").rstrip("/")
ALLOWED_HOSTS = _LOOPBACK if DEMO else [*_LOOPBACK, urlsplit(SITE_URL).hostname or ""]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
CSRF_FAILURE_VIEW = "apps.core.sign_in_required.csrf_failure"
if SITE_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
if DEMO:  # cookies ignore ports, so the demo would otherwise sign people out of a real instance beside it
    SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "demo_sessionid", "demo_csrftoken"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "pgtrigger",
    "template_partials",
    "seshat_web",
    "apps.core",
    "apps.audit",
    "apps.accounts",
    "apps.jobs",
    "apps.sources",
    "apps.profiling",
    "apps.mapping",
    "apps.questions",
    "apps.reviews",
    "apps.workflow",
    "apps.builds",
    "apps.metrics",
    "apps.dashboards",
    "apps.changes",
    "apps.exports",
    "apps.feeds",
    "apps.chain",
    "apps.sets",
    *(["apps.demo"] if DEMO else []),
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "apps.core.middleware.security_headers",
    "apps.core.middleware.RefuseWhileDiskIsFull",
    "apps.core.middleware.RefuseUnstorableText",
    "django.middleware.csrf.CsrfViewMiddleware",
    "apps.core.repeated_forms.CarryOutFormsOnce",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "apps.core.middleware.EscapeDirectionOverrides",  # inside the one above, which measures the page
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "apps.core.sign_in_required.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "apps.core.middleware.LeadToNearestPage",
    "apps.core.middleware.ShowRefusals",
    "apps.workflow.access.RequireTableAccess",
]

ROOT_URLCONF = "seshat_web.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "template_partials.templatetags.partials",
                "apps.core.templatetags.figures",
                "apps.accounts.templatetags.names",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "apps.chain.context.header",
                *(["apps.demo.context.colleagues"] if DEMO else []),
            ],
        },
    }
]
FORM_RENDERER = "apps.core.forms.Renderer"
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000  # a step's form has a few fields for each of up to 1,600 columns
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024 * 1024
FILE_UPLOAD_HANDLERS = ["apps.sources.upload_handler.EncryptOnArrival"]

NINJA_PAGINATION_CLASS = "apps.core.pagination.Pagination"
NINJA_PAGINATION_MAX_LIMIT = 500

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # no collectstatic step to forget

DATABASES = {"default": dj_database_url.parse(servers.database_url(_home), conn_max_age=60, conn_health_checks=True)}
SANDBOX_URL = servers.sandbox_url(_home)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
PASSWORD_RESET_TIMEOUT = 24 * 3600
SESSION_COOKIE_AGE = 12 * 3600  # a day's work; after that the provider is asked about a person's groups again
OIDC_ISSUER = setting("OIDC_ISSUER")
OIDC_CLIENT_ID, OIDC_CLIENT_SECRET = setting("OIDC_CLIENT_ID"), setting("OIDC_CLIENT_SECRET")
OIDC_SCOPES = setting("OIDC_SCOPES", "openid profile email")
OIDC_GROUPS_CLAIM = setting("OIDC_GROUPS_CLAIM", "groups")
OIDC_ABSENT_MEANS_NONE = setting("OIDC_ABSENT_GROUPS", "unknown") == "none"
OIDC_BY_INVITATION = bool(OIDC_ISSUER) and setting("OIDC_ROLES_FROM", "groups") == "invitations"
OIDC_GROUPS = {
    role: [group.strip() for group in setting(f"OIDC_{role.upper()}_GROUPS").split(",") if group.strip()]
    for role in ("analyst", "governance", "data_owner", "admin")
}
LOGIN_URL = "accounts:login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "accounts:login"

TIME_ZONE = setting("TIME_ZONE", "UTC")
USE_I18N = False

DEFAULT_FROM_EMAIL = setting("EMAIL_FROM", "seshat-web@localhost")
EMAIL_HOST = setting("EMAIL_HOST")  # without one, no e-mail is sent
EMAIL_PORT = int(setting("EMAIL_PORT", "587"))
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = setting("EMAIL_USER"), setting("EMAIL_PASSWORD")
_email_tls = setting("EMAIL_TLS", "implicit" if EMAIL_PORT == 465 else "1")
EMAIL_USE_TLS, EMAIL_USE_SSL = _email_tls == "1", _email_tls == "implicit"  # STARTTLS, or TLS from the first byte
EMAIL_TIMEOUT = 20

REDIS_URL = with_tls_checks(servers.redis_url(_home))
PULSE_FILE = setting("PULSE_FILE")
CELERY_BROKER_URL = REDIS_URL.replace("unix://", "redis+socket://", 1)
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2, "max_retries": 1}
CELERY_TASK_IGNORE_RESULT = True  # a job's row is its result
CELERY_TASK_PUBLISH_RETRY = False  # the sweep sends a job again, so a page need not wait for the broker
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"  # keeps no file, which a full disk could damage
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "apps.jobs.tasks.sweep", "schedule": 10, "options": {"queue": "quick", "expires": 10}},
    "keep-up": {
        "task": "apps.chain.tasks.keep_up",
        "schedule": 60,
        "options": {"queue": "quick", "expires": 60},
    },
    "watch-feeds": {"task": "apps.feeds.tasks.watch", "schedule": 60, "options": {"queue": "quick", "expires": 60}},
    "mail-reset-links": {
        "task": "apps.accounts.tasks.mail_reset_links",
        "schedule": 10,
        "options": {"queue": "quick", "expires": 10},
    },
    "announce": {
        "task": "apps.workflow.tasks.announce",
        "schedule": 60,
        "options": {"queue": "quick", "expires": 60},
    },
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "apps.core.logs.RedactingJsonFormatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "apps": {"level": "INFO"}},
}
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
