"""How quick the review page and search are, on a scan of a million windows.

The deployment is hard links to a few simulated 96 kHz recordings, so each is scored and embedded
only once. All that is timed is the product as a user runs it. It needs Playwright and Chromium.
"""

import argparse
import shutil
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from playwright.sync_api import Page, sync_playwright

import stenella
from stenella.scanning.storage.folder import opened
from stenella.similarity.index import want_every_window
from stenella.similarity.indexing import Indexer, open_indexers
from stenella.simulation import SPECIES, calling, mix, wind
from stenella.survey.survey import survey_recordings

WINDOWS, DETECTIONS = 1_000_000, 100_000
FILE_S, CALLING_S, SAMPLE_RATE = 300, 38, 96_000
START, PERIOD = datetime(2025, 1, 1, tzinfo=UTC), timedelta(hours=2)
TURNS = 30
# The milliseconds from a key or a click until both pictures of the next encounter are drawn.
STOPWATCH = """() => {
  window.shown = new Promise((resolve) => {
    const before = document.querySelector("#title").textContent;
    let begun;
    for (const type of ["keydown", "click"]) {
      addEventListener(type, (event) => (begun = event.timeStamp), { once: true, capture: true });
    }
    const look = () => {
      const moved = document.querySelector("#title").textContent !== before;
      const drawn = document.querySelectorAll(".panes [data-state=ready]").length === 2;
      moved && drawn ? resolve(performance.now() - begun) : requestAnimationFrame(look);
    };
    look();
  });
}"""


def embed(indexer: Indexer, file_id: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The channel, start and embedding of each window of a file."""
    starts_s = indexer.embedder.stage.front_end.starts_s(FILE_S)
    windows = np.ones(len(starts_s), int), starts_s
    return *windows, indexer.embedder.embed(indexer.locator.open(file_id), *windows)


def make_scan(folder: Path) -> None:
    rng, audio = np.random.default_rng(0), folder / "audio"
    audio.mkdir(parents=True)
    count = -(-WINDOWS // (FILE_S - 1))
    paths = [audio / f"SIMULATED_{START + n * PERIOD:%Y%m%dT%H%M%SZ}.wav" for n in range(count)]
    sources = paths[: len(SPECIES)]
    # Calls at one offset in every file would be taken for the recorder's own sound.
    firsts = np.arange(len(SPECIES)) * FILE_S * SAMPLE_RATE // len(SPECIES)
    for path, species, first in zip(sources, SPECIES, firsts, strict=True):
        sound, bout = wind(rng, FILE_S, SAMPLE_RATE), slice(first, first + CALLING_S * SAMPLE_RATE)
        sound[bout] = mix(calling(rng, species, CALLING_S, SAMPLE_RATE), sound[bout], 6)
        soundfile.write(path, 0.5 * sound / np.abs(sound).max(), SAMPLE_RATE)
    options = {"detect": "dolphin", "gap_minutes": 15, "report": False, "workers": 1}
    small = stenella.scan(audio, folder / "scan", keep_embeddings=True, **options)
    (indexer,) = open_indexers(small).values()
    basis, parts = indexer.index.basis(), []
    for file_id in range(len(sources)):
        channels, starts_s, embeddings = embed(indexer, file_id)
        parts.append((channels, starts_s, basis.vectors(embeddings)))

    links = range(len(sources), count)
    for n in links:
        paths[n].hardlink_to(sources[n % len(sources)])
    survey = survey_recordings(audio, workers=1)
    thresholds = {one.digest: one.threshold for one in small.detectors.values()}
    with opened(folder / "scan") as store:
        scores = [store.read(survey.keys[n], thresholds) for n in range(len(sources))]
        store.add({survey.keys[n]: scores[n % len(sources)] for n in links})
    fingerprints = survey.files["fingerprint"]
    indexer.index.add((fingerprints[n], *parts[n % len(sources)]) for n in links)
    want_every_window(folder / "scan", fingerprints)
    indexer.index.mark_complete(fingerprints)
    stenella.scan(audio, folder / "scan", **options)


def timed(work, turns: int) -> list[float]:
    times_ms = []
    for _ in range(turns):
        begun = time.perf_counter()
        work()
        times_ms.append(1000 * (time.perf_counter() - begun))
    return times_ms


def report(what: str, times_ms: list[float]) -> None:
    print(f"{what:52} median {np.median(times_ms):5.0f} ms, slowest {max(times_ms):5.0f} ms")


def until_shown(page: Page, act, *, look_s: float) -> list[float]:
    times_ms = []
    for turn in range(TURNS):
        time.sleep(look_s)
        page.evaluate(STOPWATCH)
        act(turn)
        times_ms.append(page.evaluate("() => window.shown"))
    return times_ms


def time_page(page: Page, address: str) -> None:
    def open_page() -> None:
        page.goto(address)
        page.wait_for_selector("#best[data-state=ready]")

    def search() -> None:
        with page.expect_response("**/api/similar*"):
            page.keyboard.press("m")
        page.keyboard.press("Escape")

    report("Open the page, to its first picture", timed(open_page, 5))
    judge = until_shown(page, lambda turn: page.keyboard.press("acr"[turn % 3]), look_s=1)
    report("Save a verdict and show the next encounter", judge)
    jump = until_shown(page, lambda turn: page.mouse.click(400 + 30 * turn, 56), look_s=1)
    report("Show an encounter picked on the timeline", jump)
    report("More like this", timed(search, 5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="keep the scan here for the next run")
    with TemporaryDirectory() as scratch:
        folder = parser.parse_args().keep or Path(scratch)
        if not (folder / "audio").exists():
            make_scan(folder)
        (folder / "scan/verdicts.sqlite").unlink(missing_ok=True)
        scan, clip = stenella.load_scan(folder / "scan"), min((folder / "audio").iterdir())
        (indexer,) = open_indexers(scan).values()
        windows = len(indexer.index.windows())
        assert len(scan.encounters) > TURNS
        assert len(scan.detections) >= DETECTIONS and windows >= WINDOWS
        print(f"{scan}, {windows:,} embedded windows")

        report(f"Embed {FILE_S} s of audio on one core", timed(lambda: embed(indexer, 0), 3))
        report("stenella.search", timed(lambda: stenella.search(clip, scan.folder, end_s=2), 5))
        program = [sys.executable, "-m", "stenella"]
        command = [*program, "search", clip, scan.folder, "--end", "2"]
        times_ms = timed(lambda: subprocess.run(command, check=True, capture_output=True), 3)
        report("stenella search, with starting Python", times_ms)

        begun, command = time.perf_counter(), [*program, "review", scan.folder, "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = server.stdout.readline().strip()
                report("stenella review, to its address", [1000 * (time.perf_counter() - begun)])
                with sync_playwright() as playwright:
                    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                    time_page(browser.new_page(viewport={"width": 1366, "height": 768}), address)
            finally:
                server.kill()


if __name__ == "__main__":
    main()
