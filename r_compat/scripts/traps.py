"""Recognises the usual slips of a port, those of docs/porting.md, and words their fixes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from pyensemble.core.departure_table import DEPARTURES
from r_compat.scripts.differences import Difference
from r_compat.scripts.recording import Call, Recording
from r_compat.scripts.states import draws_between, same_state, stream_at
from r_compat.scripts.values import Value

_FIXES = {
    "lost label": (
        'pd.read_csv takes "None", "" and the like for missing values, and R does not. Read the '
        "file with pe.read_csv."
    ),
    "levels": (
        "The order of the levels decides the event class, the dummies and the stratified draws. "
        "A CSV file does not keep it: give R's order with pe.factor(x, levels=[...])."
    ),
    "unused levels": (
        "Text forgets the levels that a subset of rows lacks. Convert it with pe.factor before "
        "splitting."
    ),
    "type": (
        "Labels such as 0 and 1 are read as numbers, and a numeric outcome means regression. "
        "Use pe.factor exactly where R has a factor."
    ),
}
_NEGATED = re.compile(r"(?:\.iloc|\w)\[\s*[-~]\s*([A-Za-z_]\w*)\s*[\],]")
_BY_LABEL = re.compile(r"\.loc\[\s*([A-Za-z_]\w*)\s*[\],]")
_OTHER_GENERATOR = re.compile(r"\b(?:np|numpy)\.random\.|\btrain_test_split\(|\brandom_state\s*=")


class Cause(NamedTuple):
    """`line` is the one of the Python script to change, if it is not that of the difference."""

    text: str
    fix: str = ""
    line: int = 0


def explain(difference: Difference, port: Recording, line: int = 0) -> Cause:
    """A difference between two values, with its fix. `line` is where a variable was made."""
    if difference.aspect in _FIXES:
        return Cause(difference.text, _FIXES[difference.aspect])
    if difference.aspect in ("size", "values"):
        lines = [line] if line else range(1, port.source.text.count("\n") + 2)
        for number in lines:
            if fix := _selection_fix(port.source.code_at(number).partition("#")[0], port):
                return Cause(difference.text, fix, number)
    return Cause(difference.text)


def _selection_fix(code: str, port: Recording) -> str:
    if (found := _NEGATED.search(code)) and _may_be_positions(found[1], port):
        return (
            f"df[-{found[1]}, ] leaves rows out in R, but negative positions count from the end "
            f"here. Use df.iloc[np.setdiff1d(np.arange(len(df)), {found[1]})]."
        )
    if (found := _BY_LABEL.search(code)) and _may_be_positions(found[1], port):
        return f"`{found[1]}` holds positions, and .loc takes labels. Use .iloc."
    if _OTHER_GENERATOR.search(code):
        return "Only pyensemble draws R's numbers. Use pe.set_seed, and pe.sample or the like."
    return ""


def _may_be_positions(name: str, port: Recording) -> bool:
    """A variable inside a function was not recorded, so it may be anything."""
    if name not in port.variables:
        return True
    value = port.variables[name].value
    if not isinstance(value, pd.DataFrame) or value.shape[1] != 1:
        return False
    return bool(value.dtypes.iloc[0].kind == "f" and len(value) > 1 and value.iloc[:, 0].max() > 1)


def folds_fix(ours: Value, theirs: Value) -> str:
    """What is wrong with resamples that were given as `index`, if it is one of the usual things."""
    if not (isinstance(ours, dict) and isinstance(theirs, dict)):
        return ""
    first = [next(iter(side.values())) for side in (ours, theirs)]
    here, there = (set(side.iloc[:, 0]) for side in first if isinstance(side, pd.DataFrame))
    if here == {row + 1 for row in there}:
        return "Positions count from 0 here. Subtract 1 from those that come from R."
    if not here & there:
        return (
            "These are the rows that R leaves out. create_folds returns held-out rows and `index` "
            "takes training rows, so return_train must be as R's returnTrain."
        )
    return ""


def default_type_fix(call: Call) -> str:
    if call.function == "DirectFit.predict" and "type" not in call.arguments:
        return (
            "A direct fit predicts labels or means by default. Name R's own default where it "
            'differs: type="link" for glm, type="prob" for rpart.'
        )
    return ""


def departure_fixes(call: Call) -> Iterator[str]:
    for departure in (DEPARTURES[name] for name in call.departures):
        in_r = departure.in_r.replace("`", "")
        switch = " To follow R, put pe.set_config(as_r=True) at the top." if departure.as_r else ""
        yield f"pyensemble departs from R here. {departure.told} In R: {in_r}.{switch}"


def stream_cause(call: Call, r_call: Call, port: Recording, original: Recording) -> Cause | None:
    """Why two calls start from different states of the random stream, if they do."""
    if same_state(call.before, r_call.before):
        return None
    seed, r_seed = _last_seed(call, port), _last_seed(r_call, original)
    here, there = stream_at(call.before), stream_at(r_call.before)
    if r_seed is None:
        return Cause(
            "R's script sets no seed before this call, so it draws other numbers in every run",
            "Add set.seed there and pe.set_seed here.",
        )
    r_place, r_number = original.source.place(r_seed.line), _seed_number(r_seed)
    if there is None:
        fix = "pyensemble has only R's default generator. Leave `kind` out in R."
        return Cause(f"R draws from another generator, after the seed at {r_place}", fix)
    if seed is None or here is None:
        fix = f"Call pe.set_seed({r_number}) at the same point. np.random.seed has no effect."
        return Cause(f"no seed is set here, where R sets one at {r_place}", fix)
    if here.sample_kind != there.sample_kind:
        text = f"sampling is by {here.sample_kind} here and by {there.sample_kind} in R"
        return Cause(text, f'Give pe.set_seed sample_kind="{there.sample_kind}".', seed.line)
    if not same_state(seed.after, r_seed.after):
        text = f"the last seed is {_seed_number(seed)} here and {r_number} in R, at {r_place}"
        return Cause(text, "Set the same seeds at the same points.", seed.line)
    if r_call.late_in:
        return Cause(
            f"R evaluates {r_call.function} late, after {r_call.late_in} has drawn random numbers, "
            "and Python evaluates it before",
            "Make the folds on a line of their own in R. If that script cannot change, see "
            '"R evaluates arguments late" in docs/porting.md.',
        )
    if extra := draws_between(there, here):
        return _draw_cause(f"Python has drawn {_numbers(extra)} more than R", call, port, True)
    if lacking := draws_between(here, there):
        text = f"R has drawn {_numbers(lacking)} more than Python"
        return _draw_cause(text, r_call, original, False)
    return Cause(
        "the random stream is in another state than R's",
        f"Since {r_place}, the scripts have set their seeds or drawn at different points.",
    )


def _numbers(count: int) -> str:
    return "1 random number" if count == 1 else f"{count} random numbers"


def _last_seed(call: Call, recording: Recording) -> Call | None:
    earlier = recording.calls[: recording.calls.index(call)]
    return next((one for one in reversed(earlier) if one.kind == "seed"), None)


def _seed_number(call: Call) -> str:
    given = call.arguments.get("seed")
    return f"{given[0]:.0f}" if given and not isinstance(given[0], str) else "..."


def _draw_cause(text: str, call: Call, recording: Recording, is_python: bool) -> Cause:
    """Names the lines that have drawn since the last seed, on the side that is ahead."""
    seed = _last_seed(call, recording)
    start, end = recording.calls.index(seed) + 1 if seed else 0, recording.calls.index(call)
    strays = {draw.line for draw in recording.draws if start <= draw.step <= end}
    drew = (one for one in recording.calls[start:end] if not same_state(one.before, one.after))
    lines = sorted(strays or {one.line for one in drew})
    places = ", ".join(map(recording.source.place, lines))
    action = "Remove the extra draw" if is_python else "Make the same draw in Python"
    fix = f"Every draw counts. {action}, or set a seed before this call in both scripts."
    return Cause(f"{text} before this call, at {places}" if lines else text, fix)
