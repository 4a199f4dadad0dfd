import io
import socket
import time
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
import soundfile
from PIL import Image

import stenella
from stenella import StenellaError
from stenella.web.server import serving

pytestmark = pytest.mark.usefixtures("visits")
BOX = {"file_id": 0, "channel": 1, "start_s": 10, "end_s": 12, "low_hz": 0, "high_hz": 4000}
SIZE = {"width": 400, "height": 200}
REJECT = {"subject": "encounter", "number": 1, "verdict": "rejected"}


@pytest.fixture
def address(scan, record):
    record("broken.wav", 1).write_bytes(b"private notes")
    with serving(scan().folder, reviewer="Ada") as address:
        yield address


@pytest.fixture
def ask(address, connect):
    return connect(address)


def test_it_listens_on_loopback_only(scan, monkeypatch):
    made, create = [], socket.create_server
    monkeypatch.setattr(socket, "create_server", lambda *a: made.append(create(*a)) or made[-1])
    with serving(scan().folder) as address:
        assert [one.getsockname() for one in made] == [("127.0.0.1", urlsplit(address).port)]


def test_other_hosts_and_origins_are_refused_and_change_nothing(ask, address, tmp_path):
    port = urlsplit(address).port
    for headers in (
        {"Host": f"example.invalid:{port}"},
        {"Host": f"localhost.example.invalid:{port}"},
        {"Origin": "https://example.invalid"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert ask("/api/scan", headers=headers).status == 403
        assert ask("/api/sound", headers=headers, **BOX).status == 403
        assert ask("/api/verdict", REJECT, headers).status == 403
    assert not (tmp_path / "out/verdicts.sqlite").exists()
    assert ask("/", headers={"Host": "example.invalid"}).status == 403
    assert "default-src 'self'" in ask("/").headers["content-security-policy"]
    own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    assert ask("/api/verdict", REJECT, own).status == 200


def test_no_audio_outside_the_scan_is_served(ask, record):
    other = record("../other/private.wav", 20)
    for file_id in (-1, 4, 5, other, "../other/private.wav"):  # 4 is the file that failed
        assert ask("/api/sound", **BOX | {"file_id": file_id}).status == 400
    for path in ("/../other/private.wav", "/%2e%2e/routes.py", "/store/scan.json"):
        assert ask(path).status == 404
    path = record("a_20250601T000000Z.wav", 60, seed=99)  # other audio, where a scanned file was
    answer = ask("/api/sound", **BOX)
    assert (answer.status, answer.json["code"]) == (404, "recording_moved")
    assert answer.json["path"] == str(path)


def test_bad_requests_get_one_line(ask):
    mistakes = [{"end_s": 9}, {"end_s": "nan"}, {"end_s": 1e9}, {"channel": 2}, {"high_hz": 9000}]
    mistakes += [{"start_s": 70, "end_s": 71}, {"low_hz": 4000}]
    answers = [ask("/api/picture", **BOX | SIZE | mistake) for mistake in mistakes]
    answers += [ask("/api/sound", **BOX | mistake) for mistake in [*mistakes, {"speed": 0}]]
    answers += [ask("/api/verdict", REJECT | {"number": number}) for number in (0, 4, "x")]
    answers += [ask("/api/precision", {"precision": 2}), ask("/api/recordings", {"folder": "no"})]
    assert {(one.status, one.json["message"].count("\n")) for one in answers} == {(400, 0)}
    assert {one.json["code"] for one in answers} == {"bad_request", "bad_input"}


@pytest.mark.parametrize("kind", ["magnitude", "phase"])
@pytest.mark.parametrize(
    "view",
    [
        {"start_s": 9.5, "end_s": 11.5, "low_hz": 0, "high_hz": 4000},
        {"start_s": 10.2, "end_s": 11.2, "low_hz": 700, "high_hz": 1400},
    ],
)
def test_a_beep_is_drawn_at_its_time_and_pitch(ask, kind, view):
    jpeg = ask("/api/picture", **BOX | SIZE | view, kind=kind).content
    bright = np.asarray(Image.open(io.BytesIO(jpeg)).convert("L")) > 110
    rows, columns = (np.median(pixels) + 0.5 for pixels in np.nonzero(bright))
    span_s, band_hz = view["end_s"] - view["start_s"], view["high_hz"] - view["low_hz"]
    assert view["start_s"] + columns / 400 * span_s == pytest.approx(10.5, abs=0.02 * span_s)
    assert view["high_hz"] - rows / 200 * band_hz == pytest.approx(889, abs=0.01 * band_hz)


@pytest.mark.parametrize("speed", [1 / 8, 1, 16])
def test_speed_changes_pitch_and_length_together(ask, speed):
    samples, rate = soundfile.read(io.BytesIO(ask("/api/sound", **BOX, speed=speed).content))
    assert len(samples) / rate == pytest.approx(2 / speed)
    pitch_hz = np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)
    assert pitch_hz == pytest.approx(889 * speed, rel=0.005)


def test_a_low_band_may_be_longer_than_a_wide_one(ask):
    long = BOX | SIZE | {"end_s": 1500}  # 12 million samples
    assert ask("/api/picture", **long).json["message"].startswith("At most 1049 s")
    assert ask("/api/picture", **long | {"high_hz": 100}).status == 200


def test_only_the_band_in_view_is_played(ask):
    samples, rate = soundfile.read(io.BytesIO(ask("/api/sound", **BOX | {"low_hz": 2000}).content))
    power = np.abs(np.fft.rfft(samples)) ** 2
    assert power[np.fft.rfftfreq(len(samples), 1 / rate) < 1500].sum() < 0.001 * power.sum()


def test_the_best_windows_outscore_the_doubtful_ones(ask):
    found = ask("/api/encounter", number=2).json
    best, doubtful = ([found["windows"][n] for n in found[side]] for side in ("best", "doubtful"))
    scores = [window["score"] for window in found["windows"]]
    assert (best[0]["score"], doubtful[0]["score"]) == (max(scores), min(scores))
    assert best[0]["file_time"] == "2025-06-01T01:00:00Z"


def test_the_tables_follow_while_the_page_is_open(ask, tmp_path):
    ask("/api/verdict", REJECT)
    for _ in range(600):
        if pd.read_csv(tmp_path / "out/encounters.csv")["verdict"][0] == "rejected":
            return
        time.sleep(0.1)
    pytest.fail("encounters.csv never got the verdict")


def test_a_page_that_shows_an_earlier_scan_cannot_judge_the_new_one(ask, address, connect, scan):
    scan(gap_minutes=120)
    assert ask("/api/verdict", REJECT).json["code"] == "rescanned"
    again = connect(address)
    assert len(again("/api/scan").json["encounters"]) == 1
    assert (ask("/api/verdict", REJECT).status, again("/api/verdict", REJECT).status) == (409, 200)


def test_a_port_in_use_and_a_folder_with_no_scan_are_one_line_each(address, tmp_path):
    with pytest.raises(StenellaError, match="cannot be used"):
        stenella.review(tmp_path / "out", port=urlsplit(address).port, browser=False)
    with pytest.raises(StenellaError, match="not a scan folder"):
        stenella.review(tmp_path / "audio", browser=False)


@pytest.mark.parametrize("name", ["../quiet/a_20250601T000000Z.wav", "../quiet/no clock.wav"])
def test_a_scan_with_no_detection_still_has_a_sample(record, scan, connect, name):
    with serving(scan("quiet-scan", record(name, 20)).folder) as address:
        ask = connect(address)
        assert ask("/api/scan").json["encounters"] == []
        assert len(ask("/api/sample").json["windows"]) == 19
        ask("/api/verdict", {"subject": "sample", "number": 1, "verdict": "accepted"})
        assert ask("/api/accuracy").json["recall"]["value"] == 0
        window = {"file_id": 0, "channel": 1, "start_s": 0, "end_s": 2}
        assert ask("/api/similar", **window).json["windows"] == []
