"""Doubles in larger settings: matrices, subgroups, and calls where registers are short."""

import numpy as np
import pytest
from command import glsl, heddle, printed, write

EXTENSIONS = "".join(
    f"#extension GL_KHR_shader_subgroup_{name} : require\n"
    for name in ["arithmetic", "ballot", "clustered", "shuffle", "vote"]
)


def run(body, rows, flags="", size=64, declarations=""):
    """`d[row][i]` is the data. Gives it back after the run."""
    count = rows.shape[1]
    data = f"layout(binding = 0) buffer D {{ double d[][{count}]; }};"
    write("a.comp", glsl(EXTENSIONS + data + declarations, body, size))
    write("in.bin", rows.tobytes())
    heddle(
        f"run a.comp --target-env spv1.3 --validate-ir --groups {count // size}"
        f" --buffer 0.0=in.bin --save 0.0=out.bin {flags}"
    )
    return np.fromfile("out.bin").reshape(rows.shape)


def uniform(rows, count=64):
    return np.random.default_rng(rows).uniform(-2, 2, (rows, count))


def vector(first, length):
    return ", ".join(f"d[{first + n}][i]" for n in range(length))


def test_vectors_and_matrices():
    rows = uniform(64)
    m, u, v = rows[:16].T.reshape(-1, 4, 4).transpose(0, 2, 1), rows[16:19].T, rows[19:22].T
    x, y, t = rows[16], rows[17], rows[18]
    dot, unit = (u * v).sum(1), v / np.linalg.norm(v, axis=1)[:, None]
    cosine = (unit * u).sum(1)
    k = 1 - 0.25 * (1 - cosine**2)
    ramp = np.clip((t + 1) / 2, 0, 1)
    cases = {
        "determinant(m)": np.linalg.det(m),
        "inverse(m)[1][2]": np.linalg.inv(m)[:, 2, 1],
        "inverse(dmat3(m))[2][0]": np.linalg.inv(m[:, :3, :3])[:, 0, 2],
        "inverse(dmat2(m))[0][1]": np.linalg.inv(m[:, :2, :2])[:, 1, 0],
        "(m * transpose(m))[3][1]": (m[:, 1] * m[:, 3]).sum(1),
        "(dmat3(m) * u).z": (m[:, 2, :3] * u).sum(1),
        "outerProduct(u, v)[1][2]": u[:, 2] * v[:, 1],
        "dot(u, v)": dot,
        "cross(u, v).y": np.cross(u, v)[:, 1],
        "distance(u, v)": np.linalg.norm(u - v, axis=1),
        "normalize(v).x": unit[:, 0],
        "reflect(u, v).z": u[:, 2] - 2 * dot * v[:, 2],
        "refract(u, normalize(v), 0.5LF).x": x / 2 - (cosine / 2 + np.sqrt(k)) * unit[:, 0],
        "faceforward(u, u, v).x": np.where(dot < 0, x, -x),
        "mod(u.x * 10, u.y)": np.mod(x * 10, y),
        "mix(u.x, u.y, u.z)": x * (1 - t) + y * t,
        "smoothstep(-1.0LF, 1.0LF, u.z)": ramp * ramp * (3 - 2 * ramp),
        "packDouble2x32(unpackDouble2x32(u.x) ^ uvec2(0u, 1u << 31))": -x,
    }
    body = f"dmat4 m = dmat4({vector(0, 16)});"
    body += f"dvec3 u = dvec3({vector(16, 3)}), v = dvec3({vector(19, 3)});"
    body += "".join(f"d[{n}][i] = {text};" for n, text in enumerate(cases))
    for (text, expected), found in zip(cases.items(), run(body, rows), strict=False):
        np.testing.assert_allclose(found, expected, rtol=1e-11, atol=1e-14, err_msg=text)


@pytest.mark.parametrize("width", [8, 32])
@pytest.mark.parametrize("condition", ["true", "i % 3u != 0u"])
def test_subgroups(width, condition):
    """The values make every sum and product exact, in any order, but need more than a float."""
    random = np.random.default_rng(width)
    rows = np.zeros((9, 64))
    rows[0], rows[1] = random.integers(-(2**45), 2**45, 64), random.choice([-3, 0.5, 3], 64)
    body = f"""double x = d[0][i], y = d[1][i];
        if ({condition}) {{
            d[2][i] = subgroupAdd(x); d[3][i] = subgroupExclusiveAdd(x);
            d[4][i] = subgroupInclusiveMul(y); d[5][i] = subgroupExclusiveMin(x);
            d[6][i] = subgroupClusteredMax(x, 4u); d[7][i] = subgroupBroadcastFirst(x);
            d[8][i] = double(subgroupAllEqual(x * 0.0LF)) + 2 * double(subgroupAllEqual(x));
        }}"""
    found = run(body, rows, f"--set subgroup_size={width} --set lanes=4")
    active = [i for i in range(64) if condition == "true" or i % 3]
    for i in active:
        lanes = [n for n in active if n // width == i // width]
        before, x = [n for n in lanes if n < i], rows[0]
        assert list(found[2:, i]) == [
            *(x[lanes].sum(), x[before].sum(), rows[1][[*before, i]].prod()),
            *(x[before].min(initial=np.inf), x[[n for n in lanes if n // 4 == i // 4]].max()),
            *(x[lanes[0]], 1),
        ]


@pytest.mark.parametrize(
    "size, flags",
    [(64, ""), (1024, ""), (1024, "--no-optimize"), (1024, "--set descriptor_unit=0")],
)
def test_values_outlive_calls_in_divergent_code(size, flags):
    """A workgroup of 1024 has 16 registers, which a routine nearly fills."""
    count, rows = 12, uniform(12, 1024)
    body = "".join(f"double v{n} = d[{n}][i];" for n in range(count))
    body += "for (uint k = 0u; k < i % 4u; k++) {"
    expected, trips = rows.copy(), np.arange(1024) % 4
    for n in range(count):
        a, b = (n + 1) % count, (n + 5) % count
        body += f"if (v{a} < v{b}) v{n} = v{n} * v{a} + v{b} / 3; else v{n} = fma(v{n}, 2, -v{a});"
    for k in range(3):
        for n in range(count):
            v, a, b = expected[n], expected[(n + 1) % count], expected[(n + 5) % count]
            expected[n] = np.where(k < trips, np.where(a < b, v * a + b / 3, v * 2 - a), v)
    body += "}" + "".join(f"d[{n}][i] = v{n};" for n in range(count))
    assert np.array_equal(run(body, rows, flags, size), expected)


def assembly(body):
    write("a.comp", glsl("layout(binding = 0) buffer D { double d[]; };", body, 64))
    return heddle("compile a.comp --emit asm --validate-ir").stdout


def test_a_routine_stands_once_and_only_if_it_is_called():
    def chain(length):
        return assembly("double x = d[i], y = d[i + 64];" + "x = x * y + y;" * length + "d[i] = x;")

    short, long = chain(1), chain(101)
    assert (long.count(" call "), long.count(" return ")) == (202, 2)
    assert long.count("\n") - short.count("\n") <= 200 * 3  # a call and two moves
    assert " call " not in assembly("if (d[i] < double(i)) d[i] = -abs(d[i + 64]);")
    assert " call " not in assembly("double x = 2; d[i] = sqrt(x) / 3 + x;")


def test_calls_beside_texture_instructions():
    declarations = """layout(binding = 0) buffer D { double d[2][64]; };
        layout(binding = 1) uniform sampler2D picture;"""
    body = """vec4 a = texelFetch(picture, ivec2(i & 7u, i >> 3), 0);
        double x = double(a.x) / 3 + a.y;
        vec4 b = texelFetch(picture, ivec2(int(x * 4), 1), 0);
        d[0][i] = x * b.z + a.w;
        d[1][i] = double(a.x + b.z);"""
    write("a.comp", glsl(declarations, body, 64))
    line = "run a.comp --validate-ir --image picture=random:8x8 --buffer 0.0=zeros:1024B"
    assert any(printed("0.0", line, "--compare"))
