// Moves on to the next layer that has work in this batch, and copies its primitives' bits from the
// bins to the layer's own. layer_layouts.h describes its inputs.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "batch.glsl"
#include "layer_layouts.h"

#define INVOCATIONS 128u

layout(local_size_x = INVOCATIONS) in;
layout(push_constant) uniform Parameters { select_parameters select; };
layout(binding = BATCH_BINDING_PROGRESS) readonly buffer Progress { batch_progress progress; };
layout(binding = LAYERS_BINDING_PROGRESS) buffer Layers { layer_progress layers; };

uint first_with_work(uint from, uint otherwise)
{
    bool all_have_work = (select.untouched_phases >> progress.phase & 1) != 0;
    for (; from < select.end_layer; from += WARP) {
        uint layer = min(from + LANE, select.end_layer - 1);
        uint found = all_have_work ? 1 : ballot(layers.touched[layer].end != 0);
        if (found != 0)
            return from + findLSB(found);
    }
    return otherwise;
}

// The record of a primitive that was dropped holds junk, but no bin has its bit.
uint primitives_in_layer(uint word, uint layer)
{
    uint bits = 0;
    for (uint first = 0; first < SETUP_GROUP_SIZE; first += WARP) {
        uint record = RECORD_START(word * SETUP_GROUP_SIZE + first + LANE, select.plane_words);
        bits |= ballot(STATUS_LAYER(memory[select.statuses / 4 + record]) == layer) << first;
    }
    return bits;
}

void main()
{
    uint layer = layers.following;
    if (layer == 0)
        layer = first_with_work(select.first_layer, select.first_layer);
    uint following = first_with_work(layer + 1, 0);
    uint end = layers.touched[layer].end, first = min(~layers.touched[layer].inverted_first, end);

    barrier();
    if (gl_LocalInvocationIndex == 0) {
        layers.layer = layer;
        layers.following = following;
        layers.first_word = first;
        layers.end_word = end;
        layers.touched[layer] = layer_words(0, 0);
    }
    for (uint word = first + gl_SubgroupID; word < end; word += INVOCATIONS / WARP) {
        uint bits = primitives_in_layer(word, layer);
        for (uint tile = LANE; tile < select.tile_count; tile += WARP) {
            uint place = tile * select.bin_words + word;
            memory[select.layer_bins / 4 + place] =
                bits != 0 ? bits & memory[select.bins / 4 + place] : 0;
        }
    }
}
