/* page.h: a report as one HTML file, which runs no script and loads nothing. */
#ifndef CLI_HTML_PAGE_H
#define CLI_HTML_PAGE_H

#include <stdio.h>

struct page {
    FILE *out; /* takes markup: pass all other text through html_text */
    char *text;
    size_t size;
};

/* Safe between tags and in a quoted attribute. */
const char *html_text(const char *text);

/* Starts the body, with the title as its heading. style.css has the classes to use. */
struct page *page_begin(const char *title);
void page_write(struct page *page, const char *path);

/* A heading, and a line under it unless `note` is NULL. Like all below, it escapes its text. */
void page_section(struct page *page, const char *heading, const char *note);

struct figure {
    const char *label, *value, *note; /* the note may be NULL */
};

/* A row of large numbers. */
void page_figures(struct page *page, const struct figure *figures, size_t count);

/* Opens a table. A heading that starts with '>' is set to the right, as numbers are. */
#define PAGE_TABLE(page, ...) page_table(page, (const char *[]){ __VA_ARGS__, NULL })
void page_table(struct page *page, const char *const *headings);
void page_row(struct page *page);
void page_cell(struct page *page, const char *text);
void page_number_cell(struct page *page, const char *text);
void page_end_table(struct page *page);

#endif
