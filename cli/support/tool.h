/* tool.h: running another program as a filter, with no shell and no temporary file. */
#ifndef CLI_TOOL_H
#define CLI_TOOL_H

#include "cli/support/file.h"
#include "cli/support/memory.h"

/* The path under which the tool should write its product. */
#define TOOL_OUTPUT_PATH "/dev/fd/3"

struct tool_result {
    bool succeeded;
    struct bytes output;
    char *messages; /* its standard output and standard error */
};

void append_words(string_list *command, const char *const *words);
#define APPEND_WORDS(command, ...) append_words(&(command), (const char *[]){ __VA_ARGS__, NULL })

/* Where PATH has it, or the name itself if that is a path; NULL if it cannot be run. */
const char *find_program(const char *name);

/* The input arrives on standard input. A NULL directory is the current one. */
struct tool_result run_tool(string_list command, const char *directory, struct bytes input);
/* The same, for a tool whose work a few lines of input can make endless. It is stopped at a limit
 * on memory or processor time, which its messages then name. */
struct tool_result run_bounded_tool(string_list command, const char *directory, struct bytes input);

#endif
