/* The tessellator's captured output against Vulkan's rules, for random levels in every mode. With
 * small batches, a patch of the highest levels takes several rounds. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/drawing/random_draws.h"

#define PATCHES 40
#define MOST_LEVEL 64
#define MOST_CORNERS 45000
#define TOLERANCE 1e-5

enum domain { TRIANGLES, QUADS, ISOLINES, DOMAINS };
enum spacing { EQUAL, EVEN, ODD, SPACINGS };

struct modes {
    enum domain domain;
    enum spacing spacing;
    bool points, clockwise;
    VkTessellationDomainOrigin origin;
};

struct levels {
    float outer[4], inner[2];
};

struct point {
    float at[3], patch;
};

struct edge {
    struct point from, to;
};

static const uint32_t outer_counts[DOMAINS] = { 3, 4, 2 };

static double clamped(float level, enum spacing spacing)
{
    double bounded = fmin(fmax(level, spacing == EVEN ? 2 : 1), MOST_LEVEL - (spacing == ODD));
    return spacing == EQUAL ? ceil(bounded) : bounded;
}

static uint32_t segments(float level, enum spacing spacing)
{
    uint32_t whole = (uint32_t)ceil(clamped(level, spacing));
    return whole + (spacing != EQUAL && whole % 2 != (spacing == ODD));
}

/* Then the inner points lie on the corners, and the triangles along the edge have no area. */
static bool has_no_inside(struct modes modes, const struct levels *levels)
{
    return modes.spacing == ODD && !modes.points && !(levels->inner[0] > 1) &&
           !(levels->inner[modes.domain == QUADS] > 1);
}

/* The number of distinct points; 0 for a patch that is discarded. */
static uint32_t expected_points(struct modes modes, const struct levels *levels)
{
    uint32_t edge = 0, sides = outer_counts[modes.domain];
    for (uint32_t i = 0; i < sides; i++) {
        if (!(levels->outer[i] > 0))
            return 0;
        edge += segments(levels->outer[i], modes.spacing);
    }
    if (modes.domain == ISOLINES)
        return segments(levels->outer[0], EQUAL) * (segments(levels->outer[1], modes.spacing) + 1);
    uint32_t across = segments(levels->inner[0], modes.spacing);
    uint32_t down = segments(levels->inner[modes.domain == QUADS], modes.spacing);
    if ((edge == sides && across == 1 && down == 1) || has_no_inside(modes, levels))
        return edge;
    across = MAX(across, segments(1.5F, modes.spacing));
    down = MAX(down, segments(1.5F, modes.spacing));
    if (modes.domain == QUADS)
        return edge + (across - 1) * (down - 1);
    for (int ring = (int)across - 2; ring >= 0; ring -= 2)
        edge += MAX(3 * ring, 1);
    return edge;
}

static int compare_points(const void *left, const void *right)
{
    const float *a = left, *b = right;
    int axis = a[0] == b[0];
    return (a[axis] > b[axis]) - (a[axis] < b[axis]);
}

static int compare_edges(const void *left, const void *right)
{
    const struct edge *a = left, *b = right;
    int order = compare_points(&a->from, &b->from);
    return order ? order : compare_points(&a->to, &b->to);
}

/* Sorts them, and returns how many are left. */
static uint32_t drop_repeats(struct point *points, uint32_t count)
{
    qsort(points, count, sizeof *points, compare_points);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!kept || compare_points(&points[kept - 1], &points[i]) != 0)
            points[kept++] = points[i];
    }
    return kept;
}

/* The sorted points that have a value on one axis must divide their line as the level says. */
static void check_line(const struct point *points, uint32_t count, int axis, float value,
                       float level, enum spacing spacing)
{
    double places[MOST_LEVEL + 1] = { 0 }, step = 1 / clamped(level, spacing);
    uint32_t found = 0, wanted = segments(level, spacing), short_ones = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (points[i].at[axis] == value) {
            assert_in_range(found, 0, wanted);
            places[found++] = points[i].at[axis == 0];
        }
    }
    assert_int_equal(found, wanted + 1);
    assert_true(places[0] == 0);
    for (uint32_t i = 0; i < wanted; i++) {
        double length = places[i + 1] - places[i];
        assert_true(places[i] + places[wanted - i] == 1);
        assert_true(length > 0 && length < step + TOLERANCE);
        short_ones += length < step - 1e-3;
    }
    assert_in_range(short_ones, 0, 2);
}

/* With equal spacing the inner level fixes every inner point. */
static void check_inner_point(enum domain domain, const struct levels *levels, const float at[3])
{
    double inset = domain == QUADS ? 0 : fminf(fminf(at[0], at[1]), at[2]);
    for (int axis = 0; axis < 2; axis++) {
        uint32_t level = MAX(segments(levels->inner[domain == QUADS ? axis : 0], EQUAL), 2);
        double steps = (at[axis] + inset / 2) * level;
        assert_true(fabs(steps - round(steps)) < level * TOLERANCE);
    }
}

static bool is_inside(enum domain domain, const float at[3])
{
    return at[0] * at[1] * (domain == QUADS ? (1 - at[0]) * (1 - at[1]) : at[2]) > 0;
}

static void check_points(struct modes modes, const struct levels *levels,
                         const struct point *points, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const float *at = points[i].at;
        assert_true(at[0] >= 0 && at[0] <= 1 && at[1] >= 0 && at[1] <= 1 && at[2] >= 0);
        assert_true(modes.domain == TRIANGLES ? (double)at[0] + at[1] + at[2] == 1 : at[2] == 0);
        if (modes.spacing == EQUAL && is_inside(modes.domain, at))
            check_inner_point(modes.domain, levels, at);
    }
    if (modes.domain == ISOLINES) {
        uint32_t lines = segments(levels->outer[0], EQUAL);
        for (uint32_t i = 0; i < lines; i++) {
            assert_true(fabs(points[i].at[1] - (double)i / lines) < TOLERANCE);
            check_line(points, count, 1, points[i].at[1], levels->outer[1], modes.spacing);
        }
        return;
    }
    for (int side = 0; side < (int)outer_counts[modes.domain]; side++) {
        bool is_far = modes.domain == QUADS && side >= 2;
        check_line(points, count, is_far ? side - 2 : side, is_far, levels->outer[side],
                   modes.spacing);
    }
}

static bool is_on_border(enum domain domain, const struct edge *edge)
{
    for (int axis = 0; axis < (domain == QUADS ? 2 : 3); axis++) {
        float place = edge->from.at[axis];
        if (place == edge->to.at[axis] && (place == 0 || place == 1))
            return true;
    }
    return false;
}

static uint32_t next_corner(uint32_t corner)
{
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

/* Each inner edge has one twin, and a quad's diagonals point to its centre. */
static void check_edges(enum domain domain, const struct point *corners, uint32_t count)
{
    static struct edge edges[MOST_CORNERS];
    for (uint32_t i = 0; i < count; i++)
        edges[i] = (struct edge){ corners[i], corners[next_corner(i)] };
    qsort(edges, count, sizeof *edges, compare_edges);
    for (uint32_t i = 0; i < count; i++) {
        struct edge back = { edges[i].to, edges[i].from };
        assert_true(!i || compare_edges(&edges[i - 1], &edges[i]) != 0);
        assert_true(is_on_border(domain, &back) ==
                    !bsearch(&back, edges, count, sizeof *edges, compare_edges));
        const float *a = back.from.at, *b = back.to.at;
        if (domain == QUADS && is_inside(domain, a) && is_inside(domain, b))
            assert_true((a[0] - b[0]) * (a[1] - b[1]) * (a[0] + b[0] - 1) * (a[1] + b[1] - 1) >= 0);
    }
}

/* They wind one way, have the domain's area, and meet edge to edge. */
static void check_triangles(struct modes modes, const struct point *corners, uint32_t count,
                            bool some_are_flat)
{
    bool is_positive =
        modes.clockwise == (modes.origin == VK_TESSELLATION_DOMAIN_ORIGIN_UPPER_LEFT);
    double total = 0, area = 0;
    for (uint32_t i = 0; i < count; i++) {
        const float *a = corners[i].at, *b = corners[next_corner(i)].at;
        area += ((double)a[0] * b[1] - (double)a[1] * b[0]) / (is_positive ? 2 : -2);
        if (i % 3 == 2) {
            assert_true(area > 0 || (area == 0 && some_are_flat));
            total += area;
            area = 0;
        }
    }
    assert_true(total == (modes.domain == QUADS ? 1 : 0.5));
    if (!some_are_flat)
        check_edges(modes.domain, corners, count);
}

/* Each joins neighbours on one line, and comes once. */
static void check_segments(struct modes modes, const struct levels *levels,
                           const struct point *ends, uint32_t count)
{
    uint32_t lines = segments(levels->outer[0], EQUAL);
    assert_int_equal(count, 2 * lines * segments(levels->outer[1], modes.spacing));
    double total = 0;
    for (uint32_t i = 0; i < count; i += 2) {
        assert_true(ends[i].at[1] == ends[i + 1].at[1]);
        total += fabsf(ends[i].at[0] - ends[i + 1].at[0]);
    }
    assert_true(total == lines);
}

static void check_patch(struct modes modes, const struct levels *levels, struct point *corners,
                        uint32_t count)
{
    uint32_t points = expected_points(modes, levels);
    if (modes.points || !points)
        assert_int_equal(count, points);
    else if (modes.domain == ISOLINES)
        check_segments(modes, levels, corners, count);
    else
        check_triangles(modes, corners, count, has_no_inside(modes, levels));
    assert_int_equal(drop_repeats(corners, count), points);
    if (points)
        check_points(modes, levels, corners, points);
}

static float random_level(float most)
{
    static const float unusual[] = { 0, -1, NAN, 0.25F, 1, 1, 1.0000001F, 2.0000002F, 3.0000002F };
    float level = random_float(1, most);
    return one_in(10) ? PICK(unusual) : one_in(3) ? floorf(level) : level;
}

/* The first patch is the smallest, the second the largest that the device has time for, and the
 * last has inner levels of 1. */
static struct levels random_levels(uint32_t patch)
{
    float largest = counts_cycles() ? 20 : INFINITY, levels[6];
    for (size_t i = 0; i < LENGTH(levels); i++)
        levels[i] = patch == 0 || (patch == PATCHES - 1 && i >= 4) ? 1
                    : patch == 1                                   ? largest
                                 : random_level(patch == 2 ? fminf(largest, 50) : 7);
    return (struct levels){ { levels[0], levels[1], levels[2], levels[3] },
                            { levels[4], levels[5] } };
}

static void run_modes(struct modes modes)
{
    static const char *const domains[] = { "triangles", "quads", "isolines" };
    static const char *const spacings[] = { "equal", "fractional_even", "fractional_odd" };
    static const VkVertexInputBindingDescription binding = { 0, sizeof(struct levels) };
    static const VkVertexInputAttributeDescription attributes[] = {
        { 0, 0, VK_FORMAT_R32G32B32A32_SFLOAT },
        { 1, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(struct levels, inner) },
    };
    char defines[128];
    snprintf(defines, sizeof defines, "#define MODES %s, %s_spacing, %s%s", domains[modes.domain],
             spacings[modes.spacing], modes.clockwise ? "cw" : "ccw",
             modes.points ? ", point_mode" : "");
    struct levels levels[PATCHES];
    for (uint32_t i = 0; i < PATCHES; i++)
        levels[i] = random_levels(i);

    struct capture capture;
    struct pipeline_parts parts =
        begin_capture(&capture, "levels.vert", MOST_CORNERS * sizeof(struct point));
    parts.defines = defines;
    parts.control_file = "levels.tesc";
    parts.evaluation_file = "levels.tese";
    parts.patch_vertices = 1;
    parts.origin = modes.origin;
    parts.input =
        (VkPipelineVertexInputStateCreateInfo){ parts.input.sType,  NULL,      0, 1, &binding,
                                                LENGTH(attributes), attributes };
    start_capturing(&capture, parts);
    bind_vertices(capture.commands, 0, make_buffer_of(levels, sizeof levels), 0);
    vkCmdDraw(capture.commands, PATCHES, 1, 0, 0);
    size_t corners = modes.points ? 1 : modes.domain == ISOLINES ? 2 : 3;
    struct point *next = (struct point *)capture.buffer.bytes;
    const struct point *end = next + corners * end_capture(&capture);
    for (uint32_t patch = 0; patch < PATCHES; patch++) {
        struct point *first = next;
        while (next < end && next->patch == (float)patch)
            next++;
        check_patch(modes, &levels[patch], first, next - first);
    }
    assert_ptr_equal(next, end);
    destroy_objects();
}

TEST(patches_are_divided_as_their_levels_say)
{
    const uint32_t kinds = DOMAINS * SPACINGS;
    uint32_t seed, end = 2 * kinds;
    for (seed_range(&seed, &end); seed < end; seed++) {
        print_message("# seed %u\n", seed);
        seed_random(seed + 1);
        uint32_t winding = seed / kinds / 2 + seed % kinds;
        run_modes((struct modes){ seed % DOMAINS, seed / DOMAINS % SPACINGS, seed / kinds % 2,
                                  winding & 1, winding >> 1 & 1 });
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        DRAWING_TEST(patches_are_divided_as_their_levels_say, argc),
    };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
