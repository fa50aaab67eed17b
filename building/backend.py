"""setuptools' backend, with Numba for a wheel. An editable install compiles at first use."""

from typing import Any

from setuptools import build_meta
from setuptools.build_meta import *  # noqa: F403


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:  # type: ignore[no-redef]
    return [*build_meta.get_requires_for_build_wheel(config_settings), "numba>=0.61", "numpy>=2.0"]
