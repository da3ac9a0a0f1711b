#version 450
// The CRC-32 of a 128-byte packet in each invocation, a byte at a time through a shared table.
// A byte takes 6 operations, and an invocation's entry of the table 32: 800 a packet, at 16 a cycle.
// groups: 1 1 1 | 8 1 1
// buffers: u8192:4294967295 z256 | u65536:4294967295 z2048
// push: packet_words=32
// work: 32768 bytes | 262144 bytes
// limit: 12800 arithmetic | 102400 arithmetic
layout(local_size_x = 256) in;
layout(push_constant) uniform Size { uint packet_words; };
layout(binding = 0) readonly buffer Packets { uint words[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };
shared uint table[256];

void main() {
    uint entry = gl_LocalInvocationIndex;
    for (int bit = 0; bit < 8; bit++)
        entry = (entry & 1) != 0 ? (entry >> 1) ^ 0xedb88320u : entry >> 1;
    table[gl_LocalInvocationIndex] = entry;
    barrier();
    uint crc = 0xffffffffu;
    for (uint i = 0; i < packet_words; i++) {
        uint word = words[gl_GlobalInvocationID.x * packet_words + i];
        for (int b = 0; b < 4; b++)
            crc = table[(crc ^ (word >> (8 * b))) & 0xff] ^ (crc >> 8);
    }
    sums[gl_GlobalInvocationID.x] = ~crc;
}
