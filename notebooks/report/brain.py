# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The brain data
#
# What was read from your files, and how well the subjects agree. Check this page first: every score
# rests on it.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
overrides = {}

# %% tags=["hide-input"]
from pathlib import Path

import pandas as pd

from rsa_utils import noise_ceiling
from rsa_utils.book import figure, open_chapter, say
from rsa_utils.book.readings import as_list, rsa_readings
from rsa_utils.experiments.rsa.brain import describe_brain, read_brain
from rsa_utils.plots import plot_montage, plot_rdms, plot_subject_ceilings

rsa = open_chapter("rsa", needs={"rsa": 1}, reads=["ceiling"])
settings = rsa.settings

# %% [markdown]
# ## What was read
#
# A representational dissimilarity matrix (RDM) holds the distance between the responses to every
# pair of stimuli. There is one for each subject. The *noise ceiling* is how well the group's mean
# RDM predicts one subject's: without that subject for the lower bound, and with them for the upper.

# %% tags=["hide-input"]
# %%needs_download
for number, region in enumerate(settings.brains, start=1):
    name, rdms = describe_brain(region.data), read_brain(region.data)
    files = [rsa.model_file(path, region.normalised) for path in settings.files]
    for reading in rsa_readings(region.data, files):
        say(as_list(reading, rsa.study))

    shown = {"mean of all subjects": rdms.matrices.mean(axis=0)}
    shown |= dict(zip(rdms.names[:2], rdms.matrices[:2], strict=True))
    figure(
        plot_rdms(shown),
        f"rdms_{number}",
        f"The mean RDM of {name}, and its first two subjects. Dark cells are pairs of stimuli with "
        "similar responses. Colour is each pair's percentile within its own matrix.",
        alt="Three square heat maps: the group mean and two single subjects.",
        numbers={key: pd.DataFrame(rdm, rdms.stimuli, rdms.stimuli) for key, rdm in shown.items()},
    )
    ceiling = noise_ceiling(rdms)
    lower, upper = ceiling.mean("subject").values
    figure(
        plot_subject_ceilings({name: ceiling}),
        f"noise_ceiling_{number}",
        f"How well the group predicts each subject of {name}, over all pairs of stimuli. The noise "
        f"ceiling, in grey, runs from {lower:.3f} to {upper:.3f}.",
        alt="Each subject's two correlations with the group, in rising order, over a grey band.",
        numbers=ceiling.rename("correlation"),
    )

# %% tags=["hide-input"]
# %%needs_download
if settings.stimuli:
    sample = rsa.pictures.load_stimuli()[:240]
    figure(
        plot_montage(sample),
        "stimuli",
        f"The first {len(sample)} stimuli, in the order of the RDMs' rows: across, then down.",
        alt="A grid of the stimulus images.",
        numbers=None,
    )
if isinstance(settings.stimuli, Path):
    order = rsa.pictures.stimulus_order()
    pairs = [f"{row}: {file}" for row, file in zip(order["row"], order["file"], strict=True)]
    say(t"**Check the order.** The rows of the brain RDMs stand for these files. {pairs}.")
