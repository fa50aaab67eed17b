"""How messages from the library name an option when the command line is running."""

import shlex


def as_flag(name: str, value: object) -> str:
    """solver="converged" is --solver converged, and header=False is --no-header."""
    flag = "object" if name == "name" else name.lower().replace("_", "-")
    if value is None or isinstance(value, bool):
        return f"--no-{flag}" if value is False else f"--{flag}"
    word = str(value)
    return f"--{flag} {shlex.quote(word) if word.strip('.,') else repr(word)}"
