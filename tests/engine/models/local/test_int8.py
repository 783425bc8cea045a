from importlib.metadata import version

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

import start
from tests.test_dependencies import declared

torch = pytest.importorskip("torch")
int8 = pytest.importorskip("engine.models.local.int8")
# Only the processor may skip these. A torch that has dropped the deprecated calls must fail them.
pytestmark = pytest.mark.skipif(not int8.has_kernels(), reason="torch has no int8 kernels for this CPU")


def test_the_bound_admits_no_torch_newer_than_the_one_that_is_tested():
    (bound,) = (each.specifier for each in map(Requirement, declared()) if each.name == "torch")
    tested = Version(start.TORCH)
    assert bound == int8.TORCH_VERSIONS
    assert all(each in bound for each in (start.TORCH, start.ARM_TORCH_WITHOUT_CUDA, version("torch")))
    assert f"{tested.major}.{tested.minor + 1}" not in bound


def test_the_installed_torch_runs_them_and_trying_it_leaves_the_seed_alone(caplog):
    state = torch.get_rng_state()
    assert int8.is_available.__wrapped__() and not caplog.text
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize(
    ("owner", "call", "changed", "cause"),
    [
        (torch, "_make_per_channel_quantized_tensor", None, "not callable"),
        (torch.ops.quantized, "linear_prepack", lambda weight: weight, "argument"),
        (torch.ops.quantized, "linear_dynamic", lambda rows, *_, **__: rows * 0, "products are wrong"),
    ],
)
def test_a_torch_that_cannot_is_named_with_the_remedy(monkeypatch, caplog, owner, call, changed, cause):
    monkeypatch.setattr(owner, call, changed)
    assert not int8.is_available.__wrapped__()
    (said,) = caplog.messages
    assert torch.__version__ in said and f'pip install "torch{int8.TORCH_VERSIONS}"' in said and cause in said


@pytest.mark.parametrize("tokens", [1, 9])
@pytest.mark.parametrize("width", [960, 97])
def test_outliers_do_not_drown_the_other_channels_or_tokens(tokens, width):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(width, 300)).requires_grad_(False)
    inputs = torch.randn(1, tokens, width)
    inputs[..., 5] = 100
    network[0].weight[:, 5] = 0  # so the whole answer lies in the small channels
    inputs[:, 0] *= 1000
    exact = network(inputs)
    int8.quantise(network)
    errors = (network(inputs) - exact).norm(dim=-1) / exact.norm(dim=-1)
    assert isinstance(network[0], int8.Int8Linear)
    assert errors.max() < 0.15  # unrotated, it is above 0.2


def test_shared_weights_survive():
    torch.manual_seed(0)
    embedding, first, second = (
        torch.nn.Embedding(256, 256),
        torch.nn.Linear(256, 256),
        torch.nn.Linear(256, 256),
    )
    first.weight = second.weight = embedding.weight
    for layers in ([embedding, first, second], [embedding, first]):
        network = torch.nn.Sequential(*layers).requires_grad_(False)
        first.weight = embedding.weight
        exact = network(torch.arange(256))
        int8.quantise(network)
        assert (network(torch.arange(256)) - exact).norm() < 0.05 * exact.norm()
