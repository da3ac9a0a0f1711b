/* A script is refused, or gives a job. The linker puts the functions below in the place of those
 * that would read a file or run another program. */
#include <spirv/unified1/spirv.h>
#include <string.h>

#include "cli/amber/amber.h"
#include "tests/fuzz/command.h"

struct bytes any_file(const char *path, struct place place) __asm__("__wrap_read_file");
struct bytes any_text(const char *path, struct place place) __asm__("__wrap_read_text_file")
    __attribute__((alias("__wrap_read_file")));
void build(struct shader *shader) __asm__("__wrap_shader_build");
void reflect(struct stage *stage) __asm__("__wrap_stage_reflect");

/* Each file holds its own name. */
struct bytes any_file(const char *path, struct place place)
{
    (void)place;
    return (struct bytes){ format("%s", path), strlen(path) };
}

/* Each shader is an empty module. */
void build(struct shader *shader)
{
    static const uint32_t header[] = { SpvMagicNumber, 0x10000, 0, 1, 0 };
    shader->code = (struct bytes){ duplicate(header, sizeof header), sizeof header };
}

void reflect(struct stage *stage)
{
    struct heddle_reflection *reflection = NEW(struct heddle_reflection);
    reflection->entry_point.stage = stage->shader->stage;
    stage->reflection = reflection;
}

static void load(struct bytes script)
{
    amber_load("a.amber", script, (struct source_options){ 0 });
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_parser(load, data, size);
    return 0;
}
