"""The format's version, and the steps that bring older files up to it.

Every file that a release has written must open whole in all later ones. To add, remove, rename or
reinterpret a field of a class in `catalogue`, or to rename a method:

1. raise `FORMAT`;
2. add to `MIGRATIONS`, under the old number, a function that turns old nodes into new ones;
3. run `python -m tests.storage.write_fixtures`, and leave the older fixtures as they are.

Moving or renaming a class needs only its new address in `catalogue`, and a new class only a new
line there.
"""

from collections.abc import Callable
from dataclasses import replace

from pyensemble.storage import catalogue
from pyensemble.storage.own_types import Fields, default_fields

FORMAT = 2

Migration = Callable[[str, Fields], tuple[str, Fields]]
"""Takes the tag and fields of any node, and returns them as the next format has them.

The fields' values are built and migrated already. A class that no longer exists can become the
tag "fields", which loads as a plain dict for its owner's migration to take apart.
"""


def _with_added_fields(tag: str, fields: Fields) -> tuple[str, Fields]:
    """Format 2 only adds fields and parameters, whose defaults are what format 1 meant."""
    if tag not in catalogue.CLASSES:
        return tag, fields
    if tag == "caret_stack":  # The one exception.
        fields = fields | {"ens_model": replace(fields["ens_model"], is_meta_learner=True)}
    return tag, default_fields(catalogue.find(catalogue.CLASSES[tag])) | fields


MIGRATIONS: dict[int, Migration] = {1: _with_added_fields}


def migrated(tag: str, fields: Fields, version: int) -> tuple[str, Fields]:
    """A node of format `version`, as the current format has it."""
    for step in range(version, FORMAT):
        tag, fields = MIGRATIONS[step](tag, fields)
    return tag, fields
