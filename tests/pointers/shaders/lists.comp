#version 450
// Each invocation links some of its eight nodes into a list, last first, and then walks it.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(local_size_x = 32) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16) buffer Node {
    uint value;
    Node next;
};
layout(buffer_reference) buffer Room { uvec4 nodes[]; };
layout(push_constant) uniform Push { Room nodes; };
layout(binding = 0) buffer Sums { uint sums[]; };

Node push(Node head, uint number) {
    uvec2 address = uvec2(nodes);
    uint carry;
    address.x = uaddCarry(address.x, 16 * number, carry);
    Node node = Node(uvec2(address.x, address.y + carry));
    node.value = number;
    node.next = head;
    return node;
}

void main() {
    uint i = gl_LocalInvocationIndex, sum = 0, weight = 1;
    Node head = Node(uvec2(0));
    for (uint n = 0; n <= i % 8; n++)
        head = push(head, 8 * i + n);
    for (; uvec2(head) != uvec2(0); head = head.next)
        sum += weight++ * head.value;
    sums[i] = sum;
}
