"""Uses of images of kinds that have broken other SPIR-V consumers, run for their results."""

import pytest
from command import glsl, heddle, write
from spirv import compute, glslang

LANES = range(32)


def run_script(shader, resources, bindings, expectations):
    language = "SPIRV-ASM" if "OpEntryPoint" in shader else "GLSL"
    write(
        "a.amber",
        f"""#!amber\nSHADER compute shader {language}\n{shader}\nEND\n{resources}
        PIPELINE compute pipeline
          ATTACH shader
          BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
          {bindings}
        END
        RUN pipeline 1 1 1\n{expectations}\n""",
    )
    for flags in "", "--no-optimize":
        heddle(f"run a.amber --target-env spv1.3 --validate-ir {flags}")


def four_images(body, marked, sampled, kind, expected):
    """Image n holds 100 n, and lane i picks %image = i % 4. The sampler is at binding 2."""
    shader = compute(
        f"""%index = OpBitwiseAnd %uint %x %u3
        %pointer = OpAccessChain %image_pointer %images %index
        %image = OpLoad %Image %pointer
        {body}""",
        size=32,
        caps="""OpCapability ShaderNonUniform
            OpCapability SampledImageArrayNonUniformIndexing
            OpCapability StorageImageArrayNonUniformIndexing
            OpExtension "SPV_EXT_descriptor_indexing" """,
        notes=f"""OpDecorate %{marked} NonUniform
            OpDecorate %images DescriptorSet 0
            OpDecorate %images Binding 1
            OpDecorate %sampler DescriptorSet 0
            OpDecorate %sampler Binding 2""",
        types=f"""%Image = OpTypeImage %uint 2D 0 0 0 {"1 Unknown" if sampled else "2 R32ui"}
            %Images = OpTypeArray %Image %u4
            %Sampler = OpTypeSampler
            {"%Both = OpTypeSampledImage %Image" if sampled else ""}
            %uvec2 = OpTypeVector %uint 2
            %uvec4 = OpTypeVector %uint 4
            %vec2 = OpTypeVector %float 2
            %corner = OpConstantNull %vec2
            %image_pointer = OpTypePointer UniformConstant %Image
            %images_pointer = OpTypePointer UniformConstant %Images
            %sampler_pointer = OpTypePointer UniformConstant %Sampler
            %texel_pointer = OpTypePointer Image %uint
            %images = OpVariable %images_pointer UniformConstant
            %sampler = OpVariable %sampler_pointer UniformConstant""",
    )
    images = "".join(
        f"IMAGE image{n} FORMAT R32_UINT DIM_2D WIDTH 32 HEIGHT 1 FILL {100 * n}\n"
        for n in range(4)
    )
    run_script(
        shader,
        f"BUFFER data DATA_TYPE uint32 SIZE 32 SERIES_FROM 0 INC_BY 1\n{images}SAMPLER nearest",
        f"""BIND BUFFER_ARRAY image0 image1 image2 image3 AS {kind} DESCRIPTOR_SET 0 BINDING 1
        BIND SAMPLER nearest DESCRIPTOR_SET 0 BINDING 2""",
        f"EXPECT data IDX 0 EQ {' '.join(map(str, expected))}",
    )


@pytest.mark.parametrize("marked", ["both", "image", "pointer", "index", "x"])
def test_each_lane_samples_its_own_image_wherever_the_mark_is(marked):
    body = """%filtering = OpLoad %Sampler %sampler
        %both = OpSampledImage %Both %image %filtering
        %texel = OpImageSampleExplicitLod %uvec4 %both %corner Lod %f0
        %y = OpCompositeExtract %uint %texel 0"""
    four_images(body, marked, True, "sampled_image", [i % 4 * 100 for i in LANES])


@pytest.mark.parametrize("marked", ["texel", "image", "index"])
def test_each_lane_adds_to_its_own_image_wherever_the_mark_is(marked):
    body = """%at = OpCompositeConstruct %uvec2 %i %u0
        %texel = OpImageTexelPointer %texel_pointer %pointer %at %u0
        %before = OpAtomicIAdd %uint %texel %u1 %u0 %u1000
        %read = OpImageRead %uvec4 %image %at
        %after = OpCompositeExtract %uint %read 0
        %y = OpIAdd %uint %before %after"""
    four_images(body, marked, False, "storage_image", [i % 4 * 200 + 1000 for i in LANES])


def test_buffer_read_sees_an_image_write_to_the_same_memory():
    declarations = """layout(binding = 0) coherent buffer Data { uint data[]; };
        layout(binding = 1, r32ui) coherent uniform uimageBuffer view;"""
    body = """uint old = data[1 - i]; barrier();
        imageStore(view, int(i), uvec4(old + 10)); memoryBarrier(); barrier();
        imageStore(view, int(2 + i), uvec4(data[1 - i]));"""
    for source in declarations, declarations.replace("coherent", ""):
        run_script(
            glsl(source, body, 2),
            "BUFFER data DATA_TYPE R32_UINT DATA 1 2 0 0 END",
            "BIND BUFFER data AS storage_texel_buffer DESCRIPTOR_SET 0 BINDING 1",
            "EXPECT data IDX 0 EQ 12 11 11 12",
        )


@pytest.mark.parametrize("flag", ["-g", "-gVS"])
def test_debug_information_leaves_the_result_alone(flag):
    declarations = (
        "layout(binding = 0) buffer Data { uint data[]; }; uint f(uint x) { return x * x; }"
    )
    glslang(glsl(declarations, "data[i] = f(data[i]);", 2), "comp", flag)
    line = "run b.spv --no-validate --buffer 0.0=3,5 --print 0.0"
    assert "9 25" in heddle(line).stdout
