// shim.cpp: gives the Verilated core the C interface of model.h. It is compiled with each model.
#include "Vmodel.h"
#include "model.h"
#include "shim_support.h"

struct model {
    SingleThreadContext context;
    Vmodel top{ &context };
    std::string failure;
};

static model *create(model_ports *ports)
try {
    model *core = new model;
#define CONNECT(type, name) ports->name = words_of(core->top.name);
    MODEL_PORTS(CONNECT)
#define CONNECT_EACH(type, name)                                                                   \
    for (size_t i = 0; i < sizeof core->top.name / sizeof core->top.name[0]; i++)                  \
        ports->cores[i].name = words_of(core->top.name[i]);
    MODEL_CORE_PORTS(CONNECT_EACH)
    return core;
} catch (const std::exception &) {
    return nullptr;
}

static const char *tick(model *core)
try {
    Verilated::threadContextp(&core->context);
    core->top.clk_i = 0;
    core->top.eval();
    core->top.clk_i = 1;
    core->top.eval();
    return nullptr;
} catch (const std::exception &failure) {
    core->failure = failure.what();
    return core->failure.c_str();
}

static void destroy(model *core)
{
    Verilated::threadContextp(&core->context);
    delete core;
}

extern "C" __attribute__((visibility("default")))
const model_interface heddle_model_interface = { create, tick, destroy };
