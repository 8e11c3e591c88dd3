"""A judge of random workflows that dies. It is here so that a child process can import it."""

import resource
import signal

from tests.random_workflows.verdicts import AGREES, Verdict


def die_at_zero(seed, number, method):
    if number == 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.raise_signal(signal.SIGSEGV)
    return Verdict(AGREES)
