"""All the tables of translatable functions."""

from r_compat.scripts.porting.tables import (
    applying,
    binding,
    boosting,
    caret,
    choosing,
    conversions,
    direct,
    factors,
    files,
    formulas,
    frames,
    grouping,
    indexing,
    joins,
    levels,
    linear,
    operators,
    ordering,
    output,
    predicting,
    recipes,
    reshaping,
    sampling,
    scores,
    statistics,
    super_learner,
    text,
    tidy,
    tidy_rows,
    vectors,
)

TOPICS = (
    caret.CARET,
    super_learner.SUPER_LEARNER,
    recipes.RECIPES,
    direct.DIRECT,
    linear.LINEAR,
    boosting.BOOSTING,
    predicting.PREDICTIONS,
    scores.SCORES,
    formulas.FORMULAS,
    files.FILES,
    binding.BINDING,
    frames.FRAMES,
    grouping.GROUPING,
    joins.JOINS,
    reshaping.RESHAPING,
    tidy.TIDY,
    tidy_rows.TIDY_ROWS,
    indexing.INDEXING,
    operators.OPERATORS,
    vectors.VECTORS,
    conversions.CONVERSIONS,
    choosing.CHOOSING,
    ordering.ORDERING,
    factors.FACTORS,
    levels.LEVELS,
    statistics.STATISTICS,
    sampling.RANDOM,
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
