"""Every kind of model survives saving, and those that earlier releases saved still load.

These share a file so that they share their fitted models.
"""

import importlib
import io
import pickle
import pkgutil
import re
from functools import cache, partial
from pathlib import Path

import joblib
import pytest

import pyensemble as pe
import pyensemble.learners
from pyensemble.learners.base import Classifier, Regressor
from pyensemble.storage import catalogue, migrations
from pyensemble.storage.writing import flatten
from tests.storage import own_code
from tests.storage.imported import IMPORTED
from tests.storage.shapes import fitted_fields, source_fields
from tests.storage.specimens import RECIPES, assert_same_outputs, outputs, specimen
from tests.storage.write_fixtures import CURRENT, read_entries, recorded_outputs, write_fixtures

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")

SAVED = [
    (folder, name)
    for folder in sorted(Path(__file__).parent.glob("format*"))
    for name in read_entries(folder / "outputs.json")
]
NEEDS_MIGRATION = "Files that users have saved no longer fit. See pyensemble/storage/migrations.py."
USES_OTHERS_CODE = re.compile(
    "foreign|transformer|own-control|super-learner|sl-(binomial|gaussian)"
    "|mapped-(function|regressor|classifier)"
)


@pytest.fixture(autouse=True)
def _registered(_own_registry):
    pe.register_method(own_code.MEDIAN)


@cache
def fixture_model(folder, name):
    return pe.load(folder / f"{name}.pyens", trusted=own_code.TRUSTED)


@cache
def nodes_of(name):
    return flatten(specimen(name))[0]


def through_pickle_and_joblib(model):
    buffer = io.BytesIO()
    joblib.dump(pickle.loads(pickle.dumps(model)), buffer)
    buffer.seek(0)
    return joblib.load(buffer)


def printed(model):
    return re.sub("0x[0-9a-fA-F]+", "", repr(model))


@pytest.mark.slow
@pytest.mark.parametrize("name", RECIPES)
def test_a_model_is_the_same_after_saving_and_after_pickling(name, reloaded):
    model = specimen(name)
    expected = outputs(model)
    loaded = reloaded(model, own_code.TRUSTED)
    assert type(loaded) is type(model)
    assert_same_outputs(outputs(loaded), expected)
    assert printed(loaded) == printed(model)
    unpickled = through_pickle_and_joblib(model)
    assert_same_outputs(outputs(unpickled), expected)
    assert fitted_fields(flatten(unpickled)[0]) == fitted_fields(nodes_of(name))


@pytest.mark.parametrize(("folder", "name"), SAVED, ids=lambda value: Path(value).name)
def test_a_model_from_an_earlier_release_gives_what_it_gave(folder, name):
    found = recorded_outputs(fixture_model(folder, name))
    # Other processors round differently, and xgboost works in single precision.
    tolerance = 1e-6 if "xgb" in name else 1e-9
    for output, table in _recorded(folder)[name].items():
        assert found[output]["length"] == table["length"]
        for column, cells in table["columns"].items():
            assert found[output]["columns"][column] == pytest.approx(cells, abs=tolerance)


def test_the_first_formats_stacks_know_their_meta_learner():
    assert fixture_model(CURRENT.with_name("format1"), "stack").ens_model.is_meta_learner


@cache
def _recorded(folder):
    return read_entries(folder / "outputs.json")


def test_every_format_has_its_fixtures_and_its_migration():
    formats = range(1, migrations.FORMAT + 1)
    assert {folder.name for folder, _ in SAVED} == {f"format{number}" for number in formats}
    assert set(migrations.MIGRATIONS) == set(formats[:-1])
    unsaved = {*RECIPES, *IMPORTED} - set(_recorded(CURRENT))
    assert not unsaved, "Run python -m tests.storage.write_fixtures --with-r."


def test_no_class_has_changed_its_fields_within_a_format():
    assert source_fields() == read_entries(CURRENT / "fields.json"), NEEDS_MIGRATION


@pytest.mark.slow
def test_new_models_hold_what_the_saved_ones_hold():
    current = [fixture_model(CURRENT, name) for name in RECIPES]
    saved = set().union(*(fitted_fields(flatten(model)[0]) for model in current))
    new = set().union(*(fitted_fields(nodes_of(name)) for name in RECIPES))
    assert new == saved, NEEDS_MIGRATION


@pytest.mark.slow
def test_the_specimens_use_every_listed_type():
    nodes = [node for name in RECIPES for node in nodes_of(name)]
    used = {parts[0] if tag == "own" else tag for tag, parts in nodes}
    assert set(catalogue.ADDRESSES) - used == set()
    assert {f"method.{factory}" for factory in catalogue.FACTORIES} <= used


@pytest.mark.slow
def test_our_own_methods_depend_on_no_other_librarys_classes():
    for name in RECIPES:
        if not USES_OTHERS_CODE.match(name):
            tags = {tag for tag, _ in nodes_of(name)}
            assert not tags & {"named", "instance", "skops"}, name


def test_every_learner_is_listed():
    found = pkgutil.walk_packages(pyensemble.learners.__path__, "pyensemble.learners.")
    learners = {
        kind
        for module in found
        for name, kind in vars(importlib.import_module(module.name)).items()
        if isinstance(kind, type) and issubclass(kind, Classifier | Regressor)
        if re.fullmatch("[A-Z].*(Classifier|Regressor)", name)
    }
    assert len(learners) > 40
    assert [kind for kind in learners if catalogue.tag_of(kind) is None] == []


def test_every_address_is_where_its_class_is_defined():
    tags = [catalogue.tag_of(catalogue.find(address)) for address in catalogue.ADDRESSES.values()]
    assert tags == list(catalogue.ADDRESSES)


def test_fixtures_are_added_to_but_overwritten_only_on_request(tmp_path):
    folder = tmp_path / "format"
    both = {name: partial(specimen, name) for name in ("list", "stack")}
    assert write_fixtures(folder, {"list": both["list"]}) == ["list"]
    (folder / "list.pyens").write_bytes(b"an earlier release's")
    assert write_fixtures(folder, both) == ["stack"]
    with pytest.raises(SystemExit, match="--overwrite"):
        write_fixtures(folder, both)
    assert (folder / "list.pyens").read_bytes() == b"an earlier release's"
    assert write_fixtures(folder, both, overwrite=True) == ["list", "stack"]
    assert list(pe.load(folder / "list.pyens")) == ["lda", "knn"]
