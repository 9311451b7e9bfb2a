"""The product's settings, with a throwaway data folder and a quick password hash."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="anno-test-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ["ANNO_DATA"] = _folder

from annoplatform.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
ALLOWED_HOSTS = ["testserver", "localhost", "127.0.0.1"]
WHITENOISE_AUTOREFRESH = True  # or every test's first request would list all static files
