/* The specialization constants of all library shaders, for both C and GLSL. */
#define LIBRARY_CONSTANT_NARROWING 8 /* a shader's own ids are below this; see tile_width.glsl */
#define LIBRARY_MAX_CONSTANTS 9
#define LIBRARY_CONSTANT_WARP LIBRARY_MAX_CONSTANTS
