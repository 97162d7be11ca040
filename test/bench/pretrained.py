"""Downloads MiniLM and ResNet-18, and converts them as docs/guides/models.md does."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

FOLDER = Path(__file__).resolve().parents[2] / "build/bench-models"
TOOLS = Path(sys.prefix, "bin")
FROM_ONNX = (
    "torch-onnx-to-torch-backend-pipeline,"
    "torch-backend-to-linalg-on-tensors-backend-pipeline"
)
FROM_JAX = "inline,iree-stablehlo-input-transformation-pipeline"
TOKENS = 128


def to_linalg(passes: str, text: bytes) -> bytes:
    command = [str(TOOLS / "iree-opt"), f"--pass-pipeline=builtin.module({passes})"]
    return subprocess.check_output(command, input=text)


def make_minilm(is_dynamic: bool) -> Any:  # noqa: ANN401
    import onnx
    from huggingface_hub import hf_hub_download

    model = onnx.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    model = onnx.version_converter.convert_version(model, 17)
    model.graph.name = "main"
    if not is_dynamic:
        del model.graph.value_info[:]
        for value in (*model.graph.input, *model.graph.output):
            batch, tokens = value.type.tensor_type.shape.dim[:2]
            batch.dim_value, tokens.dim_value = 1, TOKENS
    return model


def make_resnet() -> Any:  # noqa: ANN401
    from huggingface_hub import hf_hub_download
    from onnx import TensorProto, helper, numpy_helper
    from safetensors.numpy import load_file

    weights = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))
    nodes: list[Any] = []

    def add(op: str, *inputs: str, **attributes: object) -> str:
        nodes.append(helper.make_node(op, inputs, [f"t{len(nodes)}"], **attributes))
        return f"t{len(nodes) - 1}"

    def window(size: int, stride: int) -> dict[str, list[int]]:
        return {
            "kernel_shape": [size] * 2,
            "strides": [stride] * 2,
            "pads": [size // 2] * 4,
        }

    def convolve(x: str, layer: str, norm: str, stride: int = 1) -> str:
        name = f"{layer}.weight"
        x = add("Conv", x, name, **window(weights[name].shape[-1], stride))
        parts = ("weight", "bias", "running_mean", "running_var")
        return add("BatchNormalization", x, *(f"{norm}.{part}" for part in parts))

    x = add("MaxPool", add("Relu", convolve("x", "conv1", "bn1", 2)), **window(3, 2))
    for block in (f"layer{stage}.{i}" for stage in range(1, 5) for i in range(2)):
        stride = 2 if f"{block}.downsample.0.weight" in weights else 1
        y = add("Relu", convolve(x, f"{block}.conv1", f"{block}.bn1", stride))
        y = convolve(y, f"{block}.conv2", f"{block}.bn2")
        if stride == 2:
            x = convolve(x, f"{block}.downsample.0", f"{block}.downsample.1", 2)
        x = add("Relu", add("Add", y, x))
    x = add("Flatten", add("GlobalAveragePool", x))
    x = add("Gemm", x, "fc.weight", "fc.bias", transB=1)
    graph = helper.make_graph(
        nodes,
        "main",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, 3, 224, 224])],
        [helper.make_tensor_value_info(x, TensorProto.FLOAT, [1, 1000])],
        [numpy_helper.from_array(w, name) for name, w in weights.items() if w.ndim],
    )
    opset = helper.make_opsetid("", 17)
    return helper.make_model(graph, opset_imports=[opset], ir_version=8)


def prepare(name: str) -> Path:
    """The model as linalg. It lies beside the same as `.onnx` and `.torch`."""
    path = FOLDER / f"{name}.mlir"
    if path.exists():
        return path
    FOLDER.mkdir(exist_ok=True)
    model = make_resnet() if name == "resnet" else make_minilm("dynamic" in name)
    onnx, torch = path.with_suffix(".onnx"), path.with_suffix(".torch")
    onnx.write_bytes(model.SerializeToString())
    subprocess.check_call([TOOLS / "iree-import-onnx", onnx, "-o", torch])
    path.write_bytes(to_linalg(FROM_ONNX, torch.read_bytes()))
    return path


def compile_for_iree(name: str) -> Path:
    path = prepare(name).with_suffix(".vmfb")
    flags = [
        "--iree-hal-target-device=local",
        "--iree-hal-local-target-device-backends=llvm-cpu",
        "--iree-llvmcpu-target-cpu=host",
        "--iree-llvmcpu-stack-allocation-limit=262144",
        "--iree-opt-level=O2",
        "--iree-opt-data-tiling",
    ]
    subprocess.check_call([TOOLS / "iree-compile", prepare(name), *flags, "-o", path])
    return path


def make_inputs(name: str) -> list[NDArray[Any]]:
    numbers = np.random.default_rng(0)
    if name == "resnet":
        return [numbers.standard_normal((1, 3, 224, 224), np.float32)]
    tokens = numbers.integers(0, 30_000, (1, TOKENS))
    return [tokens, np.ones_like(tokens), np.zeros_like(tokens)]
