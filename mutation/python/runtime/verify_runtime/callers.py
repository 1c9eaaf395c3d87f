"""A stand-in for the user on whom a guard insists, where earlier code has put nobody on the request."""

from __future__ import annotations

import re
from typing import Any

from . import standins

KEYS = ("user", "current_user", "_login_user")
INSISTS = re.compile("login|auth|signed|user|permission", re.IGNORECASE)


def _is_somebody(user: Any) -> bool | None:
    """Gives None for Django's lazy user before anything has looked at it, because a look would query the database."""
    if type(user).__name__ == "SimpleLazyObject" and type(vars(user).get("_wrapped")) is object:
        return None
    return bool(getattr(user, "is_authenticated", user is not None))


def note(guard: str, state: dict[str, Any]) -> None:
    """Keeps a user whom the guard has allowed."""
    for key in KEYS:
        if INSISTS.search(guard.rpartition(".")[2]) and _is_somebody(state.get(key)):
            standins.keep(f"{key} allowed by {guard}", state[key])


def restore(guard: str, state: dict[str, Any]) -> None:
    """Puts that user in the place of nobody."""
    for key in KEYS:
        allowed = standins.recall(f"{key} allowed by {guard}", None, taint=False) if key in state else None
        if allowed is not None and not getattr(state[key], "is_authenticated", state[key] is not None):
            state[key] = allowed
