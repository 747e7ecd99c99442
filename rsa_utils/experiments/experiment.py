"""What every experiment does: name stages, and hand over their results."""

from collections.abc import Sequence

import xarray as xr

from rsa_utils.experiments.study import Study
from rsa_utils.pipeline.runner import Runner
from rsa_utils.pipeline.stage import Stage
from rsa_utils.pipeline.store import user_store
from rsa_utils.pipeline.watch import watch


class Experiment:
    """One section of a study. Attributes are its inputs and results, read or computed on first use.

    A method called `PART_stages` lists the work behind some of the attributes. A page names the
    parts that it `reads`, so that a build can check and compute them before any page runs.
    """

    def __init__(self, study: Study, runner: Runner | None = None) -> None:
        self.study, self.seed = study, study.seed
        self.runner = runner or Runner(user_store(study.shipped_results), inputs=watch(study))

    def results(self, stages: Sequence[Stage]) -> list[xr.Dataset]:
        """Each stage's result, read from the store or else computed now."""
        return self.runner.results(stages)

    def downloads(self) -> list[str]:
        """The entries of the data registry that the stages and the chapters can ask for."""
        return []
