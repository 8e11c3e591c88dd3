import pyensemble as pe
from tests.storage.specimens import NUMBERS, new_rows, outputs, training_rows


def _classifier():
    rows = training_rows()
    control = pe.train_control("cv", 2, class_probs=True, summary_function=pe.brier_summary)
    common = {"metric": "Brier", "tr_control": control, "rng": 1, "n_jobs": 1}
    return pe.train(rows[NUMBERS[:1]], rows["wide"], method="lda", **common)


def _trimmed():
    control = pe.train_control("cv", 2)
    common = {"method": "lm", "tr_control": control, "rng": 1, "n_jobs": 1}
    rows = training_rows().sample(60, replace=True, random_state=1)
    return pe.train(rows[NUMBERS[1:]], rows[NUMBERS[0]], **common).trim()


@outputs.register(pe.CalibratedModel)
@outputs.register(pe.ThresholdedModel)
def _(model):
    labels, chances = (model.predict(new_rows(), kind) for kind in ("raw", "prob"))
    return {"raw": labels.to_frame(), "prob": chances, "results": model.results}


RECIPES = {
    "calibrated": lambda: pe.calibrate(_classifier(), "isotonic"),
    "thresholded": lambda: pe.calibrate(_classifier()).with_threshold(0.3),
    "trimmed": _trimmed,
}
