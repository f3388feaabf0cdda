"""The call from `network` to `engine` on real Triton, with a CPU model in the plan's place."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import pytest
from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig, ModelInstanceGroup
from tritonclient.utils import InferenceServerException

from tests.export.models import DOCUMENTS, checkpoint_of, exported
from tests.serving.calls import connect, infer
from tokengrid.errors import TokengridError
from tokengrid.extractor import Extractor
from tokengrid.serving.engine import PLAN
from tokengrid.serving.launcher import Server, Settings
from tokengrid_export.reference import sample_documents

PAYLOADS = [msgspec.json.encode(document) for document in sample_documents(DOCUMENTS)]


@pytest.fixture(scope="module")
def fault(tmp_path_factory):
    """The engine fails once if this file exists."""
    return tmp_path_factory.mktemp("engine") / "fault"


@pytest.fixture(scope="module")
def client(fault):
    repository = shutil.copytree(exported("paper", "tensorrt")[0], fault.with_name("repository"))
    path = repository / "engine/config.pbtxt"
    config = text_format.Parse(path.read_text(), ModelConfig())
    config.backend = "python"
    config.instance_group[0].kind = ModelInstanceGroup.KIND_CPU
    config.instance_group[0].ClearField("profile")
    path.write_text(str(config))
    shutil.copyfile(Path(__file__).with_name("engine_model.py"), repository / "engine/1/model.py")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ENGINE_FAULT", str(fault))
        settings = Settings(repository=repository, max_wait_s=60)
        with Server(settings) as server, connect(server.grpc_address) as connection:
            yield connection


def values(result):
    rows = [result["fields"], *result["line_items"]]
    return [{name: field["value"] for name, field in row.items()} for row in rows]


def test_the_engine_gives_the_values_of_the_cpu(client):
    served = infer(client, PAYLOADS)
    embedded = msgspec.to_builtins(Extractor(checkpoint_of("paper").path, "cpu").extract(PAYLOADS))
    assert [*map(values, served)] == [*map(values, embedded)]
    assert {result["producer"]["runtime"] for result in served} == {"tensorrt-fp16"}


def test_many_chunks_in_flight_change_no_result(client):
    alone = [infer(client, [payload])[0] for payload in PAYLOADS]
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(lambda times: infer(client, PAYLOADS * times), (12, 2, 1)))
    assert replies == [alone * 12, alone * 2, alone]


def test_a_request_with_no_words_is_answered(client):
    blank, bad = infer(client, [b'{"pages": [{"width": 1, "height": 1}]}', b"{"])
    assert blank["fields"] == {}
    assert bad["error"]["code"] == "invalid_json"


def test_a_failure_of_the_engine_fails_only_its_request(client, fault):
    fault.touch()
    with pytest.raises(InferenceServerException, match="step network") as failure:
        infer(client, PAYLOADS)
    assert "Traceback" not in failure.value.message()
    assert infer(client, PAYLOADS)[0]["fields"]


def test_an_export_with_other_shapes_is_refused(tmp_path):
    repository = shutil.copytree(exported("paper", "tensorrt")[0], tmp_path / "repository")
    config = repository / "engine/config.pbtxt"
    config.write_text(config.read_text().replace('"8x192"', '"32x192"'))
    with pytest.raises(TokengridError, match="export it again"):
        Server(Settings(repository=repository)).__enter__()


def test_serve_names_the_missing_plan_and_then_the_missing_backend(tmp_path):
    repository = shutil.copytree(exported("paper", "tensorrt")[0], tmp_path / "repository")
    with pytest.raises(TokengridError, match="tokengrid build-engine"):
        Server(Settings(repository=repository)).__enter__()
    (repository / PLAN).touch()
    with pytest.raises(TokengridError, match="no TensorRT backend"):
        Server(Settings(repository=repository)).__enter__()
