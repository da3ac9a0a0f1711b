/* The image commands of VK_KHR_copy_commands2. Nothing extends their regions, so each is passed on
 * in its first form. */
#include "runtime/tables.h"

static VkBufferImageCopy first_form(const VkBufferImageCopy2 *region)
{
    return (VkBufferImageCopy){ region->bufferOffset,      region->bufferRowLength,
                                region->bufferImageHeight, region->imageSubresource,
                                region->imageOffset,       region->imageExtent };
}

void heddle_CmdCopyBufferToImage2(VkCommandBuffer handle, const VkCopyBufferToImageInfo2 *info)
{
    for (uint32_t i = 0; i < info->regionCount; i++) {
        VkBufferImageCopy copy = first_form(&info->pRegions[i]);
        heddle_CmdCopyBufferToImage(handle, info->srcBuffer, info->dstImage, info->dstImageLayout,
                                    1, &copy);
    }
}

void heddle_CmdCopyImageToBuffer2(VkCommandBuffer handle, const VkCopyImageToBufferInfo2 *info)
{
    for (uint32_t i = 0; i < info->regionCount; i++) {
        VkBufferImageCopy copy = first_form(&info->pRegions[i]);
        heddle_CmdCopyImageToBuffer(handle, info->srcImage, info->srcImageLayout, info->dstBuffer,
                                    1, &copy);
    }
}

void heddle_CmdCopyImage2(VkCommandBuffer handle, const VkCopyImageInfo2 *info)
{
    for (uint32_t i = 0; i < info->regionCount; i++) {
        const VkImageCopy2 *region = &info->pRegions[i];
        VkImageCopy copy = { region->srcSubresource, region->srcOffset, region->dstSubresource,
                             region->dstOffset, region->extent };
        heddle_CmdCopyImage(handle, info->srcImage, info->srcImageLayout, info->dstImage,
                            info->dstImageLayout, 1, &copy);
    }
}

void heddle_CmdBlitImage2(VkCommandBuffer handle, const VkBlitImageInfo2 *info)
{
    for (uint32_t i = 0; i < info->regionCount; i++) {
        const VkImageBlit2 *region = &info->pRegions[i];
        VkImageBlit blit = { region->srcSubresource,
                             { region->srcOffsets[0], region->srcOffsets[1] },
                             region->dstSubresource,
                             { region->dstOffsets[0], region->dstOffsets[1] } };
        heddle_CmdBlitImage(handle, info->srcImage, info->srcImageLayout, info->dstImage,
                            info->dstImageLayout, 1, &blit, info->filter);
    }
}
