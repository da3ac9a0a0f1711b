#include "cli/html/page.h"

#include <string.h>

#include "cli/support/file.h"
#include "cli/support/memory.h"

static const char style[] =
#include "page_style.inc"
    ;

const char *html_text(const char *text)
{
    static const char *const entities[] = {
        ['"'] = "&quot;", ['&'] = "&amp;", ['\''] = "&#39;", ['<'] = "&lt;", ['>'] = "&gt;"
    };
    if (!strpbrk(text, "\"&'<>"))
        return text;
    char *escaped = allocate(strlen(text) + 1, sizeof "&quot;"), *end = escaped;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c < COUNT_OF(entities) && entities[*c])
            end = stpcpy(end, entities[*c]);
        else
            *end++ = (char)*c;
    }
    return escaped;
}

struct page *page_begin(const char *title)
{
    struct page *page = NEW(struct page);
    page->out = open_memstream(&page->text, &page->size);
    if (!page->out)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "out of memory");
    /* The empty icon keeps a browser from asking the server for one. */
    fprintf(page->out,
            "<!doctype html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
            "<meta http-equiv='Content-Security-Policy' "
            "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n"
            "<meta name='viewport' content='width=device-width'>\n<link rel='icon' href='data:,'>\n"
            "<title>%s</title>\n<style>\n%s</style>\n<h1>%s</h1>\n",
            html_text(title), style, html_text(title));
    return page;
}

void page_write(struct page *page, const char *path)
{
    fputs("</html>\n", page->out);
    bool complete = fclose(page->out) == 0;
    write_file(path, adopt(complete ? page->text : NULL, page->size), page->size);
}

void page_section(struct page *page, const char *heading, const char *note)
{
    fprintf(page->out, "<h2>%s</h2>\n", html_text(heading));
    if (note)
        fprintf(page->out, "<p class='note'>%s</p>\n", html_text(note));
}

void page_figures(struct page *page, const struct figure *figures, size_t count)
{
    fputs("<div class='figures'>\n", page->out);
    for (const struct figure *figure = figures; figure < figures + count; figure++)
        fprintf(page->out, "<div>%s<b>%s</b><small>%s</small></div>\n", html_text(figure->label),
                html_text(figure->value), html_text(figure->note ? figure->note : ""));
    fputs("</div>\n", page->out);
}

void page_table(struct page *page, const char *const *headings)
{
    fputs("<div class='scrolls'><table>\n<tr>", page->out);
    for (; *headings; headings++) {
        bool is_number = **headings == '>';
        fprintf(page->out, "<th%s>%s", is_number ? " class='number'" : "",
                html_text(*headings + is_number));
    }
}

void page_row(struct page *page)
{
    fputs("\n<tr>", page->out);
}

void page_cell(struct page *page, const char *text)
{
    fprintf(page->out, "<td>%s", html_text(text));
}

void page_number_cell(struct page *page, const char *text)
{
    fprintf(page->out, "<td class='number'>%s", html_text(text));
}

void page_end_table(struct page *page)
{
    fputs("\n</table></div>\n", page->out);
}
