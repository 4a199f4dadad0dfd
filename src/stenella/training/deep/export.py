"""From a PyTorch module to the ONNX bytes that a model file holds."""

import io
import warnings

import torch

_OPSET = 18


def to_onnx(module: torch.nn.Module, example: torch.Tensor, *, any_size: bool = False) -> bytes:
    """Export for any batch size and, with `any_size`, for pictures of any height and width."""
    axes = {0: "batch", 2: "height", 3: "width"} if any_size else {0: "batch"}
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is several times quicker, and writes no file paths into the graph.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.eval(),
            (example,),
            buffer,  # type: ignore[arg-type]
            input_names=["features"],
            output_names=["embedding"],
            dynamic_axes={"features": axes, "embedding": {0: "batch"}},
            opset_version=_OPSET,
            dynamo=False,
        )
    return buffer.getvalue()
