"""Judges workflows in a child process, which is replaced if it dies or hangs."""

import faulthandler
import multiprocessing
import signal
import traceback

from r_compat.session import r
from tests.random_workflows.verdicts import CRASH, Verdict, judge
from tests.random_workflows.workflows import draw_workflow

# Generous, since a workflow may be the first to need a kernel compiled.
_MOST_SECONDS = 600


def judge_drawn(seed, number, method):
    return judge(draw_workflow(seed, number, method))


def verdicts(seed, numbers, method=None, judging=judge_drawn):
    """Yields each number with its verdict."""
    waiting, context = list(numbers), multiprocessing.get_context("spawn")
    while waiting:
        receiver, sender = context.Pipe(duplex=False)
        child = context.Process(target=_work, args=(sender, judging, seed, waiting, method))
        child.daemon = True
        child.start()
        sender.close()
        try:
            while waiting and receiver.poll(_MOST_SECONDS):
                verdict = receiver.recv()
                yield waiting.pop(0), verdict
            ending = f"No answer within {_MOST_SECONDS} seconds."
        except EOFError:
            child.join()
            ending = f"The process died with exit code {child.exitcode}."
        finally:
            child.kill()
            child.join()
            receiver.close()
        if waiting:
            yield waiting.pop(0), Verdict(CRASH, ending)


def _work(sender, judging, seed, numbers, method):
    r()
    # R's own handler of a segfault would ask on the terminal what to do.
    signal.signal(signal.SIGSEGV, signal.SIG_DFL)
    faulthandler.enable()
    for number in numbers:
        try:
            sender.send(judging(seed, number, method))
        except Exception:
            sender.send(Verdict(CRASH, f"The comparison failed.\n{traceback.format_exc(limit=-4)}"))
