/* What layers, viewports, views and restart cost, for small rectangles in 32x32 pixels. */
#include <stdio.h>

#include "tests/drawing/routed.h"

#define RECTANGLES 256

static const struct row {
    const char *name;
    uint32_t habits, layers, touched;
} rows[] = {
    { "plain", 0, 1, 1 },
    { "list with restart", RESTARTS, 1, 1 },
    { "16 viewports", WRITES_VIEWPORT, 1, 1 },
    { "1 of 256 layers", WRITES_LAYER, 256, 1 },
    { "6 layers", WRITES_LAYER, 6, 6 },
    { "32 of 256 layers", WRITES_LAYER, 256, 32 },
    { "2 views", READS_VIEW, 2, 2 },
};

static uint64_t measure(const struct row *row)
{
    uint32_t views = row->habits & READS_VIEW ? (1U << row->touched) - 1 : 0;
    struct routed scene = { { { 32, 32 }, row->layers, ONE_COLOR }, .views = views };
    static const VkAttachmentReference uses[] = { { 0, GENERAL }, { 1, GENERAL } };
    VkSubpassDescription subpass = { .colorAttachmentCount = 1,
                                     &uses[0],
                                     .pDepthStencilAttachment = &uses[1] };
    VkRenderPassMultiviewCreateInfo masks = { VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
                                              NULL, 1, &views };
    VkRenderPassCreateInfo pass = { .pNext = &masks, .subpassCount = 1, &subpass };
    scene.target.subpasses = &pass;
    scene.target.multiview = views;
    return time_routed(&scene, row->habits, RECTANGLES, row->touched);
}

int main(void)
{
    open_instance(NULL);
    printf("%-18s %10s\n", "target", counts_cycles() ? "cycles" : "issued");
    int messages = 0;
    for (const struct row *row = rows; row < rows + LENGTH(rows); row++) {
        open_device(NULL);
        printf("%-18s %10llu\n", row->name, (unsigned long long)measure(row));
        messages += close_device(NULL);
    }
    return messages + close_instance(NULL) != 0;
}
