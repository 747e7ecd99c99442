"""Say what was read from a user's files, and how their rows were matched, before any long work."""

from itertools import starmap
from pathlib import Path

from rsa_utils.experiments.encoding.experiment import EncodingExperiment
from rsa_utils.experiments.rsa.brain import read_brain
from rsa_utils.experiments.rsa.experiment import RSAExperiment
from rsa_utils.experiments.rsa.file_models import ModelFile
from rsa_utils.experiments.study import Study
from rsa_utils.pipeline.progress import paragraph


def study_readings(study: Study) -> list[str]:
    """A paragraph for each of the study's own files. Public data sets need none."""
    found = []
    rsa = study.rsa
    for region in rsa.brains if rsa else ():
        if rsa and (isinstance(region.data, Path) or rsa.files):
            files = [RSAExperiment(study).model_file(path, region.normalised) for path in rsa.files]
            found += starmap(paragraph, rsa_readings(region.data, files).items())
    if rsa and isinstance(rsa.stimuli, Path):
        found.append(paragraph(rsa.stimuli, RSAExperiment(study).pictures.own_stimuli().reading))
    found += EncodingExperiment(study).readings() if study.encoding else []
    return found


def rsa_readings(brain: str | Path, files: list[ModelFile]) -> dict[str | Path, str]:
    """How the brain RDMs and each model were read, by file."""
    rdms = read_brain(brain)
    size = f"The brain data have {len(rdms.names)} subjects and {rdms.matrices.shape[1]} stimuli."
    found: dict[str | Path, str] = {brain: f"{rdms.reading}\n{size}"}
    for file in files:
        facts = file.facts(brain)
        ties = " It has ties." if facts["tied"] else ""
        found[file.source] = f"{facts['reading']}\nMatched {facts['how']}.{ties}"
    return found
