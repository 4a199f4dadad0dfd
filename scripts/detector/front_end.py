"""The front end and the outputs of the detector."""

from stenella.features import FrontEnd, Picture, Windows

CALL_TYPES = ("whistle", "burst_pulse", "click")

# A looped fragment would turn one snap into a regular train, so short clips are padded instead.
FRONT_END = FrontEnd(
    windows=Windows(sample_rate=96_000, length_s=2.0, hop_s=1.0, pad="zero"),
    picture=Picture(
        n_fft=1024,
        frame_hop=500,
        height=128,
        low_hz=1_000,
        knee_hz=10_000,
        coarse_hz=24_000,
        coarse_rows=12,
    ),
)
