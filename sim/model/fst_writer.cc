// fst_writer.cc: Verilator's writer of FST files. It is compiled alone, since it must come before
// any use of its templates, and its macros must not reach the model.
#include <verilated_fst_c.cpp>
