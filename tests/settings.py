"""The product's settings, with a throwaway data folder and a quick password hash.

With ANNO_TEST_DATABASE=postgres, the database is a throwaway Postgres server.
"""

import atexit
import os
import shutil
import tempfile

from tests.support.servers import Postgres

_folder = tempfile.mkdtemp(prefix="anno-test-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ["ANNO_DATA"] = _folder
# No test may reach Prolific. Those that need it start a stand-in.
os.environ["ANNO_PROLIFIC_KEYS_URL"] = os.environ["ANNO_PROLIFIC_EXIT_URL"] = ""
# A developer's own installation must stay out of the tests' reach.
for _name in ("DATABASE_URL", "REDIS_URL", "ANNO_URL", "ANNO_WEBHOOK_NETWORKS"):
    os.environ.pop(_name, None)
if os.environ.get("ANNO_TEST_DATABASE") == "postgres":
    _postgres = Postgres(durable=False)
    atexit.register(_postgres.remove)
    _postgres.start()
    os.environ["DATABASE_URL"] = _postgres.url

from annoplatform.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
ALLOWED_HOSTS = ["testserver", "localhost", "127.0.0.1"]
WHITENOISE_AUTOREFRESH = True  # or every test's first request would list all static files
