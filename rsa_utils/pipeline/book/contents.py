"""Which pages of `_toc.yml` a study's book has, and the stages that those pages read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from types import ModuleType
from typing import Any

import yaml

from rsa_utils.errors import InputError, suggest
from rsa_utils.pipeline.paths import BOOK_ROOT
from rsa_utils.pipeline.stage import Stage
from rsa_utils.pipeline.study import Study


@dataclass(frozen=True)
class Contents:
    """The pages of one book: as `_toc.yml` lists them, less those that do not apply."""

    study: Study
    toc: dict[str, Any]
    omitted: list[str]

    @property
    def pages(self) -> list[str]:
        """Paths without a suffix, in reading order."""
        return [self.toc["root"], *_chapters(self.toc)]

    @property
    def notebooks(self) -> list[str]:
        """The pages that are run."""
        return [page for page in self.pages if page.startswith("notebooks/")]

    def stages(self) -> list[Stage]:
        """Every result that the pages read."""
        return [stage for module in self._modules() for stage in module.stages(self.study)]

    def downloads(self) -> list[str]:
        """Everything in the data registry that the pages and their stages can ask for."""
        return sorted({item for module in self._modules() for item in module.downloads(self.study)})

    @property
    def reads(self) -> list[str]:
        """The modules of stages that the pages take results from."""
        listed = (_meta(self.toc, page).get("reads", []) for page in self.notebooks)
        return list(dict.fromkeys(name for names in listed for name in names))

    def _modules(self) -> list[ModuleType]:
        return [import_module(f"rsa_utils.pipeline.stages.{name}") for name in self.reads]


def choose_contents(study: Study, only: Sequence[str] = ()) -> Contents:
    """The pages that apply to a study, narrowed to the chapters or parts named in `only`."""
    toc = yaml.safe_load((BOOK_ROOT / "_toc.yml").read_text("utf-8"))
    everything = [toc["root"], *_chapters(toc)]
    kept = [page for page in _chapters(toc) if _applies(_meta(toc, page), study)]
    if only:
        known = {name for page in kept for name in _names(page)}
        for name in set(only) - known:
            raise InputError(f"This study's book has no chapter {name!r}. {suggest(name, known)}")
        kept = [page for page in kept if _names(page) & set(only) or _meta(toc, page).get("always")]
    for part in toc["parts"]:
        part["chapters"] = [chapter for chapter in part["chapters"] if chapter["file"] in kept]
        if not study.papers:
            part["caption"] = toc["meta"]["own_captions"].get(part["caption"], part["caption"])
    toc["parts"] = [part for part in toc["parts"] if part["chapters"]]
    if not study.papers:
        toc["root"] = toc["meta"]["own_root"]
    return Contents(study, toc, [page for page in everything if page not in (toc["root"], *kept)])


def _chapters(toc: dict[str, Any]) -> list[str]:
    return [chapter["file"] for part in toc["parts"] for chapter in part["chapters"]]


def _names(page: str) -> set[str]:
    """What `--only` may call a page: `alexnet`, `storrs/alexnet`, or `storrs` for its part."""
    *_, part, name = page.split("/")
    return {name, f"{part}/{name}", part}


def _meta(toc: dict[str, Any], page: str) -> dict[str, Any]:
    entries = toc["meta"]["pages"]
    return entries.get(page.rpartition("/")[0], {}) | entries.get(page, {})


def _applies(meta: dict[str, Any], study: Study) -> bool:
    def is_set(name: str) -> bool:
        return bool(
            reduce(lambda section, key: section and getattr(section, key), name.split("."), study)
        )

    needed = any(map(is_set, meta["needs"])) if "needs" in meta else True
    return needed and (study.papers or not meta.get("papers_only"))
