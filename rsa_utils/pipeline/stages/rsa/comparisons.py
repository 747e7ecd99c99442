"""A study's trained models against each other, in each of its regions."""

from dataclasses import replace

import pandas as pd
import xarray as xr

from rsa_utils.data.rdm_sets import RDM_SETS
from rsa_utils.pipeline.settings.rsa import Brain
from rsa_utils.pipeline.stage import Results, Stage
from rsa_utils.pipeline.stages.rsa import networks, storrs
from rsa_utils.pipeline.stages.rsa.brain import ceiling_stage, rsa_settings
from rsa_utils.pipeline.stages.rsa.file_models import region_names
from rsa_utils.pipeline.stages.rsa.fits import join_blocks
from rsa_utils.pipeline.study import Study
from rsa_utils.rsa.resampling import Resampling
from rsa_utils.stats.model_comparison import compare_models


def stages(study: Study) -> list[Stage]:
    """Every model's blocks in every region, and each region's ceiling."""
    found = []
    for region in rsa_settings(study).brains:
        found.append(ceiling_stage(region.data))
        found += [stage for blocks in _fits(study, region).values() for stage in blocks]
    return found


def downloads(study: Study) -> list[str]:
    """The regions that are public data sets, and the networks' pictures."""
    public = [region.data for region in rsa_settings(study).brains if isinstance(region.data, str)]
    return [RDM_SETS[name].path for name in public] + networks.downloads(study)


def load_regions(study: Study, results: Results) -> dict[str, dict[str, xr.Dataset]]:
    """By region, each model's scores, as `reweight_models` returns them."""
    rsa, regions = rsa_settings(study), {}
    for name, region in zip(region_names([b.data for b in rsa.brains]), rsa.brains, strict=True):
        (sizes,) = results([ceiling_stage(region.data)])
        stimuli, subjects = int(sizes.stimuli), sizes.sizes["subject"]
        held_out = rsa.test_stimuli, rsa.test_subjects
        rule = Resampling(stimuli, subjects, rsa.folds, *held_out, rsa.resample, study.seed)
        shares = [rule[index].subjects.shares(subjects) for index in range(rsa.bootstraps)]
        regions[name] = {
            model: join_blocks(results(blocks), model)
            .assign(share=(("bootstrap", "subject"), shares))
            .assign_attrs(stimuli=stimuli)
            for model, blocks in _fits(study, region).items()
        }
    return regions


def table(study: Study, results: Results) -> pd.DataFrame:
    """`compare_models` for each `region`."""
    tests = {name: compare_models(found) for name, found in load_regions(study, results).items()}
    return pd.concat(tests, names=["region", None]).reset_index("region")


def _fits(study: Study, region: Brain) -> dict[str, list[Stage]]:
    recipe = replace(storrs.recipes(study)[0], normalised=region.normalised, untrained=False)
    return {name: blocks for (name, _), blocks in storrs.fits(study, recipe, region.data).items()}
