#include "cli/html/chart.h"

#include <math.h>

#include "cli/support/memory.h"

enum { WIDTH = 1100, LEFT = 76, RIGHT = 28, TOP = 10, BOTTOM = 46 };

struct scale {
    double low, high, step; /* of values */
    double start, end;      /* in pixels */
};

struct plot {
    FILE *out;
    struct scale x, y;
};

void chart_legend(struct page *page, const struct series *series, size_t count)
{
    fputs("<div class='legend'>", page->out);
    for (size_t i = 0; i < count; i++)
        fprintf(page->out, "<span><i style='background:%s'></i>%s</span>", series[i].color,
                html_text(series[i].name));
    fputs("</div>\n", page->out);
}

void chart_bar(struct page *page, const struct series *series, const double *values, size_t count,
               double whole)
{
    fputs("<span class='bar'>", page->out);
    for (size_t i = 0; i < count; i++)
        if (values[i] > whole / 1000)
            fprintf(page->out, "<i style='width:%.1f%%;background:%s' title='%s'></i>",
                    100 * values[i] / whole, series[i].color, html_text(series[i].name));
    fputs("</span>", page->out);
}

/* Ticks fall on 1, 2 or 5 times a power of ten. */
static struct scale scale_of(struct axis axis, double start, double end, int ticks)
{
    if (axis.high <= axis.low) {
        double margin = fmax(fabs(axis.low) / 10, 1);
        axis.high = axis.low + margin;
        axis.low -= axis.low ? margin : 0;
    }
    double rough = (axis.high - axis.low) / ticks, power = pow(10, floor(log10(rough)));
    double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
    if (axis.exact)
        return (struct scale){ axis.low, axis.high, step, start, end };
    return (struct scale){ floor(axis.low / step) * step, ceil(axis.high / step) * step, step,
                           start, end };
}

static double pixel(struct scale scale, double value)
{
    return scale.start + (scale.end - scale.start) * (value - scale.low) / (scale.high - scale.low);
}

static const char *tick_text(struct scale scale, double value)
{
    if (value && scale.step >= 1e5)
        return format("%gM", value / 1e6);
    return value && scale.step >= 1e3 ? format("%gk", value / 1e3) : format("%.9g", value);
}

static void draw_ticks(const struct plot *plot, bool across)
{
    struct scale scale = across ? plot->x : plot->y;
    for (long i = lround(ceil(scale.low / scale.step - 1e-6));
         (double)i <= scale.high / scale.step + 1e-6; i++) {
        double value = (double)i * scale.step, at = pixel(scale, value);
        if (across)
            fprintf(plot->out,
                    "<path class='grid' d='M%.1f %dV%.0f'/>"
                    "<text x='%.1f' y='%.0f' text-anchor='middle'>%s</text>\n",
                    at, TOP, plot->y.start, at, plot->y.start + 18, tick_text(scale, value));
        else
            fprintf(plot->out,
                    "<path class='grid' d='M%d %.1fH%d'/>"
                    "<text x='%d' y='%.1f' text-anchor='end'>%s</text>\n",
                    LEFT, at, WIDTH - RIGHT, LEFT - 8, at + 4, tick_text(scale, value));
    }
}

struct plot *plot_begin(struct page *page, struct axis x, struct axis y, int height_pixels)
{
    struct plot *plot = NEW(struct plot);
    *plot = (struct plot){ page->out, scale_of(x, LEFT, WIDTH - RIGHT, 10),
                           scale_of(y, height_pixels - BOTTOM, TOP, height_pixels / 45 + 1) };
    fprintf(plot->out, "<svg viewBox='0 0 %d %d' role='img' aria-label='%s against %s'>\n", WIDTH,
            height_pixels, html_text(y.label), html_text(x.label));
    draw_ticks(plot, true);
    draw_ticks(plot, false);
    fprintf(plot->out,
            "<text x='%d' y='%d' text-anchor='middle'>%s</text>\n"
            "<text transform='translate(14 %d) rotate(-90)' text-anchor='middle'>%s</text>\n",
            (LEFT + WIDTH - RIGHT) / 2, height_pixels - 6, html_text(x.label),
            (TOP + height_pixels - BOTTOM) / 2, html_text(y.label));
    return plot;
}

void plot_end(struct plot *plot)
{
    fputs("</svg>\n", plot->out);
}

void plot_point(struct plot *plot, double x, double y, const char *color, const char *tip)
{
    fprintf(plot->out, "<circle cx='%.1f' cy='%.1f' r='5' fill='%s'><title>%s</title></circle>\n",
            pixel(plot->x, x), pixel(plot->y, y), color, html_text(tip));
}

void plot_label(struct plot *plot, double x, double y, const char *text)
{
    fprintf(plot->out, "<text class='label' x='%.1f' y='%.1f' text-anchor='end'>%s</text>\n",
            pixel(plot->x, x) - 7, pixel(plot->y, y) + 15, html_text(text));
}

void plot_line(struct plot *plot, const double *x, const double *y, size_t count, const char *color)
{
    fprintf(plot->out, "<polyline fill='none' stroke='%s' stroke-width='2' points='", color);
    for (size_t i = 0; i < count; i++)
        fprintf(plot->out, "%.1f,%.1f ", pixel(plot->x, x[i]), pixel(plot->y, y[i]));
    fputs("'/>\n", plot->out);
}

/* Each part is drawn from the axis up, the highest first, which leaves no seams between them. */
void plot_stack(struct plot *plot, const struct series *series, size_t series_count,
                const double *values, size_t columns)
{
    double width = (plot->x.end - plot->x.start) / (double)columns;
    for (size_t part = series_count; part--;) {
        fprintf(plot->out, "<path fill='%s' d='M%d %.0f", series[part].color, LEFT, plot->y.start);
        for (size_t column = 0; column < columns; column++) {
            double top = 0;
            for (size_t below = 0; below <= part; below++)
                top += values[column * series_count + below];
            fprintf(plot->out, "V%.1fH%.1f", pixel(plot->y, top),
                    LEFT + width * (double)(column + 1));
        }
        fprintf(plot->out, "V%.0fZ'><title>%s</title></path>\n", plot->y.start,
                html_text(series[part].name));
    }
}
