import os
import secrets
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress

import fsspec
import pytest

from tests.storage.models import save_model
from tests.storage.web import serving_folder


def _is_ready(endpoint):
    with suppress(OSError), urllib.request.urlopen(f"{endpoint}/minio/health/cluster", timeout=5):
        return True
    return False


@pytest.fixture(scope="package", autouse=True)
def environment(tmp_path_factory):
    """Neither a proxy nor the user's own AWS settings take part."""
    absent = str(tmp_path_factory.mktemp("aws") / "absent")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("AWS_", "FSSPEC_", "MINIO_")) or name.lower().endswith("_proxy"):
                patch.delenv(name)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_CONFIG_FILE", absent)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", absent)
        patch.setenv("TENSORLET_JIT", "0")  # compiling would only take time
        yield patch


@pytest.fixture(scope="package")
def bucket(environment, tmp_path_factory):
    """The URL of a bucket in a MinIO server on loopback."""
    if not shutil.which("minio"):
        pytest.skip("minio is not on the PATH; it is conda-forge's package minio-server")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    key, secret, folder = secrets.token_hex(8), secrets.token_hex(16), tmp_path_factory.mktemp("s3")
    environment.setenv("AWS_ENDPOINT_URL", f"http://{address}")
    environment.setenv("AWS_ACCESS_KEY_ID", key)
    environment.setenv("AWS_SECRET_ACCESS_KEY", secret)
    environment.setenv("AWS_DEFAULT_REGION", "us-east-1")
    settings = {"MINIO_ROOT_USER": key, "MINIO_ROOT_PASSWORD": secret, "HOME": str(folder)}
    settings |= dict.fromkeys(["MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"], "off")
    command = ["minio", "server", "--quiet", "--address", address, str(folder / "data")]
    with subprocess.Popen(command, env=os.environ | settings) as server:
        try:
            deadline = time.monotonic() + 120
            while not _is_ready(f"http://{address}"):
                assert server.poll() is None and time.monotonic() < deadline, "MinIO did not start"
                time.sleep(0.1)
            fsspec.filesystem("s3").mkdir("models")
            yield "s3://models"
        finally:
            server.kill()
            # A test worker may come back to this package, and must then find the new server.
            fsspec.get_filesystem_class("s3").clear_instance_cache()


def new_folder(request, kind):
    name = secrets.token_hex(4)
    if kind in ("memory", "s3"):
        return f"{request.getfixturevalue('bucket') if kind == 's3' else 'memory://top'}/{name}"
    return f"{'file://' if kind == 'file' else ''}{request.getfixturevalue('tmp_path')}/{name}"


@pytest.fixture(params=["file", "memory", "s3"])
def url(request):
    """A URL at which there is nothing yet."""
    return new_folder(request, request.param)


@pytest.fixture(scope="package")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported") / "model"
    save_model(folder, 2.0)
    return folder


@pytest.fixture
def web(tmp_path):
    with serving_folder(tmp_path) as server:
        yield server
