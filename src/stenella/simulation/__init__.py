"""Simulated calls and sea noise, for training, demonstrations and tests.

Every sound is drawn from a `numpy.random.Generator` and comes back as float32 samples. A range
is a pair `(low, high)`, from which each sound draws its own value.

Attributes
----------
SPECIES : tuple of Species
    Three invented dolphins whose ranges overlap.
"""

from stenella.simulation.ambient import bubbles, fish, rain, shrimp, wind
from stenella.simulation.channel import band_limit, mix, propagate
from stenella.simulation.dolphins import burst_pulse, buzz, click_train, whistle
from stenella.simulation.machines import calibration_tones, hum, knocks, self_noise, ship, whine
from stenella.simulation.other_mammals import barks, low_pulses, moan, trill
from stenella.simulation.pings import echosounder, modem, pinger, sonar
from stenella.simulation.rough_sea import rough_sea
from stenella.simulation.scenes import write_deployment, write_labelled
from stenella.simulation.soundscape import sea_noise
from stenella.simulation.species import SPECIES, Species, calling
from stenella.simulation.synthesis import add_at

__all__ = [
    "SPECIES",
    "Species",
    "add_at",
    "band_limit",
    "barks",
    "bubbles",
    "burst_pulse",
    "buzz",
    "calibration_tones",
    "calling",
    "click_train",
    "echosounder",
    "fish",
    "hum",
    "knocks",
    "low_pulses",
    "mix",
    "moan",
    "modem",
    "pinger",
    "propagate",
    "rain",
    "rough_sea",
    "sea_noise",
    "self_noise",
    "ship",
    "shrimp",
    "sonar",
    "trill",
    "whine",
    "whistle",
    "wind",
    "write_deployment",
    "write_labelled",
]
