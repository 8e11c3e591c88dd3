"""Decides which call of the port stands for which call of the R script."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher

from r_compat.scripts.recording import Call

Pair = tuple[Call | None, Call | None]

_REACH = 25
_ONE_PLACE = {"stack": "model", "train": "model", "list": "model", "fit": "model"}


def paired_calls(
    ours: Sequence[Call], theirs: Sequence[Call], agree: Callable[[Call, Call], bool]
) -> list[Pair]:
    """Calls of one kind pair in order.

    Where one script has more of them, those that `agree` pair first, so that the odd one out is
    the one that is reported.
    """
    pairs: list[Pair] = []
    for kind in dict.fromkeys(_kind(call) for call in (*theirs, *ours) if call.kind != "seed"):
        here, there = ([call for call in side if _kind(call) == kind] for side in (ours, theirs))
        pairs += _in_order(here, there) if len(here) == len(there) else _aligned(here, there, agree)
    return pairs


def _kind(call: Call) -> str:
    """A direct fit in place of `train` is a wrong counterpart, and not a missing one."""
    return _ONE_PLACE.get(call.kind, call.kind)


def _in_order(ours: Sequence[Call], theirs: Sequence[Call]) -> Iterator[Pair]:
    for at in range(max(len(ours), len(theirs))):
        yield (ours[at] if at < len(ours) else None, theirs[at] if at < len(theirs) else None)


def _aligned(
    ours: Sequence[Call], theirs: Sequence[Call], agree: Callable[[Call, Call], bool]
) -> Iterator[Pair]:
    # Each call goes by the number of the first of R's nearby with which it agrees.
    def number(call: Call, at: int, default: int) -> int:
        nearby = range(max(0, at - _REACH), min(len(theirs), at + _REACH))
        return next((other for other in nearby if agree(call, theirs[other])), default)

    numbers = [number(call, at, -1) for at, call in enumerate(ours)]
    r_numbers = [number(call, at, at) for at, call in enumerate(theirs)]
    for _, i, i_end, j, j_end in SequenceMatcher(None, numbers, r_numbers, False).get_opcodes():
        for call, r_call in _in_order(ours[i:i_end], theirs[j:j_end]):
            # R may predict the same thing twice where the port keeps it in a variable, or for a
            # whole list of models where the port has a call for each.
            if r_call and r_call.kind == "predict" and not (call and agree(call, r_call)):
                call = next((one for one in ours if agree(one, r_call)), call)
            yield call, r_call
