"""Linear regression with no penalty."""

from sklearn.linear_model import LinearRegression

from tmcli.learners.examples import Examples
from tmcli.learners.shapes.linear import Linear
from tmcli.learners.tables import Table
from tmcli.parameters import Settings

# With about as many features as documents, least squares would fit the noise exactly.
_DOCUMENTS_A_FEATURE = 20


def least_squares(examples: Examples, settings: Settings) -> Linear:
    table = Table.of(examples, settings["features"] or max(len(examples.truth) // _DOCUMENTS_A_FEATURE, 1))
    model = LinearRegression().fit(table.matrix.astype(float), examples.truth.targets)
    return table.linear([(model.coef_, model.intercept_)], 1, Linear)
