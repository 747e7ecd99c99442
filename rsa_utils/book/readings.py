"""Say what was read from a user's files, and how their rows were matched, before any long work."""

from pathlib import Path
from string.templatelib import Template

from rsa_utils.experiments.encoding.experiment import EncodingExperiment
from rsa_utils.experiments.rsa.brain import read_brain
from rsa_utils.experiments.rsa.experiment import RSAExperiment
from rsa_utils.experiments.rsa.file_models import ModelFile
from rsa_utils.experiments.study import Study
from rsa_utils.pipeline.progress import paragraph
from rsa_utils.pipeline.watch import paths_in


def study_readings(study: Study) -> list[str]:
    """A paragraph for each of the study's own files. Public data sets need none."""
    found = []
    if rsa := study.rsa:
        experiment = RSAExperiment(study)
        for region in rsa.brains:
            if isinstance(region.data, Path) or rsa.files:
                files = [experiment.model_file(path, region.normalised) for path in rsa.files]
                found += rsa_readings(region.data, files)
        if isinstance(rsa.stimuli, Path):
            found.append(paragraph(rsa.stimuli, experiment.pictures.own_stimuli().reading))
    found += EncodingExperiment(study).readings() if study.encoding else []
    return found


def rsa_readings(brain: str | Path, files: list[ModelFile]) -> list[str]:
    """A paragraph for the brain RDMs, and one for each model."""
    rdms = read_brain(brain)
    size = f"The brain data have {len(rdms.names)} subjects and {rdms.matrices.shape[1]} stimuli."
    found = [paragraph(brain, f"{rdms.reading}\n{size}")]
    for file in files:
        facts = file.facts(brain)
        ties = " It has ties." if facts["tied"] else ""
        found.append(paragraph(file.source, f"{facts['reading']}\nMatched {facts['how']}.{ties}"))
    return found


def as_list(reading: str, study: Study) -> Template:
    """A paragraph for a page. Pages are passed on, so files are named without their folders."""
    for path in sorted(paths_in(study), reverse=True):
        reading = reading.replace(str(path), path.name)
    source, *lines = filter(str.strip, reading.splitlines())
    return sum((t"\n- {line.strip()}" for line in lines), t"**{source}**\n")
