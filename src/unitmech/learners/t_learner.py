"""A peer: EconML's T-learner."""

from unitmech.learners.base import Learner, Predictor, Task


class TLearner(Learner):
    """One scikit-learn gradient boosting regressor for each arm, at its defaults."""

    needs = {"econml": "peers"}

    def fit(self, task: Task) -> Predictor:
        from econml import metalearners
        from sklearn.ensemble import GradientBoostingRegressor

        from unitmech.methods.binary.peers import ArmsPredictor

        rows = task.train.join(task.validation)
        boosting = GradientBoostingRegressor(random_state=task.seed % 2**31)
        learner = metalearners.TLearner(models=boosting)
        learner.fit(rows.y, rows.query[:, 0], X=rows.evidence)
        return ArmsPredictor(learner.models)
