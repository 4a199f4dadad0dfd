"""The Recipe record: how to window, filter, picture, augment and learn."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from stenella.features import FrontEnd, Settings
from stenella.features.settings import MAX_PICTURE_PX

CETUSID_LEAST_PX = 127  # what three convolutions and poolings bring down to one pixel
_PICTURES_FOR = {
    "builtin": ("whitened", "mel", "cetusid"),
    "none": ("mfcc",),
    "cetusid": ("cetusid", "magnitude", "phase", "whitened", "mel"),
    "timm": ("magnitude", "phase", "cetusid", "whitened", "mel"),
    "onnx": ("waveform",),
}


class Examples(Settings):
    """Which windows of the labelled recordings become training examples."""

    cover: Literal["annotations", "recordings"] = "annotations"
    budget: int = Field(0, ge=0)


class Augment(Settings):
    """What is done to training windows."""

    noise_copies: int = Field(0, ge=0, le=32)
    low_snr_db: float = 3.0
    high_snr_db: float = 25.0
    mix_copies: int = Field(0, ge=0, le=32)
    mix_share: float = Field(0.1, gt=0, lt=1)
    gaussian_sigma: float = Field(0.0, ge=0, le=1)

    @model_validator(mode="after")
    def _keep_order(self) -> Self:
        if self.low_snr_db > self.high_snr_db:
            raise ValueError("low_snr_db must not exceed high_snr_db")
        return self


class Network(Settings):
    """What turns features into an embedding."""

    kind: Literal["builtin", "none", "cetusid", "timm", "onnx"] = "builtin"
    name: str = ""
    file: str = ""
    output: str = ""
    pretrained: bool = True
    fine_tune: bool = False
    dropout: float = Field(0.0, ge=0, lt=1)

    @model_validator(mode="after")
    def _name_a_source(self) -> Self:
        if self.kind == "timm" and not self.name:
            raise ValueError("a timm network needs a name, such as mobilenetv3_large_100.ra_in1k")
        if self.kind == "onnx" and not self.file:
            raise ValueError("an onnx network needs a file")
        if self.fine_tune and self.kind not in ("timm", "cetusid"):
            raise ValueError("only a timm network can be fine-tuned")
        return self

    @property
    def learns(self) -> bool:
        """Whether training changes the network itself, and not only the heads."""
        return self.kind == "cetusid" or self.fine_tune


class Head(Settings):
    """What turns an embedding into a label."""

    kind: Literal["ridge", "svm", "softmax"] = "ridge"
    svm_c: tuple[PositiveFloat, ...] = Field((1.0, 10.0, 100.0, 1000.0), min_length=1)
    svm_gamma: tuple[PositiveFloat, ...] = Field((0.03, 0.1, 0.3, 1.0, 3.0), min_length=1)
    svm_search: Literal["groups", "windows"] = "groups"
    penalty: float = Field(0.00125, gt=0)
    multi_label: bool = False


class Training(Settings):
    """Gradient descent with Adam, for networks that learn and for the softmax head."""

    epochs: int = Field(20, ge=1, le=10_000)
    batch_size: int = Field(32, ge=4, le=65_536)
    learning_rate: float = Field(1e-3, gt=0, le=1)
    decay_epochs: int = Field(0, ge=0)
    decay: float = Field(0.1, gt=0, le=1)
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"


class Detector(Settings):
    """The first stage of `first_stage = "network"`: a second network of the recipe's kind."""

    size_px: int = Field(350, ge=8, le=MAX_PICTURE_PX)
    threshold: float = Field(0.7, gt=0, lt=1)


class Recipe(FrontEnd):
    """Everything that decides what a model learns. docs/recipes.md describes each field.

    Attributes
    ----------
    name, description : str
        For reports, and for the card of a model trained with it.
    adapt : bool
        Whether training fits the sample rate, window and picture to the calls.
    first_stage : {"auto", "none", "network"}
        Whether a cheap first stage is chosen if it pays, left out, or trained as a second network.
    seed : int
        Decides everything that is random in training.
    windows : Windows
        The sample rate in Hz, and the windows' length and hop in seconds.
    band_pass : BandPass
        An optional filter, with edges in Hz.
    picture : Picture
        The spectrogram or other features of each window.
    examples : Examples
        Which windows become training examples.
    augment : Augment
        The noise that is added to them, with ratios in dB.
    network : Network
        What turns features into an embedding.
    head : Head
        What turns an embedding into labels.
    training : Training
        The settings of gradient descent.
    detector : Detector
        The second network of `first_stage = "network"`.
    """

    name: str = "custom"
    description: str = ""
    adapt: bool = False
    first_stage: Literal["auto", "none", "network"] = "auto"
    seed: int = Field(0, ge=0)
    examples: Examples = Examples()
    augment: Augment = Augment()
    network: Network = Network()
    head: Head = Head()
    training: Training = Training()
    detector: Detector = Detector()

    @model_validator(mode="after")
    def _suit_the_network(self) -> Self:
        network, picture = self.network, self.picture
        if picture.kind not in _PICTURES_FOR[network.kind]:
            kinds = " or ".join(_PICTURES_FOR[network.kind])
            raise ValueError(f"network.kind {network.kind!r} needs picture.kind {kinds}")
        if self.first_stage == "network" and not network.learns:
            raise ValueError('first_stage "network" needs a cetusid or a fine-tuned network')
        sizes = [picture.height, self.columns if picture.banded else picture.width]
        sizes += [self.detector.size_px] if self.first_stage == "network" else []
        if network.kind == "cetusid" and min(sizes) < CETUSID_LEAST_PX:
            raise ValueError(f"the cetusid network needs pictures of {CETUSID_LEAST_PX} px or more")
        return self

    @property
    def front_end(self) -> FrontEnd:
        return FrontEnd(windows=self.windows, band_pass=self.band_pass, picture=self.picture)
