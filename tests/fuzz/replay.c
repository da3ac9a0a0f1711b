/* Runs a target on the files of two folders, without libFuzzer: seeds, which the parser must take,
 * and inputs that once broke it, if there are any. */
#include <glob.h>

#include "tests/frontend/modules.h"
#include "tests/fuzz/target.h"

static size_t replay(const char *folder, bool must_accept)
{
    char pattern[4096];
    glob_t found = { 0 };
    snprintf(pattern, sizeof pattern, "%s/*", folder);
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++) {
        struct module file = module_read(found.gl_pathv[i]);
        LLVMFuzzerTestOneInput((const uint8_t *)file.words, file.size);
        REQUIRE(accepted || !must_accept, found.gl_pathv[i]);
        free(file.words);
    }
    globfree(&found);
    return count;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3, "give the two folders");
    REQUIRE(replay(argv[1], true), "there are no seeds");
    replay(argv[2], false);
    return 0;
}
