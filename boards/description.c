/* description.c: reads a board.ini, applies the user's changes, and checks that they fit. */
#include <ctype.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

#include "backend-rtl/device/rtl_sources.h"
#include "boards/board_names.h"
#include "boards/fail.h"
#include "boards/pll.h"
#include "boards/serial/port.h"
#include "heddle/config_file.h"
#include "sim/tools.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define FIELD(name) #name, offsetof(struct heddle_board, name)
#define SDRAM(name) "sdram_" #name, offsetof(struct heddle_board, sdram.name)
#define MAX_BASES 8
#define MIN_CLOCKS_PER_BIT 4
#define MIN_VIDEO_CLOCK_HZ 30000000 /* a line takes 20 million beats a second */

static const struct key {
    const char *name;
    size_t offset;
    enum { NUMBER, TEXT, PATH } kind;
    uint32_t minimum, maximum;
    bool users_may_set, optional;
} keys[] = {
    { FIELD(title), TEXT },
    { FIELD(family), TEXT },
    { FIELD(chip), TEXT },
    { FIELD(package), TEXT },
    { FIELD(speed), TEXT },
    { FIELD(jtag_id), NUMBER, 1, UINT32_MAX },
    { FIELD(programmer), TEXT },
    { FIELD(usb_id), NUMBER, 1, UINT32_MAX, .optional = true },
    { FIELD(top), PATH },
    { FIELD(pins), PATH },
    { FIELD(core), PATH },
    { FIELD(bram_core), PATH, .optional = true },
    { FIELD(floorplan), PATH, .optional = true },
    { FIELD(placer), TEXT, .users_may_set = true, .optional = true },
    { FIELD(router), TEXT, .users_may_set = true, .optional = true },
    { FIELD(seed), NUMBER, 1, 1000000, .users_may_set = true, .optional = true },
    { FIELD(oscillator_mhz), NUMBER, 8, 400 },
    { FIELD(clock_mhz), NUMBER, 10, 100, true }, /* CAS latency 2 ends at 100 MHz */
    { FIELD(baud), NUMBER, 1, UINT32_MAX, true },
    { FIELD(video), NUMBER, 0, 1, .users_may_set = true, .optional = true },
    { FIELD(memory), TEXT, .users_may_set = true },
    { FIELD(bram_bytes), NUMBER, 1, UINT32_MAX },
    { SDRAM(bytes), NUMBER, 1, UINT32_MAX },
    { SDRAM(data_bits), NUMBER, 16, 32 },
    { SDRAM(row_bits), NUMBER, 11, 13 },
    { SDRAM(column_bits), NUMBER, 8, 10 },
    { SDRAM(mask_pins), NUMBER, 0, 4 },
    { SDRAM(select_pins), NUMBER, 0, 1 },
    { SDRAM(trcd_ns), NUMBER, 10, 150 },
    { SDRAM(trp_ns), NUMBER, 10, 150 },
    { SDRAM(tras_ns), NUMBER, 10, 150 },
    { SDRAM(trc_ns), NUMBER, 10, 150 },
    { SDRAM(refresh_ns), NUMBER, 3900, 64000 },
    { SDRAM(power_up_ns), NUMBER, 1000, 1000000 },
};

static const char *const built_in[] = { BOARD_NAMES };

/* One board.ini. */
struct reader {
    struct heddle_board *board;
    bool *known; /* by key: set here or in a base */
    int depth;
    bool set_here[LENGTH(keys)], has_keys;
    char folder[PATH_MAX];
    const char *unread;
    int line;
    char complaint[512]; /* the first, or empty */
};

#define COMPLAIN(reader, ...) fail((reader)->complaint, sizeof(reader)->complaint, __VA_ARGS__)

const char *heddle_board_name(size_t index)
{
    return index < LENGTH(built_in) ? built_in[index] : NULL;
}

const char *heddle_board_setting(size_t index)
{
    for (size_t i = 0; i < LENGTH(keys); i++) {
        if (keys[i].users_may_set && index-- == 0)
            return keys[i].name;
    }
    return NULL;
}

static const struct key *find_key(const char *name, size_t length)
{
    for (size_t i = 0; i < LENGTH(keys); i++) {
        if (strlen(keys[i].name) == length && !memcmp(keys[i].name, name, length))
            return &keys[i];
    }
    return NULL;
}

static bool resolve(const char *folder, const char *name, char path[PATH_MAX])
{
    char joined[PATH_MAX];
    return path_format(joined, "%s/%s", *name == '/' ? "" : folder, name) && realpath(joined, path);
}

static bool set_value(struct reader *reader, const struct key *key, const char *text)
{
    char *field = (char *)reader->board + key->offset, *end;
    if (key->kind == PATH)
        return (*text && resolve(reader->folder, text, field)) ||
               COMPLAIN(reader, "%s: cannot find the file '%.200s'", key->name, text);
    if (key->kind == TEXT) {
        int length = snprintf(field, HEDDLE_BOARD_TEXT_BYTES, "%s", text);
        return (length && length < HEDDLE_BOARD_TEXT_BYTES) ||
               COMPLAIN(reader, "%s needs 1 to %d bytes of text", key->name,
                        HEDDLE_BOARD_TEXT_BYTES - 1);
    }
    uint64_t value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
    if (!isdigit((unsigned char)*text) || *end || value < key->minimum || value > key->maximum)
        return COMPLAIN(reader, "%s must be a whole number from %u to %u, not '%.40s'", key->name,
                        key->minimum, key->maximum, text);
    *(uint32_t *)field = value;
    return true;
}

static bool find_folder(const char *name, const char *relative_to, char folder[PATH_MAX])
{
    for (size_t i = 0; i < LENGTH(built_in); i++) {
        if (!strcmp(name, built_in[i])) {
            char *boards = rtl_data_path("boards");
            bool found = boards && resolve(boards, name, folder);
            free(boards);
            return found;
        }
    }
    return *name && resolve(relative_to, name, folder);
}

static bool read_folder(struct reader *reader, const char *name, const char *relative_to,
                        char *error, size_t error_size);

static bool read_base(struct reader *reader, const char *name)
{
    if (reader->has_keys)
        return COMPLAIN(reader, "base must be the first key");
    if (reader->depth == MAX_BASES)
        return COMPLAIN(reader, "the bases form a loop");
    struct reader base = { reader->board, reader->known, reader->depth + 1 };
    bool good =
        read_folder(&base, name, reader->folder, reader->complaint, sizeof reader->complaint);
    *reader->board->floorplan = 0; /* a variant's chip or core would not match it */
    return good;
}

static bool set_key(struct reader *reader, const char *name, const char *value)
{
    const struct key *key = find_key(name, strlen(name));
    if (!key)
        return COMPLAIN(reader, "unknown key '%.40s'; docs/boards.md lists the keys", name);
    if (reader->set_here[key - keys])
        return COMPLAIN(reader, "%s is set twice", name);
    /* A base's bram_core goes with the base's core. */
    if (!strcmp(name, "core") &&
        !reader->set_here[find_key("bram_core", strlen("bram_core")) - keys])
        *reader->board->bram_core = 0;
    reader->set_here[key - keys] = reader->known[key - keys] = true;
    return set_value(reader, key, value);
}

static int handle_pair(void *user, const char *section, const char *name, const char *value)
{
    struct reader *reader = user;
    if (*section)
        return COMPLAIN(reader, "a board has no sections, so remove [%s]", section);
    bool good = strcmp(name, "base") ? set_key(reader, name, value) : read_base(reader, value);
    reader->has_keys = true;
    return good;
}

/* Leaves out comments, and indentation, which inih would take for more of the last value. */
static char *next_line(char *line, int size, void *user)
{
    struct reader *reader = user;
    if (!*reader->unread || *reader->complaint)
        return NULL;
    const char *start = reader->unread + strspn(reader->unread, " \t");
    const char *end = start + strcspn(start, "\r\n");
    reader->unread = end + (strncmp(end, "\r\n", 2) ? *end != 0 : 2);
    reader->line++;
    if (snprintf(line, size, "%.*s", (int)strcspn(start, "#\r\n"), start) < size)
        return line;
    COMPLAIN(reader, "the line is too long");
    return NULL;
}

static bool read_folder(struct reader *reader, const char *name, const char *relative_to,
                        char *error, size_t error_size)
{
    char path[PATH_MAX], *text = NULL;
    size_t size;
    if (find_folder(name, relative_to, reader->folder) &&
        path_format(path, "%s/board.ini", reader->folder))
        text = file_read(path, &size);
    if (!text)
        return fail(error, error_size, "unknown board '%s': name a folder with a board.ini, or %s",
                    name, BOARD_NAMES_TEXT);
    bool is_text = strlen(text) == size;
    reader->unread = text;
    int bad_line = is_text ? ini_parse_stream(next_line, reader, handle_pair, reader) : 0;
    free(text);
    if (!is_text)
        return fail(error, error_size, "%s: not UTF-8 text", path);
    if (bad_line && (bad_line < reader->line || !*reader->complaint))
        return fail(error, error_size, "%s:%d: expected KEY = VALUE", path, bad_line);
    if (*reader->complaint && reader->depth) /* the outermost file names itself only once */
        return fail(error, error_size, "in its base, line %d: %s", reader->line, reader->complaint);
    return !*reader->complaint ||
           fail(error, error_size, "%s:%d: %s", path, reader->line, reader->complaint);
}

static bool check_description(struct reader *reader)
{
    struct heddle_board *board = reader->board;
    const struct heddle_sdram *sdram = &board->sdram;
    for (size_t i = 0; i < LENGTH(keys); i++) {
        if (!reader->known[i] && !keys[i].optional)
            return COMPLAIN(reader, "its board.ini must set %s", keys[i].name);
    }
    board->memory_is_bram = !strcmp(board->memory, "bram");
    if (!board->memory_is_bram && strcmp(board->memory, "sdram") != 0)
        return COMPLAIN(reader, "memory must be sdram or bram, not '%s'", board->memory);
    if (strcmp(board->placer, "heddle") != 0 && strcmp(board->placer, "heap") != 0 &&
        strcmp(board->placer, "static") != 0)
        return COMPLAIN(reader, "placer must be heddle, heap or static, not '%s'", board->placer);
    bool places_itself = !strcmp(board->placer, "heddle");
    if (!*board->router)
        snprintf(board->router, sizeof board->router, places_itself ? "heddle" : "router1");
    if (!strcmp(board->router, "heddle") && !places_itself)
        return COMPLAIN(reader, "router = heddle needs placer = heddle");
    if (strcmp(board->router, "heddle") != 0 && strcmp(board->router, "router1") != 0 &&
        strcmp(board->router, "router2") != 0)
        return COMPLAIN(reader, "router must be heddle, router1 or router2, not '%s'",
                        board->router);
    if (sdram->data_bits % 16)
        return COMPLAIN(reader, "sdram_data_bits must be 16 or 32");
    uint32_t bytes = sdram->data_bits / 8 * 4 << (sdram->row_bits + sdram->column_bits);
    if (sdram->bytes != bytes && (sdram->bytes != 2 * bytes || sdram->column_bits == 10))
        return COMPLAIN(reader, "sdram_bytes does not match the rows and columns, which hold %u",
                        bytes);
    if (!pll_choose(board, reader->complaint, sizeof reader->complaint) ||
        !port_check_rate(board->baud, reader->complaint, sizeof reader->complaint))
        return false;
    if (board->video && (strcmp(board->family, "ecp5") != 0 || board->oscillator_mhz != 25 ||
                         sdram->data_bits != 16))
        return COMPLAIN(reader, "video needs an ECP5, a 25 MHz oscillator and 16-bit SDRAM: "
                                "set video = 0");
    return board->clock_hz / board->baud >= MIN_CLOCKS_PER_BIT ||
           COMPLAIN(reader, "a clock of %u MHz is too slow for %u baud: lower baud",
                    board->clock_mhz, board->baud);
}

/* Applies the overrides that concern the board, and lists the others. */
static bool sort_overrides(struct reader *reader, const char *const *overrides, size_t count,
                           const char **others, size_t *other_count)
{
    for (size_t i = 0; i < count; i++) {
        const char *equals = strchr(overrides[i], '=');
        const struct key *key = find_key(overrides[i], strcspn(overrides[i], " ="));
        if (!key || !equals)
            others[(*other_count)++] = overrides[i];
        else if (!key->users_may_set)
            return COMPLAIN(reader, "only a board.ini can set %s", key->name);
        else if (!set_value(reader, key, equals + 1 + strspn(equals + 1, " ")))
            return false;
    }
    return true;
}

/* Few chips have room for the texture unit and the rasterizer, so a board's config must ask. */
static bool load_core(struct heddle_config *config, const char *source,
                      const char *const *overrides, size_t count, char *error, size_t error_size)
{
    return heddle_config_load(config, NULL, (const char *[]){ "texture=0" }, 1, error,
                              error_size) &&
           heddle_config_change(config, source, overrides, count, error, error_size);
}

static bool load_config(struct heddle_board *board, const char *source, const char **overrides,
                        size_t count, char *error, size_t error_size)
{
    char size[32];
    snprintf(size, sizeof size, "memory_bytes=%u",
             board->memory_is_bram ? board->bram_bytes : board->sdram.bytes);
    overrides[0] = size;
    if (!source)
        source = board->memory_is_bram && *board->bram_core ? board->bram_core : board->core;
    bool loaded = load_core(&board->config, source, overrides, count, error, error_size);
    overrides[0] = NULL;
    return loaded && (board->memory_is_bram || board->config.memory_bytes <= board->sdram.bytes ||
                      fail(error, error_size, "board %s: memory_bytes can be at most %u",
                           board->name, board->sdram.bytes));
}

static bool has_own_core(const struct heddle_board *board)
{
    struct heddle_config own;
    char error[1];
    bool same = load_core(&own, board->core, NULL, 0, error, sizeof error);
    const struct heddle_config_key *key;
    for (size_t i = 0; same && (key = heddle_config_key(i)); i++)
        same = !key->shapes_core ||
               heddle_config_value(&own, key) == heddle_config_value(&board->config, key);
    return same;
}

bool heddle_board_load(struct heddle_board *board, const char *name, const char *config,
                       const char *const *overrides, size_t override_count, char *error,
                       size_t error_size)
{
    bool known[LENGTH(keys)] = { 0 };
    struct reader reader = { board, known };
    *board = (struct heddle_board){ .placer = "heap", .seed = 1 };
    if (!read_folder(&reader, name, ".", error, error_size))
        return false;
    snprintf(board->name, sizeof board->name, "%s", strrchr(reader.folder, '/') + 1);

    /* The first is for the size of the board's memory, which users may then change. */
    const char **others = calloc(override_count + 1, sizeof *others);
    size_t count = 1;
    if (!others)
        return fail(error, error_size, "out of memory");
    bool good = (sort_overrides(&reader, overrides, override_count, others, &count) &&
                 check_description(&reader)) ||
                fail(error, error_size, "board %s: %s", board->name, reader.complaint);
    good = good && load_config(board, config, others, count, error, error_size);
    free(others);
    if (good && !has_own_core(board))
        *board->floorplan = 0;
    board->has_video = board->video && board->config.graphics && !board->memory_is_bram &&
                       board->clock_hz >= MIN_VIDEO_CLOCK_HZ;
    return good;
}
