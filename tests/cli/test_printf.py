"""debugPrintfEXT, and HLSL's printf."""

import re

import pytest
from command import VALIDATION_LAYER, WRONG_RESULT, glsl, heddle, refused, report, write

EXTENSION = "#extension GL_EXT_debug_printf : require"
INPUTS = f"{EXTENSION}\nlayout(binding = 0) buffer B {{ uint n; float x; }};"
BODY_LINE = 7


def messages(line, **options):
    return [entry["message"] for entry in report(line, **options)["printf"]]


@pytest.mark.parametrize("flags", ["", "--no-optimize", "--set descriptor_unit=0"])
def test_formats(flags):
    cases = {
        '"plain, 100%%"': "plain, 100%",
        '"%d %i %u %o %x %X", -int(n), n, n, n, n, n': "-42 42 42 52 2a 2A",
        '"%u %d", -n, -n': "4294967254 -42",
        '"[%8u] [%08x] [%-4d] [%+d] [%#x]", n, n, n, n, n': (
            "[      42] [0000002a] [42  ] [+42] [0x2a]"
        ),
        '"%f %1.2F %e %.1E %g %G", x, x, x, x, x, x * 1e-9': (
            "1.500000 1.50 1.500000e+00 1.5E+00 1.5 1.5E-09"
        ),
        '"%a %A", x, -x': "0x1.8p+0 -0X1.8P+0",
        '"(%1.1v4f) %v2u %03v3d", vec4(x, 2, 3, 4), uvec2(n, 1), ivec3(n, -1, 0)': (
            "(1.5, 2.0, 3.0, 4.0) 42, 1 042, -01, 000"
        ),
        '"%d %v2u", n > 1, bvec2(n < 1, true)': "1 0, 1",
        '"%f %f", uintBitsToFloat(n - 42 + 0x7f800000), uintBitsToFloat(n + 0x7fc00000)': "inf nan",
        r'"two\nlines\tand a tab\n"': "two\nlines\tand a tab",
        '""': "",
    }
    write("a.comp", glsl(INPUTS, "\n".join(f"debugPrintfEXT({call});" for call in cases)))
    printed = report(f"run a.comp --buffer n=42 --buffer x=1.5 --validate-ir {flags}")["printf"]
    assert [entry["message"] for entry in printed] == list(cases.values())
    assert [entry["line"] for entry in printed] == [BODY_LINE + i for i in range(len(cases))]
    assert {(entry["file"], entry["shader"]) for entry in printed} == {("a.comp", "compute")}


@pytest.mark.parametrize("flags", ["", "--set subgroup_size=8 --set lanes=4"])
def test_each_invocation_prints_in_its_own_order(flags):
    declarations = f'{EXTENSION}\nvoid tell(uint i, uint k) {{ debugPrintfEXT("%u %u", i, k); }}'
    write("a.comp", glsl(declarations, "for (uint k = 0; k < i % 3; k++) tell(i, k);", 40))
    done = heddle(f"run a.comp --groups 3 {flags}", env=VALIDATION_LAYER)
    pairs = [tuple(map(int, line.split())) for line in done.stdout.splitlines()[:-1]]
    assert sorted(pairs, key=lambda pair: pair[0]) == [
        (i, k) for i in range(120) for k in range(i % 3)
    ]
    assert done.stderr == ""


def test_hlsl():
    source = """[numthreads(2, 1, 1)]
        void main(uint3 id : SV_DispatchThreadID) {
            printf("%u: %v2f", id.x, float2(id.x, 0.5));
        }"""
    write("a.hlsl", source)
    assert messages("run a.hlsl") == ["0: 0.000000, 0.500000", "1: 1.000000, 0.500000"]


def test_vertices_and_fragments_print_but_helpers_do_not():
    write(
        "a.vert",
        f"""#version 450\n{EXTENSION}
        void main() {{
            debugPrintfEXT("vertex %d", gl_VertexIndex);
            gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1);
        }}""",
    )
    write(
        "a.frag",
        f"""#version 450\n{EXTENSION}
        layout(location = 0) out vec4 color;
        void main() {{
            float step = dFdx(gl_FragCoord.x);
            if (gl_FragCoord.xy == vec2(1.5)) discard;
            debugPrintfEXT("%v2d %g", ivec2(gl_FragCoord.xy), step);
            color = vec4(1);
        }}""",
    )
    printed = report("run a.vert a.frag --size 3x3")["printf"]
    assert [(p["shader"], p["message"]) for p in printed[:3]] == [
        ("vertex", f"vertex {i}") for i in range(3)
    ]
    assert sorted((p["file"], p["message"]) for p in printed[3:]) == [
        ("a.frag", f"{x}, {y} 1") for x in range(3) for y in range(3) if (x, y) != (1, 1)
    ]


@pytest.mark.parametrize(
    ("call", "says"),
    [
        ('"%d %d", n', "no argument for %d"),
        ('"%d", x', "%d takes an integer or a bool, but argument 1 is a float"),
        ('"%u %.2f", n, n', "%.2f takes a float, but argument 2 is an integer"),
        ('"%v3f", vec2(x)', "vector of 3 floats, but argument 1 is a vector of 2 floats"),
        ('"%f", vec2(x)', "takes a float, but argument 1 is a vector"),
        ('"%v4f", mat2(x)', "neither a scalar nor a vector"),
        ('"%v5f", x', "needs a 2, 3 or 4"),
        ('"%s", n', "%s is not a conversion"),
        ('"%n", n', "%n is not a conversion"),
        ('"%*d", n, n', "%* is not a conversion"),
        ('"100%"', "% is not a conversion"),
        ('"%1000d", n', "limit of 999"),
    ],
)
def test_a_format_that_does_not_match_is_refused(call, says):
    write("a.comp", glsl(INPUTS, f"debugPrintfEXT({call});"))
    refused("run a.comp --buffer B=zeros", says=[f"a.comp:{BODY_LINE}", says])


def test_spare_arguments_are_ignored_with_a_warning():
    write("a.comp", glsl(EXTENSION, 'debugPrintfEXT("%d", 1, 2);'))
    done = heddle("run a.comp")
    assert done.stdout.startswith("1\n") and "uses only 1 of its 2 arguments" in done.stderr


def test_overflow_is_counted_and_each_submit_starts_afresh():
    source = glsl(EXTENSION, 'debugPrintfEXT("%u", i);', 50)
    pipeline = "PIPELINE compute p\nATTACH s\nEND\nRUN p 2 1 1\nRUN p 2 1 1\n"
    write("a.amber", f"#!amber\nSHADER compute s GLSL\n{source}END\n{pipeline}")
    done = report("run a.amber --printf-bytes 120")
    assert [entry["message"] for entry in done["printf"]] == [str(i) for i in range(10)] * 2
    assert done["printf_dropped"] == 180
    warning = heddle("run a.amber", env={"HEDDLE_PRINTF_BYTES": "120"}).stderr
    assert "buffer of 120 bytes was full, so 90 more messages were lost" in warning
    refused("run a.amber --printf-bytes 8", says="from 64")


def test_messages_outlive_a_hang():
    write("a.comp", glsl(INPUTS, 'debugPrintfEXT("before"); while (n == 0) atomicAdd(n, 0);'))
    assert messages("run a.comp --buffer B=zeros", status=WRONG_RESULT) == ["before"]


def test_assembly_and_binaries_keep_their_messages():
    body = 'const int table[] = {5, 6, 7}; debugPrintfEXT("<%d>", table[i]);'
    write("a.comp", glsl(EXTENSION, body, 3))
    heddle("compile a.comp -o a.hasm")
    heddle("asm a.hasm -o a.hbin")
    assert messages("run a.hasm") == messages("run a.hbin") == ["<5>", "<6>", "<7>"]


def test_a_format_may_look_like_the_name_of_an_included_file():
    write("b.glsl", "void nothing() {}\n")
    include = '#extension GL_GOOGLE_include_directive : require\n#include "b.glsl"'
    names = ["1", "./1", "stdin"]
    calls = "".join(f'debugPrintfEXT("{name}");' for name in names)
    write("a.comp", glsl(f"{EXTENSION}\n{include}", f"nothing(); {calls}"))
    assert messages("run a.comp") == names


def test_a_call_that_is_compiled_out_costs_nothing():
    declarations = f"{INPUTS}\nlayout(constant_id = 0) const bool verbose = false;"
    code = []
    for call in ('if (verbose) debugPrintfEXT("%u", n);', ""):
        write("a.comp", glsl(declarations, f"{call} n += i;"))
        code.append(re.sub(r";.*", "", heddle("compile a.comp --emit asm").stdout))
    assert code[0] == code[1]
