"""What the host and the core share in device memory. The C and RTL definitions come from here."""

# A field is (lowest bit, width) within a little-endian record of 128 bits, one bus transfer.
Layout = dict[str, tuple[int, int]]

# A descriptor set is an array of descriptors. One of all zeros is the null descriptor.
# Word 2 of a buffer's repeats its size, for the length of a run-time array. Only shader code reads
# it, so a driver may round `size_bytes` up to a whole word and leave the exact size there.
BUFFER_DESCRIPTOR: Layout = {"address": (0, 32), "size_bytes": (32, 32)}

# Word 2 of both kinds of image descriptor. The format is a position in formats.py.
IMAGE_EXTENT: Layout = {"width": (64, 13), "height": (77, 13), "format": (90, 6)}

# A line is 64 bytes. docs/textures.md tells how images lie in memory.
IMAGE_RECORDS: dict[str, Layout] = {
    # A buffer with a shape, for shader code to read. Row y of layer z is row z * layer_rows + y,
    # and a row takes last_row_line + 1 lines.
    "storage_image_descriptor": {
        **BUFFER_DESCRIPTOR,
        **IMAGE_EXTENT,
        "last_layer": (96, 8),
        "last_row_line": (104, 10),
        "layer_rows": (114, 14),
    },
    # The size is rounded up to a word.
    "storage_texel_buffer_descriptor": {
        **BUFFER_DESCRIPTOR,
        "format": IMAGE_EXTENT["format"],
        "texels": (96, 32),
    },
    # For the texture unit. `layers` counts the slices of a volume, and the cubes of a cube view.
    # The swizzle has three bits for each channel, red lowest. A uniform texel buffer is an image
    # texel_buffer_width wide, and keeps its number of texels in layer_lines.
    "image_descriptor": {
        "address_lines": (0, 25),
        "swizzle": (25, 12),
        "layer_lines": (40, 24),
        **IMAGE_EXTENT,
        "layers": (96, 9),
        "levels": (105, 4),
        "row_lines": (109, 11),
    },
    # Levels of detail have sampler_lod_bits of fraction, and the bias is signed. Bits 0 to 2 of
    # `compare` pass a reference that is less, equal or greater, as in a VkCompareOp.
    "sampler_descriptor": {
        "valid": (0, 1),
        "bias": (1, 10),
        "min_lod": (11, 10),
        "max_lod": (21, 10),
        "mipmap_linear": (31, 1),
        "mag_linear": (32, 1),
        "min_linear": (33, 1),
        "wrap_u": (34, 3),
        "wrap_v": (37, 3),
        "wrap_w": (40, 3),
        "border": (43, 2),
        "compare": (45, 3),
        "unnormalized": (48, 1),
    },
}

IMAGE_ENUMS: dict[str, list[str]] = {
    "swizzle": ["red", "green", "blue", "alpha", "zero", "one"],
    "wrap": ["repeat", "mirror", "clamp", "border", "mirror_clamp"],  # as VkSamplerAddressMode
    "border": ["transparent", "black", "white"],  # a VkBorderColor halved
}

# A primitive's edge record is three EDGEs and then a BOX. It covers pixel (x, y) of the framebuffer
# if the box holds it and every edge has a * (x - edge.x) + b * (y - edge.y) + c >= 0. So an edge of
# all zeros rejects nothing. The fields of an edge are signed.
EDGE: Layout = {"a": (0, 22), "b": (32, 22), "c": (64, 24), "x": (96, 16), "y": (112, 16)}
BOX: Layout = {"left": (0, 12), "top": (16, 12), "right": (32, 12), "bottom": (48, 12)}  # inclusive

# What a warp of fragments reads from the slot `quads`. x and y count quads from the tile's corner.
# Bit i of the coverage stands for the quad's pixel (i % 2, i / 2).
QUAD: Layout = {"coverage": (0, 4), "x": (4, 5), "y": (9, 5), "primitive": (16, 16)}

RASTER_RECORDS: dict[str, Layout] = {"edge": EDGE, "box": BOX, "quad": QUAD}

CONSTANTS: dict[str, int] = {
    "record_bytes": 16,  # of commands and descriptors, and their alignment
    "buffer_alignment": 64,  # of a descriptor's address, the scratch area and shared_bytes
    "code_alignment": 128,
    "descriptor_index_bits": 20,  # a binding holds fewer than 2 ** this descriptors
    "counter_bits": 48,
    "sampler_lod_bits": 6,
    "texel_buffer_width": 4096,
    "call_depth": 4,
    "tile_size": 64,  # a tile's greatest width and height
    "edge_record_bytes": 64,  # and their alignment
    "bin_words": 2048,  # at most
}

# A command's opcode is its position here, in bits 7:0. Each finishes, with its writes in memory,
# before the next starts. The core may read up to 256 bytes of commands before their turn.
COMMANDS: dict[str, Layout] = {
    "end": {},
    # Empties the caches, which see neither the host's writes nor those of commands. The start of a
    # submit empties the instruction cache too.
    "invalidate": {},
    # Points a slot at `count` descriptors.
    "bind": {"slot": (8, 7), "address": (32, 32), "count": (64, 20)},
    # Workgroup slot g runs on the warps from g * warps_per_group, warp w owns the registers from
    # w * vector_registers, and slot g owns the shared memory from g * shared_bytes. Shared memory
    # keeps its contents from one dispatch to the next. The first workgroup runs in core 0's slot 0.
    "program": {
        "last_warp_lanes": (8, 6),  # 1 to 32
        "address": (32, 32),
        "vector_registers": (64, 7),
        "warps_per_group": (72, 6),
        "resident_groups": (80, 6),
        "shared_bytes": (96, 20),
    },
    # Each lane gets 2 ** log2_words words. Word i of lane l of warp w is at
    # address + (((w << log2_words) + i) * 32 + l) * 4. Warps are numbered on from core to core.
    "scratch": {"address": (32, 32), "log2_words": (64, 5)},
    # Added to the workgroup ids of later dispatches. Zero after reset.
    "group_base": {"x": (32, 16), "y": (64, 16), "z": (96, 16)},
    # Both also empty the descriptor cache. A count of zero runs nothing.
    "dispatch": {"x": (32, 16), "y": (64, 16), "z": (96, 16)},
    "dispatch_indirect": {"address": (32, 32)},  # of three words; a multiple of 4
    # These write 64-bit values to an address that is a multiple of 8.
    "write": {"address": (32, 32), "value": (64, 64)},
    "timestamp": {"address": (32, 32)},  # core cycles since reset, of counter_bits bits
    "counters": {"address": (32, 32)},  # all of COUNTERS, in order
    # Only a core with graphics has the rest.
    # These three go on at another command, which is read once all earlier commands have finished,
    # so a shader may have written it. With `early` it may be read sooner, which hides the latency.
    "jump": {"early": (8, 1), "address": (32, 32)},
    "call": {"early": (8, 1), "address": (32, 32)},  # nests call_depth deep
    "return": {"early": (8, 1)},
    # Runs the program on the pixels that some primitives cover in one tile. The tile's corner is
    # the x and y of group_base, both even and below 4096; its sizes are from 1 to tile_size.
    # Bit i of word w of the bin selects primitive 32 * w + i, whose record is in the array `edges`.
    # The bin's address is a multiple of 16. Each warp is a workgroup whose id is group_base, and
    # all share the memory of slot 0. A warp gets up to 8 quads, quad q in lanes 4 * q to 4 * q + 3,
    # and starts after those that cover the same pixels for earlier primitives have ended.
    # It empties the descriptor cache, as a dispatch does.
    "raster": {
        "width": (8, 7),
        "height": (16, 7),
        "bin": (32, 32),
        "first_word": (64, 11),
        "word_count": (80, 12),
        "edges": (96, 32),
    },
}

# Counters run during dispatches and are never cleared: subtract two readings, modulo
# 2 ** counter_bits. They are sums over the cores: in every cycle of a dispatch, each core adds to
# exactly one of `issued_*` and `stall_*`.
COUNTERS: dict[str, str] = {
    "issued_scalar": "Scalar, branch and control instructions",
    "issued_vector": "Vector instructions",
    "issued_memory": "Memory, shuffle and special-function instructions",
    "stall_lanes": "A vector instruction was ready, but the lanes were busy",
    "stall_queue": "A memory instruction was ready, but its queue was full",
    "stall_replay": "An instruction was fetched and had to be fetched again",
    "stall_fetch": "A warp was waiting for the instruction cache",
    "stall_pipeline": "A warp was between two instructions, or waiting for a vector result",
    "stall_memory": "Every warp was waiting for the memory pipeline or at a barrier",
    "stall_idle": "No warp could run: launch, barrier release or the last writes",
    "active_lanes": "Active lanes, summed over vector instructions",
    "memory_steps": "Steps through the memory pipeline",
    "out_of_bounds": "Steps in which a lane reached outside its buffer or descriptor array",
    "cache_misses": "Lines fetched into the data cache",
    "descriptor_misses": "Descriptors fetched",
    "bus_reads": "Transfers of 16 bytes from memory",
    "bus_writes": "Transfers of up to 16 bytes to memory",
    "quads": "Quads that the rasterizer put in warps",
    "order_stalls": "Cycles in which a quad waited for an earlier one on the same pixel",
    "texel_misses": "Lines fetched into the texel cache",
    "cache_lookups": "Steps of loads and atomics that looked in the data cache",
    "descriptor_lookups": "Steps that looked up a buffer's descriptor",
    "texel_lookups": "Footprints of up to four texels that were looked up in the texel cache",
    "bank_conflicts": "Extra steps of shared loads and stores whose lanes met in a bank",
}
