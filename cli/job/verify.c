#include "cli/job/verify.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "cli/job/pixels.h"

const char *const comparator_names[] = { "EQ", "NE", "LT", "LE", "GT", "GE" };

/* Under one unit in the last place of a float, so it forgives only doubles anything. */
static const struct tolerance default_tolerance = { 1e-6, .percent = true };

static struct cursor whole_buffer(const struct buffer *buffer)
{
    return cursor_before(buffer->type, 0, buffer->initial.size);
}

static bool is_same(number a, number b)
{
    return a == b || (isnan(a) && isnan(b));
}

static bool is_within(number actual, number expected, struct tolerance tolerance)
{
    number allowed = tolerance.amount * (tolerance.percent ? fabsl(expected) / 100 : 1);
    return is_same(actual, expected) || (isfinite(expected) && fabsl(actual - expected) <= allowed);
}

/* One tolerance serves every component; several go to the components in turn. */
static struct tolerance tolerance_for(const struct expectation *expect, size_t index,
                                      const struct heddle_type *scalar)
{
    size_t components = value_count(expect->buffer->type->element, 0);
    size_t which = expect->tolerances.count == 1 ? 0 : index % components;
    if (which < expect->tolerances.count)
        return expect->tolerances.items[which];
    return scalar->kind == HEDDLE_TYPE_FLOAT ? default_tolerance : (struct tolerance){ 0 };
}

static bool holds(enum comparator comparator, number actual, number expected,
                  struct tolerance tolerance)
{
    switch (comparator) {
    case COMPARE_EQ: return is_within(actual, expected, tolerance);
    case COMPARE_NE: return !is_within(actual, expected, tolerance);
    case COMPARE_LT: return actual < expected;
    case COMPARE_LE: return actual <= expected;
    case COMPARE_GT: return actual > expected;
    case COMPARE_GE: return actual >= expected;
    }
    return false;
}

static const char *with_count(const char *first, size_t wrong, size_t count)
{
    return wrong > 1 ? format("%s (%zu of %zu values are wrong)", first, wrong, count) : first;
}

struct cursor expectation_start(const struct expectation *expect)
{
    const struct heddle_type *type = expect->buffer->type;
    size_t size = expect->buffer->initial.size;
    if (type->element->kind != HEDDLE_TYPE_STRUCT)
        return cursor_before(type, expect->offset, size);
    /* Within a struct, the first value has the type of the member that lies there. */
    struct cursor at = cursor_before(type, expect->offset - expect->offset % type->stride, size);
    for (struct cursor ahead = at; cursor_next(&ahead) && ahead.offset < expect->offset;)
        at = ahead;
    return at;
}

static const char *check_values(const struct expectation *expect, const char *contents)
{
    const struct buffer *buffer = expect->buffer;
    struct cursor at = expectation_start(expect);
    const char *first = NULL;
    size_t wrong = 0;
    for (size_t i = 0; i < expect->values.count && cursor_next(&at); i++) {
        number actual = scalar_load(at.scalar, contents + at.offset);
        number expected = expect->values.items[i];
        struct tolerance tolerance = tolerance_for(expect, i, at.scalar);
        if (holds(expect->comparator, actual, expected, tolerance) || wrong++)
            continue;
        first = format("'%s' at index %zu (byte %zu) is %s, expected %s %s", buffer->name,
                       at.offset / buffer->type->stride, at.offset, scalar_text(at.scalar, actual),
                       comparator_names[expect->comparator], scalar_text(at.scalar, expected));
        if (expect->tolerances.count)
            first =
                format("%s within %Lg%s", first, tolerance.amount, tolerance.percent ? "%" : "");
    }
    return with_count(first, wrong, expect->values.count);
}

static const char *check_equal(const struct expectation *expect, const char *left,
                               const char *right)
{
    const char *first = NULL;
    size_t wrong = 0, count = 0;
    for (struct cursor at = whole_buffer(expect->buffer); cursor_next(&at); count++)
        if (memcmp(left + at.offset, right + at.offset, at.scalar->size) != 0 && !wrong++)
            first =
                format("'%s' at index %zu (byte %zu) is %s, but '%s' has %s", expect->buffer->name,
                       at.offset / expect->buffer->type->stride, at.offset,
                       scalar_text(at.scalar, scalar_load(at.scalar, left + at.offset)),
                       expect->other->name,
                       scalar_text(at.scalar, scalar_load(at.scalar, right + at.offset)));
    return with_count(first, wrong, count);
}

static const char *check_rmse(const struct expectation *expect, const char *left, const char *right)
{
    number sum = 0, count = 0, allowed = expect->tolerances.items[0].amount;
    for (struct cursor at = whole_buffer(expect->buffer); cursor_next(&at); count++) {
        number difference =
            scalar_load(at.scalar, left + at.offset) - scalar_load(at.scalar, right + at.offset);
        sum += difference * difference;
    }
    number error = sqrtl(sum / count);
    if (error <= allowed)
        return NULL;
    return format("the root mean square error between '%s' and '%s' is %Lg, expected at most %Lg",
                  expect->buffer->name, expect->other->name, error, allowed);
}

const char *check_expectation(const struct command *command, char *const *contents)
{
    const struct expectation *expect = &command->expect;
    const char *left = contents[expect->buffer->index];
    if (!expect->other)
        return (command->kind == COMMAND_EXPECT_PIXELS ? check_pixels : check_values)(expect, left);
    const char *right = contents[expect->other->index];
    switch (command->kind) {
    case COMMAND_EXPECT_RMSE: return check_rmse(expect, left, right);
    case COMMAND_EXPECT_HISTOGRAMS: return check_histograms(expect, left, right);
    default: return check_equal(expect, left, right);
    }
}

/* Of the normal floats, rounded down to a power of two. */
static double median_magnitude(const struct buffer *buffer, const char *contents)
{
    size_t with_exponent[DBL_MAX_EXP - DBL_MIN_EXP + 1] = { 0 }, count = 0;
    for (struct cursor at = whole_buffer(buffer); cursor_next(&at);) {
        double value = (double)scalar_load(at.scalar, contents + at.offset);
        if (at.scalar->kind == HEDDLE_TYPE_FLOAT && isnormal(value)) {
            with_exponent[ilogb(value) - (DBL_MIN_EXP - 1)]++;
            count++;
        }
    }
    int bin = 0;
    for (size_t seen = with_exponent[0]; 2 * seen < count;)
        seen += with_exponent[++bin];
    return ldexp(DBL_MIN, bin);
}

static double float_error(const struct heddle_type *scalar, number actual, number expected,
                          double typical)
{
    /* Vulkan lets a device flush denormals to zero. */
    number smallest = scalar->size == 8 ? DBL_MIN : FLT_MIN;
    if (is_same(actual, expected) || fabsl(actual - expected) < smallest)
        return 0;
    if (!isfinite(actual) || !isfinite(expected))
        return INFINITY;
    return (double)(fabsl(actual - expected) / fmaxl(fabsl(expected), typical));
}

static const char *name_at(const struct buffer *buffer, const struct cursor *at)
{
    /* A block without an instance name goes by its only member, which the path would repeat. */
    const char *path = cursor_path(at), *repeat = format(".%s", buffer->name);
    bool repeats = buffer->type->length == 1 && !strncmp(path, repeat, strlen(repeat));
    return repeats ? path + 1 : format("%s%s", buffer->name, path);
}

static void compare_buffer(struct comparison *result, const struct buffer *buffer,
                           const char *contents, const char *reference, double tolerance)
{
    const struct heddle_type *scalar = common_scalar(buffer->type);
    if (scalar && is_packed(buffer->type) && !memcmp(contents, reference, buffer->initial.size)) {
        *(scalar->kind == HEDDLE_TYPE_FLOAT ? &result->floats : &result->integers) +=
            value_count(buffer->type, buffer->initial.size);
        return;
    }
    double typical = median_magnitude(buffer, reference);
    struct cursor worst = { 0 };
    for (struct cursor at = whole_buffer(buffer); cursor_next(&at);) {
        bool is_float = at.scalar->kind == HEDDLE_TYPE_FLOAT;
        ++*(is_float ? &result->floats : &result->integers);
        if (!memcmp(contents + at.offset, reference + at.offset, at.scalar->size))
            continue;
        number actual = scalar_load(at.scalar, contents + at.offset);
        number expected = scalar_load(at.scalar, reference + at.offset);
        double error = is_float ? float_error(at.scalar, actual, expected, typical) : 0;
        if (error > result->worst_error) {
            result->worst_error = error;
            worst = at;
        }
        if ((!is_float || error > tolerance) && !result->wrong++)
            result->first_wrong =
                format("%s is %s, but the reference has %s", name_at(buffer, &at),
                       scalar_text(at.scalar, actual), scalar_text(at.scalar, expected));
    }
    if (worst.scalar)
        result->worst_at = name_at(buffer, &worst);
}

struct comparison compare_buffers(const struct job *job, char *const *contents,
                                  char *const *reference, struct allowance allowance)
{
    struct comparison result = { 0 };
    for (size_t i = 0; i < job->buffers.count; i++) {
        const struct buffer *buffer = job->buffers.items[i];
        if (buffer->image && buffer->initial.size)
            compare_image(&result, buffer, contents[i], reference[i], allowance);
        else
            compare_buffer(&result, buffer, contents[i], reference[i], allowance.floats);
    }
    return result;
}
