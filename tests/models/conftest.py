"""A synthetic loan book with a known rule, and models to go with it."""

import warnings
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from audit_core.models.inspection import OpenModels
from audit_core.readers import open_table
from audit_core.settings import Settings

NUMBERS, CATEGORIES = ["income", "debts", "rate"], ["job", "sex"]


@pytest.fixture(autouse=True)
def _quiet_fairlearn():
    warnings.filterwarnings("ignore", module="fairlearn")


@pytest.fixture(scope="session")
def loans():
    """Income and a steady job help, debts harm, women are marked down, and the rate means nothing."""
    random, size = np.random.default_rng(5), 1000
    frame = pd.DataFrame(
        {
            "applicant_id": np.arange(size) + 500,
            "income": random.integers(1000, 6000, size).astype(float),
            "debts": random.integers(0, 8, size),
            "rate": random.uniform(1, 9, size).round(2),
            "job": random.choice(["steady", "casual", "student", "retired"], size),
            "sex": random.choice(["F", "M"], size, p=[0.4, 0.6]),
        }
    )
    merit = (frame.income - 3300) / 900 - 0.5 * (frame.debts - 3) + (frame.job == "steady")
    merit += random.logistic(size=size) - 1.5 * (frame.sex == "F") + 0.8
    frame["outcome"] = np.where(merit > 0, "repaid", "lost")
    frame.loc[::40, "income"] = np.nan
    frame.loc[7::50, "job"] = None
    return frame


@pytest.fixture(scope="session")
def options():
    return {"protected": "sex", "label": "outcome", "favourable": "repaid"}


@pytest.fixture(scope="session")
def loans_file(loans, tmp_path_factory):
    path = tmp_path_factory.mktemp("loans") / "loans.csv"
    loans.to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def opened(loans, options):
    with ExitStack() as tables:

        def open_with(frame=loans, trust_model=False, **more):
            settings = Settings().updated(options | more)
            table = tables.enter_context(open_table(settings, frame))
            return OpenModels.open(settings, table, trust_model=trust_model)

        yield open_with


@pytest.fixture(scope="session")
def models(opened):
    return opened(model=["tree", "logistic", "forest", "svm", "mlp"])


@pytest.fixture(scope="session")
def own_model(loans):
    """Fits a classifier in a pipeline as a user would, with the columns in an order of its own."""

    def fitted(classifier, frame=loans):
        steps = make_column_transformer(
            (OneHotEncoder(), CATEGORIES), (make_pipeline(SimpleImputer(), StandardScaler()), NUMBERS)
        )
        return make_pipeline(steps, classifier).fit(frame[(NUMBERS + CATEGORIES)[::-1]], frame.outcome)

    return fitted
