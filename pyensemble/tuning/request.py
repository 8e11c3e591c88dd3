"""The old address of `TRAIN_OPTIONS`."""

from pyensemble.methods.spec import TRAIN_OPTIONS

MODEL_ARGUMENTS = TRAIN_OPTIONS
