"""Writing Raven tables, and listing a dataset's rows."""

import pytest


@pytest.fixture
def raven(text):
    """Writes rows whose cells are split by `|`, after the begin and end times."""

    def write(name, columns, *rows):
        lines = [f"Begin Time (s)|End Time (s)|{columns}", *rows]
        return text(name, *(line.replace("|", "\t") for line in lines))

    return write


@pytest.fixture
def spans():
    def listed(rows):
        columns = rows[["file", "start_s", "end_s", "label"]].round(9)
        return list(columns.itertuples(index=False, name=None))

    return listed
