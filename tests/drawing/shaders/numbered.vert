layout(location = 0) out uint number;

void main()
{
    number = gl_VertexIndex | gl_InstanceIndex << 16;
}
