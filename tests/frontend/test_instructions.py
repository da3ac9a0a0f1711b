"""Instructions that glslang rarely or never writes."""

import numpy as np
import pytest
from spirv import compute, ir_of, lines_with, module, reflection_of, run

X = np.arange(32, dtype=np.uint32) * 5 + 1
LANE = np.arange(32)
TYPES = """%uvec4 = OpTypeVector %uint 4
    %Pair = OpTypeStruct %uint %uvec3
    %Twin = OpTypeStruct %uint %uvec3
    %Many = OpTypeArray %Pair %u20
    %pair_pointer = OpTypePointer Function %Pair
    %tens = OpConstantComposite %uvec3 %u10 %u20 %u30
    %pair = OpConstantComposite %Pair %u7 %tens
    %none = OpConstantNull %Many
    %unknown = OpUndef %uvec3"""
EXTENSIONS = """OpCapability SubgroupBallotKHR
    OpCapability SubgroupVoteKHR
    OpCapability GroupNonUniformRotateKHR
    OpCapability ExpectAssumeKHR
    OpExtension "SPV_KHR_shader_ballot"
    OpExtension "SPV_KHR_subgroup_vote"
    OpExtension "SPV_KHR_subgroup_rotate"
    OpExtension "SPV_KHR_expect_assume" """

# %k is the invocation's index modulo 3, and %odd says whether %x is.
CASES = {
    "dynamic vector": (
        """%v = OpVectorInsertDynamic %uvec3 %tens %x %k
        %last = OpCompositeExtract %uint %v 2
        %old = OpVectorExtractDynamic %uint %tens %k
        %y = OpIAdd %uint %last %old""",
        np.where(LANE % 3 == 2, X, 30) + (LANE % 3 + 1) * 10,
    ),
    "shuffle with holes": (
        """%some = OpCompositeInsert %uvec3 %x %unknown 1
        %v = OpVectorShuffle %uvec4 %tens %some 0xffffffff 4 2 0
        %y = OpCompositeExtract %uint %v 1""",
        X,
    ),
    "copies": (
        """%changed = OpCompositeInsert %Pair %x %pair 1 2
        OpStore %first %changed
        OpCopyMemory %second %first Aligned 4 Volatile
        OpStore %first %pair
        %loaded = OpLoad %Pair %second
        %twin = OpCopyLogical %Twin %loaded
        %y = OpCompositeExtract %uint %twin 1 2""",
        X,
    ),
    "select of large values": (
        """%one = OpCompositeInsert %Many %pair %none 19
        %two = OpCompositeInsert %Many %x %one 19 1 0
        %picked = OpSelect %Many %odd %one %two
        %y = OpCompositeExtract %uint %picked 19 1 0""",
        np.where(X % 2, 10, X),
    ),
    "atomics": (
        """OpAtomicStore %mine %u1 %u68 %i
        %a = OpAtomicIIncrement %uint %mine %u1 %u0
        %b = OpAtomicISub %uint %mine %u1 %u72 %x
        %c = OpAtomicIDecrement %uint %mine %u1 %u0
        %d = OpAtomicLoad %uint %mine %u1 %u66
        %y = OpIMul %uint %b %d""",
        (LANE + 1) * (LANE - X) % 2**32,
    ),
    "rotate": ("%y = OpGroupNonUniformRotateKHR %uint %u3 %x %u5", np.roll(X, -5)),
    "rotate in clusters": (
        "%y = OpGroupNonUniformRotateKHR %uint %u3 %x %u1 %u4",
        np.roll(X.reshape(8, 4), -1, 1).ravel(),
    ),
    "ballot before 1.3": (
        """%ballot = OpSubgroupBallotKHR %uvec4 %odd
        %bits = OpCompositeExtract %uint %ballot 0
        %ninth = OpSubgroupReadInvocationKHR %uint %x %u9
        %front = OpSubgroupFirstInvocationKHR %uint %x
        %sum = OpIAdd %uint %ninth %front
        %y = OpIAdd %uint %bits %sum""",
        0x55555555 + X[9] + X[0],
    ),
    "votes before 1.3": (
        """%any = OpSubgroupAnyKHR %bool %odd
        %all = OpSubgroupAllKHR %bool %odd
        %same = OpSubgroupAllEqualKHR %bool %odd
        %agree = OpLogicalEqual %bool %all %same
        %right = OpLogicalAnd %bool %any %agree
        %y = OpSelect %uint %right %u1 %u0""",
        1,
    ),
    "hints": ("OpAssumeTrueKHR %true\n%y = OpExpectKHR %uint %x %u1", X),
}


@pytest.mark.parametrize("name", CASES)
def test_result(name):
    body, expected = CASES[name]
    start = """%k = OpUMod %uint %i %u3
        %bit = OpBitwiseAnd %uint %x %u1
        %odd = OpIEqual %bool %bit %u1\n"""
    local = (
        "%first = OpVariable %pair_pointer Function\n%second = OpVariable %pair_pointer Function"
    )
    source = compute(start + body, size=32, types=TYPES, local=local, caps=EXTENSIONS)
    assert (run(source, X, "--target-env spv1.4 --no-validate") == expected).all()


def test_operations_on_specialization_constants():
    source = compute(
        "%y = OpCopyObject %uint %result",
        notes="OpDecorate %n SpecId 0\nOpDecorate %scale SpecId 1",
        types="""%n = OpSpecConstant %uint 1
        %scale = OpSpecConstant %float 0.1
        %v = OpSpecConstantComposite %uvec3 %n %u2 %u3
        %w = OpSpecConstantOp %uvec3 VectorShuffle %v %v 2 3 1
        %square = OpSpecConstantOp %uvec3 IMul %w %w
        %middle = OpSpecConstantOp %uint CompositeExtract %square 1
        %third = OpSpecConstantOp %uint SDiv %middle %u3
        %rounded = OpSpecConstantOp %float QuantizeToF16 %scale
        %large = OpSpecConstantOp %bool UGreaterThan %n %u5
        %result = OpSpecConstantOp %uint Select %large %third %u99""",
    )
    assert run(source, [0]) == [99] and run(source, [0], "--spec 0=10") == [33]
    constants = reflection_of(source, flags="--spec 1=2.5")["spec_constants"]
    assert [(c["default"], c["value"]) for c in constants] == [(1, 1), (0.100000001, 2.5)]


def test_decoration_groups():
    source = compute(
        """%p = OpAccessChain %word_pointer %other %u1
        %y = OpLoad %uint %p""",
        notes="""OpDecorate %place DescriptorSet 2
        OpDecorate %place Binding 5
        %place = OpDecorationGroup
        OpDecorate %far Offset 8
        %far = OpDecorationGroup
        OpGroupDecorate %place %other
        OpGroupMemberDecorate %far %Other 1
        OpMemberDecorate %Other 0 Offset 0
        OpDecorate %Other Block""",
        types="""%Other = OpTypeStruct %uint %uint
        %other_pointer = OpTypePointer StorageBuffer %Other
        %other = OpVariable %other_pointer StorageBuffer""",
    )
    assert run(source, [0], **{"2.5": X[:3]}) == [X[2]]


def test_sampled_image_passed_by_value():
    source = module(
        "Vertex",
        """%all = OpLoad %Images %images
        %image = OpCompositeExtract %Image %all 3
        %filtering = OpLoad %Sampler %sampler
        %both = OpSampledImage %Both %image %filtering
        %call = OpFunctionCall %void %look %both""",
        interface="%colour",
        notes="""OpName %images "images"
        OpName %sampler "sampler"
        OpDecorate %colour Location 0
        OpDecorate %images Binding 0
        OpDecorate %sampler Binding 1""",
        types="""%Image = OpTypeImage %float 3D 0 0 0 1 Unknown
        %Images = OpTypeArray %Image %u4
        %Sampler = OpTypeSampler
        %Both = OpTypeSampledImage %Image
        %looking = OpTypeFunction %void %Both
        %origin = OpConstantNull %vec4
        %images_pointer = OpTypePointer UniformConstant %Images
        %sampler_pointer = OpTypePointer UniformConstant %Sampler
        %colour_pointer = OpTypePointer Output %vec4
        %images = OpVariable %images_pointer UniformConstant
        %sampler = OpVariable %sampler_pointer UniformConstant
        %colour = OpVariable %colour_pointer Output""",
        after="""%look = OpFunction %void None %looking
        %given = OpFunctionParameter %Both
        %start = OpLabel
        %texel = OpImageSampleExplicitLod %vec4 %given %origin Lod %f0
        OpStore %colour %texel
        OpReturn
        OpFunctionEnd""",
    )
    assert lines_with("resource_index", ir_of(source, flags="--no-validate")) == [
        "%0 = resource_index 3 var=@images",
        "%1 = resource_index 0 var=@sampler",
    ]


def test_unused_undef_may_have_a_type_without_values():
    body = "%array = OpUndef %words\n%block = OpUndef %Data\n%y = OpIAdd %uint %x %u1"
    assert run(compute(body), [1]) == [2]
