"""The execution modes of VK_KHR_shader_float_controls."""

import numpy as np
import pytest
from spirv import compute, run

DENORMAL, SIGN, INFINITY, NAN, ONE = 0x1234, 2**31, 0x7F800000, 0x7FC00000, 0x3F800000


def results(mode, operation, words):
    source = compute(
        f"%a = OpBitcast %float %x\n%b = {operation}\n%y = OpBitcast %uint %b",
        size=len(words),
        caps=f'''OpCapability {mode}
        OpExtension "SPV_KHR_float_controls"
        %glsl = OpExtInstImport "GLSL.std.450"''',
        head=f"OpExecutionMode %main {mode} 32",
    )
    return list(run(source, np.array(words, np.uint32)))


@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        ("OpFNegate %float %a", [SIGN, 0, SIGN | ONE]),
        ("OpExtInst %float %glsl FAbs %a", [0, 0, ONE]),
        ("OpFMul %float %a %f1", [0, SIGN, ONE]),
    ],
)
def test_denormals_are_flushed_on_request(operation, expected):
    assert results("DenormFlushToZero", operation, [DENORMAL, SIGN | DENORMAL, ONE]) == expected


@pytest.mark.parametrize(
    ("operation", "expected"),
    [("OpFAdd %float %a %f0", [0, INFINITY]), ("OpFMul %float %a %f0", [SIGN, NAN])],
)
def test_zeros_and_infinities_are_kept_on_request(operation, expected):
    assert results("SignedZeroInfNanPreserve", operation, [SIGN, INFINITY]) == expected
