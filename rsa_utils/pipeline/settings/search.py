"""The `encoding.search` section of a study: rendered images, the three searches and HMO."""

from typing import Self

from pydantic import Field, model_validator

from rsa_utils.models.controls import CONTROLS, ControlName
from rsa_utils.models.family.space import SearchSpace
from rsa_utils.pipeline.settings.base import Section

MAX_CANDIDATES = 20_000


class HMOSettings(Section):
    """The size of hierarchical modular optimisation. Both of its stages have the same."""

    components: int = Field(10, ge=2, le=20)
    candidates_per_round: int = Field(32, ge=2, le=500)
    screening_views: int = Field(125, ge=4, le=250)
    outputs: int = Field(1250, ge=20, le=2500)
    random_mixtures: int = Field(5, ge=2, le=100)


class ViewSettings(Section):
    """How many images of each of the 64 test objects are used at each level of variation."""

    low: int = Field(10, ge=4, le=40)
    medium: int = Field(40, ge=4, le=40)
    high: int = Field(40, ge=4, le=40)


class SearchSettings(Section):
    """See docs/model-search.md for each setting."""

    name: str = Field("default", min_length=1)
    space: SearchSpace = SearchSpace()
    # At 128 px the largest network's output for the most images takes 2.6 GB.
    image_size: int = Field(64, ge=16, le=128)
    candidates: int = Field(200, ge=4, le=MAX_CANDIDATES)
    batch: int = Field(8, ge=1, le=256)
    search_views: int = Field(20, ge=4, le=40)
    hmo: HMOSettings = HMOSettings()
    hmo_points: int = Field(30, ge=1, le=MAX_CANDIDATES)
    test_views: ViewSettings = ViewSettings()
    test_controls: list[ControlName] = Field(default_factory=lambda: list(CONTROLS))

    @model_validator(mode="after")
    def _every_architecture_fits(self) -> Self:
        self.space.for_components().check_fits(self.image_size)
        return self
