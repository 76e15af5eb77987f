"""What a protocol's `use` can name, and which packages may learn. It imports none of them."""

from typing import Literal

Kind = Literal["world", "corruption", "learner", "metric"]
Better = Literal["lower", "higher", "neither"]
Replicates = Literal["independent", "resplits", "identical"]

LEARNING = ("estimators", "learners", "methods", "training", "models", "tables", "laws")
"""The packages that a learner may import, and that stay readable inside the firewall."""

BASES: dict[Kind, str] = {
    "world": "worlds.base.World",
    "corruption": "corruptions.base.Corruption",
    "learner": "learners.base.Learner",
    "metric": "scoring.base.Metric",
}
ESTIMATOR_ADAPTER, MODULE_ADAPTER = "learners.imported", "learners.module"
"""What makes a learner of a scikit-learn estimator, and of a torch module."""

BUILT_IN: dict[Kind, dict[str, str]] = {
    "world": {
        "bilinear": "worlds.bilinear.BilinearWorld",
        "same_unit": "worlds.same_unit.SameUnit",
        "table": "worlds.table.TableWorld",
        "clusters": "worlds.clusters.Clusters",
        "finite_types": "worlds.checks.FiniteTypesWorld",
        "affine_cases": "worlds.checks.AffineCases",
        "treatment": "worlds.binary.Treatment",
        "random_treatment": "worlds.binary.RandomTreatment",
        "ihdp": "worlds.binary_data.Ihdp",
        "acic": "worlds.binary_data.Acic",
        "realcause": "worlds.binary_data.RealCause",
        "lalonde": "worlds.binary_data.Lalonde",
        "gapped_doses": "worlds.dose.GappedDoses",
        "random_doses": "worlds.dose.RandomDoses",
        "simu1": "worlds.dose.Simu1",
        "ihdp_doses": "worlds.dose_data.IhdpDoses",
        "observed_doses": "worlds.dose_data.ObservedDoses",
        "word_doses": "worlds.dose_covariates.WordDoses",
        "three_treatments": "worlds.dose_covariates.ThreeTreatments",
        "panel": "worlds.panel.PanelWorld",
        "unit_curves": "worlds.panel.UnitCurves",
        "external": "evidence.protocol.external.ExternalWorld",
    },
    "corruption": {
        "clean": "corruptions.outcomes.Clean",
        "shuffle": "corruptions.outcomes.Shuffle",
        "value_shuffle": "corruptions.outcomes.ValueShuffle",
        "outliers": "corruptions.outcomes.Outliers",
        "flip": "corruptions.outcomes.Flip",
        "external": "evidence.protocol.external.External",
    },
    "learner": {
        "direct": "learners.networks.Direct",
        "varying_coefficient": "learners.networks.VaryingCoefficient",
        "mixture": "learners.networks.MixtureLearner",
        "unit": "learners.networks.Unit",
        "inspected_unit": "learners.networks.InspectedUnit",
        "unit_classifier": "learners.classifiers.UnitClassifier",
        "direct_classifier": "learners.classifiers.DirectClassifier",
        "carried_residual": "learners.counterfactual.CarriedResidual",
        "updated_unit": "learners.counterfactual.UpdatedUnit",
        "sampled_unit": "learners.counterfactual.SampledUnit",
        "bayes_types": "learners.checks.BayesTypes",
        "sampled_affine": "learners.checks.SampledAffine",
        "identities": "learners.checks.Identities",
        "unit_effect": "learners.binary.UnitEffect",
        "disco_cate": "learners.binary.DiscoCate",
        "unit_belief_weights": "learners.binary.UnitBeliefWeights",
        "forest_weights": "learners.binary.ForestWeights",
        "causal_forest": "learners.peers.CausalForest",
        "bayesian_forest": "learners.peers.BayesianForest",
        "t_learner": "learners.peers.TLearner",
        "dose_unit": "learners.dose_unit.DoseUnit",
        "spline_unit": "learners.dose_unit.SplineUnit",
        "dose_network": "learners.dose_baselines.DoseNetworkLearner",
        "propensity_score": "learners.dose_baselines.PropensityScore",
        "unit_regressor": "learners.regression.UnitRegressorLearner",
        "student_process": "learners.regression.StudentProcess",
        "panel_regressor": "learners.panel.PanelRegressorLearner",
        "mixed_model": "learners.panel_peers.LinearMixedModel",
        "gpboost": "learners.panel_peers.GPBoost",
        "history_boosting": "learners.panel_peers.HistoryBoosting",
        "last_value": "learners.panel_peers.LastValue",
        "command": "learners.command.Command",
        "pooled": "learners.imported.Pooled",
        "external": "evidence.protocol.external.External",
    },
    "metric": {
        "point": "scoring.factual.PointErrors",
        "law": "scoring.factual.LawScores",
        "classes": "scoring.factual.ClassScores",
        "curve": "scoring.curves.CurveErrors",
        "curve_intervals": "scoring.curves.CurveIntervals",
        "joint": "scoring.curves.JointScore",
        "unit_curve": "scoring.curves.UnitCurveError",
        "oracle_gap": "scoring.curves.OracleGap",
        "effect": "scoring.binary.EffectErrors",
        "donors": "scoring.binary.DonorScores",
        "dose_errors": "scoring.dose.DoseErrors",
        "dose_diagnostics": "scoring.dose.DoseDiagnostics",
        "type_checks": "scoring.checks.TypeChecks",
        "affine_checks": "scoring.checks.AffineChecks",
        "latent": "scoring.latent.LatentDiagnostics",
        "event_share": "scoring.panel.ShareErrors",
        "external": "evidence.protocol.external.ExternalMetric",
    },
}
