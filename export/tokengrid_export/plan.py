"""Runs a plan outside Triton, to check it. Triton's image has no PyTorch to hold its tensors."""

from collections.abc import Iterable
from contextlib import ExitStack
from ctypes import byref, c_size_t, c_uint64, c_void_p
from types import ModuleType

import numpy as np

from tokengrid.arrays import Floats
from tokengrid.network.chunks import Chunk
from tokengrid.runtimes import driver
from tokengrid_export.builder import EngineError


class Plan:
    """A plan on the first GPU."""

    def __init__(self, trt: ModuleType, plan: bytes, outputs: list[str]) -> None:
        # TensorRT works in the device's primary context, so the memory must lie there too.
        context, self._stream = c_void_p(), c_void_p()
        driver.call("cuDevicePrimaryCtxRetain", byref(context), driver.first_gpu())
        driver.call("cuCtxSetCurrent", context)
        driver.call("cuStreamCreate", byref(self._stream), 0)
        self._logger = trt.Logger(trt.Logger.WARNING)
        self._runtime = trt.Runtime(self._logger)
        self._engine = self._runtime.deserialize_cuda_engine(plan)
        _require(self._engine is not None, "load the plan")
        self._context = self._engine.create_execution_context()
        _require(self._context is not None, "allocate the plan's memory")
        self._outputs = outputs

    def run_chunks(self, chunks: Iterable[Chunk]) -> list[list[Floats]]:
        """One after another, each with the profile of its shape."""
        return [self._run(chunk) for chunk in chunks]

    def _run(self, chunk: Chunk) -> list[Floats]:
        context, stream = self._context, self._stream.value
        _require(context.set_optimization_profile_async(self._profile(chunk), stream), "start")
        for name, array in chunk.items():
            _require(context.set_input_shape(name, array.shape), f"take the shape of {name}")
        outputs = {
            name: np.empty(tuple(context.get_tensor_shape(name)), np.float32)
            for name in self._outputs
        }
        with ExitStack() as cleanup:
            addresses = {}
            for name, array in (chunk | outputs).items():
                address = addresses[name] = c_uint64()
                driver.call("cuMemAlloc_v2", byref(address), c_size_t(array.nbytes))
                cleanup.callback(driver.call, "cuMemFree_v2", address)
                _require(context.set_tensor_address(name, address.value), f"bind {name}")
            # These copies use the default stream, which a stream made without flags waits for.
            for name, array in chunk.items():
                host = c_void_p(array.ctypes.data)
                driver.call("cuMemcpyHtoD_v2", addresses[name], host, c_size_t(array.nbytes))
            _require(context.execute_async_v3(stream), "run the plan")
            driver.call("cuStreamSynchronize", self._stream)
            for name, array in outputs.items():
                host = c_void_p(array.ctypes.data)
                driver.call("cuMemcpyDtoH_v2", host, addresses[name], c_size_t(array.nbytes))
        return list(outputs.values())

    def _profile(self, chunk: Chunk) -> int:
        for index in range(self._engine.num_optimization_profiles):
            *_, largest = self._engine.get_tensor_profile_shape("ids", index)
            if tuple(largest) == chunk["ids"].shape:
                return index
        raise EngineError(f"the plan has no profile for the shape {chunk['ids'].shape}")


def _require(succeeded: bool, action: str) -> None:
    if not succeeded:
        raise EngineError(f"TensorRT could not {action}; its log above says why")
