"""Make docs/images/review.png: the review page of a real scan, from simulated audio.

It needs Playwright and Chromium.
"""

import argparse
import io
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from PIL import Image
from playwright.sync_api import sync_playwright

import stenella
from stenella.simulation import SPECIES, calling, mix, sea_noise
from stenella.web.server import serving

OUTPUT = Path(__file__).parents[1] / "docs/images/review.png"
START = datetime(2025, 3, 1, 6, tzinfo=UTC)
SITES = {"North reef": 0, "South bank": 20}  # the first hour of each
FILES, PERIOD_H, FILE_S, SAMPLE_RATE = 24, 3, 30, 48_000


def write_audio(folder: Path) -> None:
    rng = np.random.default_rng(0)
    for site, first_h in SITES.items():
        (folder / site).mkdir(parents=True)
        for number in range(FILES):
            sound = sea_noise(rng, FILE_S, SAMPLE_RATE)
            if rng.random() < 0.45:
                calls = calling(rng, SPECIES[rng.integers(len(SPECIES))], FILE_S, SAMPLE_RATE)
                sound = mix(calls, sound, rng.uniform(-6, 6))
            time = START + timedelta(hours=first_h + PERIOD_H * number)
            path = folder / site / f"SIMULATED_{time:%Y%m%dT%H%M%SZ}.wav"
            soundfile.write(path, 0.5 * sound / np.abs(sound).max(), SAMPLE_RATE)


def photograph(scan: Path, output: Path) -> None:
    """The page after a few verdicts."""
    with serving(scan, reviewer="demo") as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 700})
        page.goto(address)
        page.wait_for_selector("#best[data-state=ready]")
        page.keyboard.type("cacc", delay=300)
        page.wait_for_load_state("networkidle")
        page.wait_for_timeout(1000)
        png = page.screenshot()
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    picture.quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE).save(
        output, optimize=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="keep the audio and the scan here")
    with TemporaryDirectory() as scratch:
        folder = parser.parse_args().keep or Path(scratch)
        if not (folder / "audio").exists():
            write_audio(folder / "audio")
        shutil.rmtree(folder / "simulated", ignore_errors=True)
        stenella.scan(folder / "audio", folder / "simulated", gap_minutes=15, workers=1)
        photograph(folder / "simulated", OUTPUT)


if __name__ == "__main__":
    main()
