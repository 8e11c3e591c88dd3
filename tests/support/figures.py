"""Reading back what a figure shows."""

import numpy as np


def row_names(axes):
    return [text.get_text() for text in axes.get_yticklabels()]


def legend_names(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def marked_lines(axes):
    """The points of each line that has markers, which leaves out the guides."""
    return [line.get_xydata() for line in axes.lines if line.get_marker() != "None"]


def segments(axes):
    """`[segment, end, x or y]` of the first set of interval bars."""
    return np.array(axes.collections[0].get_segments())


def bar_lengths(axes):
    """A row per name and a column per series."""
    return np.transpose([[bar.get_width() for bar in group] for group in axes.containers])
