"""The fixed parts of a random program. runner.c binds the buffers.

Lavapipe runs the same text with REFERENCE defined. It then gets the plain meaning of each subgroup
operation and descriptor array. Two of its faults are avoided too: AT keeps an address from being
uniform, and SECOND_EXIT keeps a lane that leaves a loop early from losing what it loaded there.
"""

INPUT_WORDS = 512
# Of the output, in words.
PARTS = {"totals": 64, "columns": 4 * 256, "results": 256 * 16, "packed": 8192}

HEAD = """\
#extension GL_EXT_control_flow_attributes : require
#ifndef REFERENCE
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#endif
layout(local_size_x = {0}, local_size_y = {1}, local_size_z = {2}) in;
const uint GROUP = {0}u * {1}u * {2}u;
struct Pair {{ uint a; uvec2 b; }};
struct Record {{ uint key; uint list[3]; Pair pair; }};
layout(push_constant) uniform Push {{ uint pushed[8]; }};
layout(binding = 0) readonly buffer Data {{ uint data[]; }};
layout(binding = 0) readonly buffer Records {{ Record records[]; }};
layout(binding = 1) uniform Constants {{ uvec4 constants[16]; }};
layout(binding = 2) buffer Results {{ uint results[][16]; }};
layout(binding = 3) buffer Totals {{ uint totals[16]; int signed_totals[2]; }};
#define lid gl_LocalInvocationIndex
#define gid (gl_WorkGroupID.x * GROUP + lid)
#ifdef REFERENCE
layout(binding = 6) buffer Columns {{ uint columns[]; }};
uint zero;
uint table(uint n, uint k) {{
    return data[n * 64u + (k & 63u) + zero] * uint(k < 40u + 4u * n);
}}
#define AT(k) ((k) + zero)
#define TABLE(n, k) table(n, k)
#define UNIFORM_TABLE(n, k) table(n, k)
#define LENGTH(n) (40u + 4u * (n))
#define COLUMN(n) columns[(n) * 256u + gid]
#define EITHER(ours, plain) plain
#define SECOND_EXIT if (zero != 0u) break; else
#else
layout(binding = 4) readonly buffer Table {{ uint words[]; }} tables[6];
layout(binding = 5) buffer Column {{ uint words[]; }} columns[4];
#define AT(k) (k)
uint nought = 0u; // glslang refuses a negative index if it is constant
#define TABLE(n, k) tables[nonuniformEXT(n)].words[(k) + nought]
#define UNIFORM_TABLE(n, k) tables[n].words[(k) + nought]
#define LENGTH(n) uint(tables[nonuniformEXT(n)].words.length())
#define COLUMN(n) columns[nonuniformEXT(n)].words[gid]
#define EITHER(ours, plain) ours
#define SECOND_EXIT
#define lane gl_SubgroupInvocationID
#endif
const uint PRIMES[8] = uint[](2u, 3u, 5u, 7u, 11u, 13u, 0x7fffffffu, 0xfffffffbu);
"""

# Goes before HEAD. `address` is that of the output's packed part, which is also at binding 7.
TYPES_HEAD = """\
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
layout(binding = 8) uniform Address { uint64_t address; };
"""

START = """\
#ifdef REFERENCE
zero = results[gid][15];
#endif
"""
