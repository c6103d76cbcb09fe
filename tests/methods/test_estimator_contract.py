import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import efs


@pytest.mark.filterwarnings("ignore:n_features=", "ignore:Every gate closed")
@parametrize_with_checks(
    [
        efs.MLPEFSClassifier(max_iter=50),
        efs.SCGClassifier(max_iter=50),
        efs.EFSSelector(2),
        efs.EFSSelector(2, "paper", lambda1=0.01, hidden_units=3),
        efs.EFSClassifier(),
        efs.EFSRegressor(),
        efs.FisherSelector(2),
        efs.SVMRFESelector(2),
    ]
)
def test_follows_scikit_learn(estimator, check):
    check(estimator)
