"""The page in a real browser."""

import io
import re
import shutil
import sys

import pandas as pd
import pytest
import soundfile

import stenella
from stenella.web.server import serving

pytestmark = pytest.mark.slow

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=20_000)
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A page that must raise no error, and ask nothing of any other computer."""
    page, errors, asked = browser.new_page(viewport={"width": 1366, "height": 768}), [], []
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("request", lambda request: asked.append(request.url))
    yield page
    page.close()
    assert errors == []
    assert all(re.match(r"(blob:)?http://127\.0\.0\.1:", url) for url in asked)


def drawn(page, pane="best"):
    expect(page.locator(f"#{pane}")).to_have_attribute("data-state", "ready")


@pytest.mark.slow
def test_a_scan_is_reviewed_by_keyboard_and_train_learns_from_it(page, record, scan, tmp_path):
    for hour, kind in enumerate(["low", "high", "low", "high", "low"]):
        record(f"a_20250601T0{hour}0000Z.wav", 40, seed=hour, **{kind: range(4, 36, 2)})
    folder = scan().folder
    shown = ["✓ confirmed", "✓ confirmed", "✓ confirmed", "✓ confirmed", "animal"]
    with serving(folder, reviewer="Ada") as address:
        page.goto(address)
        drawn(page)
        page.keyboard.type("cl")
        page.keyboard.type("Rare seal\n")  # its letters are keys too, outside the box
        page.keyboard.type("r")
        expect(page.locator(".row .verdict").nth(2)).to_have_text("✕ rejected")
        page.keyboard.type("u")
        expect(page.locator("#title")).to_have_text("3. low")
        page.keyboard.type("c3a")
        expect(page.locator(".row .verdict")).to_have_text(shown)
        page.reload()
        expect(page.locator(".row .verdict")).to_have_text(shown)
        expect(page.locator(".row b")).to_have_text(["low", "Rare seal"] * 2 + ["low"])

    model = stenella.train(folder, workers=1)
    assert set(model.labels) == {"low", "Rare seal"}
    clips = [record(f"../{k}.wav", 6, seed=9, **{k: [0, 2, 4]}) for k in ("high", "low")]
    assert stenella.classify(clips, model=model)["top_label"].tolist() == ["Rare seal", "low"]


def test_encounters_are_filtered_sorted_and_picked_on_the_timeline(page, visits, record, scan):
    record("a_20250601T060000Z.wav", 60, seed=6, high=range(2, 58, 2))
    title, rows = page.locator("#title"), page.locator(".row")
    with serving(scan().folder) as address:
        page.goto(address)
        page.select_option("#order", "largest")
        expect(page.locator("#detector")).to_be_hidden()
        expect(title).to_have_text("4. high")
        page.select_option("#label", "low")
        expect(rows).to_have_count(2)
        page.keyboard.press("r")
        expect(page.locator("#count")).to_have_text("1 of 2 reviewed")
        page.select_option("#state", "rejected")
        expect(rows).to_have_count(1)
        page.select_option("#state", "")
        page.select_option("#label", "")
        page.locator("#timeline").click(position={"x": 360, "y": 15})  # near the second hour
        expect(title).to_have_text("2. high")
        start, end = {"x": 250, "y": 15}, {"x": 700, "y": 15}
        page.drag_and_drop("#timeline", "#timeline", source_position=start, target_position=end)
        expect(rows).to_have_count(2)


def test_keys_zoom_show_phase_play_slowly_and_find_more(page, visits, scan):
    with serving(scan().folder) as address:
        page.goto(address)
        drawn(page)
        page.keyboard.press("+")
        with page.expect_response(re.compile("api/picture.*kind=phase")) as picture:
            page.keyboard.press("p")
        assert picture.value.ok
        with page.expect_response(re.compile("api/sound.*speed=0.5")) as sound:
            page.keyboard.press("[")
        wav = page.request.get(sound.value.url).body()
        assert soundfile.info(io.BytesIO(wav)).duration == pytest.approx(3)  # half of 3 s, slowed
        page.keyboard.press("m")
        expect(page.locator("#similar-facts")).to_contain_text("Among the detections")
        expect(page.locator(".card").first).to_contain_text("low2025-06-01 02:00")
        page.keyboard.press("Enter")
        expect(page.locator("#title")).to_have_text("3. low")
        expect(page.locator("#problem")).to_be_hidden()


def test_the_sample_is_judged_blind_and_gives_a_threshold(page, visits, scan):
    with serving(scan().folder) as address:
        page.goto(address)
        drawn(page)
        page.keyboard.press("s")
        drawn(page, "sampled")
        expect(page.locator("#sampled")).not_to_contain_text("The model")
        page.keyboard.type("a" * 30)
        expect(page.locator("#sample-count")).to_contain_text("30 windows judged")
        expect(page.locator(".share").first).to_contain_text("Precision100%")
        expect(page.locator("#threshold")).to_contain_text("--threshold 0.5")
        page.reload()
        expect(page.locator("#sample-title")).to_contain_text("31.")
        page.keyboard.press("ArrowUp")
        expect(page.locator("#sampled")).to_contain_text("The model detected")


def test_overlapping_detectors_have_their_own_lanes_bands_and_species(
    page, duets, scan, two_models
):
    title, timeline = page.locator("#title"), page.locator("#timeline")
    with serving(scan(model=two_models).folder) as address:
        with page.expect_response(re.compile("api/picture.*low_hz=125&high_hz=1875")):
            page.goto(address)
        expect(page.locator(".row small")).to_have_text(["by bass", "by treble"] * 2)
        with page.expect_response(re.compile("api/sound.*low_hz=125&high_hz=1875&speed=2")):
            drawn(page)
            page.keyboard.press("]")
        timeline.click(position={"x": 1340, "y": 15})
        expect(title).to_have_text("3. low")
        expect(page.locator("#speed")).to_have_value("2")
        timeline.click(position={"x": 1340, "y": 40})
        expect(title).to_have_text("4. high")
        expect(page.locator("#found-by")).to_have_text("by treble")
        expect(page.locator("#confirm")).to_have_text("It is high")
        expect(page.locator("#speed")).to_have_value("")
        page.keyboard.type("lbat\n")
        expect(title).to_have_text("1. low")
        page.keyboard.press("l")
        expect(page.locator("#choices span")).to_have_text(["low"])
        page.keyboard.press("Escape")
        page.keyboard.type("r1")
        verdicts = page.locator(".row .verdict")
        expect(verdicts).to_have_text(["✕ rejected", "✓ confirmed", "", "✓ confirmed"])
        page.select_option("#detector", "treble")
        expect(page.locator(".row b")).to_have_text(["high", "bat"])
        page.keyboard.press("u")
        expect(verdicts).to_have_text(["", "✓ confirmed"])
        page.keyboard.press("m")
        expect(page.locator("#similar-facts")).to_contain_text("Among the detections of treble")


def test_each_detectors_sample_asks_about_its_own_animals(page, duets, scan, two_models):
    with serving(scan(model=two_models).folder) as address:
        page.goto(address)
        drawn(page)
        page.keyboard.press("s")
        expect(page.locator("#sample-question")).to_contain_text("low, from 500 Hz to 1.5 kHz")
        page.keyboard.type("rr")
        expect(page.locator("#sample-count")).to_contain_text("2 windows judged")
        page.select_option("#sample-scope", "treble")
        expect(page.locator("#sample-question")).to_contain_text("high, from 2 kHz to 4 kHz")
        page.keyboard.type("u" + "a" * 24)
        expect(page.locator("#sample-count")).to_contain_text("24 windows judged")
        expect(page.locator("#threshold")).to_contain_text("--threshold treble=0.5")
        page.reload()
        expect(page.locator("#sample-title")).to_contain_text("25.")
        page.select_option("#sample-scope", "bass")
        expect(page.locator("#sample-title")).to_contain_text("3.")


def test_a_verdict_shows_on_another_detector_of_the_same_label(page, duets, scan, detector_of):
    models = [detector_of("low", "old"), detector_of("low", "new")]
    with serving(scan(model=models).folder) as address:
        page.goto(address)
        drawn(page)
        page.keyboard.press("r")
        expect(page.locator(".row .verdict")).to_have_text(["✕ rejected"] * 2 + [""] * 2)
        expect(page.locator("#title")).to_have_text("3. low")


def test_moved_recordings_are_pointed_at_on_the_page(page, visits, scan, tmp_path):
    folder = scan().folder
    (tmp_path / "audio").rename(tmp_path / "new place")
    with serving(folder) as address:
        page.goto(address)
        expect(page.locator("#best")).to_contain_text("has moved or changed")
        page.fill("#folder", str(folder))
        page.keyboard.press("Enter")
        expect(page.locator("#problem")).to_contain_text("no recordings")
        page.fill("#folder", str(tmp_path / "new place"))
        page.keyboard.press("Enter")
        drawn(page)
        expect(page.locator("#moved")).to_be_hidden()


def test_a_late_answer_does_not_ask_for_found_recordings_again(page, visits, scan, tmp_path):
    folder, held = scan().folder, []
    (tmp_path / "audio").rename(tmp_path / "disk")
    page.route("**/api/sound*", lambda route: held.append((route, route.fetch())), times=1)
    with serving(folder) as address:
        page.goto(address)
        expect(page.locator("#best")).to_contain_text("has moved or changed")
        page.keyboard.press("Space")
        while not held:
            page.wait_for_timeout(20)
        page.fill("#folder", str(tmp_path / "disk"))
        page.keyboard.press("Enter")
        drawn(page)
        route, response = held[0]
        assert response.status == 404
        with page.expect_response(lambda answer: "api/sound" in answer.url and answer.ok):
            route.fulfill(response=response)
        expect(page.locator("#moved")).to_be_hidden()


def test_a_verdict_that_cannot_be_saved_is_not_shown_as_saved(page, visits, scan):
    with serving(scan().folder) as address:
        page.goto(address)
        drawn(page)
        scan(gap_minutes=120)
        page.keyboard.press("a")
        expect(page.locator("#problem")).to_contain_text("scanned again")
        expect(page.locator("#count")).to_have_text("0 of 3 reviewed")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no < in a file's name")
def test_markup_and_formulas_stay_text(page, record, scan):
    for seed in (0, 1):
        record(f"{MARKUP}/{MARKUP}{'ab'[seed]}.wav", 40, seed=seed, low=range(4, 36, 2))
    folder, label = scan(report=True).folder, f"=1&{MARKUP}"
    with serving(folder, reviewer=label) as address:
        page.goto(address)
        drawn(page)
        page.keyboard.type(f"l{label}\n")
        expect(page.locator(".row b").first).to_have_text(label)
        expect(page.locator("#facts")).to_contain_text(MARKUP)
        page.keyboard.press("m")
        expect(page.locator("#match .source")).to_contain_text(MARKUP)
        page.keyboard.press("Escape")
        page.keyboard.press("s")
        drawn(page, "sampled")
        page.keyboard.press("l")
        expect(page.locator("#choices")).to_contain_text(label)
        expect(page.locator("img")).to_have_count(0)
    stenella.review(folder, serve=False)
    first = pd.read_csv(folder / "encounters.csv").iloc[0]
    assert first["reviewed_label"] == first["reviewer"] == f"'{label}"
    assert f"'{label}" in set(pd.read_csv(folder / "presence.csv")["label"])
    report = (folder / "report.html").read_text(encoding="utf-8")
    assert "=1&amp;&lt;img" in report
    assert MARKUP not in report
