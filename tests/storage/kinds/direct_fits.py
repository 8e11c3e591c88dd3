import pyensemble as pe
from tests.storage.specimens import NUMBERS, training_rows


def _tree():
    formula = f"wide ~ {NUMBERS[0]} + factor({NUMBERS[1]} > 3)"
    return pe.fit(formula, training_rows(), method="rpart", xval=3, rng=1)


RECIPES = {"direct-rpart": _tree}
