/* parser.h: what the parts of the script reader share. Each parse_ function starts after its
 * statement's keyword, and stops before the end of the statement's last line. */
#ifndef CLI_AMBER_PARSER_H
#define CLI_AMBER_PARSER_H

#include "cli/amber/amber.h"
#include "cli/amber/lexer.h"

/* A type as a member or an element. The size includes the padding that belongs to it. */
struct laid_out {
    const struct heddle_type *type;
    uint32_t alignment, size;
};

struct named_struct {
    const char *name;
    struct laid_out layouts[2]; /* std430, std140 */
};

struct named_sampler {
    const char *name;
    const VkSamplerCreateInfo *info;
};

struct parser {
    struct lexer lexer;
    struct place start; /* of the statement being read */
    struct job *job;
    struct source_options *options;
    LIST(struct shader *) shaders;
    LIST(struct named_struct) structs;
    LIST(struct named_sampler) samplers;
    LIST(const struct buffer *) settled_images; /* whose size has been relied on */
    struct pipeline *pipeline;                  /* the one being defined */
    command_list *commands;                     /* the job's, or the body of a REPEAT */
};

/* One row for each keyword that may start a statement. A row with no function is AmberScript that
 * is not supported, so that it is told apart from a slip of the pen. The last row is zeros. */
struct statement {
    const char *keyword;
    void (*parse)(struct parser *parser);
};

/* Reads one statement, from the first table that has its keyword. The list ends with NULL. */
void parse_statement(struct parser *parser, const struct statement *const *tables);
_Noreturn void fail_unsupported(const struct parser *parser, const char *what);
/* Fails if the next word is one of these, which ends with NULL. */
void refuse_unsupported(struct parser *parser, const char *const *words);
#define REFUSE_UNSUPPORTED(parser, ...)                                                            \
    refuse_unsupported(parser, (const char *[]){ __VA_ARGS__, NULL })

/* Each takes a name that must have been declared. */
struct buffer *take_buffer(struct parser *parser);
/* Not a FORMAT buffer that has no size yet. Its size is then settled. */
struct buffer *take_sized_buffer(struct parser *parser);
const VkSamplerCreateInfo *take_sampler(struct parser *parser);
struct shader *take_shader(struct parser *parser);
struct pipeline *take_pipeline(struct parser *parser);
/* A file's name, which is relative to the script. */
const char *take_path(struct parser *parser);

void require_feature(struct parser *parser, const char *name);
void require_format(const struct parser *parser, const struct buffer *buffer);
void require_size(const struct buffer *buffer, struct place place);
struct graphics_state *require_graphics(const struct parser *parser,
                                        const struct pipeline *pipeline);

/* Gives the buffer a runtime array of the named type, laid out as a STD140 or STD430 after it says,
 * and the format of that type if it has one. */
void take_buffer_type(struct parser *parser, struct buffer *buffer);
const struct pixel_format *take_format(struct parser *parser);
/* As an element of a buffer, where three channels take the room of four. */
uint32_t padded_size(const struct pixel_format *format);
enum heddle_stage take_stage(struct parser *parser);
const struct heddle_type *take_scalar_type(struct parser *parser);
/* Scripts give an integer of either signedness by its bits: -1 for the largest uint32. */
void store_literal(const struct heddle_type *scalar, void *to, number value, struct place place);

struct buffer *take_new_buffer(struct parser *parser);
/* The number of items is 0 if the statement gave none. */
void take_initializer(struct parser *parser, struct buffer *buffer, size_t items);
/* The rest of a BUFFER statement, after FORMAT. */
void take_format_buffer(struct parser *parser, struct buffer *buffer);
/* A buffer with a WIDTH and a HEIGHT becomes an image once it is bound as one. */
void use_as_image(struct parser *parser, struct buffer *buffer);
uint32_t take_base_level(struct lexer *lexer, const struct buffer *buffer);

bool is_blank(const struct buffer *buffer);
/* The rest of a BIND, after AS; false if it binds no attachment. */
bool take_attachment(struct parser *parser, struct buffer *buffer);
void fit_attachments(struct parser *parser, const struct pipeline *pipeline);
/* Adds the default attachments that the pipeline needs, and gives the one that shows its picture.
 */
const struct buffer *complete_attachments(struct parser *parser, const struct pipeline *pipeline);
/* The rest of a RUN, after the pipeline's name. */
void take_draw(struct parser *parser, const struct pipeline *pipeline);
/* Once the vertex shader is built. */
void complete_attributes(struct job *job, struct launch *launch);

void parse_virtual_file(struct parser *parser);
void parse_shader(struct parser *parser);
void parse_struct(struct parser *parser);
void parse_buffer(struct parser *parser);
void parse_address(struct parser *parser);
void parse_image(struct parser *parser);
void parse_sampler(struct parser *parser);
void parse_pipeline(struct parser *parser);
void parse_derived_pipeline(struct parser *parser);
extern const struct statement command_statements[], clear_statements[], graphics_statements[];
extern const char *const compare_op_names[VK_COMPARE_OP_ALWAYS + 1];

#endif
