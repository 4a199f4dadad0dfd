"""What the network sees."""

import os
from collections.abc import Sequence
from pathlib import Path

from stenella._typing import Floats, PathLike
from stenella.api.outputs import check_output_file
from stenella.audio import Recording, open_recording
from stenella.errors import StenellaError
from stenella.features import FrontEnd
from stenella.model import Model, resolve_model
from stenella.paths import as_paths
from stenella.progress import log
from stenella.recipe import Recipe, load_recipe
from stenella.report.spectrogram import Panel, is_spectrogram_file, write_panels
from stenella.training.examples.views import Excerpt, View, forget_audio, view_features

MAX_PANELS = 64


def spectrogram(
    files: PathLike | Sequence[PathLike],
    output: PathLike | None = None,
    *,
    recipe: Recipe | PathLike | Sequence[Recipe | PathLike] | None = None,
    model: Model | PathLike | None = None,
    start_s: float = 0.0,
    channel: int = 1,
) -> list[Floats]:
    """Compute one window of each file as the network sees it, and optionally draw it.

    Parameters
    ----------
    files : path or sequence of paths
        Audio files. Each makes a column of the picture.
    output : path, optional
        A PNG file to draw the picture in.
    recipe : Recipe, preset name, path, or a sequence of them, optional
        Each makes a row. With neither `recipe` nor `model`, the default recipe is used.
    model : Model or path, optional
        Adds a row for a trained model, whose recipe may have been adapted to its data.
    start_s : float, default 0
        Where the window starts, in seconds from the start of each file.
    channel : int, default 1
        Counted from 1.

    Returns
    -------
    list of float32 arrays
        The features, row by row. A picture is (colours, height, width), high frequencies first and
        from 0 to 1; MFCC features are (85,); a waveform is (samples,).
    """
    front_ends, paths = _front_ends(recipe, model), as_paths(files)
    if not 1 <= len(front_ends) * len(paths) <= MAX_PANELS:
        raise StenellaError(
            f"The number of files times the number of recipes must be from 1 to {MAX_PANELS}"
        )
    if output is not None:
        if Path(output).suffix.lower() != ".png":
            raise StenellaError(f"{output}: the picture's name must end in .png")
        check_output_file(Path(output), ours=is_spectrogram_file, kind="spectrogram")
    recordings = [open_recording(path) for path in paths]
    try:
        rows = [
            [_panel(recording, name, front_end, start_s, channel) for recording in recordings]
            for name, front_end in front_ends
        ]
    finally:
        forget_audio()
    end_s = start_s + max(front_end.windows.length_s for _, front_end in front_ends)
    for short in (each for each in recordings if each.duration_s < end_s):
        log.info("%s ends at %.3g s, so it is looped or padded", short.path.name, short.duration_s)
    if output is not None:
        write_panels(rows, Path(output))
    return [panel.features for row in rows for panel in row]


def _front_ends(
    recipe: Recipe | PathLike | Sequence[Recipe | PathLike] | None, model: Model | PathLike | None
) -> list[tuple[str, FrontEnd]]:
    sources = [recipe] if isinstance(recipe, Recipe | str | os.PathLike) else recipe
    recipes = [load_recipe(source) for source in sources or ([] if model else ["default"])]
    front_ends = [(each.name, each.front_end) for each in recipes]
    if model is not None:
        trained = resolve_model(model)
        front_ends.append((f"model {trained.card.name}", trained.front_end))
    return front_ends


def _panel(
    recording: Recording, name: str, front_end: FrontEnd, start_s: float, channel: int
) -> Panel:
    if not 1 <= channel <= recording.channels:
        raise StenellaError(f"{recording.path} has no channel {channel}")
    if not 0 <= start_s < recording.duration_s:
        raise StenellaError(
            f"{recording.path} lasts {recording.duration_s:g} s, so `start_s` cannot be {start_s:g}"
        )
    end_s = start_s + front_end.windows.length_s
    view = View(Excerpt(recording, channel, start_s, min(end_s, recording.duration_s)))
    return Panel(recording.path.name, name, start_s, front_end, view_features(view, front_end))
