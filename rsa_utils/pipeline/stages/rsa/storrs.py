"""Every model of a study against its brain RDMs, under each recipe."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rsa_utils.errors import InputError
from rsa_utils.labels import align
from rsa_utils.models.representations import as_model
from rsa_utils.pipeline.settings.rsa import Sizes
from rsa_utils.pipeline.stage import Results, Stage
from rsa_utils.pipeline.stages.rsa import networks
from rsa_utils.pipeline.stages.rsa.brain import describe_brain, read_brain, rsa_settings
from rsa_utils.pipeline.stages.rsa.file_models import ModelFile, check_names
from rsa_utils.pipeline.stages.rsa.fits import (
    FitPlan,
    ModelInput,
    fit_stages,
    join_blocks,
)
from rsa_utils.pipeline.study import Study
from rsa_utils.rsa.resampling import Factors
from rsa_utils.rsa.reweighting import choose_measure, choose_offset
from rsa_utils.rsa.scores import ModelScores, ScoreSet


@dataclass(frozen=True)
class Recipe:
    """One way of running the analysis, at one size."""

    offset: bool
    normalised: bool
    sizes: Sizes
    resample: Factors
    untrained: bool

    @property
    def name(self) -> str:
        """The recipe is "literal" if it follows the paper to the letter, else "adapted"."""
        return "adapted" if self.offset or self.normalised else "literal"


def recipes(study: Study) -> list[Recipe]:
    """The study's own recipe and, if it asks for a comparison, the literal one."""
    rsa = rsa_settings(study)
    offset = choose_offset(rsa.offset, rsa.compare)
    own = Recipe(offset, rsa.brain.normalised, rsa, rsa.resample, rsa.untrained)
    if rsa.recipe_comparison is None or own.name == "literal":
        return [own]
    return [own, replace(own, offset=False, normalised=False, sizes=rsa.recipe_comparison)]


def variance_recipes(study: Study) -> list[Recipe]:
    """The study's recipe, for trained models, resampling both factors, subjects, and stimuli."""
    sizes = rsa_settings(study).recipe_comparison
    if sizes is None:
        return []
    own = replace(recipes(study)[0], sizes=sizes, untrained=False)
    return [replace(own, resample=factors) for factors in ("both", "subjects", "stimuli")]


def stages(study: Study) -> list[Stage]:
    """Every block of resamples, and each network's list of layers."""
    blocks = [
        stage
        for recipe in recipes(study) + variance_recipes(study)
        for fit in fits(study, recipe).values()
        for stage in fit
    ]
    return blocks + [networks.layers_stage(spec) for spec in rsa_settings(study).networks]


downloads = networks.downloads


def load_scores(study: Study, results: Results, recipe: Recipe) -> ScoreSet:
    """One recipe's scores."""
    rsa, planned = rsa_settings(study), fits(study, recipe)
    loaded = iter(results([stage for blocks in planned.values() for stage in blocks]))
    joined = {
        key: join_blocks([next(loaded) for _ in blocks], key[0]) for key, blocks in planned.items()
    }
    layers = results([networks.layers_stage(spec) for spec in rsa.networks])
    anatomy = {spec.title: result for spec, result in zip(rsa.networks, layers, strict=True)}
    models = {
        name: ModelScores(result, joined.get((name, False)), anatomy.get(name))
        for (name, trained), result in joined.items()
        if trained
    }
    return ScoreSet(models, recipe.name, _describe(study, recipe))


def load_recipes(study: Study, results: Results) -> list[ScoreSet]:
    """The scores under each of `recipes(study)`."""
    return [load_scores(study, results, recipe) for recipe in recipes(study)]


def fits(
    study: Study, recipe: Recipe, region: str | Path | None = None
) -> dict[tuple[str, bool], list[Stage]]:
    """The blocks of each model, by its name and whether it is trained."""
    rsa = rsa_settings(study)
    brain = region or rsa.brain.data
    models = _networks(study, recipe, brain)
    read = partial(model_file, study, normalised=recipe.normalised)
    own = [model for path in rsa.models for model in read(path).inputs(brain)]
    own += [model for path in rsa.hypotheses for model in read(path).inputs(brain, separate=True)]
    control = read(rsa.control).inputs(brain)[0] if rsa.control else None
    own += [control] if control else []
    check_names([*(spec.title for spec in rsa.networks), *(model.name for model in own)])
    models |= {(model.name, True): model for model in own}
    if not models:
        raise InputError("This chapter needs `rsa.networks`, `rsa.models` or `rsa.hypotheses`.")
    measure = choose_measure(rsa.compare, any(model.tied for model in own))
    sizes = (rsa.test_stimuli, rsa.test_subjects)
    plan = FitPlan(recipe.sizes.folds, recipe.offset, study.seed, *sizes, recipe.resample, measure)
    return {
        (name, trained): fit_stages(
            brain,
            model,
            plan,
            recipe.sizes.bootstraps,
            control=control if trained and model is not control else None,
            estimate=trained and not study.papers,  # The paper reports means over resamples.
        )
        for (name, trained), model in models.items()
    }


def model_file(study: Study, path: Path, normalised: bool) -> ModelFile:
    """One of the study's files, with features at the distance that suits the brain's."""
    rsa = rsa_settings(study)
    return ModelFile(
        path, rsa.brain.data, "correlation" if normalised else "euclidean", rsa.components
    )


def _networks(
    study: Study, recipe: Recipe, brain: str | Path
) -> dict[tuple[str, bool], ModelInput]:
    """Networks saw the stimuli in the order of the study's first brain."""
    first, order = rsa_settings(study).brain.data, []
    if brain != first:
        names = describe_brain(first), describe_brain(brain)
        order = align(read_brain(first).rows, read_brain(brain).rows, names).order
    return {
        (spec.title, trained): ModelInput(
            networks.instance_title(spec, trained),
            networks.representation_stage(study, spec, trained),
            as_model,
            (("normalised", recipe.normalised),),
            tuple(order),
        )
        for spec, trained in networks.instances(study)
        if trained or recipe.untrained
    }


def _describe(study: Study, recipe: Recipe) -> str:
    rsa = rsa_settings(study)
    parts = [describe_brain(rsa.brain.data) + " (a substitute)" * study.papers]
    if rsa.networks and rsa.reference_images:
        source, count = Path(rsa.reference_images).name, "all"
        if rsa.reference_images == "caltech101":  # of which the registry has only a part
            source, count = "Caltech-101", "3,020"
        parts.append(f"components from {rsa.reference_count or count} pictures of {source}")
    elif rsa.networks:
        parts.append("components from the stimuli themselves")
    return "; ".join([*parts, str(recipe.sizes)])
