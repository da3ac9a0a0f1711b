/* Where the samples of a pixel lie, and what set-up tells a fragment program so that it can find
 * which of them a primitive covers. For both C and GLSL; docs/multisampling.md explains it. */
#ifndef HEDDLE_SAMPLE_LAYOUTS_H
#define HEDDLE_SAMPLE_LAYOUTS_H

#define LOG2_SAMPLE_COUNT 2
#define SAMPLE_COUNT (1 << LOG2_SAMPLE_COUNT)

/* Vulkan's standard locations, in steps from the pixel's corner. Each is a hexadecimal digit,
 * sample 0's last. Samples s and 3 - s are opposite each other. */
#define LOG2_SAMPLE_STEPS 3
#define SAMPLE_STEPS (1 << LOG2_SAMPLE_STEPS)
#define SAMPLE_PLACES(axis) ((axis) == 0 ? 0x5173 : 0x7531)
/* In steps from the pixel's centre, and the greatest of those. */
#define SAMPLE_OFFSET(number, axis) ((SAMPLE_PLACES(axis) >> 4 * (number)&15) - SAMPLE_STEPS / 2)
#define SAMPLE_REACH 3

/* These words end a plane record, whatever its length. Each of the three edges has the first four.
 * With (x, y) a pixel's centre, all of its samples are inside if A x + B y + SURE >= 0, in floats.
 * Otherwise a sample that is (i, j) steps from the centre of pixel (0, 0) is inside if
 * A i + B j + EXACT >= 0, in integers that may wrap on the way but not in the end. */
#define SAMPLE_EDGE_A 0 /* this and B are whole numbers, as floats */
#define SAMPLE_EDGE_B 1
#define SAMPLE_EDGE_SURE 2
#define SAMPLE_EDGE_EXACT 3
#define SAMPLE_EDGE_WORDS 4
/* Floats: left and top, which are inside, then right and bottom, which are not. A negative left
 * says that the box cuts no pixel, and then the other three are missing. */
#define SAMPLE_BOX (3 * SAMPLE_EDGE_WORDS)
#define SAMPLE_WORDS (SAMPLE_BOX + 4)

#endif
