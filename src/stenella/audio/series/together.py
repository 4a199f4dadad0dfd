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
from stenella.audio.series.resets import drop_reset_clocks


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
    every = {*folders, *(path.parent for path in reading.recordings)}

    def find_places(dated: Iterable[Recording]) -> None:
        days: dict[Path, list[date]] = {folder: [] for folder in every}
        for each in dated:
            if each.start_time:
                days[each.path.parent].append(each.start_time.date())
        reading.places = dict.fromkeys(every, Path()) if clips else place_folders(days)

    find_places([])  # by the folders' names alone, since no date can be trusted yet
    settle_date_order(reading, time_format)
    use_advancing_names(reading, time_format)
    join_numbered_pieces(reading, time_format)
    find_places(reading.recordings.values())
    name_recorders(reading, clips=clips)
    drop_reset_clocks(reading, vouched)
    return reading
