"""Review and search, on scans of the beeps of the folder above."""

import json
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

import pytest


@pytest.fixture
def scan(scan):
    """With a gap that parts the files of an hourly duty cycle."""
    return partial(scan, gap_minutes=15)


@pytest.fixture
def visits(record):
    """Three hours' files, with low, high and low beeps, and a quiet fourth."""
    for hour, kind in enumerate(["low", "high", "low", None]):
        beeps = {kind: range(10, 40, 2)} if kind else {}
        record(f"a_20250601T0{hour}0000Z.wav", 60, seed=hour, **beeps)


@pytest.fixture(scope="session")
def connect():
    """Makes a function that asks the server at an address, as its page does."""

    def client(address):
        def ask(path, body=None, headers=None, **query):
            target = f"{path}?{urlencode({'scan_id': scan_id, **query})}"
            with closing(HTTPConnection(urlsplit(address).netloc, timeout=60)) as connection:
                method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
                connection.request(method, target, content, headers or {})
                answer = connection.getresponse()
                content = answer.read()
            is_json = answer.headers["content-type"] == "application/json"
            record = json.loads(content) if is_json else None
            return SimpleNamespace(
                status=answer.status, headers=answer.headers, content=content, json=record
            )

        scan_id = ""
        scan_id = ask("/api/scan").json["scan_id"]
        return ask

    return client
