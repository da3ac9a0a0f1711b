/* kernels.c: finding kernels, and making jobs from their headers. */
#include <string.h>

#include "cli/amber/amber.h"
#include "cli/bench/bench.h"
#include "cli/job/bare.h"

struct header {
    const char *text, *comment;
    bool large;
    struct place place;
};

/* The words of a line such as "// work: ...", or none. Those of the large size follow a bar. */
static string_list header_words(const struct header *header, const char *key)
{
    string_list words = { 0 };
    const char *line = strstr(header->text, format("%s %s:", header->comment, key));
    if (!line)
        return words;
    line = strchr(line, ':') + 1;
    char *rest = duplicate(line, strcspn(line, "\n")), *small = strsep(&rest, "|");
    if (!header->large || !rest)
        rest = small;
    for (const char *word; (word = strsep(&rest, " \t\r"));)
        if (*word)
            APPEND(words, word);
    return words;
}

/* Says the same as --buffer would. The shader's types decide what is random floats or integers. */
static const char *buffer_flag(const char *word, size_t binding, struct place place)
{
    char *count = format("%s", strchr(word, '*') ? strchr(word, '*') + 1 : word), *limit = count;
    char kind = *count++;
    strsep(&limit, ":");
    if (!kind || !strchr("fusz", kind) || (kind == 'u' || kind == 's') != (limit != NULL))
        fail_at(place, "'%s' is not a buffer such as f1024, u1024:255, s257:16, z1024 or 8*f64",
                word);
    size_t bytes = 4 * parse_count(count, 1, MAX_DATA_SIZE / 4, "a buffer's size", place);
    return format("0.%zu=%s:%zuB%s%s", binding, kind == 'z' ? "zeros" : "random", bytes,
                  limit ? ":" : "", limit ? limit : "");
}

static void make_running_sums(const struct binding *binding)
{
    for (size_t i = 0; binding && i < binding->descriptors.count; i++) {
        struct bytes bytes = binding->descriptors.items[i].buffer->initial;
        uint32_t *words = (uint32_t *)bytes.data;
        for (size_t at = 1; at < bytes.size / sizeof *words; at++)
            words[at] += words[at - 1];
    }
}

static void read_figures(struct kernel *kernel, const struct header *header)
{
    string_list work = header_words(header, "work"), limit = header_words(header, "limit");
    if (work.count == 2) {
        kernel->work = (double)expect_number(work.items[0], header->place);
        kernel->work_unit = work.items[1];
    }
    if (limit.count == 2) {
        kernel->limit = parse_count(limit.items[0], 1, UINT32_MAX, "the limit", header->place);
        kernel->limited_by = limit.items[1];
    }
}

static const struct job *job_from_header(struct stage stage, const struct header *header)
{
    struct place place = header->place;
    string_list groups = header_words(header, "groups"), buffers = header_words(header, "buffers");
    struct bare_inputs inputs = { .images = header_words(header, "images"),
                                  .push_constants = header_words(header, "push") };
    if (groups.count != 3)
        fail_at(place, "'// groups:' takes three numbers");
    for (size_t axis = 0; axis < 3; axis++)
        inputs.groups[axis] =
            (uint32_t)parse_count(groups.items[axis], 1, UINT32_MAX, "groups", place);
    for (size_t i = 0; i < buffers.count; i++)
        APPEND(inputs.buffers, buffer_flag(buffers.items[i], i, place));
    const struct job *job = &bare_job_create((stage_list){ &stage, 1 }, &inputs)->job;
    for (uint32_t i = 0; i < buffers.count; i++)
        if (strchr(buffers.items[i], 's'))
            make_running_sums(pipeline_find_binding(job->pipelines.items[0], 0, i));
    return job;
}

/* Enough of a job to create the pipeline: its bindings all name one token buffer. */
static const struct job *job_without_inputs(struct stage stage)
{
    const struct heddle_reflection *reflection = stage.reflection;
    struct place place = stage.shader->place;
    if (reflection->entry_point.stage != HEDDLE_STAGE_COMPUTE)
        fail_at(place, "only a compute shader is timed by itself: put this one in a script");
    struct job *job = NEW(struct job);
    struct pipeline *pipeline = job_add_pipeline(job, stage.shader->name, place);
    struct buffer *token = job_add_buffer(job, "", place);
    buffer_set_size(token, reflection->push_constants ? reflection->push_constants->size : 4,
                    place);
    pipeline->stages[HEDDLE_STAGE_COMPUTE] = stage;
    pipeline->push_constants = reflection->push_constants ? token : NULL;
    for (uint32_t i = 0; i < reflection->binding_count; i++) {
        const struct heddle_binding *wanted = &reflection->bindings[i];
        struct binding binding = { place, wanted->set, wanted->binding,
                                   (VkDescriptorType)wanted->kind };
        do
            APPEND(binding.descriptors,
                   (struct descriptor){ token, .range = wanted->block ? wanted->block->size : 0 });
        while (binding.descriptors.count < wanted->count);
        if (wanted->used)
            pipeline_bind(pipeline, binding);
    }
    job_add_launch(job, (struct launch){ place, pipeline });
    return job;
}

static struct kernel load_file(const char *path, bool large, const struct source_options *options)
{
    struct kernel kernel = { .name = stem_of(path), .times_compiler = true };
    struct bytes contents = read_file(path, NOWHERE);
    if (is_amber_script(path, contents)) {
        read_figures(&kernel, &(struct header){ contents.data, "#", large, IN_FILE(path) });
        kernel.runs = kernel.work_unit != NULL;
        kernel.job = amber_load(path, contents, *options);
        return kernel;
    }
    struct shader *shader = shader_from_file(path, contents);
    struct stage stage = stage_from_shader(shader, NULL, (string_list){ 0 }, options);
    struct header header = { shader->source.data, "//", large, shader->place };
    read_figures(&kernel, &header);
    kernel.runs = header_words(&header, "groups").count;
    kernel.job = kernel.runs ? job_from_header(stage, &header) : job_without_inputs(stage);
    return kernel;
}

/* 0 if the row has none. */
static double figure(const json_t *figures, const char *name, const char *path)
{
    const json_t *member = json_object_get(figures, name);
    double value = json_number_value(member);
    if (member && (!json_is_number(member) || value < 0 || value >= 0x1p63))
        fail_at(IN_FILE(path), "'%s' must be a number from 0 up, with no quotes", name);
    return value;
}

static string_list texts(const json_t *figures, const char *name, string_list before,
                         const char *path)
{
    string_list all = { 0 };
    const json_t *list = json_object_get(figures, name);
    FOR_EACH (text, before)
        APPEND(all, *text);
    for (size_t i = 0; list && (!json_is_array(list) || i < json_array_size(list)); i++) {
        const char *text = json_string_value(json_array_get(list, i));
        if (!text)
            fail_at(IN_FILE(path), "'%s' must be a list of strings", name);
        APPEND(all, format("%s", text));
    }
    return all;
}

static const char *text_of(const json_t *figures, const char *name)
{
    const char *text = json_string_value(json_object_get(figures, name));
    return text ? format("%s", text) : NULL;
}

/* A row of the targets is kernels/NAME.comp, unless it has a "file" or a "program". */
static const char *row_file(const char *name, const json_t *figures)
{
    const char *file = text_of(figures, "file");
    return file ? file : format("kernels/%s.comp", name);
}

static const char *row_group(const char *name, const json_t *figures)
{
    return json_object_get(figures, "program") ? "programs" : directory_of(row_file(name, figures));
}

/* Its "defines" are macros, and lavapipe's copy has REFERENCE too. */
static struct kernel load_row(const char *name, const json_t *figures, const char *built_in,
                              const char *path, struct source_options options)
{
    struct kernel kernel = { .program = texts(figures, "program", (string_list){ 0 }, path),
                             .runs = true };
    bool large = json_is_true(json_object_get(figures, "large"));
    options.defines = texts(figures, "defines", options.defines, path);
    const char *source = path_beside(built_in, row_file(name, figures));
    if (!kernel.program.count)
        kernel = load_file(source, large, &options);
    if (kernel.job && strstr(read_file(source, NOWHERE).data, "#ifdef REFERENCE")) {
        APPEND(options.defines, "REFERENCE");
        kernel.reference_job = load_file(source, large, &options).job;
    }
    kernel.name = format("%s", name);
    kernel.group = row_group(name, figures);
    kernel.times_compiler &= !json_object_get(figures, "file");
    kernel.vortex_is_published = json_is_true(json_object_get(figures, "published"));
    kernel.target_kernel = text_of(figures, "target");
    kernel.vortex = (uint64_t)figure(figures, "vortex", path);
    kernel.first_step = (uint64_t)figure(figures, "first_step", path);
    kernel.target = kernel.target_kernel ? 0 : (uint64_t)figure(figures, "target", path);
    kernel.outliers = figure(figures, "outliers", path) / 100;
    if (!kernel.limit) {
        kernel.limit = (uint64_t)figure(figures, "limit", path);
        kernel.limited_by = text_of(figures, "limited_by");
    }
    return kernel;
}

const struct kernel *find_kernel(kernel_list kernels, const char *name)
{
    FOR_EACH (kernel, kernels)
        if (!strcmp(kernel->name, name))
            return kernel;
    return NULL;
}

kernel_list load_kernels(string_list names, const char *targets_path,
                         const struct source_options *options)
{
    const char *built_in = own_data(BUILT_IN_TARGETS);
    const char *path = targets_path ? targets_path : built_in;
    json_error_t error;
    json_t *targets = json_loads(read_text_file(path, NOWHERE).data, 0, &error);
    if (!targets)
        fail_at(((struct place){ path, error.line > 0 ? (unsigned)error.line : 0 }), "%s",
                error.text);
    if (!json_object_size(targets))
        fail_at(IN_FILE(path), "expected an object with a member for each kernel");
    if (!names.count)
        APPEND(names, NULL);

    kernel_list kernels = { 0 };
    FOR_EACH (name, names) {
        if (*name && strpbrk(*name, "./")) {
            APPEND(kernels, load_file(format("%s", *name), false, options));
            continue;
        }
        size_t before = kernels.count;
        const char *known = "";
        for (void *at = json_object_iter(targets); at; at = json_object_iter_next(targets, at)) {
            const char *row = json_object_iter_key(at);
            const json_t *figures = json_object_iter_value(at);
            known = join(known, row);
            if (!*name || !strcmp(*name, row) || !strcmp(*name, row_group(row, figures)))
                APPEND(kernels, load_row(row, figures, built_in, path, *options));
        }
        if (kernels.count == before)
            fail("there is no kernel '%s' (there are: %s)", *name, known);
    }
    FOR_EACH (kernel, kernels)
        if (kernel->target_kernel && !json_object_get(targets, kernel->target_kernel))
            fail_at(IN_FILE(path), "the target '%s' is no row's name; a number takes no quotes",
                    kernel->target_kernel);
    json_decref(targets);
    return kernels;
}
