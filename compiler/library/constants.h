/* The specialization constants of all library shaders, for both C and GLSL. */
#define LIBRARY_MAX_CONSTANTS 8 /* a shader's own ids are below this */
#define LIBRARY_CONSTANT_WARP LIBRARY_MAX_CONSTANTS
