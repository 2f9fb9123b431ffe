"""Distance-based learners that need no tuning: MLM, EMLM and ELM, and their robust forms."""

from mlm_nb.models.elm import ELMClassifier, ELMRegressor, RobustELMRegressor
from mlm_nb.models.emlm import EMLMClassifier, EMLMRegressor, RobustEMLMClassifier, RobustEMLMRegressor
from mlm_nb.models.mlm import MLMClassifier, MLMRegressor, RobustMLMRegressor
from mlm_nb.models.plots import plot_calibration, plot_fit, plot_importances, plot_weights
from mlm_nb.models.saving import load, save
from mlm_nb.models.sizes import size_path
from mlm_nb.solvers.multilateration import multilaterate

__version__ = "0.3.0"
__all__ = [
    "ELMClassifier",
    "ELMRegressor",
    "EMLMClassifier",
    "EMLMRegressor",
    "MLMClassifier",
    "MLMRegressor",
    "RobustELMRegressor",
    "RobustEMLMClassifier",
    "RobustEMLMRegressor",
    "RobustMLMRegressor",
    "load",
    "multilaterate",
    "plot_calibration",
    "plot_fit",
    "plot_importances",
    "plot_weights",
    "save",
    "size_path",
]
