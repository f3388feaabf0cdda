"""The `model.py` that stands in the plan's place: the same graph, on ONNX Runtime."""

import json
import os
from pathlib import Path

import triton_python_backend_utils as triton

from tokengrid.runtimes.onnx import import_onnxruntime


class TritonPythonModel:
    def initialize(self, arguments):
        onnxruntime = import_onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        graph = Path(arguments["model_repository"], "1/network.onnx")
        self._session = onnxruntime.InferenceSession(graph, options)
        warm_ups = json.loads(arguments["model_config"])["model_warmup"]
        self._profiles = [tuple(map(int, w["inputs"]["ids"]["dims"])) for w in warm_ups]

    def execute(self, requests):
        [request] = requests
        inputs = {tensor.name(): tensor.as_numpy() for tensor in request.inputs()}
        fault = Path(os.environ["ENGINE_FAULT"])
        if inputs["ids"].shape not in self._profiles or fault.exists():
            fault.unlink(missing_ok=True)
            return [triton.InferenceResponse(error=triton.TritonError("no profile fits"))]
        names = [output.name for output in self._session.get_outputs()]
        outputs = map(triton.Tensor, names, self._session.run(None, inputs))
        return [triton.InferenceResponse(list(outputs))]
