// Each vertex is a patch, and holds its levels.
layout(location = 0) in vec4 outer;
layout(location = 1) in vec2 inner;
layout(location = 0) out float levels[6];

void main()
{
    levels = float[](outer.x, outer.y, outer.z, outer.w, inner.x, inner.y);
}
