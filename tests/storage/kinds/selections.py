import pyensemble as pe
from tests.storage.specimens import NUMBERS, SERIAL, training_rows


def _eliminated():
    control = pe.rfe_control("lmFuncs", method="cv", number=2)
    formula = "Sepal.Width ~ Sepal.Length + Petal.Length + bed"
    return pe.rfe(formula, training_rows(), sizes=[2], rfe_control=control, **SERIAL)


def _filtered():
    rows, control = training_rows(), pe.sbf_control("caretSBF", method="cv", number=2)
    inner = {"method": "lda", "tr_control": pe.train_control("none")}
    return pe.sbf(rows[NUMBERS], rows["Species"], sbf_control=control, **inner, **SERIAL)


RECIPES = {"selection-rfe": _eliminated, "selection-sbf": _filtered}
