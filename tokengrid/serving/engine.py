"""The model `engine`: the network as a plan on Triton's TensorRT backend."""

from tritonclient.grpc import model_config_pb2 as pb

from tokengrid.network.checkpoint import Checkpoint
from tokengrid.network.chunks import TensorSpec, graph_inputs, graph_outputs
from tokengrid.runtimes import ENGINE
from tokengrid.runtimes.padded import blank_chunk, chunk_shapes

BACKEND = "tensorrt"
# Paths in a repository. `export` writes the first two, and `build-engine` the plan.
FP16_GRAPH = f"{ENGINE}/1/network.onnx"
SAMPLES = f"{ENGINE}/1/samples.msgpack"
PLAN = f"{ENGINE}/1/model.plan"

_INSTANCES_PER_GPU = 2  # one copies while the other computes
_TYPES = {"int32": pb.TYPE_INT32, "float32": pb.TYPE_FP32}


def engine_config(checkpoint: Checkpoint) -> pb.ModelConfig:
    """Profile i of the plan takes exactly shape i of `chunk_shapes`, and Triton picks by shape."""
    architecture = checkpoint.architecture
    shapes = chunk_shapes(architecture)
    warm_ups = [
        pb.ModelWarmup(
            name=f"{shape.tiles}x{shape.words}",
            batch_size=1,
            inputs={
                # Zeros are padding; random ids would lie outside the embedding table.
                name: pb.ModelWarmup.Input(
                    data_type=_TYPES[array.dtype.name], dims=array.shape, zero_data=True
                )
                for name, array in blank_chunk(architecture, shape).items()
            },
        )
        for shape in shapes
    ]
    outputs = graph_outputs(architecture, len(checkpoint.schema.tags))
    return pb.ModelConfig(
        name=ENGINE,
        backend=BACKEND,
        max_batch_size=0,  # the network step has batched already; two chunks merged fit no profile
        input=[pb.ModelInput(**_fields(spec)) for spec in graph_inputs(architecture)],
        output=[pb.ModelOutput(**_fields(spec)) for spec in outputs],
        instance_group=[
            pb.ModelInstanceGroup(
                kind=pb.ModelInstanceGroup.KIND_GPU,
                count=_INSTANCES_PER_GPU,
                profile=[str(index) for index in range(len(shapes))],
            )
        ],
        model_warmup=warm_ups,
    )


def _fields(spec: TensorSpec) -> dict[str, object]:
    dims = [size if isinstance(size, int) else -1 for size in spec.shape]
    return {"name": spec.name, "data_type": _TYPES[spec.dtype], "dims": dims}
