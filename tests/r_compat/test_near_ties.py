import numpy as np
import pandas as pd
import pytest

import pyensemble as pe
from r_compat.validation.near_ties import score_slack


@pytest.mark.parametrize(("held_out_x", "accuracy_slack"), [(0.0, 1 / 3), (0.5, 0)])
def test_only_a_row_on_the_boundary_gives_slack(held_out_x, accuracy_slack):
    # The six training rows are symmetric about 0, so lda's boundary lies there.
    x = pd.DataFrame({"x": [-3, -2, -1, 1, 2, 3, -2, 2, held_out_x]})
    control = pe.train_control("cv", index=[np.arange(6)], class_probs=True)
    model = pe.train(x, list("aaabbbabb"), method="lda", tr_control=control, n_jobs=1, rng=1)
    slack = score_slack(model, x.to_numpy(), 1e-6, pe.RandomStream(1))
    assert slack["Accuracy"] == pytest.approx(accuracy_slack)
