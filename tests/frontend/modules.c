#include "tests/frontend/modules.h"

#include <err.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "heddle/config_file.h"

struct module module_read(const char *path)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status))
        err(1, "%s", path);
    struct module module = { malloc(status.st_size), status.st_size };
    if (!module.words || fread(module.words, module.size, 1, file) != 1)
        err(1, "%s", path);
    fclose(file);
    return module;
}

static uint32_t below(unsigned short seed[3], size_t limit)
{
    return nrand48(seed) % limit;
}

/* Most changes keep the instructions' lengths, so that the damage reaches past the first checks. */
void module_mutate(struct module module, unsigned short seed[3])
{
    static const uint32_t extremes[] = { 0, 1, 2, 65, 0xffff, 0x7fffffff, 0x80000000, 0xffffffff };
    uint32_t *words = module.words, count = module.size / 4;
    uint32_t at = HEADER_WORDS + below(seed, count - HEADER_WORDS);
    uint32_t other = HEADER_WORDS + below(seed, count - HEADER_WORDS);
    uint32_t nearby = at > 40 ? at - below(seed, 40) : other;
    switch (below(seed, 8)) {
    case 0: words[at] ^= 1U << below(seed, 32); break;
    case 1: words[at] = extremes[below(seed, sizeof extremes / sizeof *extremes)]; break;
    case 2: words[at] = (words[at] & ~SpvOpCodeMask) | (words[other] & SpvOpCodeMask); break;
    case 3:
    case 4: words[at] = (words[at] & ~SpvOpCodeMask) | (words[nearby] & SpvOpCodeMask); break;
    case 5: words[at] = (words[at] & ~SpvOpCodeMask) | below(seed, 400); break;
    default: words[at] += below(seed, 7) - 3;
    }
}

static void record(void *user, const struct heddle_message *message)
{
    struct messages *messages = user;
    messages->warnings += message->level == HEDDLE_MESSAGE_WARNING;
    messages->infos += message->level == HEDDLE_MESSAGE_INFO;
    if (message->level != HEDDLE_MESSAGE_ERROR)
        return;
    messages->errors++;
    messages->fault = message->fault;
    messages->offset = message->spirv_offset;
    messages->line = message->line;
    snprintf(messages->text, sizeof messages->text, "%s", message->text);
}

struct heddle_messenger messenger_into(struct messages *messages)
{
    *messages = (struct messages){ 0 };
    return (struct heddle_messenger){ record, messages };
}

struct heddle_shader_info module_request(struct module module, struct messages *messages)
{
    return (struct heddle_shader_info){
        .words = module.words,
        .size = module.size,
        .debug.validate = true,
        .messenger = messenger_into(messages),
    };
}

struct heddle_config default_config(void)
{
    struct heddle_config config;
    char error[200];
    if (!heddle_config_load(&config, NULL, NULL, 0, error, sizeof error))
        errx(1, "%s", error);
    return config;
}

bool compile_fully(const struct heddle_shader_info *info)
{
    struct heddle_shader *shader = heddle_shader_create(info);
    bool compiled = shader;
    if (shader) {
        struct heddle_config config = default_config();
        struct heddle_program *program = heddle_shader_compile(
            shader, &(struct heddle_pipeline_info){ &config, NULL, info->debug, info->messenger });
        compiled = program;
        heddle_program_destroy(program);
    }
    heddle_shader_destroy(shader);
    return compiled;
}
