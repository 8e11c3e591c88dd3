"""How one workflow ends."""

import traceback
from typing import NamedTuple

from pyensemble.core.errors import PyensembleError, collected_warnings
from r_compat import RError
from tests.random_workflows.announcements import Evidence, announced_cause
from tests.random_workflows.stages import Difference, first_difference, run_here, run_in_r

AGREES, BOTH_REFUSE, ANNOUNCED = "agrees", "both refuse", "announced"
UNANNOUNCED, CRASH = "unannounced difference", "crash"
KINDS = (AGREES, BOTH_REFUSE, ANNOUNCED, UNANNOUNCED, CRASH)


class Verdict(NamedTuple):
    kind: str
    detail: str = ""

    @property
    def is_fault(self):
        return self.kind in (UNANNOUNCED, CRASH)


def judge(workflow):
    """Run the workflow on both sides. An error that we did not raise on purpose is a crash."""
    ours = theirs = None
    with collected_warnings() as we_said:
        try:
            ours = run_here(workflow)
        except PyensembleError as error:
            we_said.append(str(error))
        except Exception:
            return Verdict(CRASH, traceback.format_exc(limit=-3))
    with collected_warnings() as r_said:
        try:
            theirs = run_in_r(workflow)
        except RError as error:
            r_said.append(str(error))
        if ours and theirs:
            difference = first_difference(workflow, ours, theirs)
        elif ours:
            difference = Difference("only R refuses", None, r_said[-1])
        elif theirs:
            difference = Difference("only we refuse", None, we_said[-1])
        else:
            return Verdict(BOTH_REFUSE, f"{we_said[-1]}\n{r_said[-1]}")
    if difference is None:
        return Verdict(AGREES)
    evidence = Evidence(workflow, difference, we_said, r_said)
    if cause := announced_cause(evidence):
        return Verdict(ANNOUNCED, cause)
    return Verdict(UNANNOUNCED, str(evidence))
