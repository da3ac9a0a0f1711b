/* The library shaders' push constants, for both C and GLSL. */
#define LIBRARY_GROUP_SIZE 64

/* Binding 0 is the source and binding 1 the target. Offsets are in bytes, at any alignment. */
struct library_copy {
    uint32_t source_offset, target_offset, bytes;
};

/* Sets the words of binding 0 from `first` up to `end`. */
struct library_fill {
    uint32_t first, end, value;
};

/* Turns the queries in binding 0 into Vulkan's query results in binding 1. */
struct library_copy_queries {
    uint32_t source_word, target_word, count;
    uint32_t query_words, results;
    uint32_t stride_words, result_words, with_availability, partial;
};

/* Turns the BGRA or RGB565 texels of binding 0 into a rectangle of RGB565 pixels in binding 1. A
 * pixel's place in the image is in fixed point. The image counts in texels, the screen in words. */
#define PRESENT_FRACTION_BITS 20
struct library_present {
    uint32_t image_pitch, first_u, first_v, step_u, step_v;
    uint32_t screen_pitch, first_word, width;
};

/* The items of an image transfer. A workgroup covers 2 ** log2_group_width columns of as many rows
 * as that leaves room for, and its z is the layer. */
struct library_box {
    uint32_t columns, rows, log2_group_width;
};

/* Where the rows of a box lie in a buffer, in bytes. */
struct library_rows {
    uint32_t offset, texel_bytes, row_pitch, layer_stride;
};

/* Constant 0 of copy_box: what a column is. */
#define LIBRARY_COPY_WORDS 0  /* a word, since every row starts and ends on one */
#define LIBRARY_COPY_BYTES 1  /* a word of the target, or a part of one */
#define LIBRARY_COPY_ASPECT 2 /* the depth or stencil of a texel, under the masks */

/* GLSL names a struct without the keyword. */
#ifdef VULKAN
#define TAG
#else
#define TAG struct
#endif

/* Binding 0 is the source and binding 1 the target. */
struct library_copy_box {
    TAG library_box box;
    TAG library_rows source, target;
    uint32_t row_bytes, source_mask, target_mask;
};

/* Repeats the pattern along the rows of binding 0, but for the kept bits of even and odd words.
 * Constant 0 says whether there are any. */
struct library_clear_image {
    TAG library_box box;
    TAG library_rows target;
    uint32_t pattern[4], kept_mask[2];
};

/* Constant 0 of blit: how it reads. Constant 1 says whether any bits of the target are kept. */
#define LIBRARY_BLIT_NEAREST 0   /* from the storage image at binding 0 */
#define LIBRARY_BLIT_LINEAR 1    /* from the 2D array at binding 2, with the sampler at binding 4 */
#define LIBRARY_BLIT_LINEAR_3D 2 /* from the 3D image at binding 3, likewise */

/* Binding 1 is the target. */
struct library_blit {
    TAG library_box box;
    uint32_t source_x, source_y, target_x, target_y;
    float source_start[3], source_step[3];
    uint32_t kept_mask[2];
};

/* Constant 0 of decode_blocks: the coding. Constants 1 and 2 are the words in a block and the bytes
 * in a decoded texel. */
#define LIBRARY_BC1_RGB 0
#define LIBRARY_BC1_RGBA 1
#define LIBRARY_BC2 2
#define LIBRARY_BC3 3
#define LIBRARY_BC4_UNORM 4
#define LIBRARY_BC4_SNORM 5
#define LIBRARY_BC5_UNORM 6
#define LIBRARY_BC5_SNORM 7
#define LIBRARY_BC6H_UFLOAT 8
#define LIBRARY_BC6H_SFLOAT 9
#define LIBRARY_BC7 10
#define LIBRARY_BLOCK_SIDE 4

/* Binding 0 has the blocks, which the box counts, and binding 1 gets their texels. */
struct library_decode_blocks {
    TAG library_box box;
    TAG library_rows source, target;
    uint32_t texel_rows;
};

/* Constant 0 of resolve is a VkResolveModeFlagBits: one of these, or else the greatest. But for an
 * average, it takes the bits of a texel whose shift and width are constants 1 and 2. */
#define LIBRARY_RESOLVE_AVERAGE 2
#define LIBRARY_RESOLVE_MIN 4

/* Binding 0 is the source and binding 1 the target. */
struct library_resolve {
    TAG library_box box;
    uint32_t source_x, source_y, target_x, target_y;
};

#undef TAG
