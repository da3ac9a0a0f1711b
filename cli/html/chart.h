/* chart.h: charts in a page. All text is escaped, and a colour is one of the program's own. */
#ifndef CLI_HTML_CHART_H
#define CLI_HTML_CHART_H

#include <stdbool.h>

#include "cli/html/page.h"

struct series {
    const char *name, *color;
};

void chart_legend(struct page *page, const struct series *series, size_t count);

/* A bar of parts, as wide as its container if they add up to `whole`. */
void chart_bar(struct page *page, const struct series *series, const double *values, size_t count,
               double whole);

struct axis {
    const char *label;
    double low, high; /* of the data: the axis takes the round numbers beyond them */
    bool exact;       /* or else it ends just there */
};

/* An SVG plot. What is added later is drawn on top. */
struct plot *plot_begin(struct page *page, struct axis x, struct axis y, int height_pixels);
void plot_end(struct plot *plot);

/* The tip shows when the mouse is over it. */
void plot_point(struct plot *plot, double x, double y, const char *color, const char *tip);
/* Below and to the left of the point. */
void plot_label(struct plot *plot, double x, double y, const char *text);
void plot_line(struct plot *plot, const double *x, const double *y, size_t count,
               const char *color);
/* Columns of equal width across the x axis. Part s of column c is values[c * series_count + s]. */
void plot_stack(struct plot *plot, const struct series *series, size_t series_count,
                const double *values, size_t columns);

#endif
