#include "cli/data/scalar.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/memory.h"

_Static_assert(LDBL_MANT_DIG >= 64, "a number must hold any 64-bit integer");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "buffers are little-endian");

#define SIZES(k) [k] = { { k, "", 1 }, { k, "", 2 }, { k, "", 4 }, { k, "", 8 } }

const struct heddle_type *scalar_type(enum heddle_type_kind kind, uint32_t size)
{
    static const struct heddle_type types[][4] = { SIZES(HEDDLE_TYPE_BOOL), SIZES(HEDDLE_TYPE_INT),
                                                   SIZES(HEDDLE_TYPE_UINT),
                                                   SIZES(HEDDLE_TYPE_FLOAT) };
    return &types[kind][__builtin_ctz(size)];
}

bool is_scalar(const struct heddle_type *type)
{
    return type->kind <= HEDDLE_TYPE_FLOAT;
}

const char *scalar_name(const struct heddle_type *type)
{
    if (type->kind == HEDDLE_TYPE_BOOL)
        return "bool";
    if (type->kind == HEDDLE_TYPE_FLOAT)
        return type->size == 2 ? "float16" : type->size == 4 ? "float" : "double";
    return format("%sint%u", type->kind == HEDDLE_TYPE_UINT ? "u" : "", 8 * type->size);
}

const struct heddle_type *scalar_named(const char *name)
{
    for (enum heddle_type_kind kind = HEDDLE_TYPE_INT; kind <= HEDDLE_TYPE_FLOAT; kind++)
        for (uint32_t size = kind == HEDDLE_TYPE_FLOAT ? 2 : 1; size <= 8; size *= 2)
            if (!strcmp(name, scalar_name(scalar_type(kind, size))))
                return scalar_type(kind, size);
    return NULL;
}

static number half_to_number(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                       : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                      : ldexp(fraction, -24);
    return bits & 0x8000 ? -magnitude : magnitude;
}

/* Of the leading one, or of the place where a denormal lacks it. */
static int half_exponent(number value)
{
    return fabsl(value) < 0x1p-14 ? -14 : ilogbl(value);
}

number truncate_to_half(number value)
{
    if (!(fabsl(value) < 0x1p16))
        return value;
    float single = (float)value;
    int shift = 10 - half_exponent(single);
    return ldexpf(truncf(ldexpf(single, shift)), -shift);
}

static uint64_t number_to_half(number value)
{
    uint64_t sign = signbit(value) ? 0x8000 : 0;
    if (isnan(value) || fabsl(value) >= 65520)
        return sign | (isnan(value) ? 0x7e00 : 0x7c00);
    int exponent = half_exponent(value);
    /* The leading one, or a carry out of the rounding, adds to the exponent field. */
    return sign | (uint64_t)((exponent + 14) * 1024 + lrintl(ldexpl(fabsl(value), 10 - exponent)));
}

union scalar_bits {
    uint64_t bits;
    float as_float;
    double as_double;
};

number scalar_load(const struct heddle_type *type, const void *from)
{
    union scalar_bits in = { 0 };
    memcpy(&in, from, type->size);
    if (type->kind == HEDDLE_TYPE_FLOAT)
        return type->size == 4   ? in.as_float
               : type->size == 8 ? in.as_double
                                 : half_to_number(in.bits);
    unsigned spare = 64 - 8 * type->size;
    if (type->kind == HEDDLE_TYPE_INT)
        return (int64_t)(in.bits << spare) >> spare;
    return in.bits;
}

/* Half the number of values that an integer type has. */
static number half_range(const struct heddle_type *type)
{
    return (uint64_t)1 << (8 * type->size - 1);
}

number scalar_wrap(const struct heddle_type *type, number value)
{
    number half = half_range(type);
    if (type->kind == HEDDLE_TYPE_UINT && value < 0 && value >= -half)
        return value + 2 * half;
    if (type->kind == HEDDLE_TYPE_INT && value >= half && value < 2 * half)
        return value - 2 * half;
    return value;
}

void scalar_store(const struct heddle_type *type, void *to, number value, struct place place)
{
    union scalar_bits out = { 0 };
    bool fits;
    if (type->kind == HEDDLE_TYPE_FLOAT) {
        if (type->size == 4)
            out.as_float = (float)value;
        else if (type->size == 8)
            out.as_double = (double)value;
        else
            out.bits = number_to_half(value);
        fits = !isinf(scalar_load(type, &out)) || isinf(value);
    } else {
        number least = type->kind == HEDDLE_TYPE_INT ? -half_range(type) : 0;
        fits = value >= least && value < least + 2 * half_range(type);
        if (fits) {
            out.bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
            fits = scalar_load(type, &out) == value;
        }
    }
    if (!fits)
        fail_at(place, "the type %s cannot hold the value %.15Lg", scalar_name(type), value);
    memcpy(to, &out, type->size);
}

const char *scalar_text(const struct heddle_type *type, number value)
{
    if (type->kind != HEDDLE_TYPE_FLOAT)
        return format("%.0Lf", value);
    char text[40];
    for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof(text), "%.*Lg", digits, value);
        if ((type->size == 8 ? strtod(text, NULL) : strtof(text, NULL)) == value)
            break;
    }
    return format("%s", text);
}

/* JSON has no infinity or NaN, and Jansson no integer past 63 bits: those become strings. */
json_t *scalar_json(const struct heddle_type *type, number value)
{
    if (type->kind == HEDDLE_TYPE_FLOAT && isfinite(value))
        return json_real((double)value);
    if (type->kind != HEDDLE_TYPE_FLOAT && value <= INT64_MAX)
        return json_integer((json_int_t)value);
    return json_string(scalar_text(type, value));
}

bool parse_number(const char *text, number *value)
{
    char *end;
    *value = strtold(text, &end);
    if (end != text)
        return !*end;
    *value = !strcmp(text, "true");
    return *value || !strcmp(text, "false");
}

number expect_number(const char *text, struct place place)
{
    number value;
    if (!parse_number(text, &value))
        fail_at(place, "'%s' is not a number", text);
    return value;
}

const char *split_assignment(const char *text, const char *flag, const char **name)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1])
        fail("%s takes NAME=VALUE, not '%s'", flag, text);
    *name = duplicate(text, (size_t)(equals - text));
    return equals + 1;
}

uint64_t parse_count(const char *text, uint64_t least, uint64_t most, const char *what,
                     struct place place)
{
    number value;
    if (!parse_number(text, &value) || value != floorl(value) || value < least || value > most)
        fail_at(place, "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", what,
                least, most, text);
    return (uint64_t)value;
}

size_t parse_sizes(const char *text, uint32_t *sizes, size_t most, const char *what,
                   struct place place)
{
    char *rest = format("%s", text);
    size_t given = 0;
    for (size_t i = 0; i < most; i++) {
        given += rest != NULL;
        sizes[i] =
            (uint32_t)parse_count(rest ? strsep(&rest, ",xX") : "1", 1, UINT32_MAX, what, place);
    }
    if (rest)
        fail_at(place, "expected at most %s numbers, not '%s'", most == 2 ? "two" : "three", text);
    return given;
}
