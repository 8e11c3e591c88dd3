"""The progress bar, which also says when the wait is for numba's compiler."""

import importlib.util
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event

from pyensemble.core.arguments import flag

_DELAY_SECONDS = 2.0
_COMPILING = "compiling kernels (first use only)"


class Progress(event.Listener):
    """A bar for each model in turn. With `shown=None` it appears once the call has taken 2 s."""

    def __init__(self, shown: bool | None) -> None:
        watched = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        self._shown = watched if shown is None else flag("progress", shown)
        self._visible_at = time.monotonic() + (_DELAY_SECONDS if shown is None else 0)
        self._bar: Any = None

    @contextmanager
    def model(self, label: str, unit: str = "fit") -> Iterator[None]:
        """Show a bar for the length of the block."""
        if not self._shown:
            yield
            return
        delay = max(self._visible_at - time.monotonic(), 0)
        self._bar = _bar_class()(desc=label, unit=unit, leave=False, delay=delay, miniters=0)
        try:
            with event.install_listener("numba:compile", self):
                yield
        finally:
            self._bar.close()
            self._bar = None

    def expect(self, fits: int) -> None:
        if self._bar is not None:
            self._bar.total = fits

    def advance(self) -> None:
        if self._bar is not None:
            self._bar.set_postfix_str("", refresh=False)
            self._bar.update()

    def on_start(self, event: Any) -> None:
        # A bar that TQDM_DISABLE has switched off lacks most of its attributes.
        if self._bar is not None and not self._bar.disable:
            is_news = self._bar.postfix != _COMPILING and time.monotonic() >= self._visible_at
            self._bar.set_postfix_str(_COMPILING, refresh=is_news)
            self._bar.update(0)

    def on_end(self, event: Any) -> None:
        """The note stays until the next fit finishes, since compilations come in bursts."""


def _bar_class() -> Any:
    # Without ipywidgets, tqdm.auto warns in every notebook before it falls back to text.
    module = "tqdm.auto" if importlib.util.find_spec("ipywidgets") else "tqdm"
    return importlib.import_module(module).tqdm
