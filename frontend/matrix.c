/* matrix.c: products, transposes, determinants and inverses, on scalars stored by columns. */
#include "frontend/expand.h"
#include "frontend/reader.h"

enum { MAX_SIZE = 4 };

struct matrix {
    struct ir_instr *const *scalars;
    uint32_t columns, rows;
};

struct ir_instr *expand_dot(struct ir_builder *b, struct ir_instr *const *x,
                            struct ir_instr *const *y, uint32_t count)
{
    struct ir_instr *sum = OP(FMUL, x[0], y[0]);
    for (uint32_t i = 1; i < count; i++)
        sum = OP(FADD, OP(FMUL, x[i], y[i]), sum);
    return sum;
}

/* The determinants of a matrix's square parts, each built once. A part is named by two masks. */
struct minors {
    struct ir_builder *b;
    struct ir_instr *const *matrix;
    uint32_t size;
    struct ir_instr *known[1 << MAX_SIZE][1 << MAX_SIZE];
};

/* Expands along the part's first column. */
static struct ir_instr *minor_of(struct minors *m, unsigned columns, unsigned rows)
{
    struct ir_builder *b = m->b;
    struct ir_instr **sum = &m->known[columns][rows];
    if (*sum)
        return *sum;
    unsigned column = __builtin_ctz(columns), other_columns = columns & (columns - 1);
    bool subtract = false;
    for (unsigned row = 0; row < m->size; row++) {
        if (!(rows >> row & 1))
            continue;
        struct ir_instr *term = m->matrix[column * m->size + row];
        if (other_columns)
            term = OP(FMUL, term, minor_of(m, other_columns, rows & ~(1U << row)));
        *sum = *sum ? ir_op(b, subtract ? IR_OP_FSUB : IR_OP_FADD, *sum, term) : term;
        subtract = !subtract;
    }
    return *sum;
}

struct ir_instr *expand_determinant(struct ir_builder *b, struct ir_instr *const *matrix,
                                    uint32_t size)
{
    unsigned all = (1U << size) - 1;
    return minor_of(&(struct minors){ b, matrix, size }, all, all);
}

void expand_inverse(struct ir_builder *b, struct ir_instr *const *matrix, uint32_t size,
                    struct ir_instr **inverse)
{
    struct minors minors = { b, matrix, size };
    unsigned all = (1U << size) - 1;
    struct ir_instr *scale[2] = { expand_reciprocal(b, minor_of(&minors, all, all)) };
    scale[1] = OP(FNEG, scale[0]);
    for (unsigned column = 0; column < size; column++) {
        for (unsigned row = 0; row < size; row++) {
            struct ir_instr *cofactor =
                minor_of(&minors, all & ~(1U << row), all & ~(1U << column));
            inverse[column * size + row] = OP(FMUL, cofactor, scale[(row + column) % 2]);
        }
    }
}

/* A vector counts as one column. */
static struct matrix shape_of(struct reader *r, const struct ir_type *type)
{
    if (type->kind == IR_TYPE_MATRIX)
        return (struct matrix){ .columns = type->length, .rows = type->element->length };
    if (type->kind != IR_TYPE_VECTOR || class_of(type) != CLASS_FLOAT)
        invalid(r, "works only on matrices and vectors of floats");
    return (struct matrix){ .columns = 1, .rows = type->length };
}

static struct matrix matrix_at(struct reader *r, uint32_t position)
{
    const struct value *value = value_at(r, position);
    struct matrix matrix = shape_of(r, value->type);
    matrix.scalars = spirv_scalars_as(
        r, value, r->opcode == SpvOpTranspose ? bits_at(r, 3) : formula_bits_at(r, 3));
    return matrix;
}

static struct matrix row_at(struct reader *r, uint32_t position)
{
    struct matrix column = matrix_at(r, position);
    if (column.columns != 1)
        invalid(r, "%%%u must be a vector", word(r, position));
    return (struct matrix){ column.scalars, .columns = column.rows, .rows = 1 };
}

static struct ir_instr **matrix_result(struct reader *r, uint32_t columns, uint32_t rows)
{
    if (columns == 1 || rows == 1)
        return spirv_vector_result(r, CLASS_FLOAT, columns * rows);
    const struct ir_type *type = spirv_result_type(r);
    struct matrix shape = shape_of(r, type);
    if (shape.columns != columns || shape.rows != rows)
        invalid(r, "the result must have %u columns and %u rows", columns, rows);
    return spirv_result(r, type);
}

static void multiply(struct reader *r, struct matrix left, struct matrix right)
{
    if (left.columns != right.rows)
        invalid(r, "%u columns cannot be multiplied by %u rows", left.columns, right.rows);
    struct ir_instr **product = matrix_result(r, right.columns, left.rows);
    for (uint32_t row = 0; row < left.rows; row++) {
        struct ir_instr *across[MAX_SIZE] = { 0 };
        for (uint32_t i = 0; i < left.columns; i++)
            across[i] = left.scalars[i * left.rows + row];
        for (uint32_t column = 0; column < right.columns; column++) {
            product[column * left.rows + row] =
                expand_dot(&r->b, across, right.scalars + column * right.rows, right.rows);
        }
    }
}

static void scale(struct reader *r, struct matrix matrix)
{
    struct ir_instr *factor = spirv_components_as(r, 4, CLASS_FLOAT, 1, formula_bits_at(r, 3))[0];
    struct ir_instr **result = matrix_result(r, matrix.columns, matrix.rows);
    for (uint32_t i = 0; i < matrix.columns * matrix.rows; i++)
        result[i] = ir_op(&r->b, IR_OP_FMUL, matrix.scalars[i], factor);
}

static void transpose(struct reader *r, struct matrix matrix)
{
    struct ir_instr **result = matrix_result(r, matrix.rows, matrix.columns);
    for (uint32_t column = 0; column < matrix.columns; column++) {
        for (uint32_t row = 0; row < matrix.rows; row++)
            result[row * matrix.columns + column] = matrix.scalars[column * matrix.rows + row];
    }
}

void spirv_read_matrix(struct reader *r)
{
    switch (r->opcode) {
    case SpvOpTranspose: transpose(r, matrix_at(r, 3)); break;
    case SpvOpVectorTimesScalar:
    case SpvOpMatrixTimesScalar: scale(r, matrix_at(r, 3)); break;
    case SpvOpDot:
    case SpvOpVectorTimesMatrix: multiply(r, row_at(r, 3), matrix_at(r, 4)); break;
    case SpvOpOuterProduct: multiply(r, matrix_at(r, 3), row_at(r, 4)); break;
    default: multiply(r, matrix_at(r, 3), matrix_at(r, 4));
    }
}
