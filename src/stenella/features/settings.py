"""The settings that say how sound becomes a network's input. A recipe holds one of each."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

MAX_WINDOW_S = 120.0
MAX_PICTURE_PX = 2048
PictureKind = Literal["whitened", "mel", "magnitude", "phase", "cetusid", "mfcc", "waveform"]


class Settings(BaseModel):
    """A validated, unchangeable record that refuses misspelt keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Windows(Settings):
    """How a recording is cut up."""

    sample_rate: int = Field(48_000, ge=100, le=1_000_000)
    length_s: float = Field(2.0, ge=0.01, le=MAX_WINDOW_S)
    hop_s: float = Field(1.0, ge=0.01, le=MAX_WINDOW_S)
    pad: Literal["loop", "zero"] = "loop"

    @model_validator(mode="after")
    def _leave_no_gaps(self) -> Self:
        if self.hop_s > self.length_s:
            raise ValueError("hop_s must not exceed length_s, or some audio is never scored")
        return self


class BandPass(Settings):
    """A Butterworth filter that every window goes through, after any mixing."""

    enabled: bool = False
    low_hz: float = Field(2_000.0, gt=0)
    high_hz: float = Field(19_000.0, gt=0)
    order: int = Field(4, ge=1, le=12)

    @model_validator(mode="after")
    def _keep_order(self) -> Self:
        if self.low_hz >= self.high_hz:
            raise ValueError("low_hz must be below high_hz")
        return self


class Picture(Settings):
    """What is made of each window. docs/recipes.md says which fields each kind reads."""

    kind: PictureKind = "whitened"
    n_fft: int = Field(1024, ge=16, le=65_536)
    frame_hop: int = Field(250, ge=1, le=65_536)
    taper: Literal["hann", "hamming"] = "hann"
    height: int = Field(224, ge=8, le=MAX_PICTURE_PX)
    width: int = Field(224, ge=8, le=MAX_PICTURE_PX)
    frames_per_column: int = Field(1, ge=1, le=64)
    low_hz: float = Field(0.0, ge=0)
    high_hz: float | None = Field(None, gt=0)
    knee_hz: float = Field(700.0, gt=0)
    coarse_hz: float | None = Field(None, gt=0)
    coarse_rows: int = Field(0, ge=0)
    floor_quantile: float = Field(0.3, ge=0, lt=1)
    range_db: float = Field(30.0, gt=0)
    peak: float = Field(0.0, ge=0)

    @model_validator(mode="after")
    def _keep_rows(self) -> Self:
        if (self.coarse_hz is None) != (self.coarse_rows == 0) or self.coarse_rows >= self.height:
            raise ValueError("coarse_hz and coarse_rows go together, and must leave some fine rows")
        return self

    @property
    def banded(self) -> bool:
        """Whether the rows are mel bands and the columns frames, with no resizing."""
        return self.kind in ("whitened", "mel")
