"""Runs a small convolutional network in ncnn, on Vulkan and on the CPU. It knows nothing of Heddle.

pip install ncnn
./heddle exec --device emu -- python3 examples/python/convnet.py
"""

import sys
import tempfile
from pathlib import Path

import ncnn  # type: ignore[import-untyped]
import numpy as np
from numpy.typing import NDArray

# Each layer: its type, its settings by ncnn's numbers, and the counts of its weights and biases.
LAYERS = [
    ("Input", "", 0, 0),
    ("Convolution", "0=8 1=3 4=1 5=1 6=216 9=1", 216, 8),
    ("Pooling", "0=0 1=2 2=2", 0, 0),
    ("ConvolutionDepthWise", "0=8 1=3 4=1 5=1 6=72 7=8 9=1", 72, 8),
    ("Convolution", "0=16 1=1 5=1 6=128 9=1", 128, 16),
    ("Pooling", "0=1 4=1", 0, 0),
    ("InnerProduct", "0=10 1=1 2=160", 160, 10),
    ("Softmax", "", 0, 0),
]
PARAM_MAGIC = 7767517
FLOAT32_TAG = bytes(4)


def write_model(folder: Path, random: np.random.Generator) -> None:
    lines, weights = [str(PARAM_MAGIC), f"{len(LAYERS)} {len(LAYERS)}"], b""
    for i, (kind, settings, weight_count, bias_count) in enumerate(LAYERS):
        blobs = f"1 1 blob{i - 1} blob{i}" if i else "0 1 blob0"
        lines.append(f"{kind} layer{i} {blobs} {settings}")
        if weight_count:
            values = random.normal(0, 0.3, weight_count + bias_count)
            weights += FLOAT32_TAG + values.astype("<f4").tobytes()
    (folder / "net.param").write_text("\n".join(lines) + "\n")
    (folder / "net.bin").write_bytes(weights)


def classify(
    folder: Path, picture: NDArray[np.float32], *, vulkan: bool, halves: bool
) -> NDArray[np.float32]:
    with ncnn.Net() as net:
        net.opt.use_vulkan_compute = vulkan
        net.opt.use_fp16_packed = net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = halves
        if net.load_param(str(folder / "net.param")) or net.load_model(str(folder / "net.bin")):
            sys.exit("ncnn could not load the network")
        if net.opt.use_vulkan_compute != vulkan:
            sys.exit("ncnn fell back to the CPU")
        with net.create_extractor() as extractor:
            extractor.input("blob0", ncnn.Mat(picture).clone())
            failed, scores = extractor.extract(f"blob{len(LAYERS) - 1}")
            if failed:
                sys.exit("ncnn could not run the network")
            return np.array(scores)


def main() -> None:
    if not ncnn.get_gpu_count():
        sys.exit("ncnn found no Vulkan device")
    print(ncnn.get_gpu_info(0).device_name())
    random = np.random.default_rng(1)
    picture = random.normal(0, 1, (3, 16, 16)).astype(np.float32)
    with tempfile.TemporaryDirectory() as name:
        write_model(Path(name), random)
        for label, vulkan, halves in (
            ("cpu", False, False),
            ("fp32", True, False),
            ("fp16", True, True),
        ):
            scores = classify(Path(name), picture, vulkan=vulkan, halves=halves)
            print(label, *(f"{score:.7f}" for score in scores))


if __name__ == "__main__":
    main()
