"""From the FP16 graph to a plan, with TensorRT 10 or 11."""

from types import ModuleType

from tokengrid.errors import TokengridError
from tokengrid.network.architecture import Architecture
from tokengrid.runtimes.padded import blank_chunk, chunk_shapes


class EngineError(TokengridError):
    """TensorRT cannot build or run the plan."""


def build_plan(
    trt: ModuleType, graph: bytes, architecture: Architecture, timings: bytes
) -> tuple[bytes, bytes]:
    """Return the plan, and `timings` (a timing cache, or empty) with what this build measured.

    `trt` is the package `tensorrt`, or `tensorrt_rtx`, which builds with no GPU.
    """
    logger = trt.Logger(trt.Logger.WARNING)
    builder = trt.Builder(logger)
    # The graph's types are then the plan's. TensorRT 11 knows no other way, and no FP16 flag.
    network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
    parser = trt.OnnxParser(network, logger)
    if not parser.parse(graph):
        raise EngineError(f"TensorRT cannot parse the graph: {parser.get_error(0)}")

    config = builder.create_builder_config()
    for shape in chunk_shapes(architecture):
        profile = builder.create_optimization_profile()
        for name, array in blank_chunk(architecture, shape).items():
            profile.set_shape(name, min=array.shape, opt=array.shape, max=array.shape)
        config.add_optimization_profile(profile)
    cache = config.create_timing_cache(timings)
    if cache is None or not config.set_timing_cache(cache, ignore_mismatch=False):
        cache = config.create_timing_cache(b"")  # it was damaged, or measured on another device
        config.set_timing_cache(cache, ignore_mismatch=False)

    plan = builder.build_serialized_network(network, config)
    if plan is None:
        raise EngineError("TensorRT could not build the plan; its log above says why")
    return bytes(plan), bytes(config.get_timing_cache().serialize())
