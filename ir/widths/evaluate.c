#include "ir/widths/evaluate.h"

#include <assert.h>
#include <math.h>

#include "ir/arith.h"
#include "ir/expand.h"

enum { HALF_BIAS = 15, HALF_FRACTION = (1 << HALF_FRACTION_BITS) - 1, EXTRA_FRACTION_BITS = 13 };

uint16_t ir_half_from_double(double value, bool toward_zero)
{
    if (isnan(value))
        return IR_HALF_NAN;
    uint32_t sign = signbit(value) ? HALF_SIGN : 0;
    if (fabs(value) >= 0x1p16)
        return sign | (HALF_INFINITY - (toward_zero && !isinf(value)));
    int exponent = ilogb(fmax(fabs(value), ldexp(1, 1 - HALF_BIAS)));
    double steps = ldexp(fabs(value), HALF_FRACTION_BITS - exponent);
    /* The leading bit of a normal number adds one to the exponent's field. */
    return sign | (((exponent + HALF_BIAS - 1) << HALF_FRACTION_BITS) +
                   (uint32_t)(toward_zero ? steps : rint(steps)));
}

double ir_float_value(uint64_t value, unsigned bits)
{
    double number;
    if (bits == 32)
        return arith_operand(value);
    if (bits == 64) {
        memcpy(&number, &value, sizeof number);
        return number;
    }
    int field = (int)(value & HALF_INFINITY) >> HALF_FRACTION_BITS;
    int fraction = (int)(value & HALF_FRACTION);
    if ((value & HALF_INFINITY) == HALF_INFINITY)
        number = fraction ? NAN : INFINITY;
    else
        number = ldexp(field ? fraction + HALF_FRACTION + 1 : 2 * fraction,
                       field - HALF_BIAS - HALF_FRACTION_BITS);
    return value & HALF_SIGN ? -number : number;
}

static uint64_t round_to(unsigned bits, double value)
{
    if (bits == 16)
        return ir_half_from_double(value, false);
    if (bits == 64)
        return isnan(value) ? IR_DOUBLE_NAN : ir_double_bits(value);
    /* As in arith_fmul, twice the value shows whether it is normal once rounded to 24 bits. */
    bool tiny = fabsf((float)(2 * value)) < 0x1p-125F;
    return arith_canonical(arith_as_bits((float)(tiny ? 0 * value : value)));
}

static double extreme(double x, double y, bool lowest)
{
    bool precedes = x == y ? signbit(x) != 0 : x < y;
    return isnan(y) || (!isnan(x) && precedes == lowest) ? x : y;
}

static uint64_t to_integer(double x, unsigned bits, bool is_signed)
{
    double limit = ldexp(1, (int)bits - is_signed);
    if (isnan(x) || (x < 0 && !is_signed))
        return 0;
    if (fabs(x) >= limit)
        return ir_all_ones(bits - is_signed) + (x < 0);
    return is_signed ? (uint64_t)(int64_t)x : (uint64_t)x;
}

/* A double holds the sum or product of two halves exactly, so those are rounded once. */
static uint64_t evaluate_float(enum ir_op op, unsigned from, unsigned to, const uint64_t srcs[4])
{
    double x = ir_float_value(srcs[0], from), y = ir_float_value(srcs[1], from);
    double z = ir_float_value(srcs[2], from);
    switch (op) {
    case IR_OP_FNEG: return srcs[0] ^ (uint64_t)1 << (from - 1);
    case IR_OP_FABS: return srcs[0] & ir_all_ones(from - 1);
    case IR_OP_FEQ: return x == y;
    case IR_OP_FNEU: return x != y;
    case IR_OP_FLT: return x < y;
    case IR_OP_FGE: return x >= y;
    case IR_OP_FADD: return round_to(to, x + y);
    case IR_OP_FSUB: return round_to(to, x - y);
    case IR_OP_FMUL: return round_to(to, x * y);
    case IR_OP_FMAD: return round_to(to, ir_float_value(round_to(to, x * y), to) + z);
    case IR_OP_FDIV: return round_to(to, x / y);
    case IR_OP_FFMA: return round_to(to, fma(x, y, z));
    case IR_OP_FSQRT: return round_to(to, sqrt(x));
    case IR_OP_FMIN: return round_to(to, extreme(x, y, true));
    case IR_OP_FMAX: return round_to(to, extreme(x, y, false));
    case IR_OP_FFLOOR: return round_to(to, floor(x));
    case IR_OP_FCEIL: return round_to(to, ceil(x));
    case IR_OP_FTRUNC: return round_to(to, trunc(x));
    case IR_OP_FROUND_EVEN: return round_to(to, rint(x));
    case IR_OP_F2F: return round_to(to, x);
    case IR_OP_F2F_TOWARD_ZERO: return ir_half_from_double(x, true);
    case IR_OP_F2I: return to_integer(x, to, true);
    case IR_OP_F2U: return to_integer(x, to, false);
    default: assert(!"every exact float operation has a case"); return 0;
    }
}

static uint32_t widen_half(uint32_t half)
{
    double value = ir_float_value(half, 16);
    return isnan(value) ? (half & HALF_SIGN) << 16 | ARITH_INFINITY |
                              (half & HALF_FRACTION) << EXTRA_FRACTION_BITS
                        : arith_as_bits((float)value);
}

static uint32_t narrow_to_half(uint32_t word)
{
    return arith_is_nan(word) ? (word >> 16 & HALF_SIGN) | HALF_INFINITY |
                                    (word >> EXTRA_FRACTION_BITS & HALF_FRACTION)
                              : ir_half_from_double(arith_operand(word), false);
}

static uint64_t magnitude(int64_t x)
{
    return x < 0 ? -(uint64_t)x : (uint64_t)x;
}

/* By zero, as in arith.h. */
static uint64_t divide(enum ir_op op, int64_t x, int64_t y)
{
    bool signs_differ = (x ^ y) < 0;
    if (op == IR_OP_IDIV) {
        uint64_t quotient = y ? magnitude(x) / magnitude(y) : UINT64_MAX;
        return signs_differ ? -quotient : quotient;
    }
    uint64_t rest = y ? magnitude(x) % magnitude(y) : magnitude(x);
    return (x < 0 ? -rest : rest) + (op == IR_OP_IMOD && rest && signs_differ ? y : 0);
}

static uint64_t field_mask(uint64_t count)
{
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

static uint64_t evaluate_integer(enum ir_op op, unsigned from, unsigned to, const uint64_t srcs[4])
{
    uint64_t a = srcs[0], b = srcs[1], c = srcs[2];
    int64_t x = ir_sign_extend(a, from), y = ir_sign_extend(b, from);
    switch (op) {
    case IR_OP_IADD: return a + b;
    case IR_OP_ISUB: return a - b;
    case IR_OP_INEG: return -a;
    case IR_OP_IABS: return magnitude(x);
    case IR_OP_IMUL: return a * b;
    case IR_OP_IMAD: return a * b + c;
    case IR_OP_IMUL_HIGH: return (uint64_t)((__int128_t)x * y >> from);
    case IR_OP_UMUL_HIGH: return (uint64_t)((__uint128_t)a * b >> from);
    case IR_OP_UDIV: return b ? a / b : UINT64_MAX;
    case IR_OP_UMOD: return b ? a % b : a;
    case IR_OP_IDIV:
    case IR_OP_IREM:
    case IR_OP_IMOD: return divide(op, x, y);
    case IR_OP_IMIN: return x < y ? a : b;
    case IR_OP_IMAX: return x < y ? b : a;
    case IR_OP_UMIN: return a < b ? a : b;
    case IR_OP_UMAX: return a < b ? b : a;
    case IR_OP_IAND: return a & b;
    case IR_OP_IOR: return a | b;
    case IR_OP_IXOR: return a ^ b;
    case IR_OP_INOT: return ~a;
    case IR_OP_ISHL: return a << b % from;
    case IR_OP_ISHR: return x >> b % from;
    case IR_OP_USHR: return a >> b % from;
    case IR_OP_CLZ: return a ? __builtin_clzll(a) - (64 - from) : from;
    case IR_OP_POPCOUNT: return __builtin_popcountll(a);
    case IR_OP_BIT_REVERSE:
        return ((uint64_t)arith_bitrev(a) << 32 | arith_bitrev(a >> 32)) >> (64 - from);
    case IR_OP_UBITFIELD_EXTRACT: return a >> b % from & field_mask(c);
    case IR_OP_IBITFIELD_EXTRACT: return c ? ir_sign_extend(a >> b % from, c < from ? c : from) : 0;
    case IR_OP_BITFIELD_INSERT: return a ^ ((a ^ b << c % from) & field_mask(srcs[3]) << c % from);
    case IR_OP_SELECT: return a ? b : c;
    case IR_OP_U2U: return a;
    case IR_OP_I2I: return x;
    case IR_OP_PACK: return a | b << from;
    case IR_OP_HIGH: return a >> to;
    case IR_OP_FWIDEN: return widen_half(a);
    case IR_OP_FNARROW: return narrow_to_half(a);
    case IR_OP_I2F: return to == 32 ? arith_as_bits((float)x) : ir_double_bits((double)x);
    case IR_OP_U2F: return to == 32 ? arith_as_bits((float)a) : ir_double_bits((double)a);
    case IR_OP_IEQ: return a == b;
    case IR_OP_INE: return a != b;
    case IR_OP_ILT: return x < y;
    case IR_OP_IGE: return x >= y;
    case IR_OP_ULT: return a < b;
    case IR_OP_UGE: return a >= b;
    default: assert(!"every integer operation has a case"); return 0;
    }
}

uint64_t ir_evaluate_at(enum ir_op op, unsigned from, unsigned to, const uint64_t srcs[4])
{
    bool is_float = ir_op_info[op].properties & IR_IS_FLOAT;
    return (is_float ? evaluate_float : evaluate_integer)(op, from, to, srcs) & ir_all_ones(to);
}

/* The program that calls the compiler may have set the host to flush denormals. No operation on
 * doubles of a moderate size can meet one. */
static bool is_moderate(uint64_t value)
{
    value &= ir_all_ones(63);
    return !value || value >= ir_double_bits(INFINITY) ||
           (value > ir_double_bits(0x1p-400) && value < ir_double_bits(0x1p400));
}

struct ir_instr *ir_fold_other_widths(struct ir_shader *shader, enum ir_op op, unsigned bits,
                                      struct ir_instr *const *srcs)
{
    const struct ir_op_info *info = &ir_op_info[op];
    bool computes = info->properties & IR_IS_FLOAT && !(info->properties & IR_IS_CONVERTS) &&
                    op != IR_OP_FNEG && op != IR_OP_FABS;
    uint64_t values[4] = { 0 };
    if (info->properties & IR_IS_APPROXIMATE && op != IR_OP_FSQRT)
        return NULL;
    for (int i = 0; i < info->src_count; i++) {
        values[i] = srcs[i]->value;
        if (computes && srcs[i]->bits == 64 && !is_moderate(values[i]))
            return NULL;
    }
    return ir_const(shader, bits, ir_evaluate_at(op, srcs[0]->bits, bits, values));
}
