"""Review and search, on scans of the beeps of the folder above."""

import json
from contextlib import closing
from dataclasses import replace
from functools import partial
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

import numpy as np
import pytest

from stenella.features import Windows
from stenella.model import LinearHead, Model, Stage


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


@pytest.fixture
def duets(record):
    """Two hours' files in which low and high beeps overlap."""
    for hour in (0, 1):
        beeps = {"low": range(10, 40), "high": range(20, 50)}
        record(f"a_20250601T0{hour}0000Z.wav", 90, seed=hour, **beeps)


@pytest.fixture(scope="session")
def detector_of(model):
    """Makes a model of one of the beeps, with its own name and window length."""

    def make(label, name, length_s=2):
        windows = Windows(sample_rate=8000, length_s=length_s, hop_s=length_s / 2)
        front_end = model.front_end.model_copy(update={"windows": windows})
        weights = np.zeros((8, front_end.columns), np.float32)
        weights[{"low": 6, "high": 1}[label]] = 40 / front_end.columns
        head = LinearHead(weights.reshape(-1, 1), np.full(1, -4, np.float32))
        labels = tuple(one for one in model.card.labels if one.name == label)
        card = model.card.model_copy(update={"name": name, "labels": labels, "call_types": ()})
        return Model(card, Stage(front_end, model.main.network, presence=head))

    return make


@pytest.fixture(scope="session")
def two_models(detector_of):
    """`bass` finds low beeps in windows of 4 s, and `treble` high ones in windows of 2 s."""
    return [detector_of("low", "bass", 4), detector_of("high", "treble")]


@pytest.fixture(scope="session")
def multi_label(model):
    """The beep model with a score for each label, so that each label is a scope."""
    card = model.card.model_copy(update={"pair_thresholds": ((0.5, 0.5), (0.5, 0.5))})
    return Model(card, replace(model.main, label_presence=model.main.presence))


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
