/* workloads.c: what runs at each point, and a digest of all that it is made of. */
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "cli/amber/amber.h"
#include "cli/support/tool.h"
#include "cli/sweep/sweep.h"

void digest_add(uint64_t *digest, const void *bytes, size_t size)
{
    *digest = XXH3_64bits_withSeed(bytes, size, *digest);
}

void digest_add_text(uint64_t *digest, const char *text)
{
    digest_add(digest, text, strlen(text) + 1);
}

void digest_add_texts(uint64_t *digest, string_list texts)
{
    digest_add(digest, &texts.count, sizeof texts.count);
    FOR_EACH (text, texts)
        digest_add_text(digest, *text);
}

void digest_add_file(uint64_t *digest, const char *path)
{
    struct bytes contents = read_file(path, NOWHERE);
    digest_add(digest, contents.data, contents.size);
}

const char *digest_text(uint64_t digest)
{
    return format("%016" PRIx64, digest);
}

/* The files that were read give the rest; these parts also follow from macros and from glslang. */
static void add_job(uint64_t *digest, const struct job *job)
{
    for (size_t i = 0; job && i < job->pipelines.count; i++)
        FOR_EACH_STAGE (stage, job->pipelines.items[i])
            digest_add(digest, stage->shader->code.data, stage->shader->code.size);
    for (size_t i = 0; job && i < job->buffers.count; i++)
        digest_add(digest, job->buffers.items[i]->initial.data,
                   job->buffers.items[i]->initial.size);
    for (size_t i = 0; job && i < job->launches.count; i++)
        digest_add(digest, job->launches.items[i].groups, sizeof job->launches.items[i].groups);
}

static void add_program(uint64_t *digest, string_list command)
{
    const char *path = find_program(command.items[0]);
    if (!path)
        fail("cannot run %s: there is no such program", command.items[0]);
    digest_add_texts(digest, command);
    digest_add_file(digest, path);
}

static struct workload load_command(const struct sweep_flags *flags)
{
    struct workload workload = { stem_of(flags->command.items[0]), "", .is_command = true,
                                 .has_unknown_inputs = !flags->command_inputs.count };
    add_program(&workload.digest, flags->command);
    FOR_EACH (path, flags->command_inputs)
        digest_add_file(&workload.digest, *path);
    return workload;
}

static bool is_path(const char *origin)
{
    return strpbrk(origin, "./");
}

static kernel_list load_named(const struct sweep_flags *flags, const char *name)
{
    return load_kernels((string_list){ &name, 1 }, NULL, &flags->shared.source);
}

struct workload workload_load(const struct sweep_flags *flags, const char *origin)
{
    if (!*origin)
        return load_command(flags);
    size_t earlier_files = files_read().count;
    struct workload workload = { .origin = origin, .kernel = load_named(flags, origin).items[0] };
    const struct kernel *kernel = &workload.kernel;
    workload.name = kernel->name;
    if (!kernel->runs && !is_amber_script(origin, read_source_file(origin)))
        fail_at(IN_FILE(origin), "a shader needs '// groups:' and '// buffers:' comments to run in "
                                 "a sweep (see docs/sweeps.md), or a script around it");
    if (kernel->job && !kernel->job->launches.count)
        fail_at(IN_FILE(origin), "this script runs nothing");

    string_list files = files_read();
    for (size_t i = earlier_files; i < files.count; i++)
        digest_add_file(&workload.digest, files.items[i]);
    add_job(&workload.digest, kernel->job);
    add_job(&workload.digest, kernel->reference_job);
    if (kernel->program.count)
        add_program(&workload.digest, kernel->program);
    return workload;
}

/* Files of one name in different folders go by their paths. */
static void add_workload(workload_list *workloads, struct workload workload)
{
    const char *name = workload.name;
    FOR_EACH (other, *workloads) {
        if (!strcmp(other->origin, workload.origin))
            fail("the workload %s is named twice", workload.origin);
        if (!strcmp(name, *other->origin ? stem_of(other->origin) : other->name)) {
            other->name = other->origin;
            workload.name = workload.is_command ? format("-- %s", name) : workload.origin;
        }
    }
    APPEND(*workloads, workload);
}

workload_list workloads_load(const struct sweep_flags *flags)
{
    workload_list workloads = { 0 };
    FOR_EACH (name, flags->shared.files) {
        if (is_path(*name)) {
            add_workload(&workloads, workload_load(flags, *name));
            continue;
        }
        kernel_list kernels = load_named(flags, *name); /* which may name several */
        FOR_EACH (kernel, kernels)
            add_workload(&workloads, workload_load(flags, kernel->name));
    }
    if (flags->command.count)
        add_workload(&workloads, load_command(flags));
    return workloads;
}
