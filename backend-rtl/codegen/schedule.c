/* schedule.c: reorders each block so that a warp has other work while a result is on its way.
 *
 * A window slides over the block. Each step takes from it the instruction that would wait least,
 * and among equals the one with the longest chain after it. An instruction may overtake others only
 * if the rest of the block, run in its old order, still fits the register budget. So scheduling
 * never causes a spill, and its time is linear. */
#include "backend-rtl/codegen/mir.h"

enum { WINDOW = 40 };

/* In cycles, after docs/isa.md. A buffer's latency lies between a hit's and a miss's. */
enum {
    ISSUE_INTERVAL = 4,
    VECTOR_LATENCY = 12,
    ON_CHIP_LATENCY = 24,
    BUFFER_LATENCY = 48,
    TEXTURE_LATENCY = 96,
    SPECIAL_STEPS = 16,
    TEXTURE_STEPS = 32,
    ACCESS_STEPS = 2,
};

enum memory { MEMORY_BUFFERS, MEMORY_SHARED, MEMORY_SCRATCH, MEMORIES };

/* Nodes and edges are numbered from 1, so that 0 is none. */
struct node {
    uint32_t first_edge, unscheduled_predecessors;
    uint32_t height, earliest;
    uint32_t previous_load;
    uint32_t replaces; /* the phi that the result is moved to */
    uint8_t latency;
    /* Vector registers that it needs for a moment, beyond those that are live after it. */
    uint8_t surge;
    bool writes_early, is_special, is_pinned;
    int8_t growth[MIR_FILES]; /* of the live values, where it stands among the unscheduled */
};

struct edge {
    uint32_t to, next, latency;
};

struct value_state {
    uint32_t writer; /* a node of the current block, if above `first_node` */
    uint32_t unscheduled_reads;
    uint32_t moved_to;
};

struct scheduler {
    const struct mir_program *program;
    struct value_state *values;
    struct node *nodes;
    struct mir_instr *instrs; /* the block as it was, from index 1 */
    VEC(struct edge) edges;
    uint32_t first_node; /* counts the nodes of earlier blocks */
    struct {
        uint32_t store, load;
    } latest[MEMORIES];

    uint32_t window[WINDOW], window_count;
    int live[MIR_FILES];
    uint32_t now, memory_unit_free;
    bool after_special; /* the last instruction of the memory unit was one */
};

static unsigned latency_of(const struct mir_instr *instr)
{
    const struct isa_info *info = &isa_info[instr->opcode];
    if (info->unit != ISA_UNIT_MEMORY)
        return info->unit == ISA_UNIT_VECTOR ? VECTOR_LATENCY : ISSUE_INTERVAL;
    if (info->form == ISA_FORM_SPECIAL)
        return ON_CHIP_LATENCY + SPECIAL_STEPS;
    if (mir_run(instr))
        return TEXTURE_LATENCY;
    bool cached = mir_accesses_memory(instr) && instr->slot != ISA_SLOT_SHARED;
    return cached ? BUFFER_LATENCY : ON_CHIP_LATENCY;
}

static void add_edge(struct scheduler *s, uint32_t from, uint32_t to, unsigned latency)
{
    if (!from || from == to)
        return;
    vec_push(s->program->arena, &s->edges, { to, s->nodes[from].first_edge, latency });
    s->nodes[from].first_edge = s->edges.count - 1;
    s->nodes[to].unscheduled_predecessors++;
}

/* The memory unit works in order, so these edges have no latency of their own. */
static void order_in_memory(struct scheduler *s, uint32_t node, enum memory memory, bool writes)
{
    add_edge(s, s->latest[memory].store, node, ISSUE_INTERVAL);
    if (!writes) {
        s->nodes[node].previous_load = s->latest[memory].load;
        s->latest[memory].load = node;
        return;
    }
    for (uint32_t load = s->latest[memory].load; load; load = s->nodes[load].previous_load)
        add_edge(s, load, node, ISSUE_INTERVAL);
    s->latest[memory].store = node;
    s->latest[memory].load = 0;
}

static inline void add_read(struct scheduler *s, uint32_t node, uint32_t id, bool kills)
{
    const struct mir_value *value = mir_value(s->program, id);
    struct value_state *state = &s->values[id];
    if (state->writer > s->first_node) {
        uint32_t writer = state->writer - s->first_node;
        add_edge(s, writer, node, s->nodes[writer].latency);
    }
    if (value->is_updated) /* all that touch it keep their order */
        state->writer = s->first_node + node;
    state->unscheduled_reads++;
    s->nodes[node].growth[value->file] -= kills;
}

static void add_result(struct scheduler *s, uint32_t node, uint32_t id)
{
    s->values[id].writer = s->first_node + node;
    s->nodes[node].growth[mir_value(s->program, id)->file]++;
}

static void add_run(struct scheduler *s, uint32_t node, const struct mir_run *run)
{
    s->nodes[node].surge = mir_run_width(run);
    for (unsigned i = 0; i < run->source_count; i++)
        add_read(s, node, run->sources[i], run->kills >> i & 1);
    for (unsigned i = 0; i < run->result_count; i++) {
        if (mir_is_value(run->results[i])) {
            add_result(s, node, run->results[i]);
            s->nodes[node].surge--;
        }
    }
}

static void add_node(struct scheduler *s, uint32_t node)
{
    const struct mir_instr *instr = &s->instrs[node];
    struct node *added = &s->nodes[node];
    *added = (struct node){ .latency = latency_of(instr),
                            .writes_early = mir_writes_early(instr),
                            .is_pinned = mir_is_pinned(instr),
                            .is_special = isa_info[instr->opcode].form == ISA_FORM_SPECIAL };

    for (unsigned i = 0; i < mir_read_count(instr); i++) {
        if (mir_is_value(instr->operands[i]))
            add_read(s, node, instr->operands[i], instr->kills >> i & 1);
    }
    uint32_t result = mir_defined(instr);
    if (result) {
        add_result(s, node, result);
        added->replaces = s->values[result].moved_to;
    } else if (mir_run(instr)) {
        add_run(s, node, instr->run);
    }

    if (instr->ordering == MIR_ORDER_ALL) {
        order_in_memory(s, node, MEMORY_BUFFERS, true);
        order_in_memory(s, node, MEMORY_SHARED, true);
    }
    if (mir_accesses_memory(instr) && instr->ordering != MIR_ORDER_NONE) {
        enum memory memory = instr->slot == ISA_SLOT_SHARED    ? MEMORY_SHARED
                             : instr->slot == ISA_SLOT_SCRATCH ? MEMORY_SCRATCH
                                                               : MEMORY_BUFFERS;
        if (instr->ordering == MIR_ORDER_BY_SLOT || memory == MEMORY_SCRATCH)
            order_in_memory(s, node, memory, isa_info[instr->opcode].form != ISA_FORM_LOAD);
    }
}

static void build_graph(struct scheduler *s, uint32_t count)
{
    s->edges.count = 1;
    memset(s->latest, 0, sizeof s->latest);
    for (uint32_t node = 1; node <= count; node++)
        add_node(s, node);
    for (uint32_t index = count; index; index--) {
        struct node *node = &s->nodes[index];
        node->height = node->latency;
        for (uint32_t e = node->first_edge; e; e = s->edges.items[e].next) {
            uint32_t height = s->edges.items[e].latency + s->nodes[s->edges.items[e].to].height;
            node->height = height > node->height ? height : node->height;
        }
    }
}

static unsigned reads_of(const struct mir_instr *instr, uint32_t id)
{
    unsigned reads = 0;
    for (unsigned i = 0; i < mir_read_count(instr); i++)
        reads += instr->operands[i] == id;
    mir_for_each_source (i, instr)
        reads += instr->run->sources[i] == id;
    return reads;
}

static bool is_last_reader(const struct scheduler *s, const struct mir_instr *instr, uint32_t id)
{
    return s->values[id].unscheduled_reads == reads_of(instr, id);
}

/* Written while the old value is still needed, a phi's next value would cost a move. */
static bool would_cost_a_move(const struct scheduler *s, uint32_t node)
{
    const struct mir_instr *instr = &s->instrs[node];
    uint32_t phi = s->nodes[node].replaces;
    if (!phi)
        return false;
    for (unsigned i = 0; i < MIR_DST; i++) {
        uint32_t id = instr->operands[i];
        if (instr->kills >> i & 1 && mir_value(s->program, id)->is_global &&
            !is_last_reader(s, instr, id))
            return true;
    }
    return !is_last_reader(s, instr, phi);
}

/* How many vector registers an instruction with runs would free if it came next. */
static int sources_freed(const struct scheduler *s, const struct mir_instr *instr)
{
    int freed = 0;
    mir_for_each_source (i, instr)
        freed += instr->run->kills >> i & 1 && is_last_reader(s, instr, instr->run->sources[i]);
    return freed;
}

/* `peak` is the most values that are live anywhere before the node. */
static bool may_overtake(const struct scheduler *s, uint32_t node, const int peak[MIR_FILES])
{
    const struct mir_instr *instr = &s->instrs[node];
    unsigned form = isa_info[instr->opcode].form;
    if (form == ISA_FORM_BRANCH || instr->opcode == ISA_OP_END)
        return false;
    if (would_cost_a_move(s, node))
        return false;
    if (!mir_defined(instr))
        return !mir_run(instr) ||
               peak[MIR_VECTOR] + (int)mir_run_width(instr->run) - sources_freed(s, instr) <=
                   (int)s->program->budget[MIR_VECTOR];
    enum mir_file file = mir_value(s->program, mir_defined(instr))->file;
    if (peak[file] < (int)s->program->budget[file])
        return true;
    for (unsigned i = 0; i < MIR_DST && !mir_writes_early(instr); i++) {
        uint32_t id = instr->operands[i];
        if (instr->kills >> i & 1 && mir_value(s->program, id)->file == file &&
            is_last_reader(s, instr, id))
            return true;
    }
    return false;
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static uint32_t choose(const struct scheduler *s)
{
    uint32_t best = 0, best_start = UINT32_MAX, best_height = 0;
    int live[MIR_FILES] = { s->live[MIR_SCALAR], s->live[MIR_VECTOR] };
    int peak[MIR_FILES] = { live[MIR_SCALAR], live[MIR_VECTOR] };
    for (uint32_t i = 0; i < s->window_count; i++) {
        const struct node *node = &s->nodes[s->window[i]];
        if (node->is_pinned) /* what crossed it would only need more moves */
            break;
        if (!node->unscheduled_predecessors) {
            uint32_t start = node->earliest > s->now ? node->earliest : s->now;
            /* The memory unit drains after a special function, unless another follows. */
            uint32_t height = node->is_special && s->after_special ? UINT32_MAX : node->height;
            if ((start < best_start || (start == best_start && height > best_height)) &&
                (i == 0 || may_overtake(s, s->window[i], peak))) {
                best = i;
                best_start = start;
                best_height = height;
            }
        }
        if (node->writes_early && live[MIR_VECTOR] == peak[MIR_VECTOR])
            peak[MIR_VECTOR]++;
        live[MIR_SCALAR] += node->growth[MIR_SCALAR];
        live[MIR_VECTOR] += node->growth[MIR_VECTOR];
        peak[MIR_SCALAR] = larger(peak[MIR_SCALAR], live[MIR_SCALAR]);
        peak[MIR_VECTOR] = larger(peak[MIR_VECTOR], live[MIR_VECTOR] + node->surge);
    }
    return best;
}

/* Returns whether the instruction reads the value. */
static bool mark_as_last_reader(struct mir_instr *instr, uint32_t id)
{
    for (unsigned i = 0; i < mir_read_count(instr); i++) {
        if (instr->operands[i] == id) {
            instr->kills |= 1U << i;
            return true;
        }
    }
    mir_for_each_source (i, instr) {
        if (instr->run->sources[i] == id) {
            instr->run->kills |= 1U << i;
            return true;
        }
    }
    return false;
}

/* The node at `place` overtakes other readers of a value that it was the last to read. */
static void pass_kill_back(struct scheduler *s, uint32_t place, uint32_t id)
{
    enum mir_file file = mir_value(s->program, id)->file;
    s->nodes[s->window[place]].growth[file]++;
    while (place-- > 0) {
        if (mark_as_last_reader(&s->instrs[s->window[place]], id)) {
            s->nodes[s->window[place]].growth[file]--;
            return;
        }
    }
}

/* Counts off one list of reads of the node at `place`. Returns the kills that it keeps. */
static inline unsigned finish_reads(struct scheduler *s, uint32_t place, const uint32_t *ids,
                                    unsigned count, unsigned kills)
{
    for (unsigned i = 0; i < count; i++)
        s->values[ids[i]].unscheduled_reads--;
    for (unsigned rest = kills; rest; rest &= rest - 1) {
        unsigned i = __builtin_ctz(rest);
        if (s->values[ids[i]].unscheduled_reads) {
            kills &= ~(1U << i);
            pass_kill_back(s, place, ids[i]);
        }
    }
    return kills;
}

/* Advances the clock past the node, and tells its successors when they can start. */
static void issue(struct scheduler *s, uint32_t index)
{
    const struct node *node = &s->nodes[index];
    const struct isa_info *info = &isa_info[s->instrs[index].opcode];
    uint32_t start = node->earliest > s->now ? node->earliest : s->now;
    s->now = start + ISSUE_INTERVAL;
    if (info->unit == ISA_UNIT_MEMORY) {
        s->after_special = node->is_special;
        start = s->memory_unit_free > start ? s->memory_unit_free : start;
        s->memory_unit_free = start + (info->form == ISA_FORM_SPECIAL ? SPECIAL_STEPS
                                       : mir_run(&s->instrs[index])   ? TEXTURE_STEPS
                                                                      : ACCESS_STEPS);
    }
    for (uint32_t e = node->first_edge; e; e = s->edges.items[e].next) {
        const struct edge *edge = &s->edges.items[e];
        struct node *successor = &s->nodes[edge->to];
        successor->unscheduled_predecessors--;
        if (successor->earliest < start + edge->latency)
            successor->earliest = start + edge->latency;
    }
}

static struct mir_instr take(struct scheduler *s, uint32_t place)
{
    uint32_t node = s->window[place];
    struct mir_instr *instr = &s->instrs[node];
    struct mir_run *run = mir_run(instr);
    instr->kills = finish_reads(s, place, instr->operands, mir_read_count(instr), instr->kills);
    if (run)
        run->kills = finish_reads(s, place, run->sources, run->source_count, run->kills);
    for (enum mir_file file = 0; file < MIR_FILES; file++)
        s->live[file] += s->nodes[node].growth[file];
    issue(s, node);
    s->window_count--;
    memmove(&s->window[place], &s->window[place + 1],
            (s->window_count - place) * sizeof s->window[0]);
    return *instr;
}

static void schedule_block(struct scheduler *s, struct mir_block *block)
{
    uint32_t count = block->instrs.count;
    memcpy(s->instrs + 1, block->instrs.items, count * sizeof *s->instrs);
    build_graph(s, count);

    for (enum mir_file file = 0; file < MIR_FILES; file++)
        s->live[file] = block->live_in[file].count;
    vec_for_each (phi, &block->phis)
        s->live[mir_value(s->program, *phi)->file]++;
    s->now = s->memory_unit_free = 0;
    s->after_special = false;
    for (uint32_t done = 0, next = 1; done < count; done++) {
        while (s->window_count < WINDOW && next <= count)
            s->window[s->window_count++] = next++;
        block->instrs.items[done] = take(s, choose(s));
    }
    s->first_node += count;
}

void mir_schedule(struct mir_program *program)
{
    struct arena *arena = program->arena;
    struct scheduler s = {
        .program = program,
        .values = arena_new_zeroed(arena, struct value_state, program->values.count),
    };
    uint32_t longest = 0;
    vec_for_each (block, &program->blocks) {
        longest = (*block)->instrs.count > longest ? (*block)->instrs.count : longest;
        vec_for_each (move, &(*block)->moves)
            s.values[move->source].moved_to = move->phi;
    }
    s.nodes = arena_new(arena, struct node, longest + 1);
    s.instrs = arena_new(arena, struct mir_instr, longest + 1);
    vec_push(arena, &s.edges, { 0 });
    vec_for_each (block, &program->blocks) {
        if (!(*block)->is_glue && (*block)->instrs.count > 2)
            schedule_block(&s, *block);
    }
}
