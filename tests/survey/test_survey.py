"""What a survey finds from headers alone."""

from stenella.survey.survey import survey_recordings


def test_folders_with_the_same_name_are_different_sites(wav, tmp_path):
    for name in ("north/wav/a.wav", "south/wav/a.wav", "reef/a.wav"):
        wav(f"audio/{name}", 1)
    sites = survey_recordings(tmp_path / "audio").files["site"]
    assert sites.tolist() == ["north/wav", "reef", "south/wav"]


def test_doubts_about_the_table_are_noted(wav, text, tmp_path):
    wav("audio/x/A_20250601T060000Z.wav", 1)
    wav("audio/y/A_20250601T060000Z.wav", 1)
    doubtful = text(
        "deployments.csv",
        "path,site,start,end,timezone",
        "audio/x,North,2025-06-01,,",
        "audio/z,South,,,",
    )
    unlisted, unused, zoneless = survey_recordings(tmp_path / "audio", deployments=doubtful).notes
    assert unlisted == "Files in no row of the deployments table: 1"
    assert "row 3: no recording" in unused and "row 2: its times have no zone" in zoneless


def test_real_soundtrap_files_run_on_without_gaps(real_data):
    survey = survey_recordings(real_data / "soundtrap")
    assert survey.recorders["start_time"].tolist() == ["2021-06-10T03:36:54Z"]
    assert survey.gaps.empty and survey.recorders["period_s"].isna().all()


def test_file_id_is_the_key_of_a_recording(wav, text, tmp_path):
    text("a.wav", "not audio")
    path = wav("b.wav")
    survey = survey_recordings(tmp_path)
    (file_id,) = survey.deployed_spans["file_id"]
    assert survey.files.index.name == "file_id" and survey.files.loc[file_id, "path"] == str(path)
    assert list(survey.recordings) == list(survey.keys) == [file_id]
