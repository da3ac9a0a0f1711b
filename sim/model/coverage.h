// coverage.h: writes how often each block of the RTL ran. Only the variant of a model that counts
// them has this file.
#ifndef HEDDLE_SIM_MODEL_COVERAGE_H
#define HEDDLE_SIM_MODEL_COVERAGE_H

#include <verilated_cov.cpp>

static void write_coverage(VerilatedContext &context, const char *path)
{
    context.coveragep()->write(path);
}

#endif
