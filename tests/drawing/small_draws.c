#include "tests/drawing/small_draws.h"

void make_small_draws(struct small_draws *scene, uint32_t side)
{
    VkCommandBuffer commands = begin();
    scene->target = (struct target){ { side, side }, .formats = { VK_FORMAT_R32_UINT } };
    scene->target.operations[0].loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
    make_target(commands, &scene->target);
    end_and_run(commands);

    struct pipeline_parts parts = plain_parts(&scene->target, "scattered.vert", "pushed.frag");
    parts.assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
    parts.viewport.width = parts.viewport.height = 256;
    scene->layout = parts.layout;
    for (int i = 0; i < 2; i++)
        scene->pipelines[i] = make_graphics_pipeline(parts);
    scene->row_pipeline = make_graphics_pipeline(row_parts(&scene->target));
}

void record_small_draws(VkCommandBuffer commands, const struct small_draws *scene,
                        enum change change, uint32_t draws)
{
    begin_plain_pass(commands, &scene->target);
    bind_graphics(commands,
                  change == CHANGE_VERTEX_PUSH ? scene->row_pipeline : scene->pipelines[0]);
    for (uint32_t i = 0; i < draws; i++) {
        if (change == CHANGE_VERTEX_PUSH) {
            VkRect2D box = { { (int)(i * 37 % 252), (int)(i * 101 % 251) }, { 4, 4 } };
            draw_rectangle(commands, scene->layout, box, i);
            continue;
        }
        uint32_t push[5] = { [4] = i };
        if (change == CHANGE_PIPELINE)
            bind_graphics(commands, scene->pipelines[i % 2]);
        if (i == 0 || change != CHANGE_NOTHING)
            vkCmdPushConstants(commands, scene->layout, PUSH_STAGES, 0, sizeof push, push);
        vkCmdDraw(commands, 4, 1, 0, i);
    }
    end_pass(commands);
    OK(vkEndCommandBuffer(commands));
}
