"""Time zones by R's names, and R's as pandas reads them.

The two agree on names such as "Europe/Paris". Other text is a POSIX rule to R, which counts hours
*west* of Greenwich, so that "UTC+02:00" means opposite things to the two.
"""

import datetime
import re
import zoneinfo
from collections.abc import Iterable

from pyensemble.core.errors import warn


def r_zone(zone: datetime.tzinfo | None) -> str:
    """R's name for a zone. Times without one go as UTC, which keeps their clock."""
    offset = datetime.timedelta(0) if zone is None else zone.utcoffset(None)
    # dateutil's zones show the file that they were read from.
    name = re.sub(r"^tzfile\('(?:.*zoneinfo/)?(.*)'\)$", r"\1", str(zone))
    if _is_known(name):
        return name
    if offset is None:
        warn(f"R has no name for the time zone {zone}, so it gets the same instants in UTC.")
    if not offset:
        return "UTC"
    hours, minutes = divmod(abs(offset) // datetime.timedelta(minutes=1), 60)
    east, west = "+-" if offset > datetime.timedelta(0) else "-+"
    return f"<{east}{hours:02}{minutes:02}>{west}{hours:02}:{minutes:02}"


def pandas_zone(name: str, offsets: Iterable[str]) -> str | datetime.tzinfo:
    """The zone that R calls `name`, in which it shows the times with `offsets` such as "+0200"."""
    if _is_known(name):
        return name
    distinct = {datetime.datetime.strptime(offset, "%z").tzinfo for offset in offsets}
    if len(distinct) > 1:
        warn(f"pandas has no time zone {name!r}, so it gets the same instants in UTC.")
        return "UTC"
    return next(iter(distinct), None) or "UTC"


def _is_known(name: str) -> bool:
    try:
        zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        return False
    return True
