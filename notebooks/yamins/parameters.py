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
# # Which parameters matter?
#
# If good recognisers predict neurons well, there may be a dull reason. Perhaps deep networks do
# both, or networks with large receptive fields, and performance is only a stand-in for that.
# {cite:t}`yamins2014` report that no single parameter correlated with predictivity nearly as
# strongly as performance did. They also name the parameters that their best model had tuned most
# finely. This chapter checks both, and runs in a few seconds from stored scores.

# %% tags=["parameters", "hide-cell"]
study = "full"
seed = None
recordings = None
candidates = None
overrides = {}

# %% tags=["hide-cell"]
import numpy as np
import pandas as pd

from rsa_utils.models.family.space import architecture_at
from rsa_utils.book.chapter import open_chapter
from rsa_utils.book.claims import YAMINS, Claim, judge
from rsa_utils.experiments.search.experiments import RANDOM
from rsa_utils.experiments.search.hmo_parameters import parameters_stage
from rsa_utils.experiments.search.results import MIN_MODELS, Experiments
from rsa_utils.plots.model_search import parameter_bars

chapter = open_chapter(recordings="encoding.recordings", candidates="encoding.search.candidates")
settings = chapter.study.encoding.search
experiments = Experiments.of(chapter.study, chapter.results)
scores, parameters = experiments.tables[RANDOM], experiments.parameters(RANDOM)
populations = list(experiments.populations)

# %% [markdown]
# ## One parameter at a time
#
# Only the random draws can answer this. A guided search changes many parameters together as it
# improves, so each of them would correlate with the score whether or not it helped. Here are the
# first few draws. A dash marks a parameter of a layer that the network does not have.

# %% tags=["hide-input"]
examples = ["depth", *parameters.filter(regex=r"layer[12]\.(filter\.count|pool\.exponent)")]
drawn = parameters[examples].join(scores[["performance", populations[0]]]).head(5)
chapter.table(
    drawn.map("{:.3g}".format, na_action="ignore").set_axis(list("ABCDE")[: len(drawn)]).T,
    "The first random networks: a few of their parameters, and their two scores.",
)

# %% [markdown]
# Two obvious suspects are not parameters themselves but follow from several, so we add them: the
# number of output units, and the width of a top unit's receptive field. Each filter and pooling
# window widens that field, by twice as many pixels after every halving of the map.


# %%
def describe(point):
    network = architecture_at(point.dropna().to_dict())
    steps = [layer.filter.size + layer.pool.size - 2 for layer in network.layers]
    units = network.layers[-1].filter.count * network.widths(settings.image_size)[-1] ** 2
    field = 1 + sum(step * 2**index for index, step in enumerate(steps))
    return pd.Series({"output units": units, "receptive field": field})


# Parameters of the third layer occur in only a third of the networks, too few to rank fairly.
common = parameters.loc[:, (parameters.count() >= len(scores) / 2) & (parameters.nunique() > 1)]
predictors = common.join([parameters.apply(describe, axis=1), scores["performance"]])
ranks = pd.DataFrame({p: predictors.corrwith(scores[p], method="spearman") for p in populations})

# %% tags=["hide-input"]
strength = ranks.abs().sort_values(populations[0], ascending=False)
shown = list(dict.fromkeys(["performance", *strength.index[:14]]))
chapter.figure(
    parameter_bars(
        ranks.loc[shown].add_prefix("Correlation with predictivity,\n"), ["performance"]
    ),
    "parameter_correlations",
    f"Spearman correlations with predictivity over {len(scores)} random networks: performance, and "
    f"the strongest of {len(ranks) - 1} properties of the architecture, by the first panel.",
    alt="Horizontal bars of correlation, with performance in red above the parameters in grey.",
)
rival = strength[populations[0]].drop("performance").idxmax()
own, other = ranks.loc[["performance", rival], populations[0]]
chapter.say(
    """For {population}, performance correlates with predictivity at {own:.2f}. The strongest
    property is *{rival}*, at {other:.2f}. With {n} networks, pure chance scatters a correlation by
    about ±{noise:.2f}, and the largest of {count} will be two or three times that.""",
    population=populations[0],
    own=own,
    rival=rival,
    other=other,
    n=len(scores),
    noise=1 / np.sqrt(len(scores) - 1),
    count=len(ranks) - 1,
)

# %% [markdown]
# The same question can be put to performance itself: does one property decide it?

# %% tags=["hide-input"]
deciding = predictors.drop(columns="performance").corrwith(scores["performance"], method="spearman")
decider = deciding.abs().idxmax()
best_tenth = scores["performance"].nlargest(max(3, len(scores) // 10)).index
top_depth, all_depth = parameters["depth"][best_tenth].mean(), parameters["depth"].mean()
chapter.say(
    """The property that goes most with performance is *{name}*, at {r:.2f}. The best tenth of the
    random networks have {top:.1f} layers on average, against {overall:.1f} for all of them.""",
    name=decider,
    r=deciding[decider],
    top=top_depth,
    overall=all_depth,
)

# %% [markdown]
# ## Inside the best model
#
# The paper's best model, [HMO](hmo.ipynb), is a mixture of networks. The authors asked two things
# of each parameter. Is it *sensitive*, so that changing it hurts? Is it *diverse*, so that the
# components use different values? A parameter that is both may be one that the components
# specialise in. Their formulas were in the supplement, so these two are our own:
#
# - **Sensitivity** is the screening accuracy that a component loses when one kind of parameter is
#   drawn afresh in all its layers. Redrawing the *filter seed* changes only the random kernels,
#   which makes it a baseline.
# - **Diversity** is how much the components differ in that kind of parameter, as a share of how
#   much random draws differ. At 0 they all agree, and near 1 the search had no preference.

# %% tags=["hide-input"]
(probed,) = chapter.results([parameters_stage(chapter.study)])
sensitivity = -100 * probed["change"].mean("component").to_series()
diversity = probed["diversity"].to_series()
measures = {
    "Sensitivity (points of accuracy lost)": sensitivity,
    "Diversity (1 = random draws)": diversity,
}
named = ["filter mean", "filter spread", "pool exponent"]
chapter.figure(
    parameter_bars(pd.DataFrame(measures).loc[sensitivity.sort_values().index[::-1]], named),
    "sensitivity_diversity",
    f"Each kind of parameter in HMO's {settings.hmo.components} components. Sensitivity is the "
    f"mean over one redraw in each of {probed.sizes['component']} of them. The paper singled out "
    "the three in red.",
    alt="Two panels of bars, sensitivity and diversity, with a bar for each kind of parameter.",
)
both = (sensitivity > sensitivity.median()) & (diversity > diversity.median())
chapter.say(
    "The most sensitive kinds are {top}. Above the median on both measures: {both}.",
    top=list(sensitivity.nlargest(3).index),
    both=list(both.index[both]),
)

# %% tags=["remove-input"]
chapter.claims(
    [
        Claim(
            YAMINS,
            "S4",
            "No single parameter correlates with predictivity nearly as strongly as performance",
            "stated in the text",
            f"performance {own:.2f}; {rival} {other:.2f}",
            experiments.data(populations[0]),
            "Spearman correlations over the random draws",
            judge(bool(own > abs(other)) if len(scores) >= MIN_MODELS else None),
            "Performance correlates positively, and more strongly than any property of the "
            f"architecture. With fewer than {MIN_MODELS} networks there is no verdict.",
        ),
        Claim(
            YAMINS,
            "S3",
            "The best networks have more layers, but no one parameter dominates performance",
            "stated in the text",
            f"{top_depth:.1f} layers against {all_depth:.1f}; {decider} {deciding[decider]:.2f}",
            experiments.data(populations[0]),
            "Spearman correlations over the random draws",
            judge(
                bool(top_depth > all_depth and deciding[decider] ** 2 < 0.5)
                if len(scores) >= MIN_MODELS
                else None
            ),
            "The best tenth are deeper than average, and no property explains half of the variance "
            f"in rank. With fewer than {MIN_MODELS} networks there is no verdict.",
        ),
        Claim(
            YAMINS,
            "S10, S11",
            "Filter mean, filter spread and the pooling exponent are both sensitive and diverse",
            "stated in the text",
            f"{both[named].sum()} of those 3 are above the median on both",
            f"{settings.hmo.components} components, {probed.sizes['component']} of them probed; "
            "rendered screening images in place of the paper's",
            "the book's own measures of sensitivity and diversity",
            judge(bool(both[named].all()) if probed.sizes["component"] >= 5 else None),
            "All three are above the median of the 13 kinds on both measures. With fewer than 5 "
            "components probed there is no verdict.",
        ),
    ]
)

# %% [markdown]
# ## What this does and does not show
#
# A weak correlation does not mean that a parameter is unimportant. It may have a best value in the
# middle of its range, or matter only together with another. Sensitivity depends on the range that
# we redraw from: widen any range enough and its parameter becomes sensitive. And a search that
# breeds new candidates from its best ones makes its components alike, whatever the task demands.
#
# ```{exercise}
# :label: parameters-hidden-optimum
# Invent a parameter that completely determines a score, yet does not correlate with it.
# ```
#
# ```{solution-start} parameters-hidden-optimum
# :class: dropdown
# ```

# %%
value = pd.Series(np.linspace(-1, 1, 201))
score = 1 - value**2
print(f"r = {abs(value.corr(score)):.3f}")

# %% [markdown]
# The score peaks in the middle of the range and falls on both sides. Redrawing the parameter at its
# best value would reveal this at once, which is why the second half of the chapter intervenes.
#
# ```{solution-end}
# ```
