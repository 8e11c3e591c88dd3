"""Methods that are not imported, since no file of theirs could be compared with R's predictions."""

_XGBOOST = (
    "caret 7.0-1 cannot fit or predict it with xgboost 3, and the boosters of older versions are "
    "in a binary format that xgboost has dropped"
)

NOT_IMPORTED = {
    "kknn": "R's kknn is not among the packages that imports are tested against",
    "xgbTree": _XGBOOST,
    "xgbLinear": _XGBOOST,
}
