"""`port`: run an R script, write it in Python, and check the result."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from pyensemble.core.errors import ArgumentError
from r_compat.scripts.checking import check
from r_compat.scripts.porting.layout import header, require_formatter, snapshot_folder, written
from r_compat.scripts.porting.program import FROZEN, Block, Program, translate_script
from r_compat.scripts.porting.rehearsal import rehearse_apart
from r_compat.scripts.porting.statements import NOT_PORTED
from r_compat.scripts.porting.tracing import run_traced
from r_compat.scripts.report import ScriptCheck
from r_compat.scripts.running import ScriptError
from r_compat.scripts.sources import Source, read_source

_MOST_REPAIRS = 12


@dataclass(frozen=True)
class Port:
    """What `port` wrote, and how it compares with R. Print it for the summary.

    Attributes
    ----------
    output : Path
    translated, snapshotted, left : int
        How many of the script's top-level statements met each fate.
    r_methods : list of str
        The methods that still run in R.
    check : ScriptCheck
        The comparison of the two scripts.
    exit_code : int
        0 if the port is complete and agrees with R; 1 if it differs, or lacks a model or a
        prediction; 2 if the two could not be compared.
    """

    output: Path
    translated: int
    snapshotted: int
    left: int
    r_methods: list[str]
    check: ScriptCheck
    exit_code: int
    notes: list[str]

    def __str__(self) -> str:
        counts = f"{self.translated} statements translated, {self.snapshotted} snapshotted"
        counts += f", {self.left} left"
        return "\n".join([f"Wrote {self.output}: {counts}.", *self.notes, "", str(self.check)])

    __repr__ = __str__


def port(script: str | Path, output: str | Path | None = None, *, force: bool = False) -> Port:
    """Translate an R script into Python, and check the translation. This runs both.

    Parameters
    ----------
    script : path
        An R script, an R Markdown file or an R notebook.
    output : path, optional
        A .py or .ipynb file; by default the script's name with .py. Data that is saved from R goes
        into a folder beside it, such as analysis_from_r.
    force : bool
        Overwrite those if they exist.
    """
    script = Path(script)
    source = read_source(script, "R")
    output = Path(output) if output else script.with_suffix(".py")
    _require_free(script, output, force)
    require_formatter()
    with tempfile.TemporaryDirectory() as folder:
        recording, trace = run_traced(script, Path(folder))
        refused: dict[int, str] = {}
        program = translate_script(trace)
        _write(program, script, output)
        try:
            report = check(recording, output)
        except ScriptError:
            report = None
        if report is None or report.exit_code:
            for _ in range(_MOST_REPAIRS):
                faults = rehearse_apart(trace, program, header(program, script, output), output)
                if not faults:
                    break
                refused |= faults
                earlier, program = program, translate_script(trace, refused)
                for name in earlier.files:
                    (snapshot_folder(output) / name).unlink()
                _write(program, script, output)
        if refused or report is None:
            report = check(recording, output)
    return _summary(program, source, output, report)


def _require_free(script: Path, output: Path, force: bool) -> None:
    if output.suffix not in (".py", ".ipynb"):
        raise ArgumentError(f"The output must end in .py or .ipynb, and {output.name} does not.")
    if output.resolve() == script.resolve():
        raise ArgumentError(f"The port would replace {script.name} itself. Name another output.")
    if not output.resolve().parent.is_dir():
        raise ArgumentError(f"There is no folder {output.parent} to write {output.name} in.")
    for path in (output, snapshot_folder(output)):
        if path.exists() and not force:
            raise ArgumentError(
                f"{path} exists. Pass --force to overwrite it, or name another output with -o."
            )


def _write(program: Program, script: Path, output: Path) -> None:
    output.write_text(written(program, script, output), encoding="utf-8")
    for name, text in program.files.items():
        snapshot_folder(output).mkdir(exist_ok=True)
        (snapshot_folder(output) / name).write_text(text, encoding="utf-8")


def _summary(program: Program, source: Source, output: Path, report: ScriptCheck) -> Port:
    fates = [block.fate for block in program.blocks]
    notes = [_note(block, source) for block in program.blocks if block.fate != "translated"]
    notes += [
        f"  {source.place(block.statement.lines[0])}: translated, but for a plot or printout."
        for block in program.blocks
        if block.fate == "translated"
        and any(line.lstrip().startswith(NOT_PORTED) for line in block.lines)
    ]
    if program.r_methods:
        notes.append(
            f"  The port still needs R for {', '.join(program.r_methods)}, through r_method."
        )
    is_incomplete = any(block.is_needed for block in program.blocks)
    if is_incomplete:
        notes.append("The port is incomplete: translate what is marked as needed, and run check.")
    counts = [fates.count(fate) for fate in ("translated", "snapshotted", "left")]
    exit_code = 1 if is_incomplete else report.exit_code
    return Port(
        output, counts[0], counts[1], counts[2], program.r_methods, report, exit_code, notes
    )


def _note(block: Block, source: Source) -> str:
    fate = "left, and NEEDED" if block.is_needed else block.fate
    is_frozen = block.fate == "snapshotted" and block.from_draws
    frozen = f" {FROZEN}" if is_frozen else ""
    return f"  {source.place(block.statement.lines[0])}: {fate}: {block.reason}.{frozen}"
