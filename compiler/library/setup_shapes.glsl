// For setup.comp: the box, slopes and facing of a triangle, a line or a point.

// An edge that is not snapped may stray a little from its vertices.
void widen(inout Shape shape, bvec2 axes)
{
    vec2 margin = vec2(axes) * SUBPIXELS;
    shape.low = clamp(shape.low - margin, -GUARD_BAND, GUARD_BAND);
    shape.high = clamp(shape.high + margin, -GUARD_BAND, GUARD_BAND);
}

bool shape_triangle(bool mirrored, setup_state state, out Shape shape)
{
    shape.low = min(min(v[0].position, v[1].position), v[2].position);
    shape.high = max(max(v[0].position, v[1].position), v[2].position);
    precise vec2 to_1, to_2;
    precise float determinant;
    if (all_snapped) {
        to_1 = v[1].position - v[0].position;
        to_2 = v[2].position - v[0].position;
        determinant = exact_cross(to_1, to_2) * (v[1].clip.z * v[2].clip.z);
        to_1 *= v[1].clip.z;
        to_2 *= v[2].clip.z;
    } else {
        to_1 = offset_to(v[1], v[0].position);
        to_2 = offset_to(v[2], v[0].position);
        determinant = cross2(to_1, to_2);
        if (min(v[1].clip.z, v[2].clip.z) <= 0) {
            shape.low = vec2(-GUARD_BAND);
            shape.high = vec2(GUARD_BAND);
        }
        widen(shape, bvec2(true));
    }
    precise float scale = SUBPIXELS / determinant;
    shape.slopes = vec2[](vec2(to_2.y, -to_2.x) * scale, vec2(-to_1.y, to_1.x) * scale);
    shape.orientation = determinant < 0 ? -1.0 : 1.0;
    shape.back = (determinant > 0) != mirrored != (state.front_face == CLOCKWISE);
    if (IN_PARTS && determinant == 0) {
        // It still has edges and vertices, and by Vulkan's rule it faces back.
        shape.slopes = vec2[](vec2(0), vec2(0));
        shape.back = true;
    }
    return all(bvec3(IN_PARTS ? !isnan(determinant) : abs(determinant) > 0, !isinf(determinant),
                     (state.cull_mode & (shape.back ? CULL_BACK : CULL_FRONT)) == 0));
}

// A parallelogram whose ends lie along the minor axis, along which no attribute changes.
bool shape_line(setup_state state, out Shape shape, out vec2 half_width)
{
    vec2 way = offset_to(v[1], v[0].position), end = v[1].position;
    if (v[1].clip.z <= 0)
        end = mix(v[0].position, sign(way) * FAR_AWAY, notEqual(way, vec2(0)));
    bool steep = abs(way.y) > abs(way.x);
    float major = steep ? way.y : way.x;
    vec2 minor_axis = steep ? vec2(1, 0) : vec2(0, 1);

    half_width = minor_axis * roundEven(state.line_width * (SUBPIXELS / 2));
    shape.low = min(v[0].position, end) - half_width;
    shape.high = max(v[0].position, end) + half_width;
    widen(shape, bvec2(steep, !steep));
    shape.slopes[0] = minor_axis.yx * (SUBPIXELS / major);
    shape.orientation = (major < 0) != steep ? -1.0 : 1.0;
    shape.back = false;
    return all(bvec3(abs(major) > 0, !isinf(major), !isnan(way.x + way.y)));
}

bool shape_point(out Shape shape)
{
    float size = clamp(vertex_float(v[0].record, VERTEX_POINT_SIZE), 1, SETUP_MAX_POINT_SIZE);
    float reach = roundEven(size * (SUBPIXELS / 2));
    shape.low = v[0].position - reach;
    shape.high = v[0].position + reach;
    shape.back = false;
    put_float(PLANE_POINT_SCALE, 1.0 / size);
    return all(lessThanEqual(abs(v[0].clip.xy), v[0].clip.zz));
}
