"""Choose the next candidates of a search from those tried so far, with Optuna."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from rsa_utils.models.family.space import Point

if TYPE_CHECKING:
    from optuna.trial import BaseTrial

type Suggest = Callable[[BaseTrial], None]

BATCH_GROWTH = 8  # a batch may hold an eighth of all trials before it


def propose(
    suggest: Suggest,
    count: int,
    seed: Sequence[int],
    tried: Sequence[Point] = (),
    scores: Sequence[float] | np.ndarray = (),
) -> list[Point]:
    """`count` new points: random ones if none was `tried`, or else likely to score highly.

    A tree-structured Parzen estimator (Bergstra et al. 2011) favours values that are common among
    the best trials and rare among the rest. A NaN score counts as the worst. Nothing is kept
    between calls, so a search can stop and resume anywhere.

    >>> from rsa_utils.models.family.space import SearchSpace
    >>> [point["depth"] for point in propose(SearchSpace(depth=(2, 2)).suggest_network, 3, [0])]
    [2, 2, 2]
    """
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    state = int(np.random.SeedSequence(seed).generate_state(1)[0])
    sampler = optuna.samplers.TPESampler(seed=state, n_startup_trials=1, multivariate=False)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    for point, score in zip(tried, np.nan_to_num(scores, nan=-np.inf), strict=True):
        suggest(replay := optuna.trial.FixedTrial(dict(point)))
        study.add_trial(
            optuna.create_trial(
                params=replay.params, distributions=replay.distributions, value=float(score)
            )
        )
    points: list[Point] = []
    for _ in range(count):
        suggest(trial := study.ask())
        points.append(trial.params)
    return points


def growing_batches(total: int, smallest: int) -> list[int]:
    """Sizes of batches that hold at least `total` trials. A larger total only adds to the list.

    Late in a search one more result teaches little, so more candidates can run side by side.

    >>> growing_batches(20, 8), len(growing_batches(2000, 8))
    ([8, 8, 8], 38)
    """
    sizes: list[int] = []
    while sum(sizes) < total:
        sizes.append(max(smallest, sum(sizes) // BATCH_GROWTH))
    return sizes
