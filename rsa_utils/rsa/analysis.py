"""The step from one resample to the compiled kernels."""

from dataclasses import dataclass
from math import ceil
from typing import Self

import numpy as np
from scipy.spatial.distance import pdist

from rsa_utils.rdms import LayeredModel, RDMs
from rsa_utils.rsa.comparison import MEASURES, Measure, condense
from rsa_utils.rsa.resampling import Resample
from rsa_utils.rsa.ties import merge_ties

PAIRS_AT_ONCE = 1 << 25  # folds x pairs: bounds a thread's memory, whatever the number of stimuli
PARTS = ["both", "model", "control"]


@dataclass(frozen=True)
class Analysis:
    """The inputs as condensed RDMs, in which values that differ only by rounding are equal."""

    brain: np.ndarray
    fixed: list[np.ndarray]  # the raw layers and then their mean; the equal-weight layers
    coordinates: np.ndarray | None
    control: np.ndarray  # which may have no rows
    layers: int
    stimuli: int
    offset: bool
    measure: int

    @classmethod
    def prepare(
        cls,
        brain: RDMs,
        model: LayeredModel,
        control: LayeredModel | None,
        offset: bool,
        measure: Measure,
    ) -> Self:
        """Condense a model and a control that are in the brain's order."""
        raw, points = merge_ties(condense(model.rdms)), model.coordinates
        fixed = [np.vstack([raw, merge_ties(raw.mean(axis=0))])]
        if points is not None:
            points = np.ascontiguousarray(merge_ties(points.mT).mT)
            fixed.append(merge_ties(np.array([pdist(layer, "cityblock") for layer in points])))
        others = merge_ties(condense(control.rdms)) if control else raw[:0]
        layers, stimuli, _ = model.rdms.shape
        subjects = merge_ties(condense(brain))
        code = MEASURES.index(measure)
        return cls(subjects, fixed, points, others, layers, stimuli, bool(offset), code)

    @property
    def variants(self) -> list[str]:
        """The ways in which the model can be scored."""
        return ["mean", "raw"] + ([] if self.coordinates is None else ["pca", "fitted"])

    def run(self, resample: Resample) -> dict[str, np.ndarray]:
        """Every result of one resample, averaged over its folds."""
        count, distinct = resample.stimuli.held_out.shape
        step = ceil(count / ceil(count * distinct**2 / 2 / PAIRS_AT_ONCE))
        parts = [self._sums(resample, slice(at, at + step)) for at in range(0, count, step)]
        means = {name: sum(part[name] for part in parts) / count for name in parts[0]}
        redraws = np.array(resample.stimuli.redraws + resample.subjects.redraws)
        return means | {"redraws": redraws, "share": resample.subjects.shares(len(self.brain))}

    def _sums(self, resample: Resample, some: slice) -> dict[str, np.ndarray]:
        # Numba is slow to import, and reading stored scores does not need it.
        from rsa_utils.rsa.kernels.component_fits import fit_components
        from rsa_utils.rsa.kernels.folds import drawn_pairs, prepare_folds, take
        from rsa_utils.rsa.kernels.scoring import score_fitted_layers, score_fixed_layers

        stimuli, subjects, layers = resample.stimuli, resample.subjects, self.layers
        pairs, copies = drawn_pairs(stimuli.distinct, stimuli.copies, self.stimuli)
        folds, judges, ceilings = prepare_folds(
            take(self.brain, subjects.distinct, pairs),
            copies,
            subjects.copies.astype(float),
            stimuli.held_out[some],
            subjects.held_out[some],
            self.offset,
            self.measure,
        )
        tests = folds, judges, copies
        control, *fixed = (take(x, np.arange(len(x)), pairs) for x in (self.control, *self.fixed))
        score, zeros, weight = np.full((3, layers + 1, len(self.variants)), np.nan)
        joint = np.full((len(PARTS), len(self.variants)), np.nan)
        sums = {"score": score, "zero_weights": zeros, "layer_weight": weight}
        for variant, rdms in enumerate(fixed, start=1):
            scores, unfitted, weights = score_fixed_layers(rdms, layers, *tests)
            score[:-1, variant], score[-1, variant] = scores[:layers], scores[-1]
            zeros[-1, variant], weight[:-1, variant] = unfitted[-1], weights
            if len(rdms) > layers:
                score[-1, 0] = scores[layers]
            if len(control):
                both = np.vstack([rdms[:layers], control])
                joint[0, variant] = score_fixed_layers(both, len(both), *tests)[0][-1]
        if self.coordinates is not None:
            drawn = self.coordinates.take(stimuli.distinct, axis=1)
            within = np.array([fit_components(points, folds) for points in drawn])
            fitted = score_fitted_layers(drawn, within, control[:0], *tests)
            score[:, -1], zeros[:, -1], weight[:-1, -1] = fitted
            summed = within.sum(axis=1)[:, : drawn.shape[2]]
            sums["component_weight"] = np.pad(summed, ((0, 1), (0, 0)), constant_values=np.nan)
            if len(control):
                joint[0, -1] = score_fitted_layers(drawn, within, control, *tests)[0][-1]
        if len(control):
            joint[1, 1:] = score[-1, 1:]
            joint[2, 1:] = score_fixed_layers(control, len(control), *tests)[0][-1]
            sums["joint"] = joint
        if layers == 1:  # There is nothing to weigh, and a weight of 0 would hide a negative score.
            score[-1, 1:], zeros[-1, 1:] = score[0, 1:], np.nan_to_num(zeros[0, 1:])
        return sums | {"ceiling": ceilings.sum(axis=0)}
