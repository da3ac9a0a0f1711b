// For setup.comp: depth, its bias, and the planes of the varyings.

// z / w, exactly if that is a float. Halves of 12 bits have exact products.
float divide(float z, float w, float rcp_w)
{
    const uint UPPER = 0xfffff000u;
    float estimate = uintBitsToFloat(floatBitsToUint(z * rcp_w) & UPPER);
    float upper = uintBitsToFloat(floatBitsToUint(w) & UPPER);
    precise float quotient = (z - estimate * upper - estimate * (w - upper)) * rcp_w + estimate;
    return quotient;
}

// With one w, equal z must give a slope of zero even if the quotient was rounded.
vec2 depth_rises(vec3 z, vec3 w, float depth)
{
    precise vec2 rises = z.yz - mix(depth * w.yz, z.xx, equal(w.yz, w.xx));
    return rises;
}

float depth_bias(vec3 z, vec2 slopes, setup_state state)
{
    float constant = state.bias_constant;
    if (HAS(SETUP_FLOAT_DEPTH)) {
        vec3 depths = z * vec3(v[0].rcp_w, v[1].rcp_w, v[2].rcp_w) * state.depth_scale +
                      state.min_depth;
        float largest = clamp(max(max(depths.x, depths.y), depths.z), 0, 1);
        if (min(v[1].clip.z, v[2].clip.z) <= 0)
            largest = 1;
        constant *= uintBitsToFloat(floatBitsToUint(largest) & 0x7f800000u) * exp2(-23.0);
    }
    float bias = max(abs(slopes.x), abs(slopes.y)) * abs(state.depth_scale) * state.bias_slope +
                 constant;
    return state.bias_clamp > 0   ? min(bias, state.bias_clamp)
           : state.bias_clamp < 0 ? max(bias, state.bias_clamp)
                                  : bias;
}

void put_planes(vec3 z, vec3 w, Shape shape, setup_state state)
{
    vec2 origin = to_pixels(v[0].position);
    put_float(PLANE_X, origin.x);
    put_float(PLANE_Y, origin.y);

    precise float depth = divide(z[0], w[0], v[0].rcp_w);
    vec2 slopes = put_plane(PLANE_Z, depth == 0 ? 0 : depth, depth_rises(z, w, depth), shape);
    float offset = state.min_depth;
    if (HAS(SETUP_DEPTH_BIAS) && CORNERS == 3)
        offset += IN_PARTS ? bias_of_parts : depth_bias(z, slopes, state);
    put_float(PLANE_DEPTH_OFFSET, offset);
    put_plane(PLANE_Q, v[0].rcp_w, (w[0] - w.yz) * v[0].rcp_w, shape);

    for (uint i = 0; i < SMOOTH; i++) {
        vec3 values = corner_floats(VERTEX_VARYINGS + i);
        put_plane(PLANE_VARYINGS + 3 * i, values[0], values.yz - values[0], shape);
    }
    for (uint i = SMOOTH; i < SMOOTH + LINEAR; i++) {
        vec3 values = corner_floats(VERTEX_VARYINGS + i);
        put_plane(PLANE_VARYINGS + 3 * i, values[0], (values.yz - values[0]) * w.yz, shape);
    }
    for (uint i = SMOOTH + LINEAR; i < SMOOTH + LINEAR + FLAT; i++)
        put_bits(PLANE_VARYINGS + 2 * (SMOOTH + LINEAR) + i,
                 vertex_bits(provoking, VERTEX_VARYINGS + i));
}
