"""Stages of the chapters that predict and decode recorded sites."""

from functools import partial

from rsa_utils.encoding import Regression
from rsa_utils.encoding.design import Design
from rsa_utils.errors import InputError
from rsa_utils.experiments.encoding import scoring
from rsa_utils.experiments.encoding.it_rdms import IT_RDMS, it_rdm_stage
from rsa_utils.experiments.encoding.model_source import ModelSource
from rsa_utils.experiments.encoding.models import gram_stage, model_sources
from rsa_utils.experiments.encoding.populations import (
    Population,
    RecordingsSource,
    encoding_settings,
    grouped_labels,
    means_stage,
    populations,
    study_regression,
)
from rsa_utils.experiments.study import Study
from rsa_utils.models.controls import CONTROLS
from rsa_utils.pipeline.stage import Stage


def stages(study: Study) -> list[Stage]:
    """Every score that the six chapters read."""
    sources, found = model_sources(study), []
    for population in populations(study):
        found.append(population_stage(study, population))
        for source in sources_for(study, population, sources):
            found.append(predictivity_stage(study, population, source))
            if not population.replication and source.kind != "observer":
                found.append(decoding_stage(study, population, source))
    names = encoding_settings(study).it_rdms
    return found + [it_rdm_stage(study, name, source) for name in names for source in sources]


def downloads(study: Study) -> list[str]:
    """The registry prefixes that those stages and chapters can ask for."""
    recorded = [item for each in populations(study) for item in each.recordings.downloads]
    return recorded + [IT_RDMS[name][1] for name in encoding_settings(study).it_rdms]


def sources_for(
    study: Study, population: Population, sources: list[ModelSource]
) -> list[ModelSource]:
    """The models that meet a population. A replication meets controls and the first networks."""
    if not population.replication:
        return sources
    networks = [source for source in sources if source.kind == "network"]
    controls = [source for source in sources if source.name in CONTROLS.values()]
    return controls + networks[: encoding_settings(study).replication_networks]


def population_stage(study: Study, population: Population) -> Stage:
    """A population's reliability, decoding accuracy and RDM ceilings."""
    regression, repeats = study_regression(study), encoding_settings(study).repeats
    return Stage(
        "population",
        f"{population.title}: reliability, decoding and ceilings",
        partial(scoring.describe_population, population, regression, repeats, study.seed),
        _settings(study, population),
        needs=[means_stage(population.recordings, study.seed)],
        check=partial(_check, population.recordings, regression, repeats, study.seed),
        serial=True,
    )


def predictivity_stage(study: Study, population: Population, source: ModelSource) -> Stage:
    """A model's ``r`` (layer, split, site) on a population, and its population RDMs' similarity."""
    regression, repeats = study_regression(study), encoding_settings(study).repeats
    return Stage(
        "predictivity",
        f"{source.name} predicts {population.title}",
        partial(scoring.predict_population, population, regression, repeats, study.seed),
        _settings(study, population),
        needs=[means_stage(population.recordings, study.seed), recorded_grams(population, source)],
        serial=True,
    )


def decoding_stage(study: Study, population: Population, source: ModelSource) -> Stage:
    """A model's ``accuracy`` (layer, variation, split) on the images that a population saw."""
    stimuli, repeats = population.recordings.stimuli, encoding_settings(study).repeats
    return Stage(
        "decoding",
        f"Decoding from {source.name} on the images of {stimuli.title}",
        partial(scoring.decode_model, repeats, study.seed),
        {"repeats": repeats, "seed": study.seed},
        needs=[means_stage(stimuli, study.seed), recorded_grams(population, source)],
        serial=True,
    )


def recorded_grams(population: Population, source: ModelSource) -> Stage:
    """A model's Gram matrices on the images that a population saw."""
    stimuli = population.recordings.stimuli
    return gram_stage(source, stimuli.title, stimuli.stimulus_settings, stimuli.load)


def _settings(study: Study, population: Population) -> dict[str, object]:
    return {
        "area": population.area,
        "replication": population.replication,
        "regression": study_regression(study).settings,
        "repeats": encoding_settings(study).repeats,
        "seed": study.seed,
    }


def _check(source: RecordingsSource, regression: Regression, repeats: int, seed: int) -> None:
    """Read the responses and every image, and see that the splits leave enough to fit."""
    try:
        Design(grouped_labels(source.load()), repeats, seed).generalisations(regression)
    except InputError as error:
        raise type(error)(f"{source.title}: {error}") from None
