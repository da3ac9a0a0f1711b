// waveform.h: writes an FST file. Only the variant of a model that is built for that has this file.
#ifndef HEDDLE_SIM_MODEL_WAVEFORM_H
#define HEDDLE_SIM_MODEL_WAVEFORM_H

#include <verilated_fst_c.h>

class Waveform
{
  public:
    explicit Waveform(VerilatedContext &context)
    {
        context.traceEverOn(true);
    }

    bool open(Vmodel &top, const char *path, uint64_t first, uint64_t last)
    {
        const int all_levels = 99;
        top.trace(&file, all_levels);
        file.open(path);
        cycle = 0;
        first_cycle = first;
        last_cycle = last;
        return file.isOpen();
    }

    // Shows the whole of the cycle that the next edge ends, with the inputs as they are now.
    void before_edge(Vmodel &top)
    {
        const uint64_t period = 10;
        if (file.isOpen() && cycle >= first_cycle) {
            for (int half = 0; half < 2; half++) {
                top.clk_i = !half;
                top.eval();
                file.dump(cycle * period + half * period / 2);
            }
            if (cycle == last_cycle)
                file.close();
        }
        cycle++;
    }

  private:
    VerilatedFstC file;
    uint64_t cycle = 0, first_cycle = 0, last_cycle = 0;
};

#endif
