"""Judging the names and headers of a set of recordings together."""

from collections.abc import Callable, Iterable
from datetime import date
from pathlib import Path

from stenella.audio.recording import Recording
from stenella.audio.series.date_order import settle_date_order
from stenella.audio.series.folders import place_folders
from stenella.audio.series.pieces import join_numbered_pieces, use_advancing_names
from stenella.audio.series.reading import Reading
from stenella.audio.series.recorders import name_recorders
from stenella.audio.series.resets import EPOCHS, drop_reset_clocks


def read_together(
    recordings: Iterable[Recording],
    *,
    time_format: str | None = None,
    folders: Iterable[Path] = (),
    clips: bool = False,
    vouched: Callable[[Recording], bool] = lambda recording: False,
) -> Reading:
    """Correct each recording's start time and recorder by what the others show.

    Parameters
    ----------
    recordings : iterable of Recording
        From `open_recording`, with no `timezone`.
    time_format : str, optional
        The pattern that they were opened with.
    folders : iterable of pathlib.Path, optional
        Further folders to find the sites of, such as those of files that failed.
    clips : bool, default False
        Whether these are labelled clips, whose folders are no places and whose times may overlap.
    vouched : callable, optional
        Whether a recording's date is known to be right, though it looks like a reset clock's.

    Returns
    -------
    Reading
    """
    reading = Reading({each.path: each for each in recordings})
    days: dict[Path, list[date]] = {folder: [] for folder in (*reading.by_folder, *folders)}
    # At first by the folders' names alone, since no date can be trusted yet.
    reading.places = dict.fromkeys(days, Path()) if clips else place_folders(days)
    settle_date_order(reading, time_format)
    use_advancing_names(reading, time_format)
    join_numbered_pieces(reading, time_format, ask=not (clips or time_format))
    if not clips:
        for folder, paths in reading.by_folder.items():
            times = (reading.recordings[path].start_time for path in paths)
            days[folder] = [time.date() for time in times if time and time.year not in EPOCHS]
        reading.places = place_folders(days)
    name_recorders(reading, clips=clips)
    drop_reset_clocks(reading, vouched)
    return reading
