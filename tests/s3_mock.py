"""As much of S3 as reading needs, on this machine. It counts what it sends."""

import hashlib
import threading
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit
from xml.sax.saxutils import escape


class Bucket:
    def __init__(self):
        self.reset()

    def reset(self):
        self.files = {}
        # By key, or "" for the listing: a status, a code and a message.
        self.refusals = {}
        self.after_listing = lambda: None
        self.sent, self.requests = Counter(), Counter()


def _etag(data):
    return f'"{hashlib.sha256(data).hexdigest()}"'


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        bucket, url = self.server.bucket, urlsplit(self.path)
        key = unquote(url.path).lstrip("/").partition("/")[2]
        bucket.requests[key] += 1
        if key in bucket.refusals:
            self._refuse(*bucket.refusals[key])
        elif not key:
            listing = self._listing(parse_qs(url.query).get("prefix", [""])[0])
            bucket.after_listing()
            self._send(200, listing.encode())
        elif key not in bucket.files:
            self._refuse(404, "NoSuchKey", "The specified key does not exist.")
        else:
            self._send_file(key, bucket.files[key])

    do_HEAD = do_GET

    def _listing(self, prefix):
        items = "".join(
            f"<Contents><Key>{escape(key)}</Key><Size>{len(data)}</Size><ETag>{_etag(data)}</ETag></Contents>"
            for key, data in sorted(self.server.bucket.files.items())
            if key.startswith(prefix)
        )
        return f"<ListBucketResult><IsTruncated>false</IsTruncated>{items}</ListBucketResult>"

    def _send_file(self, key, data):
        etag = _etag(data)
        if self.headers.get("If-Match", etag) != etag:
            self._refuse(412, "PreconditionFailed", "One of the pre-conditions did not hold")
            return
        if asked := self.headers.get("Range"):
            first, last = map(int, asked.removeprefix("bytes=").split("-"))
            data = data[first : last + 1]
        if self.command == "GET":
            self.server.bucket.sent[key] += len(data)
        self._send(206 if asked else 200, data, etag)

    def _refuse(self, status, code, message):
        self._send(status, f"<Error><Code>{code}</Code><Message>{message}</Message></Error>".encode())

    def _send(self, status, body, etag='""'):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", etag)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    """Gives a bucket, and the environment under which s3fs contacts nothing else."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.bucket = Bucket()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        endpoint = f"http://127.0.0.1:{server.server_port}"
        environment = {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ENDPOINT_URL_S3": endpoint,
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_MAX_ATTEMPTS": "1",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        try:
            yield server.bucket, environment
        finally:
            server.shutdown()
