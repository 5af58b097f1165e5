"""Every setting comes from the environment or `.env`; docs/configuration.md lists them."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from celery.schedules import crontab
from limits import parse as parse_limit

from console.runtime import keyed_routes, keyfile
from memories.inputs import MAX_BODY_BYTES

env = environ.Env()
if Path(".env").is_file():
    env.read_env(".env")

# Our matrices are small: threads would only contend with the web server's own.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # they would load every page into the worker

PACKAGE = Path(__file__).resolve().parent
ASSETS = PACKAGE / "assets" if (PACKAGE / "assets").is_dir() else PACKAGE.parent

DATA_DIR = Path(env.str("DATA_DIR", "") or "data").resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
SECRET_KEY = env.str("SECRET_KEY", "") or keyfile.kept_in(DATA_DIR / "secret.key")
LEDGER_KEY = env.str("LEDGER_KEY", "") or keyfile.kept_in(DATA_DIR / "ledger.key")
ERASURE_JOURNAL = Path(env.str("ERASURE_JOURNAL", "") or DATA_DIR / "erasures.jsonl")
DEBUG = env.bool("DEBUG", False)

# Addresses

PUBLIC_URL = (env.str("PUBLIC_URL", "") or "http://127.0.0.1:8000").rstrip("/")
_public = urlsplit(PUBLIC_URL)
ALLOWED_HOSTS = [_public.hostname, "127.0.0.1", "localhost", "[::1]"]
ALLOWED_HOSTS += env.list("ALLOWED_HOSTS", default=[])
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
if _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_HSTS_SECONDS = env.int("HSTS_SECONDS", 365 * 24 * 3600)
    # Probes and bots on the same host or private network reach these without the proxy.
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$", keyed_routes.PATTERN]

# The console's pages, which take a cookie, are never shared with another origin.
CORS_ALLOWED_ORIGINS = [one.strip(" /") for one in env.list("CORS_ALLOWED_ORIGINS", default=[])]
CORS_URLS_REGEX = keyed_routes.PATTERN
CORS_ALLOW_HEADERS = ["authorization", "*"]  # the wildcard does not cover the first
CORS_EXPOSE_HEADERS = ["*"]
CORS_ALLOW_PRIVATE_NETWORK = True

# Django

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "corsheaders",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.discord",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "ninja",
    "template_partials",
    "memories",
    "governance",
    "console",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "corsheaders.middleware.CorsMiddleware",
    "console.runtime.metrics.measure",
    "console.runtime.health.answer_for_any_host",
    "console.pages.outages.OutageMiddleware",
    "console.runtime.middleware.refuse_large_bodies",
    "console.runtime.request_logging.log_requests",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]
ROOT_URLCONF = "console.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "console.pages.outages.disk_notice",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # so that no installation needs `collectstatic`
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = env.str("TIME_ZONE", "UTC")
USE_I18N = False
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_BODY_BYTES
UPLOADS = DATA_DIR / "uploads"
UPLOADS.mkdir(exist_ok=True)
FILE_UPLOAD_TEMP_DIR = UPLOADS
LOCKS_DIR = DATA_DIR / "locks"
LOCKS_DIR.mkdir(exist_ok=True)

CSRF_FAILURE_VIEW = "console.pages.errors.csrf_failure"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}
WEB_PROCESSES = env.int("WEB_PROCESSES", 2)
WEB_THREADS = env.int("WEB_THREADS", 32)
INDEX_CACHE_MB = env.int("INDEX_CACHE_MB", 96)
API_RATE_LIMIT = env.str("API_RATE_LIMIT", "60000/minute")
METRICS_TOKEN = env.str("METRICS_TOKEN", "")

# Signing in

LOGIN_URL = LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = ACCOUNT_SIGNUP_REDIRECT_URL = "start"
ACCOUNT_ADAPTER = "console.pages.accounts.adapters.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*"]
ACCOUNT_SESSION_REMEMBER = True
MFA_ADAPTER = "console.pages.accounts.adapters.SecondFactorAdapter"
MFA_TOTP_ISSUER = "Confidante"
MFA_TOTP_TOLERANCE = 1

SIGN_IN_RATE_LIMIT = env.str("SIGN_IN_RATE_LIMIT", "20/minute")
_attempts = parse_limit(SIGN_IN_RATE_LIMIT)
# By account, not address: behind a proxy, everyone has the same address.
ACCOUNT_RATE_LIMITS = {
    "login": None,
    "login_failed": f"{_attempts.amount}/{_attempts.get_expiry()}s/key",
    "second_factor": "20/h/key",
}
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "governance_cacheentry",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

SOCIALACCOUNT_ADAPTER = "console.pages.accounts.providers.ProviderAdapter"
SOCIALACCOUNT_REAUTHENTICATION_REQUIRED = True
SOCIALACCOUNT_PROVIDERS: dict[str, Any] = {}
if env.str("OIDC_ISSUER", ""):
    SOCIALACCOUNT_PROVIDERS["openid_connect"] = {
        "SCOPE": ["openid", "profile"],
        "OAUTH_PKCE_ENABLED": True,
        "APP": {
            "provider_id": "staff",
            "name": env.str("OIDC_NAME", "") or "single sign-on",
            "client_id": env.str("OIDC_CLIENT_ID"),
            "secret": env.str("OIDC_CLIENT_SECRET", ""),
            "settings": {"server_url": env.str("OIDC_ISSUER").rstrip("/")},
        },
    }
if env.str("DISCORD_CLIENT_ID", ""):
    SOCIALACCOUNT_PROVIDERS["discord"] = {
        "SCOPE": ["identify"],
        "APP": {
            "client_id": env.str("DISCORD_CLIENT_ID"),
            "secret": env.str("DISCORD_CLIENT_SECRET"),
        },
    }

# Database

_database: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": str(DATA_DIR / "confidante.sqlite3"),
}
if env.str("DATABASE_URL", ""):
    _database = env.db_url("DATABASE_URL")
if "sqlite" in _database["ENGINE"]:
    _database["ENGINE"] = "console.runtime.sqlite"
    _database["CONN_MAX_AGE"] = None
    CELERY_DB_REUSE_MAX = 10_000  # or each task would open the file, and parse its schema, again
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
        "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;",
    }
else:
    _database["ENGINE"] = "console.runtime.postgresql"
    _database["CONN_HEALTH_CHECKS"] = True
    _pool = {"min_size": 1, "max_size": env.int("DATABASE_POOL_SIZE", 12), "timeout": 30}
    _database["OPTIONS"] = {"pool": _pool, **_database.get("OPTIONS", {})}
DATABASES = {"default": _database}
WRITE_BUFFER_SECONDS = 0.25

# Models

_cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
MODELS_DIR = Path(env.str("MODELS_DIR", "") or _cache / "confidante" / "models").resolve()
OPENAI_API_KEY = env.str("OPENAI_API_KEY", "")
OPENAI_BASE_URL = env.str("OPENAI_BASE_URL", "")
EXTRACTION_MODEL = env.str("EXTRACTION_MODEL", "")
MODEL_TIMEOUT = env.float("MODEL_TIMEOUT", 120)
PROXY_BASE_URL = env.str("PROXY_BASE_URL", "") or OPENAI_BASE_URL
PROXY_API_KEY = env.str("PROXY_API_KEY", "") or OPENAI_API_KEY
PROXY_CALLS_AT_ONCE = env.int("PROXY_CALLS_AT_ONCE", max(1, WEB_THREADS * 3 // 4))  # per process
EMBEDDING_MODEL = env.str("EMBEDDING_MODEL", "")
EMBEDDING_BASE_URL = env.str("EMBEDDING_BASE_URL", "") or OPENAI_BASE_URL
EMBEDDING_API_KEY = env.str("EMBEDDING_API_KEY", "") or OPENAI_API_KEY

# Watching

WEBHOOK_ALLOWED_HOSTS = [
    host.strip(" []").lower() for host in env.list("WEBHOOK_ALLOWED_HOSTS", default=[])
]
DIGEST_HOUR = env.int("DIGEST_HOUR", 9)
BACKUP_EVERY_HOURS = env.float("BACKUP_EVERY_HOURS", 0)
BACKUP_KEEP = env.int("BACKUP_KEEP", 7)
BACKUP_DIR = Path(env.str("BACKUP_DIR", "") or DATA_DIR / "backups").resolve()
BACKUP_AGE_RECIPIENTS = [one.strip() for one in env.list("BACKUP_AGE_RECIPIENTS", default=[])]

# Worker

CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", "") or "filesystem://localhost"
if CELERY_BROKER_URL == "filesystem://localhost":
    _folder = DATA_DIR / "broker"
    _folder.mkdir(exist_ok=True)
    CELERY_BROKER_TRANSPORT = "console.runtime.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        **dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(_folder)),
        "polling_interval": 0.05,
    }
else:
    # A request never waits long for a broker that is down.
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "socket_connect_timeout": 1,
        "socket_timeout": 5,
        "max_retries": 0,
    }
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_POOL = "console.runtime.pool:QueuePool"
CELERY_WORKER_PREFETCH_MULTIPLIER = 0  # with a limit, one full queue would shut out the others
CELERY_TASK_DEFAULT_QUEUE = env.str("CELERY_QUEUE", "confidante")
# Local work needs the interpreter, and on SQLite the one lock, so more threads would gain nothing.
QUEUE_THREADS = {
    "erasure": 1,
    "live": 2,
    "bulk": 1,
    "model": env.int("WORKER_THREADS", 8),
    "delivery": 8,
}
QUEUE_NAMES = {
    queue: CELERY_TASK_DEFAULT_QUEUE + ("" if queue == "live" else f"-{queue}")
    for queue in QUEUE_THREADS
}
CELERY_TASK_QUEUES = {name: {"exchange": name} for name in QUEUE_NAMES.values()}
CELERY_TASK_ROUTES = {  # whatever is not listed is live
    task: {"queue": QUEUE_NAMES[queue]}
    for task, queue in {
        "governance.tasks.finish_erasures": "erasure",
        "governance.tasks.*": "bulk",
        "governance.transfer.tasks.*": "bulk",
        "governance.watching.tasks.announce": "delivery",
        "governance.watching.tasks.deliver": "delivery",
        "governance.watching.tasks.sweep": "delivery",
        "governance.watching.tasks.*": "bulk",
        "memories.tasks.ask_model*": "model",
        "memories.tasks.catch_up": "bulk",
        "memories.tasks.consolidate": "model" if PROXY_BASE_URL else "bulk",
        "memories.tasks.consolidate_everyone": "bulk",
        "memories.tasks.embed": "model" if EMBEDDING_MODEL else "bulk",
        "memories.tasks.encode": "bulk",
        "memories.tasks.expire*": "bulk",
        "memories.tasks.summarise*": "bulk",
    }.items()
}
CELERY_TIMEZONE = TIME_ZONE
CELERY_BEAT_SCHEDULE = {
    task: {"task": task, "schedule": schedule, "options": {"expires": expires}}
    for task, schedule, expires in [
        ("memories.tasks.sweep", 5, 5),
        ("memories.tasks.embed", 5, 5),
        ("memories.tasks.encode", 5, 5),
        ("memories.tasks.expire", 60, 60),
        ("memories.tasks.summarise_sittings", 60, 60),
        ("memories.tasks.summarise_months", 900, 900),
        ("memories.tasks.consolidate_everyone", crontab(hour=3, minute=30), 20 * 3600),
        ("governance.tasks.finish_erasures", 10, 10),
        ("governance.tasks.undo_rereads", 15, 15),
        ("governance.transfer.tasks.resume_imports", 15, 15),
        ("governance.tasks.enforce_retention", crontab(minute=15), 3600),
        ("governance.watching.tasks.sweep", 5, 5),
        ("governance.watching.tasks.announce", 60, 60),
        ("governance.watching.tasks.check_expectations", 30, 30),
        ("governance.watching.tasks.add_up_weeks", 600, 600),
        ("governance.watching.tasks.back_up", 60, 60),
    ]
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "console.runtime.logs.Formatter",
            "format": "%(asctime)s %(levelname)s %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        # These quote addresses, and the address of a digest is its password.
        **{name: {"level": "CRITICAL"} for name in ("apprise", "urllib3")},
    },
}
