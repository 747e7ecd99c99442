"""Find a network's trained weights: in the user's checkpoint, in a cache, or by download."""

from pathlib import Path
from urllib.parse import urlsplit

import huggingface_hub as hub
import requests
import safetensors.torch
import timm
import torch
import torchvision

from rsa_utils.errors import DataUnavailable, InputError, suggest
from rsa_utils.models.catalogue import CATALOGUE, NetworkSpec

ANSWER_SECONDS = 5


def fetch_weights(spec: NetworkSpec | str) -> Path | None:
    """The local file of a network's trained weights, downloaded if need be.

    None means that the user's own code supplies them. Where they cannot be had,
    `DataUnavailable` is raised: random weights never stand in.
    """
    spec = NetworkSpec.model_validate(spec)
    if spec.checkpoint or spec.code:
        return spec.checkpoint
    if spec.entry and spec.entry.torchvision:
        return _from_url(spec, torchvision.models.get_weight(spec.entry.torchvision).url)
    config = timm_config(spec)
    if config.hf_hub_id:
        return _from_hugging_face(spec, config.hf_hub_id, config.hf_hub_filename)
    if config.url:
        return _from_url(spec, config.url if isinstance(config.url, str) else config.url[0])
    raise InputError(f"timm has no trained weights for {spec.builder!r}. Give a `checkpoint`.")


def timm_config(spec: NetworkSpec) -> timm.models.PretrainedCfg:
    """timm's description of a model's weights and input. An unknown name is an error."""
    name = spec.timm or ""
    if not timm.is_model(name):
        hint = suggest(name, [*CATALOGUE, *timm.list_models()])
        if hint.startswith("Choose"):
            hint = f"Choose from {', '.join(CATALOGUE)}, or from `timm.list_models()`."
        raise InputError(f"There is no network called {name!r}. {hint}")
    try:
        return timm.get_pretrained_cfg(name) or timm.models.PretrainedCfg()
    except RuntimeError:
        tagged = timm.list_models(name.partition(".")[0] + ".*", include_tags=True)
        raise InputError(f"timm has no weights called {name!r}. {suggest(name, tagged)}") from None


def read_weights(spec: NetworkSpec, path: Path) -> dict[str, torch.Tensor]:
    """The tensors in a file of weights, by name."""
    if not spec.checkpoint and path.suffix == ".pth":
        return torch.load(path, map_location="cpu", weights_only=True)
    try:
        tensors = safetensors.torch.load_file(path)
    except safetensors.SafetensorError as error:
        raise InputError(
            f"{path} is not a safetensors file ({error}). Files from `torch.save` are pickles, "
            "which are not read. Save the weights with "
            "`safetensors.torch.save_file(model.state_dict(), 'weights.safetensors')`."
        ) from None
    return {name.removeprefix("module."): tensor for name, tensor in tensors.items()}


def _from_hugging_face(spec: NetworkSpec, repository: str, name: str | None) -> Path:
    revision = spec.revision or (spec.entry.revision if spec.entry else None)
    file = repository, name or "model.safetensors"
    if isinstance(cached := hub.try_to_load_from_cache(*file, revision=revision), str):
        return Path(cached)
    try:
        # Asked once first, because the download retries for half a minute without a network.
        hub.get_hf_file_metadata(hub.hf_hub_url(*file, revision=revision), timeout=ANSWER_SECONDS)
        return Path(hub.hf_hub_download(*file, revision=revision))
    except Exception as error:  # its type depends on the hub's HTTP library
        raise _unavailable(spec, f"{repository} on Hugging Face", error) from error


def _from_url(spec: NetworkSpec, url: str) -> Path:
    path = Path(torch.hub.get_dir(), "checkpoints", urlsplit(url).path.rpartition("/")[2])
    if not path.is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            requests.head(url, timeout=ANSWER_SECONDS)  # the download has no time limit
            # torchvision's names end in the start of the file's SHA-256. timm's need not.
            known = path.stem.rpartition("-")[2] if spec.entry else None
            torch.hub.download_url_to_file(url, str(path), known)
        except (OSError, RuntimeError) as error:
            raise _unavailable(spec, url, error) from error
    return path


def _unavailable(spec: NetworkSpec, source: str, error: Exception) -> DataUnavailable:
    return DataUnavailable(
        f"The trained weights of {spec.title} cannot be fetched from {source} "
        f"({type(error).__name__}). Run `rsa-book fetch` when you have a network, give the "
        "network a `checkpoint`, or leave it out of the study."
    )
