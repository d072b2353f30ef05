import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import DataConversionWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.utils import estimator_checks

from core.errors import InputError
from core.mixture.estimator import MixtureClassifier
from core.mixture.examples import line_drawings

GRAPHS = line_drawings(6, noise=0.1)[:18]
NAMES = np.array([graph.graph.pop("class") for graph in GRAPHS])
QUICK = MixtureClassifier(components=1, iterations=4)


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_valid_tag_types",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_get_params_invariance",
        "check_set_params",
        "check_estimators_unfitted",
    ],
)
def test_the_checks_of_scikit_learn_that_need_no_table_of_numbers(check):
    getattr(estimator_checks, check)("MixtureClassifier", MixtureClassifier())


def test_it_works_with_model_selection_and_leaves_the_graphs_alone():
    search = GridSearchCV(QUICK, {"nodes": [0, 6]}, cv=2).fit(GRAPHS, NAMES)
    assert search.best_params_ == {"nodes": 6} and search.best_score_ > 0.85
    assert search.classes_[search.predict_log_proba(GRAPHS[:1]).argmax()] == "house"
    assert all("class" not in graph.graph for graph in GRAPHS)


def test_other_forms_of_the_same_arguments_give_the_same_model():
    expected = clone(QUICK).fit(GRAPHS, NAMES).predict_proba(GRAPHS)
    array = np.empty(len(GRAPHS), object)
    array[:] = GRAPHS
    with pytest.warns(DataConversionWarning):
        other = clone(QUICK).set_params(random_state=np.int64(0), jobs=None).fit(array, NAMES[:, None])
    assert np.array_equal(pickle.loads(pickle.dumps(other)).predict_proba(array), expected)
    assert np.array_equal(other.set_params(n_jobs=-1).predict_proba(GRAPHS), expected)


def test_classes_keep_their_type_and_are_sorted():
    labels = np.repeat([7, -1, 3], 6)
    fitted = clone(QUICK).fit(GRAPHS, labels)
    assert fitted.classes_.tolist() == [-1, 3, 7] and fitted.score(GRAPHS, labels) > 0.9


def test_mistakes_are_named():
    with pytest.raises(NotFittedError):
        QUICK.predict(GRAPHS)
    with pytest.raises(ValueError, match="continuous"):
        clone(QUICK).fit(GRAPHS, np.linspace(0, 1, 18))
    with pytest.raises(InputError, match=r"X\[0\] must be a NetworkX graph"):
        clone(QUICK).fit(np.zeros((18, 2)), NAMES)
