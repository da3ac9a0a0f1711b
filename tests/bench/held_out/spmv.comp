#version 450
// A sparse matrix in compressed rows times a vector, a row to an invocation. Rows have 0 to 16
// entries, in random columns.
// An entry is 8 bytes, and a row 12 with its share of the vectors: 76 a row, at 16 a cycle.
// groups: 4 1 1 | 64 1 1
// buffers: s257:16 u4096:255 f4096 f256 z256 | s4097:16 u65536:4095 f65536 f4096 z4096
// work: 256 rows | 4096 rows
// limit: 1216 memory | 19456 memory
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Rows { uint row_start[]; };
layout(binding = 1) readonly buffer Columns { uint column[]; };
layout(binding = 2) readonly buffer Entries { float entry[]; };
layout(binding = 3) readonly buffer X { float x[]; };
layout(binding = 4) writeonly buffer Y { float y[]; };

void main() {
    uint row = gl_GlobalInvocationID.x;
    float sum = 0.0;
    for (uint i = row_start[row]; i < row_start[row + 1]; i++)
        sum += entry[i] * x[column[i]];
    y[row] = sum;
}
