/* A file is refused, or gives an array that survives being saved and read again. */
#include <string.h>

#include "cli/data/array.h"
#include "tests/fuzz/command.h"

static void decode(struct bytes file)
{
    struct array array = npy_decode(file, "a.npy");
    struct array again = npy_decode(npy_encode(&array), "b.npy");
    REQUIRE(array.count == shape_product(array.shape, 0), "the count is not the shape's");
    REQUIRE(again.scalar->size == array.scalar->size && again.count == array.count &&
                !memcmp(again.data, array.data, array.count * array.scalar->size),
            "it changed");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_parser(decode, data, size);
    return 0;
}
