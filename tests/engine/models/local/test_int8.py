import pytest

torch = pytest.importorskip("torch")
int8 = pytest.importorskip("engine.models.local.int8")
pytestmark = pytest.mark.skipif(not int8.is_available(), reason="torch has no int8 kernels for this CPU")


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
