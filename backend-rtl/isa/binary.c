/* binary.c: a little-endian file of a header, the code, origins, slots, constant data,
 * interface and file names, and a checksum of all that. */
#include "backend-rtl/isa/binary.h"

#include <stdlib.h>
#include <string.h>

#include "backend-rtl/isa/program.h"
#include "heddle/config.h"

/* As in PNG, the first byte is not text, and the last two reveal a change of line endings. */
#define MAGIC "\x89HEDL1\r\n"
#define MAGIC_NAME_BYTES 5

struct header {
    char magic[8];
    uint64_t isa_hash;
    uint32_t interface_bytes, file_bytes;
    uint32_t workgroup_size[3], vector_registers;
    uint16_t scalar_registers, missing_lanes; /* 32 less the subgroup size */
    uint32_t shared_bytes, scratch_bytes, push_constant_bytes, spilled_values;
    uint32_t instruction_count, slot_count, constant_data_bytes;
};

_Static_assert(sizeof(struct header) == 72 && sizeof(struct heddle_slot) == 80 &&
                   __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "the file's layout is that of these structs");

#define COPY_SHAPE(to, from)                                                                       \
    do {                                                                                           \
        memcpy((to)->workgroup_size, (from)->workgroup_size, sizeof(to)->workgroup_size);          \
        (to)->vector_registers = (from)->vector_registers;                                         \
        (to)->scalar_registers = (from)->scalar_registers;                                         \
        (to)->shared_bytes = (from)->shared_bytes;                                                 \
        (to)->scratch_bytes = (from)->scratch_bytes;                                               \
        (to)->push_constant_bytes = (from)->push_constant_bytes;                                   \
        (to)->spilled_values = (from)->spilled_values;                                             \
    } while (0)

/* FNV-1a, since the compiler links no library that has a checksum. */
static uint64_t checksum(const uint8_t *bytes, size_t size)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3;
    return hash;
}

/* isa_program_create lays the arrays out end to end, in the file's order. */
static uint64_t array_bytes(const struct header *header)
{
    return header->instruction_count * (sizeof(uint64_t) + sizeof(uint32_t)) +
           header->slot_count * sizeof(struct heddle_slot) + header->constant_data_bytes;
}

static uint64_t body_bytes(const struct header *header)
{
    return array_bytes(header) + header->interface_bytes + header->file_bytes;
}

static uint8_t *append(uint8_t *cursor, const void *bytes, size_t size)
{
    return size ? mempcpy(cursor, bytes, size) : cursor;
}

void *isa_binary_save(const struct heddle_program *program, size_t *size)
{
    struct header header = {
        .magic = MAGIC,
        .isa_hash = program->isa_hash,
        .interface_bytes = program->interface ? strlen(program->interface) : 0,
        .file_bytes = program->files ? strlen(program->files) : 0,
        .missing_lanes = HEDDLE_MAX_SUBGROUP_SIZE - program->subgroup_size,
        .instruction_count = program->instruction_count,
        .slot_count = program->slot_count,
        .constant_data_bytes = program->constant_data_bytes,
    };
    COPY_SHAPE(&header, program);
    *size = sizeof header + body_bytes(&header) + sizeof(uint64_t);
    uint8_t *file = malloc(*size);
    if (!file)
        return NULL;

    uint8_t *cursor = append(file, &header, sizeof header);
    cursor = append(cursor, program->code, header.instruction_count * sizeof(uint64_t));
    cursor = append(cursor, program->origins, header.instruction_count * sizeof(uint32_t));
    cursor = append(cursor, program->slots, header.slot_count * sizeof(struct heddle_slot));
    cursor = append(cursor, program->constant_data, header.constant_data_bytes);
    cursor = append(cursor, program->interface, header.interface_bytes);
    cursor = append(cursor, program->files, header.file_bytes);
    uint64_t sum = checksum(file, cursor - file);
    append(cursor, &sum, sizeof sum);
    return file;
}

bool isa_is_binary(const void *bytes, size_t size)
{
    return size >= MAGIC_NAME_BYTES && !memcmp(bytes, MAGIC, MAGIC_NAME_BYTES);
}

static bool read_header(const uint8_t *file, size_t size, struct header *header,
                        struct isa_error *error)
{
    uint64_t sum;
    if (!isa_is_binary(file, size))
        return isa_fail(error, "not a Heddle binary");
    if (size < sizeof *header + sizeof sum)
        return isa_fail(error, "the binary is truncated");
    memcpy(header, file, sizeof *header);
    memcpy(&sum, file + size - sizeof sum, sizeof sum);

    uint64_t body = size - sizeof *header - sizeof sum;
    if (memcmp(header->magic, MAGIC, sizeof header->magic) != 0)
        return isa_fail(error, "the binary is damaged, or from another version of Heddle");
    if (body_bytes(header) != body)
        return isa_fail(error, "the binary is truncated or damaged: its size is wrong");
    if (sum != checksum(file, size - sizeof sum))
        return isa_fail(error, "the binary is damaged: its checksum is wrong");
    if (header->isa_hash != ISA_HASH)
        return isa_fail(error, "the binary is for instruction set %016llx, not %016llx: %s",
                        (unsigned long long)header->isa_hash, ISA_HASH, "compile it again");
    return true;
}

struct heddle_program *isa_binary_load(const void *bytes, size_t size, struct isa_error *error)
{
    struct header header = { 0 };
    error->line = 0;
    if (!read_header(bytes, size, &header, error))
        return NULL;
    const char *arrays = (const char *)bytes + sizeof header;
    const char *text = arrays + array_bytes(&header);
    struct heddle_program *program = isa_program_with_texts(
        header.instruction_count, header.slot_count, header.constant_data_bytes,
        (struct isa_texts){ text, text + header.interface_bytes, header.interface_bytes,
                            header.file_bytes });
    if (!program) {
        isa_fail(error, "out of memory");
        return NULL;
    }
    COPY_SHAPE(program, &header);
    program->subgroup_size = HEDDLE_MAX_SUBGROUP_SIZE - header.missing_lanes;
    memcpy(program->code, arrays, array_bytes(&header));
    if (!isa_program_validate(program, error)) {
        free(program);
        return NULL;
    }
    return program;
}
