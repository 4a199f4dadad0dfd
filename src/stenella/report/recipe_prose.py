"""A recipe in the sentences of a paper's methods."""

from stenella.recipe import Recipe
from stenella.text import counted


def recipe_sentences(recipe: Recipe) -> list[str]:
    """How sound was windowed, pictured, augmented and learned."""
    steps = (_windows, _band_pass, _picture, _network, _head, _training, _augment, _first_stage)
    return [sentence for step in steps if (sentence := step(recipe))]


def hertz(frequency_hz: float) -> str:
    return f"{frequency_hz / 1000:.4g} kHz" if frequency_hz >= 1000 else f"{frequency_hz:.3g} Hz"


def _windows(recipe: Recipe) -> str:
    windows = recipe.windows
    return (
        f"Audio was analysed at {hertz(windows.sample_rate)} in windows of {windows.length_s:g} s "
        f"every {windows.hop_s:g} s; shorter clips were "
        f"{'looped' if windows.pad == 'loop' else 'padded with silence'}."
    )


def _band_pass(recipe: Recipe) -> str:
    band = recipe.band_pass
    if not band.enabled:
        return ""
    return (
        f"Every window passed a Butterworth band-pass filter of order {band.order}, from "
        f"{hertz(band.low_hz)} to {hertz(band.high_hz)}."
    )


def _picture(recipe: Recipe) -> str:
    picture = recipe.picture
    if picture.kind == "waveform":
        return ""
    stft = f"{picture.n_fft}-point {picture.taper.title()} frames, hop {picture.frame_hop}"
    size = f"{picture.height} \N{MULTIPLICATION SIGN} {picture.width} px"
    top_hz = picture.high_hz or recipe.windows.sample_rate / 2
    bands = f"{picture.height} bands from {hertz(picture.low_hz)} to {hertz(top_hz)}"
    became = {
        "mel": f"a mel spectrogram ({stft}) of {bands}, with the top {picture.range_db:g} dB kept",
        "whitened": f"a spectrogram ({stft}) of {bands}, with each band's noise floor in that "
        f"window (its {picture.floor_quantile:g} quantile) subtracted and {picture.range_db:g} dB "
        "kept",
        "magnitude": f"a log-magnitude spectrogram ({stft}) of {size}",
        "phase": f"a {size} picture of magnitude with the time derivative of phase ({stft}), "
        "after Makropoulos et al. (2025)",
        "cetusid": f"a {size} spectrogram in the manner of CetusID ({stft}; Kamalzadeh 2026)",
        "mfcc": f"a vector of MFCC and spectral features ({stft}), after Makropoulos et al. (2025)",
    }
    return f"Each window became {became[picture.kind]}."


def _network(recipe: Recipe) -> str:
    network = recipe.network
    if network.kind == "none":
        return ""
    start = "pretrained" if network.pretrained else "randomly initialised"
    used = {
        "builtin": "Stenella's frozen encoder (a truncated ImageNet MobileNetV3-Large, trained "
        "further on simulated calls)",
        "cetusid": "CetusID's convolutional network (Kamalzadeh 2026), trained from random weights",
        "timm": f"the {start} network {network.name} from timm, "
        + ("fine-tuned" if network.fine_tune else "frozen"),
        "onnx": "the frozen ONNX encoder " + network.file.replace("\\", "/").rpartition("/")[2],
    }
    return f"Embeddings came from {used[network.kind]}."


def _head(recipe: Recipe) -> str:
    head = recipe.head
    used = {
        "ridge": f"ridge regression (penalty {head.penalty:g}) with balanced labels",
        "svm": "a support vector machine with a radial kernel, whose C and gamma were searched "
        "within the training data",
        "softmax": "a softmax layer",
    }
    sentence = f"Labels were given by {used[head.kind]}."
    if head.multi_label:
        sentence += (
            " Where there were several labels, each also had a one-against-rest output, trained "
            "with mixtures of pairs of training windows, so that several could be present at once."
        )
    return sentence


def _training(recipe: Recipe) -> str:
    training = recipe.training
    if not recipe.network.learns and recipe.head.kind != "softmax":
        return ""
    decay = ""
    if training.decay_epochs:
        decay = f", multiplied by {training.decay:g} every {training.decay_epochs} epochs"
    return (
        f"Training ran for {counted(training.epochs, 'epoch')} with Adam, in batches of "
        f"{training.batch_size}, at a learning rate of {training.learning_rate:g}{decay}."
    )


def _augment(recipe: Recipe) -> str:
    augment, sentences = recipe.augment, []
    if recipe.examples.cover == "recordings":
        sentences.append("Every window of a recording took that recording's label.")
    if augment.noise_copies:
        sentences.append(
            f"Each training window was also used {counted(augment.noise_copies, 'time')} in added "
            f"noise, at signal-to-noise ratios of {augment.low_snr_db:g} to "
            f"{augment.high_snr_db:g} dB."
        )
    if augment.mix_copies:
        sentences.append(
            f"Training calls were also mixed with background, at a share of {augment.mix_share:g}."
        )
    if augment.gaussian_sigma:
        sentences.append(f"Gaussian noise (sigma {augment.gaussian_sigma:g}) was added.")
    return " ".join(sentences)


def _first_stage(recipe: Recipe) -> str:
    if recipe.first_stage != "network":
        return ""
    return (
        f"A second network, on pictures of {recipe.detector.size_px} px, was trained apart as the "
        f"detector, with a threshold of {recipe.detector.threshold:g}."
    )
