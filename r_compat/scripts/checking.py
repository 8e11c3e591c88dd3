"""`check`: compare a port with the R script that it stands for."""

from collections.abc import Iterator
from pathlib import Path

from r_compat.scripts.call_checks import CallComparison, prediction_contrast
from r_compat.scripts.findings import Finding
from r_compat.scripts.pairing import paired_calls
from r_compat.scripts.recording import MODEL_KINDS, Call, Recording
from r_compat.scripts.report import ScriptCheck
from r_compat.scripts.running import record_python, record_r
from r_compat.scripts.sources import read_source
from r_compat.scripts.states import same_state
from r_compat.scripts.variable_checks import variable_findings
from r_compat.validation.checks import Check

_STEPWISE = ("step", "stepAIC")


def check(r_script: str | Path | Recording, python_script: str | Path) -> ScriptCheck:
    """Run an R script and its Python port, and report the first difference between them.

    Both scripts are really run, each in its own process and from its own folder, so whatever they
    write is written. Their modelling calls are compared in order, and so are their variables of
    the same name.

    Parameters
    ----------
    r_script : path or Recording
        An .R file, R Markdown or a notebook. It may also be the .json file that
        `report.recording.save` wrote, and then R is not needed.
    python_script : path
        A .py file or a notebook.

    Raises
    ------
    ScriptError
        If either script stops with an error. The message has its line.
    """
    read_source(python_script, "Python")  # A wrong path should not have to wait for R.
    if isinstance(r_script, Recording):
        original = r_script
    elif Path(r_script).suffix.lower() == ".json":
        original = Recording.load(r_script)
    else:
        original = record_r(r_script)
    return compare_recordings(record_python(python_script), original)


def compare_recordings(port: Recording, original: Recording) -> ScriptCheck:
    findings = [*_call_findings(port, original), *variable_findings(port, original)]
    # A call's own findings keep their order; variables between two calls go by their lines.
    findings.sort(key=lambda one: (one.step, one.line if one.check.stage == "variable" else 0))
    return ScriptCheck(findings, original, port)


def _call_findings(port: Recording, original: Recording) -> Iterator[Finding]:
    pairs = paired_calls(port.calls, original.calls, _agree)
    steps = {r_call: port.calls.index(call) for call, r_call in pairs if call and r_call}
    for call, r_call in pairs:
        if call and r_call:
            drifted = _has_drifted(call, port) and not same_state(call.before, r_call.before)
            yield from CallComparison(call, r_call, port, original, drifted).findings()
        elif call:
            detail = f"Python's {call.function}, which R does not call"
            check = Check("calls", call.function, "not compared", detail=detail)
            yield Finding(check, port.calls.index(call), call.line, 0)
        elif r_call:
            earlier = original.calls[: original.calls.index(r_call)]
            step = max((steps[one] for one in earlier if one in steps), default=-1)
            yield _lacking(r_call, step + 0.75, original)


def _agree(call: Call, r_call: Call) -> bool:
    """Whether two calls of one kind are evidently the same one."""
    if call.kind in MODEL_KINDS:
        return _methods(call) == _methods(r_call)
    return prediction_contrast(call, r_call).agrees


def _methods(call: Call) -> list[object]:
    if call.kind == "fit":
        return ["step" if call.function in _STEPWISE else call.function]
    return [call.kind, *(model.settings.get("method") for model in call.models)]


def _has_drifted(call: Call, port: Recording) -> bool:
    """Whether, since the last seed, a method has been fitted that does not draw as R's does."""
    for earlier in reversed(port.calls[: port.calls.index(call)]):
        if earlier.kind == "seed":
            return False
        if earlier.kind in MODEL_KINDS and not earlier.leeway.same_draws:
            return True
    return False


def _lacking(r_call: Call, step: float, original: Recording) -> Finding:
    """A port may prepare its data in another way, but must fit and predict what R does."""
    name = r_call.function
    later = original.calls[original.calls.index(r_call) :]
    # R's stepwise search starts from a fitted model, and ours from its formula.
    is_start = name in ("lm", "glm") and any(call.function in _STEPWISE for call in later)
    if r_call.kind in (*MODEL_KINDS, "predict") and not is_start:
        detail = f"R calls {name} here, and the Python script has no such call"
        check = Check("calls", name, "fault", detail=detail)
        return Finding(check, step, 0, r_call.line, "Only calls to pyensemble are recorded.")
    detail = f"R's {name}, which Python does not call"
    return Finding(Check("calls", name, "not compared", detail=detail), step, 0, r_call.line)
