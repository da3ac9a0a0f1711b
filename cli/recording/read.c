/* read.c: adds up a file of records as it goes by, so that a long run takes little memory. */
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/recording/recording.h"

/* Costs whose work has not come yet. A run that is cut short leaves some. */
struct early_costs {
    struct early_costs *next;
    struct heddle_costs_record head;
    size_t count;
    struct heddle_cost costs[];
};

struct keyed_bytes {
    uint64_t kind, key;
    struct bytes bytes;
};

/* The records of one device. */
struct stream {
    uint32_t process, descriptor, number;
    LIST(struct recorded_program *) programs; /* by the device's numbers; NULL in gaps */
    void *keyed;                              /* a tree of keyed_bytes */
    struct early_costs *first_early, **last_early;
    LIST(struct heddle_activity) activity; /* of the running submit */
};

struct reader {
    struct recording *recording;
    const struct outcome *outcome;
    size_t launches; /* its runs so far */
    LIST(struct stream *) streams;
    void *works; /* a tree of recorded_work */
};

static _Noreturn void fail_on_file(void)
{
    fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot use a temporary file for the profile: %s",
              strerror(errno));
}

FILE *record_file_create(struct record_request request)
{
    char *path = format("%s/heddle-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir);
    int descriptor = mkostemp(path, O_CLOEXEC);
    FILE *file = descriptor < 0 || unlink(path) != 0 ? NULL : fdopen(descriptor, "r+");
    if (!file || fwrite(&request, sizeof request, 1, file) != 1 || fflush(file) != 0)
        fail_on_file();
    return file;
}

const char *record_file_path(FILE *file)
{
    return format("/proc/%d/fd/%d", getpid(), fileno(file));
}

/* The tree's item that equals this one, or else a copy of it, which joins the tree. */
static void *find_or_add(void **tree, const void *item, size_t size,
                         int (*compare)(const void *, const void *))
{
    void **node = tfind(item, tree, compare);
    node = node ? node : tsearch(duplicate(item, size), tree, compare);
    if (!node)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "out of memory");
    return *node;
}

static int compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(struct keyed_bytes, bytes));
}

static struct bytes *keyed(struct stream *stream, enum heddle_record_kind kind, uint64_t key)
{
    struct keyed_bytes wanted = { kind, key, { "" } };
    return &((struct keyed_bytes *)find_or_add(&stream->keyed, &wanted, sizeof wanted,
                                               compare_keys))
                ->bytes;
}

static struct recorded_program *program_of(struct stream *stream, uint32_t which)
{
    return which < stream->programs.count ? stream->programs.items[which] : NULL;
}

/* Its name is taken now, while its pipeline is sure to exist. */
static uint32_t program_used(struct stream *stream, uint32_t which)
{
    struct recorded_program *program = program_of(stream, which);
    if (program && !*program->debug_name)
        program->debug_name = keyed(stream, HEDDLE_RECORD_NAME, program->facts.pipeline)->data;
    return program ? program->number : 0;
}

static void add_program(struct recording *recording, struct stream *stream, struct bytes record)
{
    struct recorded_program *program = NEW(struct recorded_program);
    memcpy(&program->facts, record.data, sizeof program->facts);
    program->debug_name = "";
    program->module = *keyed(stream, HEDDLE_RECORD_MODULE, program->facts.shader);
    char *text = duplicate(record.data, record.size), *end = text + record.size;
    for (text += sizeof program->facts; text < end;) {
        const char *strings[3];
        for (int i = 0; i < 3; i++) {
            strings[i] = text < end ? text : "";
            text += strlen(strings[i]) + 1;
        }
        APPEND(program->instructions,
               (struct recorded_instruction){ strings[0], strings[1],
                                              (uint32_t)strtoul(strings[2], NULL, 10) });
    }
    APPEND(recording->programs, program);
    program->number = (uint32_t)recording->programs.count;
    while (stream->programs.count <= program->facts.number)
        APPEND(stream->programs, NULL);
    stream->programs.items[program->facts.number] = program;
}

static void keep_costs(struct stream *stream, struct bytes record)
{
    size_t bytes = record.size - sizeof(struct heddle_costs_record);
    struct early_costs *early = calloc(1, sizeof *early + bytes);
    if (!early)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "out of memory");
    memcpy(&early->head, record.data, sizeof early->head);
    memcpy(early->costs, record.data + sizeof early->head, bytes);
    early->count = bytes / sizeof *early->costs;
    *stream->last_early = early;
    stream->last_early = &early->next;
}

static struct program_share *share_of(struct recorded_work *work,
                                      const struct recorded_program *program)
{
    FOR_EACH (share, work->shares)
        if (share->program == program)
            return share;
    APPEND(work->shares, (struct program_share){ program });
    return &work->shares.items[work->shares.count - 1];
}

static void add_costs(struct recorded_work *work, struct recorded_program *program,
                      const struct early_costs *early)
{
    for (const struct heddle_cost *cost = early->costs; cost < early->costs + early->count;
         cost++) {
        bool is_listed = cost->pc < program->instructions.count;
        heddle_add_cost(is_listed ? &program->instructions.items[cost->pc].cost : &program->rest,
                        cost);
        heddle_add_cost(&program->total, cost);
        share_of(work, program)->uses += cost_uses(cost);
        work->cost.memory_lanes += cost->memory_lanes;
        work->cost.splits += cost->splits;
        work->cost.warp_cycles += cost->warp_cycles;
    }
}

/* With no work to give them to, they are dropped. */
static void take_costs(struct stream *stream, uint32_t key, struct recorded_work *work)
{
    struct early_costs **link = &stream->first_early;
    while (*link) {
        struct early_costs *early = *link;
        if (key != HEDDLE_REST_OF_SUBMIT && early->head.work != key) {
            link = &early->next;
            continue;
        }
        if (work && program_used(stream, early->head.program))
            add_costs(work, program_of(stream, early->head.program), early);
        *link = early->next;
        free(early);
        /* A work's costs lie together, and stopping there keeps a long submit from taking the
         * square of its length. */
        if (key != HEDDLE_REST_OF_SUBMIT && *link && (*link)->head.work != key)
            return;
    }
    stream->last_early = link;
}

static int compare_works(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(struct recorded_work, index) + sizeof(uint32_t));
}

static uint64_t ticks_of(struct reader *reader, const struct heddle_work_record *record,
                         const struct heddle_cost *cost)
{
    const struct heddle_device_record *device = &reader->recording->device;
    if (reader->outcome && reader->launches < reader->outcome->run_ticks.count)
        return reader->outcome->run_ticks.items[reader->launches++];
    /* A board's clock also runs while it waits for the host. */
    if (record->ticks && !device->is_board)
        return record->ticks;
    return cost_uses(cost) / (device->counts_cycles ? device->config.cores : 1);
}

static void add_work(struct reader *reader, struct stream *stream,
                     const struct heddle_work_record *record)
{
    struct recording *recording = reader->recording;
    struct heddle_cost cost = { 0 };
    memcpy(cost.counters, record->counters, sizeof cost.counters);
    bool is_wanted =
        record->work.kind != HEDDLE_WORK_OTHER || (!reader->outcome && cost_uses(&cost));
    struct recorded_work *work = NULL;
    if (is_wanted) {
        struct recorded_work wanted = { record->work, record->index };
        for (size_t i = 0; i < COUNT_OF(wanted.work.programs); i++)
            wanted.work.programs[i] = program_used(stream, wanted.work.programs[i]);
        work = find_or_add(&reader->works, &wanted, sizeof wanted, compare_works);
        if (!work->run_ticks.count)
            APPEND(recording->works, work);
        uint64_t ticks = ticks_of(reader, record, &cost);
        APPEND(work->run_ticks, ticks);
        work->ticks += ticks;
        heddle_add_cost(&work->cost, &cost);
    }
    take_costs(stream, record->key, work);
    if (record->key != HEDDLE_REST_OF_SUBMIT)
        return;
    for (size_t i = 0; i < stream->activity.count && (work || !reader->outcome); i++)
        APPEND(recording->activity, stream->activity.items[i]);
    stream->activity.count = 0;
}

static struct stream *stream_of(struct reader *reader, const struct record_frame *frame)
{
    if (frame->kind == HEDDLE_RECORD_DEVICE) {
        struct stream *stream = NEW(struct stream);
        *stream =
            (struct stream){ frame->process, frame->descriptor, reader->recording->device_count++,
                             .last_early = &stream->first_early };
        APPEND(reader->streams, stream);
    }
    for (size_t i = reader->streams.count; i--;) {
        struct stream *stream = reader->streams.items[i];
        if (stream->process == frame->process && stream->descriptor == frame->descriptor)
            return stream;
    }
    return NULL;
}

static void add_device(struct recording *recording, const struct heddle_device_record *device)
{
    const struct heddle_device_record *first = &recording->device;
    if (recording->device_count > 1 &&
        (device->counts_cycles != first->counts_cycles ||
         memcmp(&device->config, &first->config, sizeof first->config) != 0))
        fail("the program used devices or configs that differ, whose figures do not add up");
    recording->device = *device;
}

static void add_slices(struct recording *recording, struct stream *stream, struct bytes record)
{
    struct heddle_slice *slices = (struct heddle_slice *)record.data;
    for (size_t i = 0; i < record.size / sizeof *slices; i++) {
        slices[i].program = program_used(stream, slices[i].program);
        APPEND(recording->slices, (struct recorded_slice){ slices[i], stream->number });
    }
}

static void add_record(struct reader *reader, const struct record_frame *frame, void *data)
{
    static const size_t head_bytes[] = {
        [HEDDLE_RECORD_DEVICE] = sizeof(struct heddle_device_record),
        [HEDDLE_RECORD_MODULE] = sizeof(struct heddle_key_record),
        [HEDDLE_RECORD_NAME] = sizeof(struct heddle_key_record),
        [HEDDLE_RECORD_PROGRAM] = sizeof(struct heddle_program_record),
        [HEDDLE_RECORD_COSTS] = sizeof(struct heddle_costs_record),
        [HEDDLE_RECORD_ACTIVITY] = sizeof(struct heddle_activity),
        [HEDDLE_RECORD_WORK] = sizeof(struct heddle_work_record),
    };
    struct recording *recording = reader->recording;
    struct stream *stream = stream_of(reader, frame);
    if (!stream || frame->kind >= COUNT_OF(head_bytes) || frame->bytes < head_bytes[frame->kind])
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "the profile's temporary file is damaged");
    struct bytes record = { data, frame->bytes };
    size_t rest = frame->bytes - head_bytes[frame->kind];
    switch ((enum heddle_record_kind)frame->kind) {
    case HEDDLE_RECORD_DEVICE: add_device(recording, data); break;
    case HEDDLE_RECORD_MODULE:
    case HEDDLE_RECORD_NAME:
        *keyed(stream, frame->kind, ((const struct heddle_key_record *)data)->key) =
            (struct bytes){ duplicate(record.data + record.size - rest, rest), rest };
        break;
    case HEDDLE_RECORD_PROGRAM: add_program(recording, stream, record); break;
    case HEDDLE_RECORD_COSTS: keep_costs(stream, record); break;
    case HEDDLE_RECORD_ACTIVITY: APPEND(stream->activity, *(struct heddle_activity *)data); break;
    case HEDDLE_RECORD_SLICES: add_slices(recording, stream, record); break;
    case HEDDLE_RECORD_WORK: add_work(reader, stream, data); break;
    }
}

struct recording *record_file_read(FILE *file, const struct outcome *outcome)
{
    struct reader *reader = NEW(struct reader);
    struct recording *recording = NEW(struct recording);
    *reader = (struct reader){ recording, outcome };
    if (fseek(file, sizeof(struct record_request), SEEK_SET) != 0)
        fail_on_file();

    /* A program that was killed may have left half a record. */
    struct bytes buffer = { "" };
    for (struct record_frame frame; fread(&frame, sizeof frame, 1, file) == 1;) {
        if (frame.bytes > buffer.size)
            buffer = (struct bytes){ allocate(frame.bytes, 2), 2 * frame.bytes };
        if (fread(buffer.data, 1, frame.bytes, file) != frame.bytes)
            break;
        add_record(reader, &frame, buffer.data);
    }
    if (ferror(file))
        fail_on_file();
    fclose(file);
    FOR_EACH (work, recording->works) {
        recording->ticks += (*work)->ticks;
        heddle_add_cost(&recording->total, &(*work)->cost);
    }
    return recording;
}
