"""The real download path, against a server on this machine."""

import hashlib
import socket
import struct
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rsa_utils.data import download, registry
from rsa_utils.data.download import fetch_files
from rsa_utils.data.registry import RemoteFile
from rsa_utils.errors import DataUnavailable, InputError

BODY = bytes(range(256)) * 400
HASH = hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    """`/FAULT/N/name` shows its fault on the first N requests."""

    def do_GET(self):
        _, fault, times, _ = self.path.split("/")
        self.server.requests[self.path] += 1
        fault = fault if self.server.requests[self.path] <= int(times) else "ok"
        if fault in ("reset", "silent"):
            time.sleep(0.5 * (fault == "silent"))
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            return self.connection.close()
        self.send_response(int(fault) if fault.isdigit() else 200)
        self.send_header("Retry-After", "1" if self.path.endswith("slowly") else "0")
        self.send_header("Content-Length", len(BODY))
        self.end_headers()
        self.wfile.write({"cut": BODY[:1000], "wrong": BODY[::-1]}.get(fault, BODY))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("RSA_UTILS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("RSA_UTILS_DATA", str(tmp_path / "mirror"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "FIRST_PAUSE_SECONDS", 0.001)
    monkeypatch.setattr(download, "LONGEST_PAUSE_SECONDS", 0.002)
    monkeypatch.setattr(download, "PATIENCE_SECONDS", 0.1)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = Counter()
        server.file = lambda fault, name="a": RemoteFile(
            f"set/{name}", f"http://127.0.0.1:{server.server_port}/{fault}/{name}", HASH
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def cached(tmp_path):
    return sorted(path.name for path in (tmp_path / "cache").rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("fault", "requests"), [("ok/0", 1), ("cut/2", 3), ("reset/2", 3), ("503/2", 3), ("429/30", 31)]
)
def test_passing_faults_are_retried_and_the_file_is_kept(server, fault, requests):
    for _ in range(2):
        assert fetch_files([server.file(fault)])[0].read_bytes() == BODY
    assert server.requests.total() == requests


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("wrong", "registered hash"), ("cut", "was cut"), ("404", "404"), ("429", "429")],
)
def test_lasting_faults_are_named_and_leave_nothing(server, tmp_path, fault, cause):
    file = server.file(f"{fault}/99")
    with pytest.raises(DataUnavailable, match=cause) as error:
        fetch_files([file])
    assert all(text in str(error.value) for text in (file.path, file.url, "RSA_UTILS_DATA"))
    assert cached(tmp_path) == []


@pytest.mark.parametrize("fault", ["reset", "silent"])
def test_a_lost_connection_does_not_end_the_others(server, tmp_path, monkeypatch, fault):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.3)
    files = [server.file(f"{fault}/2" if n == 5 else "ok/0", f"{n:02}") for n in range(12)]
    assert [path.name for path in fetch_files(files)] == cached(tmp_path)


def test_the_pause_that_a_server_asks_for_is_kept(server, monkeypatch):
    monkeypatch.setattr(download, "PATIENCE_SECONDS", 10)
    start = time.monotonic()
    assert fetch_files([server.file("429/1", "slowly")])[0].read_bytes() == BODY
    assert time.monotonic() - start >= 1


def test_many_files_resume_after_a_failure(server, tmp_path):
    files = [server.file("404/1" if n == 25 else "ok/0", f"{n:02}") for n in range(30)]
    with pytest.raises(DataUnavailable):
        fetch_files(files)
    assert [path.name for path in fetch_files(files)] == cached(tmp_path)
    assert server.requests.total() == 31


def test_no_server_names_the_first_file(server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(DataUnavailable, match="set/0 is needed, but the server cannot be"):
            fetch_files([RemoteFile(f"set/{n}", url, HASH) for n in range(500)])


def test_a_damaged_cached_file_is_downloaded_again(server):
    (path,) = fetch_files([server.file("ok/0")])
    path.write_bytes(b"damaged")
    assert fetch_files([server.file("ok/0")])[0].read_bytes() == BODY


def test_the_mirror_is_read_checked_and_never_written(server, tmp_path):
    mirrored = tmp_path / "mirror" / "set" / "a"
    mirrored.parent.mkdir(parents=True)
    mirrored.write_bytes(BODY)
    assert fetch_files([server.file("ok/0"), server.file("ok/0", "b")])[0] == mirrored
    assert list(mirrored.parent.iterdir()) == [mirrored]
    mirrored.write_bytes(b"edited")
    with pytest.raises(DataUnavailable, match="does not have the registered hash"):
        fetch_files([server.file("ok/0")])
    assert (mirrored.read_bytes(), server.requests.total()) == (b"edited", 1)


def test_the_registry_finds_folders_and_suggests_names():
    assert len(registry.files("caltech101")) == 3020
    assert registry.digest("storrs62") != registry.digest("storrs62/hIT_62imgs.mat")
    with pytest.raises(InputError, match="Did you mean 'storrs62'"):
        registry.files("storrs")
