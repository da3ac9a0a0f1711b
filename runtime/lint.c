#include "runtime/lint.h"

#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "backend-rtl/isa/isa.h"
#include "compiler/library/stage_layouts.h"
#include "ir/notes.h"
#include "runtime/mailbox.h"
#include "runtime/places.h"

struct finding {
    STAILQ_ENTRY(finding) link;
    struct heddle_lint_finding public;
};

/* A fault on its way to being a finding. */
struct draft {
    const struct sim_fault *fault;
    const struct pipeline *pipeline;
    const struct heddle_slot *slot; /* NULL unless the fault is about one */
    char subject[256];              /* the binding or array */
    struct heddle_lint_finding *finding;
};

static int compare_keys(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* Whether the tree lacked this key, which it now has. */
__attribute__((format(printf, 2, 3))) static bool is_new(void **tree, const char *format, ...)
{
    char *key;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&key, format, arguments);
    va_end(arguments);
    if (length < 0)
        return true;
    char **node = tsearch(key, tree, compare_keys);
    bool added = node && *node == key;
    if (!added)
        free(key);
    return added || !node;
}

/* Returns true. */
__attribute__((format(printf, 3, 4))) static bool
say(const struct draft *draft, enum heddle_lint_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(draft->finding->text, sizeof draft->finding->text, format, arguments);
    va_end(arguments);
    draft->finding->kind = kind;
    return true;
}

/* A check that the compiler added has failed. */
static bool explain_index(struct draft *draft)
{
    const struct heddle_program *program = draft->pipeline->program;
    const struct ir_note *note =
        ir_find_note(program->constant_data, program->constant_data_bytes, draft->fault->offset);
    if (!note)
        return false;
    struct heddle_lint_finding *finding = draft->finding;
    finding->has_binding = note->binding != IR_UNSET;
    finding->set = note->set;
    finding->binding = note->binding;
    finding->position = (int32_t)draft->fault->data;
    finding->size = draft->fault->index;
    snprintf(draft->subject, sizeof draft->subject, "%s", note->text);
    return say(draft, note->kind == IR_NOTE_IMAGE ? HEDDLE_LINT_IMAGE : HEDDLE_LINT_ARRAY,
               "%s is %d, but the size is %u", draft->subject, (int32_t)draft->fault->data,
               finding->size);
}

/* False for a slot that is none of the application's business. */
static bool name_slot(struct draft *draft)
{
    const struct heddle_slot *slot = draft->slot;
    char *subject = draft->subject;
    if (slot->set == STAGE_SET && slot->binding == STAGE_BINDING_VERTEX_BUFFERS)
        return snprintf(subject, sizeof draft->subject, "vertex buffer %u", draft->fault->index);
    if (slot->set == STAGE_SET && slot->binding == STAGE_BINDING_INDICES)
        return stpcpy(subject, "the index buffer");
    if (slot->set == HEDDLE_GATHERED_SET)
        return stpcpy(subject, "a gathered binding");
    /* Loads of the last two may run ahead of the test that guards them. */
    if (slot->set == STAGE_SET || slot->kind == HEDDLE_SLOT_PUSH_CONSTANTS ||
        slot->kind == HEDDLE_SLOT_CONSTANT_DATA)
        return false;

    /* Only the first slot of a binding has its name. */
    const struct heddle_slot *named = draft->pipeline->slots;
    while (named < slot &&
           !(*named->name && named->set == slot->set && named->binding == slot->binding))
        named++;
    draft->finding->has_binding = true;
    draft->finding->set = slot->set;
    draft->finding->binding = slot->binding;
    return snprintf(subject, sizeof draft->subject,
                    *named->name ? "binding %u.%u (%s)" : "binding %u.%u", slot->set, slot->binding,
                    named->name);
}

static bool explain_offset(struct draft *draft, enum heddle_lint_kind kind)
{
    const struct sim_fault *fault = draft->fault;
    char element[32] = "";
    if (draft->slot && draft->slot->array_size != 1 && draft->finding->has_binding)
        snprintf(element, sizeof element, "descriptor %u of ", fault->index);
    draft->finding->position = fault->offset;
    return say(draft, kind, "a %s at byte offset %u is outside %s%s, whose size is %u bytes",
               fault->writes ? "write" : "read", fault->offset, element, draft->subject,
               fault->limit);
}

static bool explain_address(struct draft *draft)
{
    enum { NEAR_NULL = 1 << 20 };
    const struct sim_fault *fault = draft->fault;
    uint32_t address = fault->offset + IR_POINTER_BIAS;
    draft->finding->position = address;
    return say(draft, HEDDLE_LINT_BUFFER, "a %s at the address 0x%x is outside device memory%s",
               fault->writes ? "write" : "read", address,
               address < NEAR_NULL ? ": the pointer may be null" : "");
}

static bool explain_binding(struct draft *draft)
{
    const struct sim_fault *fault = draft->fault;
    const struct pipeline *pipeline = draft->pipeline;
    enum heddle_slot_kind kind = draft->slot->kind;
    if (draft->slot->set == IR_DEBUG_SET)
        return draft->slot->binding == IR_DEBUG_BINDING_FAULTS &&
               fault->kind == SIM_FAULT_INDEX_RANGE && explain_index(draft);
    if (kind == HEDDLE_SLOT_DEVICE_MEMORY)
        return fault->kind != SIM_FAULT_INDEX_DIFFERS && explain_address(draft);
    if (!name_slot(draft))
        return false;
    draft->finding->position = (int32_t)fault->index;

    if (fault->kind == SIM_FAULT_INDEX_DIFFERS)
        return !(pipeline->program->origins[fault->warp.pc] & HEDDLE_ORIGIN_NON_UNIFORM) &&
               say(draft, HEDDLE_LINT_NON_UNIFORM,
                   "the index into %s differed between lanes, but the pointer is not marked "
                   "NonUniform, so other GPUs may use the wrong descriptor",
                   draft->subject);
    if (fault->kind == SIM_FAULT_INDEX_RANGE && draft->slot->set == HEDDLE_GATHERED_SET)
        return say(draft, HEDDLE_LINT_DESCRIPTOR, "an index is past the end of %s", draft->subject);
    if (fault->kind == SIM_FAULT_INDEX_RANGE)
        return say(draft, HEDDLE_LINT_DESCRIPTOR,
                   "the index into %s is %d, but it has %u descriptor%s", draft->subject,
                   (int32_t)fault->index, fault->limit, fault->limit == 1 ? "" : "s");
    if (kind != HEDDLE_SLOT_STORAGE_IMAGE && kind != HEDDLE_SLOT_STORAGE_TEXEL_BUFFER)
        return explain_offset(draft, HEDDLE_LINT_BUFFER);
    return !pipeline->checks_indices && explain_offset(draft, HEDDLE_LINT_MEMORY);
}

static bool explain_barrier(const struct draft *draft, const char *cause)
{
    return say(draft, HEDDLE_LINT_BARRIER, "%s, so other GPUs may hang here", cause);
}

/* False if it is no finding, or one that a check of the compiler's tells better. */
static bool explain(struct draft *draft)
{
    const struct sim_fault *fault = draft->fault;
    draft->finding->size = fault->limit;
    switch (fault->kind) {
    case SIM_FAULT_BARRIER_LANES:
        return explain_barrier(draft, "only some lanes of a subgroup reached this barrier");
    case SIM_FAULT_BARRIER_DIFFERS:
        return explain_barrier(draft, "subgroups of one workgroup met at different barriers");
    case SIM_FAULT_BARRIER_DESERTED:
        return explain_barrier(draft, "a subgroup ended without reaching this barrier");
    case SIM_FAULT_UNWRITTEN:
        draft->finding->position = fault->offset;
        return say(draft, HEDDLE_LINT_UNWRITTEN,
                   "shared memory is read at byte offset %u, which this workgroup has not written",
                   fault->offset);
    default: break;
    }
    if (fault->slot < draft->pipeline->slot_count) {
        draft->slot = &draft->pipeline->slots[fault->slot];
        return explain_binding(draft);
    }
    stpcpy(draft->subject, fault->slot == ISA_SLOT_SHARED ? "shared memory" : "scratch memory");
    return !draft->pipeline->checks_indices && explain_offset(draft, HEDDLE_LINT_MEMORY);
}

static void name_invocation(struct heddle_lint_finding *finding)
{
    const struct heddle_warp *warp = &finding->warp;
    size_t used = strlen(finding->text);
    if (warp->place.stage == HEDDLE_STAGE_COMPUTE)
        used += snprintf(finding->text + used, sizeof finding->text - used,
                         " (workgroup %u,%u,%u, subgroup %u, lane %u)", warp->workgroup[0],
                         warp->workgroup[1], warp->workgroup[2], warp->subgroup, finding->lane);
    if (!warp->place.line && used < sizeof finding->text)
        snprintf(finding->text + used, sizeof finding->text - used, ", at %s instruction %u",
                 warp->place.name, warp->place.pc);
}

static void publish(struct gpu *gpu, const struct heddle_lint_finding *found)
{
    const struct heddle_place *place = &found->warp.place;
    struct heddle_report warning = { HEDDLE_REPORT_WARNING };
    if (!gpu->physical->options.lint) {
        if (place->line)
            mailbox_post(gpu, warning, "%s:%u: %s", place->file, place->line, found->text);
        else
            mailbox_post(gpu, warning, "%s", found->text);
        return;
    }
    struct finding *finding = malloc(sizeof *finding);
    if (!finding) {
        gpu->debugger->lost_reports = true;
        return;
    }
    finding->public = *found;
    pthread_mutex_lock(&gpu->debugger->mutex);
    STAILQ_INSERT_TAIL(&gpu->debugger->findings, finding, link);
    pthread_mutex_unlock(&gpu->debugger->mutex);
}

void lint_fault(void *user, const struct sim_fault *fault)
{
    struct gpu *gpu = user;
    struct debugger *debugger = gpu->debugger;
    const struct pipeline *pipeline = pipeline_at(gpu, fault->warp.program_address);
    if (!pipeline || pipeline->library_name ||
        fault->warp.pc >= pipeline->program->instruction_count ||
        !is_new(&debugger->faulty_instructions, "%u %u %u %u", pipeline->number, fault->warp.pc,
                fault->kind, fault->slot))
        return;

    struct heddle_lint_finding finding = { .lane = fault->lane };
    struct draft draft = { fault, pipeline, .finding = &finding };
    const struct heddle_place *place = &finding.warp.place;
    if (!explain(&draft) || !describe_warp(gpu, &fault->warp, &finding.warp))
        return;
    if (place->line && !is_new(&debugger->reported_lines, "%u %u %s\n%s", finding.kind, place->line,
                               place->file, draft.subject))
        return;
    /* Vertex fetch has no line, and a load for each word. */
    if (draft.slot && draft.slot->set == STAGE_SET &&
        !is_new(&debugger->reported_lines, "program %u %s", pipeline->number, draft.subject))
        return;
    name_invocation(&finding);
    publish(gpu, &finding);
}

static struct finding *take_finding(struct debugger *debugger)
{
    pthread_mutex_lock(&debugger->mutex);
    struct finding *finding = STAILQ_FIRST(&debugger->findings);
    if (finding)
        STAILQ_REMOVE_HEAD(&debugger->findings, link);
    pthread_mutex_unlock(&debugger->mutex);
    return finding;
}

void lint_destroy(struct debugger *debugger)
{
    for (struct finding *finding; (finding = take_finding(debugger));)
        free(finding);
    tdestroy(debugger->faulty_instructions, free);
    tdestroy(debugger->reported_lines, free);
}

VkBool32 heddle_TakeLintFindingHEDDLE(VkDevice device, struct heddle_lint_finding *out)
{
    struct finding *finding = take_finding(gpu_from(device)->debugger);
    if (!finding)
        return false;
    *out = finding->public;
    free(finding);
    return true;
}
