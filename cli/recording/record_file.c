/* It is also part of the layer, so it uses nothing else of the command's. */
#include "cli/recording/record_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

/* One call, so that no other writer's bytes come between. */
static void append(void *user, enum heddle_record_kind kind, const void *head, size_t head_bytes,
                   const void *rest, size_t rest_bytes)
{
    int descriptor = (int)(intptr_t)user;
    struct record_frame frame = { getpid(), descriptor, kind, head_bytes + rest_bytes };
    struct iovec parts[] = { { &frame, sizeof frame },
                             { (void *)head, head_bytes },
                             { (void *)rest, rest_bytes } };
    if (writev(descriptor, parts, 3) == (ssize_t)(sizeof frame + frame.bytes))
        return;
    /* To go on would give a profile with a hole in it. */
    fputs("heddle: cannot add to the profile's temporary file: is the disk full?\n", stderr);
    _Exit(3);
}

int record_device(VkDevice device, PFN_vkStartProfileHEDDLE start, const char *path)
{
    struct record_request request;
    int descriptor = open(path, O_RDWR | O_APPEND | O_CLOEXEC);
    if (descriptor < 0)
        return -1;
    if (pread(descriptor, &request, sizeof request, 0) == sizeof request) {
        struct heddle_profile_options options = {
            append, (void *)(intptr_t)descriptor, // NOLINT(performance-no-int-to-ptr)
            request.grain, request.by_instruction, request.timeline
        };
        if (start(device, &options) == VK_SUCCESS)
            return descriptor;
        errno = ENOMEM;
    }
    close(descriptor);
    return -1;
}
