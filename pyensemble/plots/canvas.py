"""What all figures share: their panels, their styles, and names that stay plain text."""

import math
import sys
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#666666")
BLUE, ORANGE, RED = COLOURS[0], COLOURS[1], COLOURS[3]
GREY = "#BBBBBB"

# Keywords for any text that holds a user's words: matplotlib would typeset what lies between $s.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
GUIDE: dict[str, Any] = {"color": "#777777", "linewidth": 0.8, "linestyle": ":", "zorder": 1}

# The three cycles have coprime lengths, so that series differ in print as well as in colour.
_MARKERS = "os^DvPX<>"
_DASHES = ("-", "--", "-.", ":")
_LONGEST_NAME = 32
_LEGEND_ROWS = 16
_GOLDEN_RATIO = (5**0.5 - 1) / 2
_INCHES_PER_LETTER = 0.08


def series_style(number: int, emphasised: bool = False) -> dict[str, Any]:
    """The colour, marker and dashes of one of several lines."""
    if emphasised:
        return {"color": "black", "marker": "*", "markersize": 8, "linewidth": 2, "zorder": 3}
    return {
        "color": COLOURS[number % len(COLOURS)],
        "marker": _MARKERS[number % len(_MARKERS)],
        "linestyle": _DASHES[number % len(_DASHES)],
        "markersize": 5,
        "linewidth": 1.3,
    }


def box_style() -> dict[str, Any]:
    """Keywords for `boxplot`."""
    return {
        "widths": 0.55,
        "patch_artist": True,
        "boxprops": {"facecolor": "#CCE3F0", "edgecolor": BLUE},
        "medianprops": {"color": "black", "linewidth": 1.8},
        "flierprops": {"markersize": 4},
    }


def new_figure(width: float, height: float) -> "Figure":
    from matplotlib import pyplot
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    layout = ConstrainedLayoutEngine(h_pad=0.08, w_pad=0.08)
    return pyplot.figure(figsize=(width, height), layout=layout)


def panel(ax: "Axes | None", width: float, height: float) -> "Axes":
    """The user's axes, or those of a new figure of this size in inches."""
    from matplotlib.axes import Axes

    if ax is None:
        return new_figure(width, height).subplots()
    if not isinstance(ax, Axes):
        raise ArgumentError(f"ax must be one matplotlib Axes, not a {type(ax).__name__}.")
    return ax


def panels(
    ax: "Axes | None",
    count: int,
    size: tuple[float, float],
    remedy: str,
    margin: float = 0,
    **shared: Any,
) -> list["Axes"]:
    """Rows of panels of `size`, with `margin` inches for names. `remedy` says how to get one."""
    if count == 1:
        return [panel(ax, 1.3 * size[0] + margin, size[1])]
    if ax is not None:
        raise ArgumentError(f"This plot has {count} panels, so it cannot go into one ax. {remedy}")
    columns = count if count < 4 else min(math.ceil(math.sqrt(count)), 4)
    rows = math.ceil(count / columns)
    figure = new_figure(columns * size[0] + margin, rows * size[1])
    made = [figure.add_subplot(rows, columns, 1)]
    links = {name: made[0] for name, is_shared in shared.items() if is_shared}
    return made + [figure.add_subplot(rows, columns, k + 1, **links) for k in range(1, count)]


def starts_row(axes: "Axes") -> bool:
    place = axes.get_subplotspec()
    return place is None or place.is_first_col()


def top_right(drawn: Sequence["Axes"]) -> "Axes":
    return max(drawn, key=lambda axes: (axes.bbox.y0, axes.bbox.x0))


def finished(*drawn: "Axes") -> "Figure":
    """The panels' figure, tidied, and ready to be the value of a notebook's cell."""
    for axes in drawn:
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_axisbelow(True)
    figure = cast("Figure", drawn[0].figure.figure)
    vars(figure)["_repr_mimebundle_"] = partial(_leave_inline_queue, figure)
    return figure


def _leave_inline_queue(figure: "Figure", **_: Any) -> None:
    """A notebook shows a cell's value and then every open figure, which would be this one again."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot and "inline" in pyplot.get_backend():
        pyplot.close(figure)


def short_name(name: object, longest: int = _LONGEST_NAME) -> str:
    """One line, which loses its middle if it is long: names tend to differ at their ends."""
    text, half = _one_line(name), longest // 2
    return text if len(text) <= longest else f"{text[:half]}…{text[1 - half :]}"


def short_names(names: Iterable[object], longest: int = _LONGEST_NAME) -> list[str]:
    """Short names. Those that would look alike show where they differ, or else get a number."""
    whole = [_one_line(name) for name in names]
    texts = [short_name(text, longest) for text in whole]
    for alike in _duplicates(texts):
        letters = zip_longest(*(whole[k] for k in alike))
        shared = next((j for j, column in enumerate(letters) if len(set(column)) > 1), None)
        if shared is not None:
            for k in alike:
                head, rest = whole[k][: longest // 4], whole[k][shared - 2 :]
                texts[k] = f"{head}…{short_name(rest, longest - len(head) - 1)}"
    for alike in _duplicates(texts):
        for number, k in enumerate(alike, 1):
            texts[k] += f" [{number}]"
    return texts


def _one_line(name: object) -> str:
    return "".join(c if c.isprintable() else " " for c in str(name))


def _duplicates(texts: Sequence[str]) -> list[list[int]]:
    positions: dict[str, list[int]] = {}
    for k, text in enumerate(texts):
        positions.setdefault(text, []).append(k)
    return [alike for alike in positions.values() if len(alike) > 1]


def jitter(count: int) -> FloatArray:
    """Offsets from -0.5 to 0.5 that spread evenly, without drawing random numbers."""
    return (np.arange(count) * _GOLDEN_RATIO + 0.5) % 1 - 0.5


def text_width(texts: Iterable[str]) -> float:
    """Roughly the inches that the longest takes."""
    return _INCHES_PER_LETTER * max(map(len, texts), default=0)


def rows_height(count: int, each: float = 0.3) -> float:
    """The inches for a panel with a named row for each of `count` things."""
    return min(1.3 + each * max(count, 2), 40)


def name_rows(axes: "Axes", labels: Sequence[str]) -> None:
    """Put the labels at y = 0, 1, ..., from the top down."""
    size = _fitting_size(axes.bbox.height / axes.figure.dpi, len(labels))
    axes.set_yticks(range(len(labels)), labels, fontsize=size, **PLAIN)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def name_columns(axes: "Axes", labels: Sequence[str]) -> None:
    """Put the labels at x = 0, 1, ..., slanted if they would touch."""
    inches = axes.bbox.width / axes.figure.dpi
    slant: dict[str, Any] = {}
    if (text_width(labels) + 0.1) * len(labels) > 0.8 * inches:
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    size = _fitting_size(0.7 * inches, len(labels))
    axes.set_xticks(range(len(labels)), labels, fontsize=size, **slant, **PLAIN)
    axes.set_xlim(-0.5, len(labels) - 0.5)


def _fitting_size(inches: float, count: int) -> float:
    from matplotlib import rcParams

    return float(min(rcParams["font.size"], 0.8 * 72 * inches / count))


def legend_width(labels: Sequence[str]) -> float:
    """The inches to set aside for `add_legend`."""
    columns = np.array_split(np.array(labels), math.ceil(len(labels) / _LEGEND_ROWS))
    return sum(0.7 + 0.85 * text_width(column) for column in columns)


def add_legend(
    axes: "Axes", handles: Sequence[Any], labels: Sequence[str], title: str = "", inside: str = ""
) -> None:
    """A legend at the place `inside`; by default beside the panel, if the layout will make room."""
    place: dict[str, Any] = {"loc": inside or "best", "edgecolor": "none"}
    if not inside and axes.figure.figure.get_layout_engine() is not None:
        place = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "frameon": False}
    columns = math.ceil(len(labels) / _LEGEND_ROWS)
    # The labels go in afterwards, since some versions drop any that start with an underscore.
    legend = axes.legend(
        handles, ["-"] * len(labels), ncols=columns, fontsize="small", handlelength=2.8, **place
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, **PLAIN)
    legend.set_title(title)
    legend.get_title().set(fontsize="small", **PLAIN)


def label(axes: "Axes", x: object = None, y: object = None, title: object = None) -> None:
    """Set whichever of the axis labels and the title are given."""
    if x is not None:
        axes.set_xlabel(str(x), **PLAIN)
    if y is not None:
        axes.set_ylabel(str(y), **PLAIN)
    if title is not None:
        axes.set_title(str(title), fontsize="medium", **PLAIN)


def titled(
    figure: "Figure", ax: "Axes | None", main: str | None, xlab: str | None, ylab: str | None
) -> "Figure":
    """Apply a user's `main`, `xlab` and `ylab`: to the one panel, or else to the whole figure."""
    drawn = figure.axes if ax is None else [ax]
    if len(drawn) == 1:
        label(drawn[0], xlab, ylab, main)
        return figure
    if main is not None:
        figure.suptitle(str(main), **PLAIN)
    for text, write, own in (
        (xlab, figure.supxlabel, [axes.xaxis.label for axes in drawn]),
        (ylab, figure.supylabel, [axes.yaxis.label for axes in drawn]),
    ):
        if text is None:
            continue
        write(str(text), fontsize="medium", **PLAIN)
        # Labels that differ are what tells the panels apart, so those stay.
        if len({each.get_text() for each in own} - {""}) == 1:
            for each in own:
                each.set_text("")
    return figure
