/* modules.h: for tests that hand SPIR-V files to the compiler library. */
#pragma once

#include "heddle/compiler.h"
#include "heddle/config.h"
#include "heddle/program.h"

enum { HEADER_WORDS = 5 };

struct module {
    uint32_t *words;
    size_t size;
};

/* The messages of one or more calls: how many of each level, and the last error. */
struct messages {
    unsigned errors, warnings, infos;
    enum heddle_fault fault;
    size_t offset;
    uint32_t line;
    char text[512];
};

/* Exits if the file cannot be read. The words fill their allocation exactly. */
struct module module_read(const char *path);
/* Changes one word behind the header. */
void module_mutate(struct module module, unsigned short seed[3]);
/* Clears the messages. */
struct heddle_messenger messenger_into(struct messages *messages);
/* Asks for validation after every pass. */
struct heddle_shader_info module_request(struct module module, struct messages *messages);
struct heddle_config default_config(void);
/* Takes a shader that the core can run through both calls, and others through the first. */
bool compile_fully(const struct heddle_shader_info *info);
