"""What `check` returns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from r_compat.scripts.findings import Finding
from r_compat.scripts.recording import Recording
from r_compat.validation.checks import Check
from r_compat.validation.stage_report import StageReport, html_code

_MOST_PRINTED = 40


@dataclass(frozen=True, eq=False, repr=False)
class ScriptCheck(StageReport):
    """The comparison of a port with its R script.

    Attributes
    ----------
    recording : Recording
        What R did. `recording.save("analysis.json")` lets `check` do without R.
    python_recording : Recording
    """

    findings: Sequence[Finding]
    recording: Recording
    python_recording: Recording

    @property
    def checks(self) -> list[Check]:  # type: ignore[override]
        return [finding.check for finding in self.findings]

    @property
    def versions(self) -> dict[str, str]:  # type: ignore[override]
        return self.python_recording.versions | self.recording.versions

    @property
    def r_warnings(self) -> list[str]:  # type: ignore[override]
        return self.recording.warnings

    @property
    def table(self) -> pd.DataFrame:
        """A row per check in the order of events, with its place in each script."""
        places = [self._places(finding) for finding in self.findings]
        table = pd.DataFrame(self.checks, columns=list(Check._fields))
        return pd.concat([pd.DataFrame(places, columns=["Python", "R"]), table], axis=1)

    @property
    def verdict(self) -> str:
        """The outcome in words: the first difference, with its lines and any known fix."""
        if self.passed:
            return f"PASSED. {self._agreement()}{self._explained()}{self._omissions()}"
        first = next((finding for finding in self.findings if finding.check.failed), None)
        if first is None:
            return (
                "NOTHING WAS COMPARED. The scripts share no modelling call, and no variable of the "
                "same name."
            )
        check, places = first.check, [place for place in self._places(first) if place]
        subject = "" if check.stage in ("variable", "calls") else f"in {check.model}, "
        lines = [f"FAILED. {' and '.join(places)}: {subject}{check.detail}."]
        sources = (self.python_recording.source, self.recording.source)
        for source, line in zip(sources, (first.line, first.r_line), strict=True):
            lines += [f"    {source.place(line)}  {source.code_at(line)}"] if line else []
        return "\n".join([*lines, first.fix]).rstrip()

    def _places(self, finding: Finding) -> tuple[str, str]:
        here, there = self.python_recording.source, self.recording.source
        return (
            here.place(finding.line) if finding.line else "",
            there.place(finding.r_line) if finding.r_line else "",
        )

    def _agreement(self) -> str:
        compared = [found for found in self.findings if found.check.status != "not compared"]
        variables = sum(found.check.stage == "variable" for found in compared)
        calls = len({found.step for found in compared if found.check.stage != "variable"})
        counts = [
            f"{n} {noun}{'' if n == 1 else 's'}"
            for n, noun in ((calls, "call"), (variables, "variable"))
        ]
        names = self.python_recording.source.name, self.recording.source.name
        return "{} agrees with {} in {} and {}.".format(*names, *counts)

    def _explained(self) -> str:
        """The differences that pass for a reason, and not by a tolerance."""
        noted = (c for c in self.checks if c.status == "inherited" and math.isnan(c.allowed))
        return "".join(f"\nNoted, by {c.gap:.1g}: {c.detail}." for c in noted)

    def _omissions(self) -> str:
        details = dict.fromkeys(c.detail for c in self.checks if c.status == "not compared")
        return "".join(f"\nNot compared: {detail}." for detail in details)

    def _facts(self) -> str:
        port, original = self.python_recording, self.recording
        return (
            f"{port.source.name} took {port.seconds:.1f} s with pyensemble "
            f"{port.versions['pyensemble']}; {original.source.name} took {original.seconds:.1f} s "
            f"on R {original.versions['R']}."
        )

    def _printed_checks(self) -> pd.DataFrame:
        """What follows the first fault mostly follows from it, and a loop's rows are many."""
        shown = self._shown_checks()
        faults = [at for at, check in enumerate(self.checks) if check.failed]
        if faults:
            return shown.iloc[: faults[0] + 1].tail(_MOST_PRINTED)
        return shown if len(shown) <= _MOST_PRINTED else shown[shown["status"] != "match"]

    def _appendix(self) -> str:
        sources = (self.python_recording.source, self.recording.source)
        return "".join(html_code(source.name, source.text) for source in sources)
