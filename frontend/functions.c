/* functions.c: functions, calls and returns. Only what the entry point can reach is translated, so
 * another entry point's code may use anything.
 *
 * Data is passed as its scalars, and pointers, images and samplers as paths. A pointer is returned
 * as data. Large values go through variables of the callee's: shaders cannot recurse, so one set is
 * enough. */
#include "frontend/reader.h"

static void declare_function(struct reader *r)
{
    struct id *id = spirv_claim(r, 2);
    id->kind = ID_FUNCTION;
    id->function = arena_new_zeroed(r->scratch, struct function, 1);
    id->function->start = r->at;
    id->function->name = id->name;
}

void spirv_index_functions(struct reader *r)
{
    for (bool inside = false;; advance(r)) {
        if (r->opcode == SpvOpFunction) {
            if (inside)
                invalid(r, "the function before this one has no OpFunctionEnd");
            declare_function(r);
            inside = true;
        } else if (r->opcode == SpvOpFunctionEnd) {
            inside = false;
        } else if (!inside) {
            spirv_define(r, spirv_read_anywhere);
        }
        if (!inside && r->at + r->length == r->module_length)
            return;
    }
}

static struct function *enqueue(struct reader *r, uint32_t position)
{
    if (kind_at(r, position) == ID_UNDEFINED)
        invalid(r, "the function %%%u is missing: the module may be truncated", word(r, position));
    struct function *function = id_at(r, position, ID_FUNCTION)->function;
    if (!function->queued)
        vec_push(r->scratch, &r->queue, function);
    function->queued = true;
    return function;
}

static bool is_handle_type(const struct id *type)
{
    return type->kind == ID_TYPE && type->type.innermost->type.ir->kind >= IR_TYPE_IMAGE;
}

/* The IR sources that a parameter or result of this type takes. Gives a large one its variable. */
static uint32_t plan_passing(struct reader *r, const struct id *type, struct ir_instr **variable)
{
    if (type->kind == ID_VOID_TYPE)
        return 0;
    if (type->kind == ID_POINTER_TYPE)
        return 1;
    if (is_handle_type(type))
        return 1 + (type->type.ir->kind == IR_TYPE_SAMPLED_IMAGE);
    const struct ir_type *data = spirv_data_type(r, &type->type);
    if (!is_large(data))
        return data->scalars;
    *variable = ir_var_create(r->shader, IR_MODE_PRIVATE, data, NULL)->deref;
    return 0;
}

/* The void type, or that of the data returned. */
static const struct id *result_of(struct reader *r, const struct function *function)
{
    const struct id *type = function->type->function_type.result;
    return type->kind == ID_POINTER_TYPE ? spirv_pointer_data(r, type)->innermost : type;
}

static void plan_function(struct reader *r, struct function *function, struct ir_func *ir)
{
    uint32_t resume = r->at;
    seek(r, function->start);
    function->ir = ir;
    function->type = id_at(r, 4, ID_FUNCTION_TYPE);
    const struct id *result = result_of(r, function);
    if (is_handle_type(result))
        unsupported(r, "a function cannot return an image or a sampler");

    uint32_t count = function->type->function_type.param_count;
    spirv_spend(r, count);
    struct ir_instr **large = arena_new_zeroed(r->scratch, struct ir_instr *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        ir->param_count += plan_passing(r, function->type->function_type.params[i], &large[i]);
    ir->result_count = plan_passing(r, result, &large[count]);
    function->large_values = large;
    if (ir->param_count > IR_MAX_SRCS)
        unsupported(r, "the parameters are more than the limit of %u scalars", IR_MAX_SRCS);
    seek(r, resume);
}

static struct ir_instr *pass_pointer(struct reader *r, uint32_t position, const struct id *type)
{
    const struct pointer *pointer = spirv_pointer(r, position);
    const struct type *pointee = type->pointer_type.pointee;
    enum ir_mode found = pointer->path->mode;
    enum ir_mode wanted = spirv_mode(r, type->pointer_type.storage_class, pointee);
    spirv_match(r, pointer->pointee->ir, pointee->ir);
    /* A pointer into a BufferBlock has the class Uniform. */
    if (found != wanted && (found != IR_MODE_STORAGE || wanted != IR_MODE_UNIFORM))
        invalid(r, "%%%u has the wrong storage class", word(r, position));
    if (pointer->descriptor_arrays && found != IR_MODE_IMAGE)
        unsupported(r, "an array of buffers cannot be passed to a function");
    if (!spirv_uniformity(r, position))
        return pointer->path;
    struct ir_instr *marked =
        ir_deref_cast(&r->b, pointer->path, found, ir_deref_type(pointer->path));
    marked->flags |= IR_NON_UNIFORM;
    return marked;
}

/* Returns the position after the sources that it wrote. */
static struct ir_instr **pass(struct reader *r, uint32_t position, const struct id *type,
                              struct ir_instr *variable, struct ir_instr **srcs)
{
    if (type->kind == ID_POINTER_TYPE) {
        *srcs++ = pass_pointer(r, position, type);
    } else if (is_handle_type(type)) {
        const struct handle *handle = &id_at(r, position, ID_HANDLE)->handle;
        spirv_match(r, handle->type, type->type.ir);
        *srcs++ = handle->path;
        if (handle->sampler)
            *srcs++ = handle->sampler;
    } else if (variable) {
        spirv_store(r, variable, spirv_value_of_type(r, position, type->type.ir), 0);
    } else {
        const struct value *value = spirv_value_of_type(r, position, type->type.ir);
        srcs = mempcpy(srcs, value->scalars, value->type->scalars * sizeof *srcs);
    }
    return srcs;
}

void spirv_read_call(struct reader *r)
{
    struct function *callee = enqueue(r, 3);
    if (!callee->ir)
        plan_function(r, callee, ir_func_create(r->shader, spirv_keep(r, callee->name)));
    vec_push(r->scratch, &r->function->calls, { callee, r->at });

    uint32_t count = callee->type->function_type.param_count;
    if (r->length - 4 != count)
        invalid(r, "has %u arguments, where the function takes %u", r->length - 4, count);
    spirv_spend(r, callee->ir->param_count);
    struct ir_instr **args = arena_new(r->scratch, struct ir_instr *, callee->ir->param_count);
    struct ir_instr **next = args;
    for (uint32_t i = 0; i < count; i++)
        next = pass(r, 4 + i, callee->type->function_type.params[i], callee->large_values[i], next);
    struct ir_instr *call = ir_call(&r->b, callee->ir, callee->ir->param_count, args);

    const struct id *result = result_of(r, callee);
    if (callee->large_values[count]) {
        spirv_set_value(r, spirv_load(r, callee->large_values[count], result->type.ir, 0));
    } else if (result->kind == ID_TYPE) {
        struct ir_instr **scalars = spirv_result(r, result->type.ir);
        for (uint32_t i = 0; i < callee->ir->result_count; i++)
            scalars[i] = ir_extract(&r->b, call, i, spirv_scalar_bits(result->type.ir, i));
    }
}

void spirv_read_return(struct reader *r)
{
    const struct function *function = r->function;
    const struct id *type = result_of(r, function);
    struct ir_instr *results[SPIRV_MAX_SPLIT_SCALARS];
    if ((type->kind == ID_VOID_TYPE) != (r->opcode == SpvOpReturn))
        invalid(r, "does not fit the function's result type");
    if (r->opcode == SpvOpReturnValue)
        pass(r, 1, type, function->large_values[function->type->function_type.param_count],
             results);
    ir_return(&r->b, function->ir->result_count, results);
}

static struct ir_instr *receive_path(struct reader *r, enum ir_mode mode,
                                     const struct ir_type *type)
{
    return ir_deref_cast(&r->b, ir_param(&r->b, r->function->scalars_received++, 32), mode, type);
}

static void read_parameter(struct reader *r)
{
    struct function *function = r->function;
    uint32_t index = function->params_received++;
    const struct id *type = function->type->function_type.params[index];
    if (type->kind == ID_POINTER_TYPE) {
        const struct type *pointee = type->pointer_type.pointee;
        enum ir_mode mode = spirv_mode(r, type->pointer_type.storage_class, pointee);
        r->result->kind = ID_POINTER;
        r->result->pointer = (struct pointer){ receive_path(r, mode, pointee->ir), pointee };
    } else if (is_handle_type(type)) {
        spirv_set_handle(r, type->type.ir, receive_path(r, IR_MODE_IMAGE, type->type.ir));
        if (r->result->handle.sampler)
            r->result->handle.sampler = receive_path(r, IR_MODE_IMAGE, type->type.ir);
    } else if (function->large_values[index]) {
        spirv_set_value(r, (struct value){ type->type.ir, .place = function->large_values[index] });
    } else {
        struct ir_instr **scalars = spirv_result(r, type->type.ir);
        for (uint32_t i = 0; i < type->type.ir->scalars; i++) {
            unsigned bits = spirv_scalar_bits(type->type.ir, i);
            scalars[i] = ir_param(&r->b, function->scalars_received++, bits);
        }
    }
}

static void translate(struct reader *r, struct function *function)
{
    r->function = function;
    r->b = ir_builder_at_end(function->ir);
    uint32_t count = function->type->function_type.param_count;
    seek(r, function->start);
    for (advance(r); r->opcode != SpvOpLabel; advance(r)) {
        if (r->opcode == SpvOpFunctionParameter && function->params_received < count)
            spirv_define(r, read_parameter);
        else if (r->opcode == SpvOpLine || r->opcode == SpvOpNoLine || r->opcode == SpvOpExtInst)
            continue;
        else
            invalid(r, "stands where the function's first label should");
    }
    if (function->params_received != count)
        invalid(r, "the function has fewer parameters than its type");
    spirv_translate_body(r);
    while (r->locals.count)
        vec_pop(&r->locals)->hidden = true;
}

static void check_calls(struct reader *r, struct function *function, uint32_t depth)
{
    function->checking = true;
    function->call_depth = 1;
    vec_for_each (call, &function->calls) {
        struct function *callee = call->callee;
        seek(r, call->at);
        if (callee->checking)
            invalid(r, "the call is recursive, which Vulkan forbids");
        if (depth + callee->call_depth >= SPIRV_MAX_CALL_DEPTH)
            unsupported(r, "calls nest deeper than the limit of %u", SPIRV_MAX_CALL_DEPTH);
        if (!callee->call_depth)
            check_calls(r, callee, depth + 1);
        if (function->call_depth <= callee->call_depth)
            function->call_depth = callee->call_depth + 1;
    }
    function->checking = false;
}

void spirv_translate_functions(struct reader *r)
{
    seek(r, r->entry_at);
    struct function *entry = enqueue(r, 2);
    plan_function(r, entry, r->shader->entry);
    if (entry->type->function_type.param_count ||
        entry->type->function_type.result->kind != ID_VOID_TYPE)
        invalid(r, "an entry point can have no parameters and no result");
    for (uint32_t i = 0; i < r->queue.count; i++)
        translate(r, r->queue.items[i]);
    check_calls(r, entry, 0);
}

void spirv_find_used_variables(struct reader *r)
{
    seek(r, r->entry_at);
    enqueue(r, 2);
    for (uint32_t i = 0; i < r->queue.count; i++) {
        for (seek(r, r->queue.items[i]->start); r->opcode != SpvOpFunctionEnd; advance(r)) {
            if (r->opcode == SpvOpFunctionCall)
                enqueue(r, 3);
            if (r->opcode == SpvOpExtInst && id_at(r, 3, ID_IMPORT)->import != IMPORT_GLSL)
                continue;
            for (uint32_t position = 1; position < r->length; position++) {
                if (names_id(r, position) && kind_at(r, position) == ID_POINTER)
                    spirv_pointer(r, position);
            }
        }
    }
}
