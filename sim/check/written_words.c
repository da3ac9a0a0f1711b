/* written_words.c: checks what reaches device memory. It compares only words that were written,
 * as the host may be changing any others. */
#include "sim/check/state.h"

#define WORD_BYTES 4
#define BLOCK_WORDS 64
#define BLOCK_BYTES (BLOCK_WORDS * WORD_BYTES)

bool written_words_create(struct written_words *written, uint32_t memory_bytes)
{
    uint32_t blocks = memory_bytes / BLOCK_BYTES;
    return memory_create(&written->bits, blocks * sizeof(uint64_t)) &&
           memory_create(&written->blocks, blocks * sizeof(uint32_t));
}

void written_words_destroy(struct written_words *written)
{
    memory_destroy(&written->bits);
    memory_destroy(&written->blocks);
}

static uint64_t *block_bits(const struct written_words *written, uint32_t block)
{
    return (uint64_t *)written->bits.bytes + block;
}

static uint32_t *block_list(const struct written_words *written)
{
    return (uint32_t *)written->blocks.bytes;
}

static uint64_t word_bit(uint32_t address)
{
    return 1ULL << address / WORD_BYTES % BLOCK_WORDS;
}

void written_words_clear(struct written_words *written)
{
    while (written->block_count)
        *block_bits(written, block_list(written)[--written->block_count]) = 0;
}

void written_words_add(struct checker *checker, uint32_t address, uint32_t bytes)
{
    struct written_words *written = &checker->written;
    for (; bytes; bytes -= WORD_BYTES, address += WORD_BYTES) {
        if (address >= checker->overlay.size)
            continue;
        uint64_t *bits = block_bits(written, address / BLOCK_BYTES);
        if (!*bits)
            block_list(written)[written->block_count++] = address / BLOCK_BYTES;
        *bits |= word_bit(address);
    }
}

bool check_bus_write(struct checker *checker, const struct model_ports *ports)
{
    for (uint32_t word = 0; word < DEVICE_RECORD_BYTES / WORD_BYTES; word++) {
        uint32_t address = *ports->bus_address_o * DEVICE_RECORD_BYTES + word * WORD_BYTES;
        if (*ports->bus_mask_o >> word * WORD_BYTES & 0xf && address < checker->overlay.size &&
            !(*block_bits(&checker->written, address / BLOCK_BYTES) & word_bit(address)))
            return check_fail(checker,
                              "the RTL wrote 0x%08x to address 0x%x, which the emulator left alone",
                              ports->bus_data_o[word], address);
    }
    return true;
}

bool check_written_words(struct checker *checker)
{
    struct written_words *written = &checker->written;
    for (uint32_t i = 0; i < written->block_count; i++) {
        uint32_t block = block_list(written)[i];
        for (uint64_t bits = *block_bits(written, block); bits; bits &= bits - 1) {
            uint32_t address = block * BLOCK_BYTES + __builtin_ctzll(bits) * WORD_BYTES, rtl, emu;
            memory_read(&checker->host->memory, address, &rtl, sizeof rtl);
            memory_read(&checker->overlay, address, &emu, sizeof emu);
            if (rtl != emu && races_is_contested(&checker->races, address))
                memory_write(&checker->overlay, address, &rtl, sizeof rtl);
            else if (rtl != emu)
                return check_fail(checker,
                                  "after the command at 0x%x, address 0x%x holds 0x%08x on the RTL "
                                  "and 0x%08x on the emulator",
                                  checker->command_address, address, rtl, emu);
        }
    }
    written_words_clear(written);
    return true;
}
