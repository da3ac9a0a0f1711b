#version 450
// Each workgroup waits for the row of the one that started before it, and passes on a new one.
#extension GL_KHR_memory_scope_semantics : require
#ifdef VULKAN_MODEL
#pragma use_vulkan_memory_model
#define ACQUIRE (gl_SemanticsAcquire | gl_SemanticsMakeVisible)
#define RELEASE (gl_SemanticsRelease | gl_SemanticsMakeAvailable)
#else
#define ACQUIRE gl_SemanticsAcquire
#define RELEASE gl_SemanticsRelease
#endif
#ifdef ACQUIRING
#define ORDER gl_ScopeDevice, gl_StorageSemanticsBuffer
#define POLL(flag) atomicLoad(flag, ORDER, ACQUIRE)
#define POST(flag) atomicStore(flag, 1u, ORDER, RELEASE)
#else
#define POLL(flag) flag
#define POST(flag) flag = 1
#endif
#ifdef FENCED
#define FENCE memoryBarrierBuffer()
#else
#define FENCE groupMemoryBarrier()
#endif
layout(local_size_x = 64) in;
layout(binding = 0) QUALIFIER buffer Rows { uint rows[][64]; };
layout(binding = 1) QUALIFIER buffer Flags { uint next_ticket, flags[]; };
layout(binding = 2) buffer Early { uint early[]; };
shared uint ticket;

void main() {
    uint i = gl_LocalInvocationIndex, value = i;
    if (i == 0)
        ticket = atomicAdd(next_ticket, 1);
    barrier();
    if (ticket > 0) {
        // No one writes the last word, but reading it leaves the row's old end in the cache.
        early[ticket] = rows[ticket - 1][63];
        if (i == 0)
            while (POLL(flags[ticket - 1]) == 0)
                FENCE;
        FENCE;
        barrier();
        value = 3 * rows[ticket - 1][(i + 1) % 63] + 1;
    }
    if (i < 63)
        rows[ticket][i] = value;
    FENCE;
    barrier();
    if (i == 0)
        POST(flags[ticket]);
}
