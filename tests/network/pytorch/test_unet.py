import msgspec
import torch

from tests.training.systems import System, tiny
from tokengrid.network.architecture import VARIANTS
from tokengrid.training.learning.samples import collate


@torch.no_grad()
def probabilities(system):
    batch = collate(system.samples, system.architecture, torch.device("cpu"))
    return system.network.eval()(batch.ids, batch.geometry, batch.grid, batch.image)[0]


def test_the_average_is_that_of_the_two_u_nets_probabilities():
    members = [System(tiny(name)) for name in ("u-net-characters", "u-net-image")]
    average = System(tiny("u-net-average"))
    average.network.load_state_dict(
        members[0].network.state_dict() | members[1].network.state_dict()
    )
    torch.testing.assert_close(probabilities(average), sum(map(probabilities, members)) / 2)


def test_the_image_u_net_takes_a_page_of_1024_by_1024():
    system = System(msgspec.structs.replace(VARIANTS["u-net-image"], width=2))
    assert system.encoded.features.images[0].shape == (1024, 1024, 3)
    assert probabilities(system).shape == (1, len(system.encoded.origins), 4)
