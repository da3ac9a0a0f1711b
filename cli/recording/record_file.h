/* record_file.h: the driver's records in a file, which several devices and processes may add to. */
#ifndef CLI_RECORD_FILE_H
#define CLI_RECORD_FILE_H

#include "heddle/profile.h"

#define RECORDER_LAYER "VK_LAYER_HEDDLE_recorder"
/* Names the file for the layer. */
#define RECORDER_VARIABLE "HEDDLE_RECORD_FILE"

/* A file starts with what is to be recorded. */
struct record_request {
    enum heddle_grain grain;
    bool by_instruction;
    struct heddle_timeline_window timeline;
};

/* Then each record follows one of these. */
struct record_frame {
    uint32_t process, descriptor; /* of the writer: together they tell the device */
    uint64_t kind, bytes;
};

/* Has the device add its records to the file, and returns the descriptor to close after the device
 * is destroyed, or -1 with errno set. */
int record_device(VkDevice device, PFN_vkStartProfileHEDDLE start, const char *path);

#endif
