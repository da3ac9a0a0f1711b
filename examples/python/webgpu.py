"""A compute job and a textured triangle through WebGPU. It knows nothing of Heddle.

pip install wgpu numpy pillow
./heddle exec --device emu -- python3 examples/python/webgpu.py triangle.png
"""

import sys

import numpy as np
import wgpu  # type: ignore[import-untyped]
from numpy.typing import NDArray
from PIL import Image
from wgpu.backends.wgpu_native.extras import set_instance_extras  # type: ignore[import-untyped]

SIDE = 64
COLLATZ = """
@group(0) @binding(0) var<storage, read_write> numbers: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&numbers) { return; }
    var steps = 0u;
    for (var n = numbers[id.x]; n != 1u; steps++) {
        n = select(n / 2u, 3u * n + 1u, n % 2u == 1u);
    }
    numbers[id.x] = steps;
}
"""
TRIANGLE = """
@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var nearest: sampler;

struct Corner { @builtin(position) position: vec4f, @location(0) place: vec2f }

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let place = array(vec2f(0.5, 0), vec2f(0, 1), vec2f(1, 1))[index];
    return Corner(vec4f(2 * place.x - 1, 1 - 2 * place.y, 0, 1), place);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    return textureSample(picture, nearest, corner.place);
}
"""


def count_collatz_steps(device: wgpu.GPUDevice, numbers: NDArray[np.uint32]) -> NDArray[np.uint32]:
    buffer = device.create_buffer_with_data(data=numbers, usage="STORAGE|COPY_SRC")
    pipeline = device.create_compute_pipeline(
        layout="auto", compute={"module": device.create_shader_module(code=COLLATZ)}
    )
    group = device.create_bind_group(
        layout=pipeline.get_bind_group_layout(0),
        entries=[{"binding": 0, "resource": {"buffer": buffer}}],
    )
    commands = device.create_command_encoder()
    work = commands.begin_compute_pass()
    work.set_pipeline(pipeline)
    work.set_bind_group(0, group)
    work.dispatch_workgroups((len(numbers) + 63) // 64)
    work.end()
    device.queue.submit([commands.finish()])
    return np.frombuffer(device.queue.read_buffer(buffer), np.uint32)


def draw_triangle(device: wgpu.GPUDevice, texels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    height, width, _ = texels.shape
    texture = device.create_texture(
        size=(width, height, 1), format="rgba8unorm", usage="TEXTURE_BINDING|COPY_DST"
    )
    device.queue.write_texture(
        {"texture": texture}, texels, {"bytes_per_row": 4 * width}, texture.size
    )
    target = device.create_texture(
        size=(SIDE, SIDE, 1), format="rgba8unorm", usage="RENDER_ATTACHMENT|COPY_SRC"
    )
    module = device.create_shader_module(code=TRIANGLE)
    pipeline = device.create_render_pipeline(
        layout="auto",
        vertex={"module": module},
        fragment={"module": module, "targets": [{"format": target.format}]},
    )
    group = device.create_bind_group(
        layout=pipeline.get_bind_group_layout(0),
        entries=[
            {"binding": 0, "resource": texture.create_view()},
            {"binding": 1, "resource": device.create_sampler()},
        ],
    )
    commands = device.create_command_encoder()
    drawing = commands.begin_render_pass(
        color_attachments=[{"view": target.create_view(), "load_op": "clear", "store_op": "store"}]
    )
    drawing.set_pipeline(pipeline)
    drawing.set_bind_group(0, group)
    drawing.draw(3)
    drawing.end()
    device.queue.submit([commands.finish()])
    pixels = device.queue.read_texture(
        {"texture": target}, {"bytes_per_row": 4 * SIDE}, target.size
    )
    return np.frombuffer(pixels, np.uint8).reshape(SIDE, SIDE, 4)


def main() -> None:
    [path] = sys.argv[1:] or ["triangle.png"]
    # Without this flag, wgpu hides a driver that Khronos has not certified.
    set_instance_extras(backends=["Vulkan"], flags=["AllowUnderlyingNoncompliantAdapter"])
    adapter = wgpu.gpu.request_adapter_sync()
    device = adapter.request_device_sync()
    print(adapter.info["device"])
    print(*count_collatz_steps(device, np.arange(1, 101, dtype=np.uint32)))

    texels = np.full((8, 8, 4), 255, np.uint8)
    texels[..., :2] = 32 * np.indices((8, 8)).transpose(2, 1, 0)
    Image.fromarray(draw_triangle(device, texels)).save(path)


if __name__ == "__main__":
    main()
