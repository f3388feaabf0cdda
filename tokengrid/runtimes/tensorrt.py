"""The network as a TensorRT plan: another model in the same Triton, called from a Python step."""

import asyncio
from collections.abc import Iterable
from typing import Any

import triton_python_backend_utils as triton

from tokengrid.arrays import Floats
from tokengrid.network.checkpoint import Checkpoint
from tokengrid.network.chunks import Chunk, graph_outputs
from tokengrid.runtimes import ENGINE, TENSORRT_RUNTIME
from tokengrid.runtimes.padded import PaddedRuntime


class TensorRtRuntime(PaddedRuntime):
    """Sends several chunks at once, so that Triton copies one while the GPU runs another."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        architecture, tags = checkpoint.architecture, len(checkpoint.schema.tags)
        super().__init__(TENSORRT_RUNTIME, architecture, tags, self._call_engine)
        self._outputs = [spec.name for spec in graph_outputs(architecture, tags)]
        # `async_exec` waits on a thread of the loop, and `asyncio.run` would start new ones.
        self._loop = asyncio.new_event_loop()

    def _call_engine(self, chunks: Iterable[Chunk]) -> list[list[Floats]]:
        responses = self._loop.run_until_complete(self._send(chunks))
        return [self._read(response) for response in responses]

    async def _send(self, chunks: Iterable[Chunk]) -> list[Any]:
        pending = [
            triton.InferenceRequest(
                model_name=ENGINE,
                inputs=[triton.Tensor(name, array) for name, array in chunk.items()],
                requested_output_names=self._outputs,
                # Or the outputs stay on the GPU, where this process cannot read them.
                preferred_memory=triton.PreferredMemory(triton.TRITONSERVER_MEMORY_CPU, 0),
            ).async_exec()
            for chunk in chunks
        ]
        return await asyncio.gather(*pending)

    def _read(self, response: Any) -> list[Floats]:  # noqa: ANN401
        if response.has_error():
            # The step logs no exception's message. This one is Triton's, about shapes or the GPU.
            message = f"the model {ENGINE} failed: {response.error().message()}"
            triton.Logger.log_error(message)
            raise RuntimeError(message)
        tensors = [triton.get_output_tensor_by_name(response, name) for name in self._outputs]
        # Copied, as a tensor lies in shared memory that Triton takes back with the response.
        return [tensor.as_numpy().copy() for tensor in tensors]
