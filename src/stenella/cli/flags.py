"""Showing flags where the API's messages name its arguments."""

import logging
import re
from functools import cache

import typer


def with_flags(message: str, app: typer.Typer) -> str:
    """`message` with each argument in backticks replaced by its flag, if it has one."""
    return re.sub(r"`(\w+)`", lambda match: _flags(app).get(match[1], match[0]), message)


class FlagFormatter(logging.Formatter):
    """Applies `with_flags` to log messages."""

    def __init__(self, app: typer.Typer) -> None:
        super().__init__()
        self._app = app

    def format(self, record: logging.LogRecord) -> str:
        return with_flags(super().format(record), self._app)


@cache
def _flags(app: typer.Typer) -> dict[str, str]:
    """Commands name their parameters as the API names its arguments."""
    commands = typer.main.get_command(app).commands.values()  # type: ignore[attr-defined]
    options = (option for command in commands for option in command.params)
    return {option.name: option.opts[0] for option in options if option.opts[0].startswith("--")}
