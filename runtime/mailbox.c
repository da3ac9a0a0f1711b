#include "runtime/mailbox.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/debugger.h"

struct letter {
    STAILQ_ENTRY(letter) link;
    struct heddle_report report;
    char *text;
    /* The warps, or else a place up to the end of its file's name, as there may be very many. */
    size_t enclosed_bytes;
    _Alignas(struct heddle_warp) char enclosed[];
};

void mailbox_post(struct gpu *gpu, struct heddle_report report, const char *format, ...)
{
    const void *enclosed = report.place ? (const void *)report.place : report.warps;
    size_t bytes = report.place
                       ? offsetof(struct heddle_place, file) + strlen(report.place->file) + 1
                   : report.warps ? report.count * sizeof *report.warps
                                  : 0;
    struct letter *letter = malloc(sizeof *letter + bytes);
    va_list arguments;
    va_start(arguments, format);
    bool written = letter && vasprintf(&letter->text, format, arguments) >= 0;
    va_end(arguments);
    if (!written) {
        free(letter);
        gpu->debugger->lost_reports = true;
        return;
    }
    letter->report = report;
    letter->enclosed_bytes = bytes;
    if (bytes)
        memcpy(letter->enclosed, enclosed, bytes);

    pthread_mutex_lock(&gpu->debugger->mutex);
    STAILQ_INSERT_TAIL(&gpu->debugger->letters, letter, link);
    pthread_mutex_unlock(&gpu->debugger->mutex);
}

static struct letter *take_letter(struct debugger *debugger)
{
    pthread_mutex_lock(&debugger->mutex);
    struct letter *letter = STAILQ_FIRST(&debugger->letters);
    if (letter)
        STAILQ_REMOVE_HEAD(&debugger->letters, link);
    pthread_mutex_unlock(&debugger->mutex);
    return letter;
}

void mailbox_deliver(struct gpu *gpu)
{
    for (struct letter *letter; (letter = take_letter(gpu->debugger)); free(letter)) {
        struct heddle_report *report = &letter->report;
        struct heddle_place place;
        report->text = letter->text;
        report->spirv_offset = HEDDLE_NO_OFFSET;
        if (report->place)
            report->place = memcpy(&place, letter->enclosed, letter->enclosed_bytes);
        if (report->warps)
            report->warps = (const struct heddle_warp *)letter->enclosed;
        send_report(gpu->physical->instance, &gpu->physical->options, report);
        free(letter->text);
    }
    if (atomic_exchange(&gpu->debugger->lost_reports, false))
        send_report(gpu->physical->instance, &gpu->physical->options,
                    &(struct heddle_report){ HEDDLE_REPORT_WARNING,
                                             "the host ran out of memory, so messages were lost",
                                             HEDDLE_NO_OFFSET });
}
