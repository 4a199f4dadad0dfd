import sys

import pytest

from stenella.audio import find_recordings
from stenella.errors import StenellaError


def test_recordings_are_found_in_order_and_everything_else_is_passed_over(save, tmp_path):
    wanted = ["a/1.WAV", "a/2.sud", "a/deep/3.Flac", "a-b/4.mp3", "b.wav/5.aif"]
    others = ["a/1.sud", "a/1.dwv", "a/1.log.xml", "a/._1.WAV", ".Trash/6.wav", "wav", "x.mat"]
    for name in [*others, "$RECYCLE.BIN/7.wav", "__MACOSX/8.wav", *reversed(wanted)]:
        save(name, b"")
    assert find_recordings(tmp_path) == [tmp_path / name for name in wanted]


def test_a_file_named_in_several_ways_is_listed_once(save, tmp_path):
    path = save("a/1.wav", b"")
    assert find_recordings([tmp_path, str(path), tmp_path / "a" / ".." / "a"]) == [path]


@pytest.mark.skipif(sys.platform == "win32", reason="links need special rights")
def test_links_are_followed_without_loops_or_duplicates(save, tmp_path):
    save("disk/1.wav", b"")
    path = save("site/2.wav", b"")
    for link, target in [("loop", "site"), ("disk", "disk"), ("0.wav", "site/2.wav")]:
        (tmp_path / "site" / link).symlink_to(tmp_path / target)
    assert find_recordings(tmp_path / "site") == [path, tmp_path / "site" / "disk" / "1.wav"]


def test_a_named_file_is_listed_whatever_its_suffix(save):
    path = save("a.dat", b"")
    assert find_recordings([path]) == [path]


def test_a_missing_path_or_a_folder_without_recordings_is_refused(tmp_path):
    with pytest.raises(StenellaError, match="gone: no such file"):
        find_recordings([tmp_path / "gone"])
    with pytest.raises(StenellaError, match="no recordings"):
        find_recordings([tmp_path])


def test_a_sud_converted_into_another_folder_is_passed_over(save, tmp_path, caplog):
    wanted = [save("sud/5678.2.sud", b""), save("wav/5678.1.wav", b"")]
    save("sud/5678.1.SUD", b"")
    with caplog.at_level("INFO", "stenella"):
        assert find_recordings(tmp_path) == wanted
    assert caplog.messages == ["Passed over .sud files converted into another folder: 1"]
