"""Say what was read from a user's files, and how their rows were matched, before any long work."""

from pathlib import Path

from rsa_utils.pipeline.progress import paragraph
from rsa_utils.pipeline.stages.encoding.populations import populations
from rsa_utils.pipeline.stages.rsa import fits, pictures
from rsa_utils.pipeline.stages.rsa.brain import read_brain
from rsa_utils.pipeline.study import Study


def study_readings(study: Study) -> list[str]:
    """A paragraph for each of the study's own files. Public data sets need none."""
    found = []
    if (rsa := study.rsa) and (isinstance(rsa.brain.data, Path) or rsa.models):
        distance = "correlation" if rsa.normalised else "euclidean"
        found += rsa_readings(rsa.brain.data, rsa.models, distance, rsa.components)
    if rsa and isinstance(rsa.stimuli, Path):
        found.append(paragraph(rsa.stimuli, pictures.own_stimuli(study, rsa.stimuli).reading))
    for population in populations(study) if study.encoding else ():
        if not population.recordings.downloads:
            found.append(paragraph(population.title, population.recordings.load().reading))
    return found


def rsa_readings(
    brain: str | Path, models: list[Path], distance: str | None, components: int
) -> list[str]:
    """A paragraph for the brain RDMs, and one for each model."""
    rdms = read_brain(brain)
    size = f"The brain data have {len(rdms.names)} subjects and {rdms.matrices.shape[1]} stimuli."
    found = [paragraph(brain, f"{rdms.reading}\n{size}")]
    for path in models:
        found.append(
            paragraph(path, fits.read_matching_model(path, brain, distance, components).reading)
        )
    return found
