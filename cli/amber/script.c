/* script.c: a script's top level. */
#include <string.h>

#include "cli/amber/parser.h"
#include "cli/shader/tools.h"

#define FIRST_LINE "#!amber"
/* A comment to Google's amber, which names its output with flags instead. */
#define SAVE_COMMENT "\n# heddle: save "

/* Names are looked up one by one. Buffers may have twice what the largest device holds. */
enum { MAX_DECLARATIONS = 1 << 14, MAX_BUFFERS_GIB = 4 };

void fail_unsupported(const struct parser *parser, const char *what)
{
    fail_with(STATUS_CANNOT_RUN, parser->lexer.place, "%s is not supported", what);
}

void refuse_unsupported(struct parser *parser, const char *const *words)
{
    for (; *words; words++)
        if (lexer_accept(&parser->lexer, *words))
            fail_unsupported(parser, format("'%s'", *words));
}

void parse_statement(struct parser *parser, const struct statement *const *tables)
{
    parser->start = parser->lexer.place;
    for (const struct statement *const *table = tables; *table; table++)
        for (const struct statement *row = *table; row->keyword; row++) {
            if (!lexer_accept(&parser->lexer, row->keyword))
                continue;
            if (!row->parse)
                fail_unsupported(parser, row->keyword);
            row->parse(parser);
            lexer_end_line(&parser->lexer);
            return;
        }
    bool in_block = parser->pipeline || parser->commands != &parser->job->commands;
    fail_at(parser->start, "'%.60s' is not a command%s", lexer_word(&parser->lexer, "a command"),
            in_block ? " of this block (is its END missing?)" : "");
}

const char *take_path(struct parser *parser)
{
    const char *path = path_beside(parser->job->path, lexer_word(&parser->lexer, "a file name"));
    return APPEND(parser->job->inputs, path);
}

static void require(struct parser *parser, int kind)
{
    const char *name = lexer_word(&parser->lexer, "a name");
    APPEND(parser->job->requirements, (struct requirement){ kind, name, parser->start });
}

void require_feature(struct parser *parser, const char *name)
{
    APPEND(parser->job->requirements,
           (struct requirement){ REQUIRE_FEATURE, name, parser->lexer.place });
}

static void parse_feature(struct parser *parser)
{
    require(parser, REQUIRE_FEATURE);
}

static void parse_device_extension(struct parser *parser)
{
    require(parser, REQUIRE_DEVICE_EXTENSION);
}

static void parse_instance_extension(struct parser *parser)
{
    require(parser, REQUIRE_INSTANCE_EXTENSION);
}

/* The timeout is read and dropped: it was chosen for a GPU, and a simulator would overrun it. */
static void parse_engine_data(struct parser *parser)
{
    lexer_expect(&parser->lexer, "ENGINE_DATA");
    lexer_expect(&parser->lexer, "fence_timeout_ms");
    lexer_count(&parser->lexer, "the timeout");
}

static const struct statement declarations[] = {
    { "DEVICE_FEATURE", parse_feature },
    { "DEVICE_EXTENSION", parse_device_extension },
    { "INSTANCE_EXTENSION", parse_instance_extension },
    { "SET", parse_engine_data },
    { "VIRTUAL_FILE", parse_virtual_file },
    { "SHADER", parse_shader },
    { "BUFFER", parse_buffer },
    { "ADDRESS", parse_address },
    { "PIPELINE", parse_pipeline },
    { "DERIVE_PIPELINE", parse_derived_pipeline },
    { "IMAGE", parse_image },
    { "SAMPLER", parse_sampler },
    { "STRUCT", parse_struct },
    { "DEVICE_PROPERTY" },
    { "ACCELERATION_STRUCTURE" },
    { 0 },
};

static void find_picture(struct parser *parser, struct bytes text)
{
    const char *comment = strstr(text.data, SAVE_COMMENT);
    if (!comment)
        return;
    parser->lexer = (struct lexer){ comment + strlen(SAVE_COMMENT), { parser->job->path, 1 } };
    for (const char *c = text.data; c <= comment; c++)
        parser->lexer.place.line += *c == '\n';
    parser->job->pictures.count = 0;
    APPEND(parser->job->pictures, take_sized_buffer(parser));
    parser->job->always_saves = true;
    lexer_end_line(&parser->lexer);
}

bool is_amber_script(const char *path, struct bytes contents)
{
    size_t start = contents.size < 16 ? contents.size : 16; /* room for a byte order mark */
    return has_extension(path, ".amber") ||
           memmem(contents.data, start, FIRST_LINE, strlen(FIRST_LINE));
}

static void check_totals(const struct parser *parser, uint64_t buffer_bytes)
{
    const struct job *job = parser->job;
    size_t count = job->buffers.count + job->pipelines.count + parser->shaders.count +
                   parser->structs.count + parser->samplers.count +
                   parser->options->virtual_files.count;
    if (count > MAX_DECLARATIONS)
        fail_at(parser->start, "the script is over the limit of %d declarations", MAX_DECLARATIONS);
    if (buffer_bytes > (uint64_t)MAX_BUFFERS_GIB << 30)
        fail_at(parser->start, "the buffers and images together are over the limit of %d GiB",
                MAX_BUFFERS_GIB);
}

static struct job *parse_script(const char *path, struct bytes text, struct source_options *options)
{
    struct job *job = NEW(struct job);
    job->path = path;
    struct parser parser = { .lexer = { text.data, { path, 1 } },
                             .job = job,
                             .options = options,
                             .commands = &job->commands };
    if (strncmp(text.data + strspn(text.data, " \t\n"), FIRST_LINE, strlen(FIRST_LINE)) != 0)
        fail_at(parser.lexer.place, "a script must start with " FIRST_LINE);
    size_t counted = 0;
    for (uint64_t buffer_bytes = 0; lexer_find_word(&parser.lexer);) {
        parse_statement(&parser, (const struct statement *[]){ declarations, command_statements,
                                                               clear_statements, NULL });
        while (counted < job->buffers.count)
            buffer_bytes += job->buffers.items[counted++]->initial.size;
        check_totals(&parser, buffer_bytes);
    }
    find_picture(&parser, text);
    return job;
}

static void complete_launch(struct job *job, struct launch *launch, bool is_first)
{
    if (launch->draw)
        complete_attributes(job, launch);
    if (!is_first)
        return;
    FOR_EACH (binding, launch->pipeline->bindings)
        FOR_EACH (descriptor, binding->descriptors)
            if (descriptor->buffer)
                require_size(descriptor->buffer, binding->place);
    pipeline_check_bindings(launch->pipeline);
}

struct job *amber_load(const char *path, struct bytes contents, struct source_options options)
{
    struct job *job = parse_script(path, as_text(contents, path), &options);
    if (!options.spirv_version)
        options.spirv_version = SPIRV_VERSION(0);
    FOR_EACH (pipeline, job->pipelines)
        FOR_EACH_STAGE (stage, *pipeline) {
            if (!stage->shader->code.data)
                shader_build(stage->shader, stage->entry_point, &options);
            stage_reflect(stage);
        }
    /* A pipeline that never runs may be incomplete: others can derive from it. */
    bool *seen = allocate(job->pipelines.count, sizeof *seen);
    FOR_EACH (launch, job->launches)
        if (launch->draw || !launch->pipeline->graphics) {
            complete_launch(job, launch, !seen[launch->pipeline->index]);
            seen[launch->pipeline->index] = true;
        }
    return job;
}
