"""Networks that users bring: their code, and modules that do not behave as the catalogue's do."""

import functools
import threading
from dataclasses import replace
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import timm
import torch
from scipy.spatial.distance import pdist, squareform
from torch import nn

from rsa_utils import InputError, Network, NetworkSpec, extract_models, layer_grams, load_network
from rsa_utils.experiments.networks import network_inputs
from rsa_utils.models.networks import build_network
from tests.models.modules import Apply

IMAGES = np.random.default_rng(0).integers(0, 256, (7, 8, 8, 3), dtype=np.uint8)
PIXELS = torch.from_numpy(IMAGES / 255).permute(0, 3, 1, 2).float()
CODE = """
import sys
from pathlib import Path
from torch import nn

sys.path.append(str(Path(__file__).parents[1] / "common"))
import helper, parts.stride, shared

def make():
    padding = int(Path(__file__).with_name("padding.txt").read_text())
    return nn.AvgPool2d(helper.WIDTH, parts.stride.STRIDE, padding)
"""


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.cell = nn.Conv2d(3, 3, 3, padding=1)

    def forward(self, state):
        for _ in range(3):
            state = self.cell(state)
        return state


class CastingNorm(nn.LayerNorm):
    def forward(self, values):
        return super().forward(values.type(torch.float32)).type(values.dtype)


def network(module, layers=(), **options):
    return Network("mine", module, layers, 8, (0, 0, 0), (1, 1, 1), **options)


def rdms(of):
    return extract_models(of, IMAGES, components=3)["euclidean"].rdms


def assert_rdm(found, patterns):
    expected = squareform(pdist(patterns.detach().flatten(1)))
    np.testing.assert_allclose(found, expected, atol=1e-4 * expected.max())


def write_code(folder, width):
    (folder / "parts").mkdir(parents=True)
    (folder.parent / "common").mkdir(exist_ok=True)
    files = {
        "net.py": CODE,
        "helper.py": f"WIDTH = {width}",
        "parts/stride.py": f"STRIDE = {width}",
    }
    for name, text in (files | {"padding.txt": "0", "../common/shared.py": ""}).items():
        (folder / name).write_text(text)
    return NetworkSpec(name="make", code=folder / "net.py", size=8)


def test_each_file_gets_its_own_neighbours(tmp_path):
    specs = [write_code(tmp_path / str(width), width) for width in (2, 4)]
    modules = [load_network(spec).module for spec in specs]
    assert [(module.kernel_size, module.stride) for module in modules] == [(2, 2), (4, 4)]


def test_results_follow_what_the_code_imports_and_reads(tmp_path):
    spec = write_code(tmp_path / "net", 2)
    found = [network_inputs(spec)]
    (tmp_path / "net/unrelated.py").write_text("x = 1")
    assert network_inputs(spec, seed=5) == found[0]
    edits = {"helper.py": "WIDTH = 4", "padding.txt": "1", "../common/shared.py": "x = 1"}
    for name, text in edits.items():
        (tmp_path / "net" / name).write_text(text)
        found.append(network_inputs(spec))
    assert len({str(inputs) for inputs in found}) == 4
    assert load_network(spec).module.kernel_size == 4
    (tmp_path / "net/net.py").write_text(
        "import torch\nclass make(torch.nn.Module):\n"
        "    def forward(self, x): return x + torch.rand_like(x)"
    )
    assert network_inputs(spec, seed=1) != network_inputs(spec, seed=2)


def test_each_pass_of_a_module_is_a_layer():
    module = Recurrent()
    assert network(module).layers == network(module, ["cell"]).layers
    assert network(module).layers == ("cell#1", "cell#2", "cell#3")
    state = PIXELS
    for rdm in rdms(network(module)):
        assert_rdm(rdm, state := module.cell(state))
    assert_rdm(rdms(network(module, ["cell#3"]))[0], state)


@pytest.mark.parametrize(
    "odd",
    [
        lambda x: x.flatten(2).permute(2, 0, 1),
        lambda x: torch.stack([x[:, :, :4], x[:, :, 4:]]),
        lambda x: torch.cat([x[:, :, :4], x[:, :, 4:]]),
        lambda x: x.flip(0),
        lambda x: x[x.sum((1, 2, 3)).argsort()],
        lambda x: 2 * x - x.mean(0),
        lambda x: x.flatten(1)[:, torch.randperm(192)],
    ],
)
def test_a_row_is_an_images_own_response(odd):
    assert_rdm(rdms(network(Apply(odd)))[0], PIXELS)


@pytest.mark.parametrize("draw", [torch.rand, lambda *shape: torch.tensor(np.random.rand(*shape))])  # noqa: NPY002
def test_the_seed_decides_what_a_network_draws(draw):
    noisy = network(Apply(lambda x: x * (draw(*x.shape) > 0.5)))
    first, again, other = (rdms(replace(noisy, seed=seed)) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_a_network_that_no_seed_controls_is_refused():
    noisy = network(Apply(lambda x: x * torch.tensor(np.random.default_rng().random(x.shape))))
    with pytest.raises(InputError, match="one image in two ways"):
        rdms(noisy)


@pytest.mark.parametrize(
    "module",
    [
        CastingNorm(8),
        Apply(lambda x: x @ torch.eye(8).flip(0)),
        Apply(lambda x: x.float() @ PIXELS[0]),
    ],
)
def test_a_module_that_keeps_to_float32(module):
    assert_rdm(rdms(network(module))[0], module(PIXELS))


def test_a_transformer_runs_at_another_size():
    spec = {"name": "test_vit", "layers": ["blocks.0"]}
    small = build_network(spec | {"size": 64})
    ((_, gram),) = layer_grams(build_network(spec), IMAGES, size=64)
    np.testing.assert_allclose(gram, dict(layer_grams(small, IMAGES))["blocks.0"], rtol=1e-4)
    with pytest.raises(InputError, match="`image_size`"):
        Network("fixed", nn.Linear(8, 2), size=9)


def test_timm_weights_that_are_kept_at_a_url(tmp_path, monkeypatch):
    original = timm.create_model("test_resnet")
    torch.save(original.state_dict(), tmp_path / "weights_v1-final.pth")
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/weights_v1-final.pth"
        config = replace(timm.get_pretrained_cfg("test_resnet"), hf_hub_id=None, url=url)
        monkeypatch.setattr(timm, "get_pretrained_cfg", lambda _: config)
        loaded = load_network("test_resnet").module
        server.shutdown()
    assert torch.equal(loaded.fc.weight, original.fc.weight)


@pytest.mark.parametrize("tokens_first", [False, True])
def test_a_layer_can_be_its_class_token_or_the_mean(tokens_first):
    tokens = PIXELS.flatten(2).mT
    module = Apply(lambda x: x.flatten(2).permute(*((2, 0, 1) if tokens_first else (0, 2, 1))))
    for choice, expected in {"all": tokens, "class": tokens[:, 0], "mean": tokens.mean(1)}.items():
        assert_rdm(rdms(network(module, tokens=choice))[0], expected)
    with pytest.raises(InputError, match="list of tokens"):
        network(Recurrent(), tokens="mean")
    assert build_network({"name": "test_vit", "tokens": "class"}).outputs["blocks.0"].units == 64
