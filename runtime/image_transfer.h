/* What copies, clears and blits of images share. */
#ifndef HEDDLE_RUNTIME_IMAGE_TRANSFER_H
#define HEDDLE_RUNTIME_IMAGE_TRANSFER_H

#include "runtime/image.h"
#include "runtime/library.h"

struct library_box box_of(uint32_t columns, uint32_t rows);
/* Dispatches over a box, given what record_library_state returned. */
void record_box_dispatch(struct command_buffer *commands, uint32_t resident_groups,
                         struct library_box box, uint32_t layers);
/* The same for items that each cost far more than starting an invocation. */
void record_slow_box_dispatch(struct command_buffer *commands, uint32_t resident_groups,
                              struct library_box box, uint32_t layers);

/* The rows of the texels, which need not be aligned, within the buffer that `descriptor` gets. */
struct library_rows rows_of(const struct texels *texels, struct device_record *descriptor);

/* The bits that these aspects take in the even and odd words of a row; none for a colour format. */
void aspect_masks(enum format format, VkImageAspectFlags aspects, uint32_t masks[2]);

/* Moves a texel's bits unchanged. */
enum format raw_format(enum format format);

/* As many texels as the target has. Either format may be that of one aspect. */
void record_texel_copy(struct command_buffer *commands, struct texels source, struct texels target);

#endif
