"""Find a registered file in the mirror or the cache, or download it. Every copy is hash-checked."""

import os
import sys
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter, Retry
from tqdm import tqdm

from rsa_utils.data.registry import RemoteFile, files
from rsa_utils.errors import DataUnavailable

with warnings.catch_warnings(action="ignore"):  # in a notebook, it asks for unused widgets
    import pooch

CONNECTIONS = 4
ATTEMPTS = 3  # for a transfer that breaks off
TIMEOUT_SECONDS = (3, 60)  # to connect, and between packets
# A server that asks for patience gets it. A missing network is reported at once.
WHEN_BUSY = Retry(
    total=None,
    connect=0,
    read=0,
    other=0,
    status=5,
    status_forcelist=(429, 500, 502, 503, 504),
    backoff_factor=1,
    raise_on_status=False,
)


def cache_folder() -> Path:
    """Where downloads and results are kept: `RSA_UTILS_CACHE`, or the user's cache folder."""
    return Path(os.environ.get("RSA_UTILS_CACHE") or pooch.os_cache("rsa_utils")).expanduser()


def fetch(path: str) -> Path:
    """The local copy of one registered file."""
    (found,) = fetch_all(path)
    return found


def fetch_all(prefix: str) -> list[Path]:
    """The local copies of all registered files in a folder, sorted by path."""
    return fetch_files(files(prefix))


def fetch_files(wanted: Sequence[RemoteFile]) -> list[Path]:
    """The local copies of these files. Those that are missing are downloaded in parallel.

    Each finished file is kept, so an interrupted call resumes where it stopped.
    """
    local = {file: _local_copy(file) for file in wanted}
    missing = [file for file, path in local.items() if path is None]
    if missing:
        _download_all(missing)
    return [local[file] or _cached(file) for file in wanted]


def _cached(file: RemoteFile) -> Path:
    return cache_folder() / "data" / file.path


def _local_copy(file: RemoteFile) -> Path | None:
    if mirror := os.environ.get("RSA_UTILS_DATA"):
        path = Path(mirror).expanduser() / file.path
        if path.is_file():
            if not pooch.hashes.hash_matches(path, file.hash):
                raise DataUnavailable(
                    f"{path} does not have the registered hash. Replace it with {file.url}, "
                    "or remove it from the RSA_UTILS_DATA folder."
                )
            return path
    path = _cached(file)
    return path if path.is_file() and pooch.hashes.hash_matches(path, file.hash) else None


def _download_all(missing: Sequence[RemoteFile]) -> None:
    pooch.get_logger().setLevel("WARNING")
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=WHEN_BUSY))
        _download(missing[0], session)  # alone, so that a missing network costs one request
        pool = ThreadPoolExecutor(CONNECTIONS)
        try:
            done = pool.map(lambda file: _download(file, session), missing[1:])
            quiet = len(missing) == 1 or "ipykernel" in sys.modules
            list(tqdm(done, "Downloading", len(missing), initial=1, unit="file", disable=quiet))
        finally:
            pool.shutdown(cancel_futures=True)


def _download(file: RemoteFile, session: requests.Session) -> None:
    def save(url: str, output: str, _pooch: object) -> None:
        with session.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response:
            response.raise_for_status()
            with Path(output).open("wb") as stream:
                stream.writelines(response.iter_content(1 << 20))

    target = _cached(file)
    target.parent.mkdir(parents=True, exist_ok=True)
    for _ in range(ATTEMPTS):
        try:
            pooch.retrieve(file.url, file.hash, target.name, target.parent, downloader=save)
            return
        except requests.exceptions.ChunkedEncodingError:
            cause = "the connection was cut before the file was complete"
            continue
        except requests.HTTPError as error:
            cause = f"the server answered {str(error).partition(' for url')[0]}"
        except requests.RequestException:
            cause = "the server cannot be reached"
        except ValueError:
            cause = "what the server sent does not have the registered hash"
        break
    raise DataUnavailable(
        f"The file {file.path} is needed, but {cause}. Its source is {file.url}. "
        "Run `rsa-book fetch` when you have a network, or put the file at "
        f"FOLDER/{file.path} and set RSA_UTILS_DATA=FOLDER."
    )
