"""A bucket's failures are told as such, and never as damage. The S3 clients are the real ones."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pyarrow as pa
import pytest

from goldgate.errors import GoldgateError, UsageError
from goldgate.errors.explaining import explained
from goldgate.lake.delta import Lake

URL = "s3://bucket/lake"


class Store(BaseHTTPRequestHandler):
    """Lists nothing and holds the lake's format, until the server is given a `status`."""

    def answer(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        body = b"<ListBucketResult/>" if "list-type" in self.path else b"1"
        self.send_response(self.server.status)
        self.send_header("content-length", str(len(body)))
        self.send_header("etag", "1")
        self.send_header("last-modified", self.date_time_string())
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_PUT = answer  # noqa: N815


@pytest.fixture
def store(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Store) as server:
        server.status = 200
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        variables = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.server_port}",
            **dict.fromkeys(("AWS_ALLOW_HTTP", "AWS_EC2_METADATA_DISABLED"), "true"),
            **dict.fromkeys(
                ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION"), "made-up"
            ),
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("goldgate.lake.bucket.Leases", lambda url: None)
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("status", "words"), [(401, "refused access"), (403, "refused access"), (400, "failed")]
)
def test_a_bucket_that_fails_during_a_job(store, tmp_path, status, words):
    lake = Lake(tmp_path, URL)
    store.status = status
    for step in (
        lambda: lake.version("raw_runs"),
        lambda: lake.append("raw_runs", pa.table({"id": ["a"]})),
        lambda: lake.storage.local_files(["raw_runs/part.parquet"]),
        lambda: lake.storage.set_once("home", "here"),
    ):
        with pytest.raises(GoldgateError, match=f"^The bucket in lake_url {words}"), explained():
            step()


def test_a_missing_bucket_and_a_missing_file_are_named(store, tmp_path):
    lake = Lake(tmp_path, URL)
    store.status = 404
    with pytest.raises(GoldgateError, match=r"damaged at lake/raw_runs/part\.parquet"), explained():
        lake.storage.local_files(["raw_runs/part.parquet"])
    with pytest.raises(GoldgateError, match=r"404 Not Found\). Check that the bucket exists"):
        Lake(tmp_path, URL)


@pytest.mark.parametrize(
    ("name", "form"), [("AWS_ENDPOINT_URL", "127.0.0.1:{}"), ("AWS_ACCESS_KEY_ID", "key-{}\r")]
)
def test_a_mistyped_variable_is_named_and_not_quoted(store, tmp_path, monkeypatch, name, form):
    monkeypatch.setenv(name, form.format(store.server_port))
    with pytest.raises(UsageError, match=rf"^lake_url: {name} must be \D+$"):
        Lake(tmp_path, URL)
