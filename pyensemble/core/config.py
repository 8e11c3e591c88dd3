"""The package's settings. A public function reads them once, and passes on what it needs."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypedDict

from pyensemble.core.arguments import flag


class Config(TypedDict):
    """What `get_config` returns."""

    as_r: bool


_everywhere: Config = {"as_r": False}
# Inside `config_context` a thread has settings of its own, which other threads do not see.
_in_context: ContextVar[Config] = ContextVar("config", default=_everywhere)


def get_config() -> Config:
    """The current settings, as a dict that `set_config` accepts.

    Examples
    --------
    >>> pe.get_config()
    {'as_r': False}
    """
    return _in_context.get().copy()


def set_config(*, as_r: bool | None = None) -> None:
    """Change the settings from here on; inside `config_context`, until that block ends.

    Parameters
    ----------
    as_r : bool, optional
        Give up the defaults that are safer than R's, so that a script gives R's numbers.
        docs/porting.md lists them. A fitted model predicts alike under either setting.
    """
    if as_r is not None:
        _in_context.get()["as_r"] = flag("as_r", as_r)


@contextmanager
def config_context(*, as_r: bool | None = None) -> Iterator[None]:
    """Change the settings for one `with` block, in this thread. See `set_config`.

    Examples
    --------
    >>> with pe.config_context(as_r=True):
    ...     pe.get_config()
    {'as_r': True}
    """
    token = _in_context.set(get_config())
    try:
        set_config(as_r=as_r)
        yield
    finally:
        _in_context.reset(token)
