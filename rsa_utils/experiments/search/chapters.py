"""Stages of the chapters on the CNN family: its three searches, HMO, and tests of both."""

from rsa_utils.experiments.encoding import sites
from rsa_utils.experiments.search import (
    hmo_parameters,
    hmo_transfer,
    image_sets,
    rendered_decoding,
)
from rsa_utils.experiments.search.experiments import EXPERIMENTS, experiment_stage
from rsa_utils.experiments.search.hmo import hmo_stage
from rsa_utils.experiments.study import Study
from rsa_utils.pipeline.stage import Stage


def stages(study: Study) -> list[Stage]:
    """Every score that the six chapters read."""
    sources = rendered_decoding.rendered_sources(study)
    return [
        rendered_decoding.brightness_stage(study),
        *(experiment_stage(study, title) for title in EXPERIMENTS),
        hmo_stage(study),
        *hmo_transfer.mixture_stages(study),
        hmo_transfer.met_networks_stage(study),
        hmo_parameters.parameters_stage(study),
        *(rendered_decoding.point_stage(study, source) for source in sources),
        *(
            rendered_decoding.decoding_stage(study, source, level)
            for source in sources
            if source.kind != "observer"
            for level in rendered_decoding.LEVELS
        ),
    ]


def downloads(study: Study) -> list[str]:
    """The registry prefixes that those stages and chapters can ask for."""
    return image_sets.DOWNLOADS + sites.downloads(study)
