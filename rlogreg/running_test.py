"""How `check` learns from the pytest plugin, which it cannot import, what test is running."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

get_r: Callable[[], Any] | None = None
"""Gives the running test's `RecordedSession`, and is None between tests."""
