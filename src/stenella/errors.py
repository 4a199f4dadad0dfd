"""The errors that users can put right, each told in one line."""

from importlib.util import find_spec


class StenellaError(Exception):
    """Bad arguments or input. The message names the cause and, where there is one, the fix.

    A message names an argument in backticks, as in `gap_minutes`. The command line shows its flag
    there instead.

    Attributes
    ----------
    code : str
        The kind of error, for programs that must tell one from another.
    """

    code = "bad_input"


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Stop with the install command unless all of `modules`, which `extra` brings, are there."""
    if not all(find_spec(module) for module in modules):
        raise StenellaError(
            f"{purpose} needs the {extra} extra. "
            f'In your copy of Stenella, run: pip install ".[{extra}]"'
        )
