"""Models from R in files, and models in R, which no file can hold."""

import pickle

import pytest

import pyensemble as pe
import r_compat
from tests.storage.imported import IMPORTED
from tests.storage.specimens import assert_same_outputs, outputs, trained


@pytest.mark.parametrize("name", IMPORTED)
def test_an_imported_model_is_the_same_after_saving_and_after_pickling(name, tmp_path):
    model, path = IMPORTED[name](), tmp_path / "model.pyens"
    pe.save(model, path)
    for copy in (pe.load(path), pickle.loads(pickle.dumps(model))):
        assert_same_outputs(outputs(copy), outputs(model))
        assert repr(copy) == repr(model)


def test_a_member_that_lives_in_r_is_refused_by_name(tmp_path):
    models = pe.as_caret_list({"ours": trained("lm"), "theirs": trained(r_compat.r_method("lm"))})
    with pytest.raises(pe.StorageError, match=r"'lm' is fitted in R.*\['theirs'\]"):
        pe.save(models, tmp_path / "model.pyens")
