#include "runtime/prints.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "ir/arith.h"
#include "ir/notes.h"
#include "ir/widths/evaluate.h"
#include "runtime/debugger.h"
#include "runtime/mailbox.h"
#include "runtime/places.h"

static_assert(HEDDLE_DEBUG_SET == IR_DEBUG_SET, "one set");

/* The range holds the buffer's descriptor, and then the buffer. */
enum {
    BUFFER_OFFSET = DEVICE_BUFFER_ALIGNMENT,
    DEFAULT_BYTES = 1 << 20,
    DEFAULT_MEMORY_SHARE = 16
};

static bool is_print_buffer(const struct heddle_slot *slot)
{
    return slot->set == IR_DEBUG_SET && slot->binding == IR_DEBUG_BINDING_PRINTS;
}

static uint32_t record_bytes(const struct gpu *gpu)
{
    uint32_t chosen = gpu->physical->debugging.printf_bytes;
    return chosen ? chosen & -sizeof(uint32_t)
                  : MIN(DEFAULT_BYTES, gpu->device->config.memory_bytes / DEFAULT_MEMORY_SHARE);
}

/* Under the debugger's mutex. */
static bool create_buffer(struct gpu *gpu, struct heap_range *range)
{
    uint32_t bytes = sizeof(struct ir_print_buffer) + record_bytes(gpu);
    if (!gpu_allocate(gpu, range, BUFFER_OFFSET + bytes))
        return false;
    memset(gpu_pointer(gpu, range->address + BUFFER_OFFSET), 0, bytes);
    *(struct device_record *)gpu_pointer(gpu, range->address) =
        buffer_descriptor(range->address + BUFFER_OFFSET, bytes);
    return true;
}

VkResult prints_prepare(struct gpu *gpu, const struct pipeline *pipeline)
{
    bool prints = false;
    for (uint32_t i = 0; i < pipeline->slot_count; i++)
        prints |= is_print_buffer(&pipeline->slots[i]);
    if (!prints)
        return VK_SUCCESS;

    const struct device_record *notes = gpu_pointer(gpu, pipeline->constant_descriptor);
    if (pipeline->program->constant_data_bytes)
        *(uint32_t *)gpu_pointer(gpu, buffer_descriptor_get_address(*notes) +
                                          IR_NOTE_PROGRAM_OFFSET) = pipeline->range.address;
    struct debugger *debugger = gpu->debugger;
    pthread_mutex_lock(&debugger->mutex);
    bool ready = debugger->prints.address || create_buffer(gpu, &debugger->prints);
    pthread_mutex_unlock(&debugger->mutex);
    return ready ? VK_SUCCESS
                 : report_error(gpu->physical, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                                "the device has no room for printf's buffer of %u bytes",
                                record_bytes(gpu));
}

struct device_record bind_debug_buffer(const struct gpu *gpu, uint32_t index,
                                       const struct heddle_slot *slot)
{
    return is_print_buffer(slot) ? command_bind(index, gpu->debugger->prints.address, 1)
                                 : command_bind(index, 0, 0);
}

static void print_value(FILE *out, const struct ir_format_piece *piece, const uint32_t *words)
{
    char specifier[32];
    bool is_float = ir_conversion_is_float(piece->conversion);
    snprintf(specifier, sizeof specifier, "%.*s%s%c", piece->option_bytes, piece->specifier,
             piece->is_long && !is_float ? "ll" : "", piece->conversion);
    unsigned long long wide = piece->is_long ? words[0] | (uint64_t)words[1] << 32 : 0;
    if (is_float)
        fprintf(out, specifier, piece->is_long ? ir_float_value(wide, 64) : arith_as_float(*words));
    else if (piece->is_long)
        fprintf(out, specifier, wide);
    else
        fprintf(out, specifier, *words);
}

/* Returns the word after its arguments, or NULL if they or the format are bad, as they may be in
 * machine code. */
static const uint32_t *print_message(FILE *out, const char *format, const uint32_t *words,
                                     const uint32_t *end)
{
    while (*format) {
        struct ir_format_piece piece = ir_next_format_piece(&format);
        if (piece.fault || piece.components << piece.is_long > end - words)
            return NULL;
        fprintf(out, "%.*s%s", piece.text_bytes, piece.text, piece.conversion == '%' ? "%" : "");
        for (uint32_t i = 0; i < piece.components; i++) {
            fputs(i ? ", " : "", out);
            print_value(out, &piece, words);
            words += 1 + piece.is_long;
        }
    }
    return words;
}

/* Returns the next record, or NULL if this is none: a stopped shader may have left it unwritten. */
static const uint32_t *post_record(struct gpu *gpu, const uint32_t *record, const uint32_t *end)
{
    const struct pipeline *pipeline =
        end - record >= IR_PRINT_RECORD_WORDS ? pipeline_at(gpu, record[0]) : NULL;
    const struct ir_note *note =
        pipeline ? ir_find_note(pipeline->program->constant_data,
                                pipeline->program->constant_data_bytes, record[1])
                 : NULL;
    char *text = NULL;
    size_t bytes;
    FILE *out = note ? open_memstream(&text, &bytes) : NULL;
    if (!out) {
        if (note)
            gpu->debugger->lost_reports = true;
        return NULL;
    }
    const uint32_t *next = print_message(out, note->text, record + IR_PRINT_RECORD_WORDS, end);
    if (fclose(out)) {
        gpu->debugger->lost_reports = true;
    } else if (next) {
        struct heddle_place place;
        describe_origin(pipeline, note->loc, &place);
        bytes -= bytes && text[bytes - 1] == '\n';
        mailbox_post(gpu, (struct heddle_report){ HEDDLE_REPORT_PRINTF, .place = &place }, "%.*s",
                     (int)bytes, text);
    }
    free(text);
    return next;
}

void prints_collect(struct gpu *gpu)
{
    pthread_mutex_lock(&gpu->debugger->mutex);
    uint32_t address = gpu->debugger->prints.address;
    pthread_mutex_unlock(&gpu->debugger->mutex);
    struct ir_print_buffer *buffer = address ? gpu_pointer(gpu, address + BUFFER_OFFSET) : NULL;
    if (!buffer || !buffer->claimed)
        return;

    /* The application's locale may have a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), previous = uselocale(plain);
    size_t words = MIN(buffer->claimed, record_bytes(gpu) / sizeof(uint32_t));
    for (const uint32_t *record = buffer->records; record;)
        record = post_record(gpu, record, buffer->records + words);
    uselocale(previous);
    if (plain)
        freelocale(plain);

    if (buffer->dropped)
        mailbox_post(
            gpu, (struct heddle_report){ HEDDLE_REPORT_PRINTF_DROPPED, .count = buffer->dropped },
            "printf's buffer of %u bytes was full, so %u more message%s lost: print less, "
            "or raise --printf-bytes or HEDDLE_PRINTF_BYTES",
            record_bytes(gpu), buffer->dropped, buffer->dropped == 1 ? " was" : "s were");
    memset(buffer, 0, sizeof *buffer + words * sizeof(uint32_t));
}
