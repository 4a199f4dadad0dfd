import matplotlib

from stenella.report.page import Page

AWKWARD = r"<script>alert(1)</script> $\oops_$ イルカ"


def write(folder, *names):
    page = Page(folder)
    for name in names:
        with page.figure(name, height_in=1) as figure:
            figure.subplots().set_title(AWKWARD)
    page.write("layout.html")


def test_a_callers_matplotlib_settings_neither_change_nor_reach_a_figure(tmp_path):
    write(tmp_path / "plain", "a")
    with matplotlib.rc_context({"text.usetex": True, "figure.facecolor": "black"}):
        before = dict(dict.items(matplotlib.rcParams))
        write(tmp_path / "styled", "a")
        assert dict(dict.items(matplotlib.rcParams)) == before
    plain, styled = (
        (tmp_path / name / "figures/a.svg").read_bytes() for name in ("plain", "styled")
    )
    assert plain == styled


def test_an_earlier_reports_figures_go_unless_somebody_edited_or_renamed_them(tmp_path):
    write(tmp_path, "stale", "edited", "renamed")
    figures = tmp_path / "figures"
    edited = figures / "edited.svg"
    edited.write_bytes(edited.read_bytes().replace(b"alert", b"mine"))
    (figures / "renamed.svg").rename(figures / "figure 2.svg")
    write(tmp_path, "new")
    assert {path.stem for path in figures.iterdir()} == {"edited", "figure 2", "new"}


def test_an_edited_figure_that_is_drawn_again_is_kept(tmp_path):
    write(tmp_path, "a")
    (tmp_path / "figures/a.svg").write_text("mine")
    write(tmp_path, "a")
    assert (tmp_path / "figures/a.edited-1.svg").read_text() == "mine"
    assert (tmp_path / "figures/a.svg").read_text(encoding="utf-8") != "mine"
