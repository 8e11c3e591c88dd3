"""All the tables of translatable functions."""

from r_compat.scripts.porting.tables import (
    applying,
    direct,
    frames,
    indexing,
    modelling,
    operators,
    output,
    text,
    tidy,
    vectors,
)

TOPICS = (
    modelling.CARET,
    modelling.SUPER_LEARNER,
    modelling.RECIPES,
    direct.DIRECT,
    modelling.SCORES,
    modelling.FORMULAS,
    frames.FILES,
    frames.FRAMES,
    tidy.TIDY,
    indexing.INDEXING,
    operators.OPERATORS,
    vectors.VECTORS,
    vectors.FACTORS,
    vectors.STATISTICS,
    vectors.RANDOM,
    text.TEXT,
    applying.APPLYING,
    output.OUTPUT,
    output.SILENT,
)
FUNCTIONS = {function.name: function for topic in TOPICS for function in topic.functions}


def watched_functions() -> dict[str, list[str]]:
    """For trace.R: the functions whose arguments, or whose first, it may watch."""
    return {
        key: [name for name, function in FUNCTIONS.items() if function.evaluates == evaluates]
        for key, evaluates in (("evaluating", "all"), ("first_only", "first"))
    }


def vocabulary_table() -> str:
    """The manual's list."""
    rows = [
        f"| {topic.title} | {' '.join(f'`{function.name}`' for function in topic.functions)} |"
        for topic in TOPICS
    ]
    escaped = [row.replace("`|`", r"`\|`").replace("`||`", r"`\|\|`") for row in rows]
    return "\n".join(["| Topic | Functions |", "| --- | --- |", *escaped])
