"""Fitting a recipe's band and window to the calls that it is to learn."""

import math

import pandas as pd

from stenella.model import Label
from stenella.recipe import Recipe, changed
from stenella.vocabulary import BACKGROUND

_RATES = (250, 500, 1_000, 2_000, 4_000, 8_000, 16_000, 48_000, 96_000, 192_000, 384_000)
_LENGTHS_S = ((1_000, 10.0), (8_000, 4.0), (math.inf, 2.0))  # up to each rate
_COLUMNS = 192
_KNEE_BINS = 15


def adapted(recipe: Recipe, labels: list[Label], annotations: pd.DataFrame) -> Recipe:
    """`recipe` at the sample rate that the labels call for, with a window and picture to suit."""
    rates = annotations.loc[annotations["label"] != BACKGROUND, "sample_rate"]
    rate = _rate(recipe, labels, rates)
    if not recipe.adapt or rate == recipe.windows.sample_rate:
        return changed(recipe, {"adapt": False})
    length_s = next(length_s for top, length_s in _LENGTHS_S if rate <= top)
    # Lower calls are also slower, so frames lengthen, though by less than the rate falls.
    slower = recipe.windows.sample_rate / rate
    n_fft = 2 ** round(math.log2(recipe.picture.n_fft / slower**0.45))
    height, column = recipe.picture.height, rate * length_s / _COLUMNS
    if n_fft < height:
        # Short frames hold too little detail for a full picture. One with a row for each frequency
        # and frames that overlap less is as accurate, and several times quicker to encode.
        height, column = n_fft // 2, max(2 * column, 0.4 * n_fft)
    frames_per_column = math.ceil(column / (n_fft / 2))
    windows = {"sample_rate": rate, "length_s": length_s, "hop_s": length_s / 2}
    picture = {
        "n_fft": n_fft,
        "height": height,
        "frame_hop": _nearest_divisor(
            round(rate * length_s / 2 / frames_per_column), column / frames_per_column
        ),
        "frames_per_column": frames_per_column,
        "high_hz": 0.46 * rate,  # above this, recorders' anti-aliasing filters show
        "knee_hz": _KNEE_BINS * rate / n_fft,
    }
    return changed(recipe, {"windows": windows, "picture": picture})


def _rate(recipe: Recipe, labels: list[Label], rates: pd.Series) -> int:
    usual = recipe.windows.sample_rate
    wanted_hz = 1.3 * max(label.high_hz for label in labels)
    # Where only some recordings hold a band, it tells the recorders apart better than the animals.
    # So the rate rises only as far as all of them go, or as a label needs in order to be audible.
    needed = _at_least(max(label.min_sample_rate for label in labels))
    ceiling = max(usual, needed, *(rate for rate in _RATES if rate <= rates.min()))
    rate = min(_at_least(2 * wanted_hz), ceiling)
    return rate if rate <= 1.1 * rates.max() else int(rates.max())


def _at_least(rate: float) -> int:
    return next((step for step in _RATES if step >= rate), _RATES[-1])


def _nearest_divisor(number: int, wanted: float) -> int:
    """A frame hop near `wanted` that, if one is close, puts windows on round times."""
    close = range(max(1, math.ceil(0.8 * wanted)), math.floor(1.2 * wanted) + 1)
    divisors = [hop for hop in close if number % hop == 0]
    return min(divisors, key=lambda hop: abs(hop - wanted), default=max(1, round(wanted)))
