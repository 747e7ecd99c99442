from .comparisons import plot_models, plot_weights
from .images import plot_montage
from .rdms import plot_rdms, plot_subject_ceilings

__all__ = ["plot_models", "plot_montage", "plot_rdms", "plot_subject_ceilings", "plot_weights"]
