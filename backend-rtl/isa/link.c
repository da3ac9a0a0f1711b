/* link.c: works out the wait fields, by the rules under "Dependencies" in docs/isa.md.
 *
 * Each unit finishes in order, so a hazard on a register is described by its age: how many later
 * instructions that unit has been given. Waiting until at most that many are unfinished clears it,
 * and every older one. Ages flow forward through the program, and a join keeps the youngest. An
 * age at a join can only fall, a few times at most, so the work is linear in the program's size. */
#include <stdlib.h>
#include <string.h>

#include "backend-rtl/isa/fields.h"

/* The fields cannot count further than 2 and 6, but a hazard that is older than that still needs
 * the loosest real wait. So ages stop there, and the "no wait" value stands for no hazard. */
enum { ALU_CLEAR = ISA_NO_WAIT_ALU, MEMORY_CLEAR = ISA_NO_WAIT_MEMORY };

/* A bit for each operand code. */
typedef unsigned __int128 register_set;

/* Other instructions of the memory unit overtake a texture instruction, so within a warp they wait
 * for it, as if for a register that it writes. */
#define TEXTURE_ORDER ((register_set)1 << 127)

/* Entry n of an array holds the registers whose age is n or less. */
struct hazards {
    register_set alu_writes[ALU_CLEAR], memory_writes[MEMORY_CLEAR];
    uint64_t data_reads[MEMORY_CLEAR], address_reads[MEMORY_CLEAR]; /* of vector registers */
};

struct access {
    register_set reads, writes;
    uint64_t data_reads, address_reads;
    unsigned opcode, unit;
};

struct join {
    struct hazards on_entry;
    uint32_t index;
    bool queued, reached;
};

struct linker {
    uint64_t *code;
    uint32_t count;
    uint32_t *join_at; /* for each instruction: 1 + its place in `joins`, or 0 */
    struct join *joins;
    uint32_t *queue, queue_head, queue_size, join_count;
};

static register_set operand_set(unsigned operand)
{
    return operand < ISA_EXEC ? (register_set)1 << operand : 0;
}

static struct access access_of(uint64_t word)
{
    unsigned opcode = GET_FIELD(word, OPCODE);
    const struct isa_info *info = &isa_info[opcode];
    struct access access = { .opcode = opcode, .unit = info->unit };
    if (info->form == ISA_FORM_CONTROL)
        return access;

    bool arithmetic = info->unit == ISA_UNIT_VECTOR || info->form == ISA_FORM_SCALAR;
    bool constant_b = arithmetic ? GET_FIELD(word, WIDE) : GET_FIELD(word, B_LITERAL);
    register_set dst = operand_set(GET_FIELD(word, DST));
    register_set addresses =
        operand_set(GET_FIELD(word, A)) | (constant_b ? 0 : operand_set(GET_FIELD(word, B)));
    register_set data = arithmetic && constant_b ? 0 : operand_set(GET_FIELD(word, C));
    if (info->form == ISA_FORM_STORE || opcode == ISA_OP_ATOMIC_CMPSWAP)
        data |= dst;
    if (info->form == ISA_FORM_TEXTURE) {
        dst *= (1U << __builtin_popcount(GET_FIELD(word, CHANNELS))) - 1;
        addresses |= data | operand_set(GET_FIELD(word, A)) *
                                ((2U << __builtin_popcount(GET_FIELD(word, ROLES))) - 1);
        data = 0;
    }
    access.reads = addresses | data;
    access.writes = info->form == ISA_FORM_STORE ? 0 : dst;
    if (info->form == ISA_FORM_TEXTURE)
        access.writes |= TEXTURE_ORDER;
    else if (info->unit == ISA_UNIT_MEMORY)
        access.reads |= TEXTURE_ORDER;
    access.data_reads = (uint64_t)data;
    access.address_reads = (uint64_t)addresses;
    return access;
}

static void issue(struct hazards *hazards, const struct access *access)
{
    if (access->unit == ISA_UNIT_VECTOR) {
        hazards->alu_writes[ALU_CLEAR - 1] |= access->writes;
        for (int age = ALU_CLEAR - 2; age >= 0; age--)
            hazards->alu_writes[age] = access->writes | (age ? hazards->alu_writes[age - 1] : 0);
    } else if (access->unit == ISA_UNIT_MEMORY) {
        hazards->memory_writes[MEMORY_CLEAR - 1] |= access->writes;
        hazards->data_reads[MEMORY_CLEAR - 1] |= access->data_reads;
        hazards->address_reads[MEMORY_CLEAR - 1] |= access->address_reads;
        for (int age = MEMORY_CLEAR - 2; age > 0; age--) {
            hazards->memory_writes[age] = access->writes | hazards->memory_writes[age - 1];
            hazards->data_reads[age] = access->data_reads | hazards->data_reads[age - 1];
            hazards->address_reads[age] = access->address_reads | hazards->address_reads[age - 1];
        }
        hazards->memory_writes[0] = access->writes;
        hazards->data_reads[0] = access->data_reads;
        hazards->address_reads[0] = access->address_reads;
    }
}

/* Tightens the waits until the next instruction is safe. */
static void wait_for(struct isa_waits *waits, const struct hazards *hazards,
                     const struct access *next, uint64_t *overwritten)
{
    register_set alu = next->reads | (next->unit == ISA_UNIT_VECTOR ? 0 : next->writes);
    register_set memory = next->reads | (next->unit == ISA_UNIT_MEMORY ? 0 : next->writes);
    uint64_t vector_writes = next->unit == ISA_UNIT_VECTOR ? (uint64_t)next->writes : 0;

    while (waits->alu && hazards->alu_writes[waits->alu - 1] & alu)
        waits->alu--;
    while (waits->memory && (hazards->memory_writes[waits->memory - 1] & memory ||
                             hazards->data_reads[waits->memory - 1] & vector_writes))
        waits->memory--;
    if (next->opcode == ISA_OP_END)
        waits->alu = waits->memory = 0;
    *overwritten |= vector_writes;
}

/* Forgets all but the youngest hazards: those of the instructions that may be unfinished. */
static void settle(struct hazards *hazards, const struct isa_waits *waits)
{
    for (unsigned age = waits->alu; age < ALU_CLEAR; age++)
        hazards->alu_writes[age] = age ? hazards->alu_writes[age - 1] : 0;
    for (unsigned age = waits->memory; age < MEMORY_CLEAR; age++) {
        hazards->memory_writes[age] = age ? hazards->memory_writes[age - 1] : 0;
        hazards->data_reads[age] = age ? hazards->data_reads[age - 1] : 0;
        hazards->address_reads[age] = age ? hazards->address_reads[age - 1] : 0;
    }
}

/* Returns whether any hazard was new. */
static bool merge(struct hazards *known, const struct hazards *arriving)
{
    register_set news = 0;
    for (int age = 0; age < ALU_CLEAR; age++) {
        news |= arriving->alu_writes[age] & ~known->alu_writes[age];
        known->alu_writes[age] |= arriving->alu_writes[age];
    }
    for (int age = 0; age < MEMORY_CLEAR; age++) {
        news |= (arriving->memory_writes[age] & ~known->memory_writes[age]) |
                (arriving->data_reads[age] & ~known->data_reads[age]) |
                (arriving->address_reads[age] & ~known->address_reads[age]);
        known->memory_writes[age] |= arriving->memory_writes[age];
        known->data_reads[age] |= arriving->data_reads[age];
        known->address_reads[age] |= arriving->address_reads[age];
    }
    return news;
}

static void flow_into(struct linker *linker, uint32_t index, const struct hazards *hazards)
{
    uint32_t place = linker->join_at[index] - 1;
    struct join *join = &linker->joins[place];
    if ((merge(&join->on_entry, hazards) || !join->reached) && !join->queued) {
        join->queued = join->reached = true;
        linker->queue[(linker->queue_head + linker->queue_size++) % linker->join_count] = place;
    }
}

/* A branch is taken to be likely if it has no other way on, or if it closes a loop. */
static bool likely_taken(unsigned opcode, uint32_t index, uint32_t target)
{
    return opcode == ISA_OP_JUMP || opcode == ISA_OP_CALL || target <= index;
}

/* Links from a join up to the next one, or to an instruction that does not fall through. */
static void link_run(struct linker *linker, const struct join *join)
{
    struct hazards hazards = join->on_entry;
    struct access current = access_of(linker->code[join->index]), next = current;

    for (uint32_t index = join->index;; index++, current = next) {
        uint64_t *word = &linker->code[index], overwritten = 0;
        bool falls = opcode_falls_through(current.opcode);
        bool branches = isa_info[current.opcode].uses & ISA_USES_TARGET;
        uint32_t target = GET_FIELD(*word, TARGET);
        struct isa_waits waits = { ISA_UNIT_SCALAR, ALU_CLEAR, MEMORY_CLEAR, false };

        issue(&hazards, &current);
        if (falls) {
            next = access_of(word[1]);
            wait_for(&waits, &hazards, &next, &overwritten);
            waits.next_unit = next.unit;
        }
        if (branches) {
            struct access taken = access_of(linker->code[target]);
            wait_for(&waits, &hazards, &taken, &overwritten);
            if (likely_taken(current.opcode, index, target))
                waits.next_unit = taken.unit;
        }
        if (current.opcode == ISA_OP_CALL || current.opcode == ISA_OP_RETURN)
            waits.alu = waits.memory = 0;
        settle(&hazards, &waits);
        waits.address = hazards.address_reads[MEMORY_CLEAR - 1] & overwritten;
        if (waits.address)
            memset(hazards.address_reads, 0, sizeof hazards.address_reads);
        *word = (*word & ~WAIT_FIELDS) | FIELD(NEXT_UNIT, waits.next_unit) |
                FIELD(WAIT_ALU, waits.alu) | FIELD(WAIT_MEMORY, waits.memory) |
                FIELD(WAIT_ADDRESS, waits.address);

        if (branches)
            flow_into(linker, target, &hazards);
        if (falls && linker->join_at[index + 1])
            flow_into(linker, index + 1, &hazards);
        if (!falls || linker->join_at[index + 1])
            return;
    }
}

/* Code after an instruction that does not fall through counts too, as `return` may reach it. */
static void number_joins(struct linker *linker)
{
    linker->join_at[0] = 1;
    for (uint32_t index = 0; index < linker->count; index++) {
        unsigned opcode = GET_FIELD(linker->code[index], OPCODE);
        if (isa_info[opcode].uses & ISA_USES_TARGET)
            linker->join_at[GET_FIELD(linker->code[index], TARGET)] = 1;
        if (!opcode_falls_through(opcode) && index + 1 < linker->count)
            linker->join_at[index + 1] = 1;
    }
    for (uint32_t index = 0; index < linker->count; index++) {
        if (linker->join_at[index])
            linker->join_at[index] = ++linker->join_count;
    }
}

bool isa_link(uint64_t *code, uint32_t count)
{
    struct linker linker = { code, count, calloc(2 * (size_t)count, sizeof(uint32_t)) };
    if (!linker.join_at)
        return false;
    linker.queue = linker.join_at + count;
    number_joins(&linker);
    linker.joins = calloc(linker.join_count, sizeof *linker.joins);

    for (uint32_t index = 0; linker.joins && index < count; index++) {
        if (linker.join_at[index]) {
            linker.joins[linker.join_at[index] - 1].index = index;
            flow_into(&linker, index, &(struct hazards){ 0 });
        }
    }
    while (linker.queue_size) {
        struct join *join = &linker.joins[linker.queue[linker.queue_head]];
        linker.queue_head = (linker.queue_head + 1) % linker.join_count;
        linker.queue_size--;
        join->queued = false;
        link_run(&linker, join);
    }
    bool linked = linker.joins;
    free(linker.joins);
    free(linker.join_at);
    return linked;
}
