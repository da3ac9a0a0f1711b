layout(location = 0) flat in uint number;
layout(location = 0) out uint color;

void main()
{
    color = number;
}
