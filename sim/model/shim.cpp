// shim.cpp: gives the Verilated core the C interface of model.h. It is compiled with each model.
#include "Vmodel.h"
#include "Vmodel__Dpi.h"
#include "model.h"
#include "shim_support.h"

#if __has_include("waveform.h")
#include "waveform.h"
#else
struct Waveform {
    explicit Waveform(VerilatedContext &)
    {
    }
    bool open(Vmodel &, const char *, uint64_t, uint64_t)
    {
        return false;
    }
    void before_edge(Vmodel &)
    {
    }
};
#endif

#if __has_include("coverage.h")
#include "coverage.h"
#else
static void write_coverage(VerilatedContext &, const char *)
{
    throw std::logic_error("this model counts nothing");
}
#endif

struct PowerUpContext : SingleThreadContext {
    explicit PowerUpContext(uint32_t seed)
    {
        enum { ZEROS, ONES, RANDOM };
        randReset(!seed ? ZEROS : seed == UINT32_MAX ? ONES : RANDOM);
        randSeed(static_cast<int>(seed));
    }
};

struct model {
    explicit model(uint32_t seed) : context(seed)
    {
    }
    PowerUpContext context;
    Vmodel top{ &context };
    Waveform waveform{ context };
    std::string failure;
};

static model *create(model_ports *ports, uint32_t seed)
try {
    model *core = new model(seed);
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
    core->waveform.before_edge(core->top);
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

static bool record(model *core, const char *path, uint64_t first, uint64_t last)
try {
    Verilated::threadContextp(&core->context);
    return core->waveform.open(core->top, path, first, last);
} catch (const std::exception &) {
    return false;
}

static thread_local model_word_taker *word_taker;
static thread_local void *word_taker_user;

void list_word(int core, int storage, int index, int word)
{
    word_taker(word_taker_user, core, static_cast<model_storage>(storage), index, word);
}

static void list_words(model *core, model_word_taker *take, void *user)
{
    Verilated::threadContextp(&core->context);
    word_taker = take;
    word_taker_user = user;
    core->top.final();
}

static bool save_coverage(model *core, const char *path)
try {
    Verilated::threadContextp(&core->context);
    write_coverage(core->context, path);
    return true;
} catch (const std::exception &) {
    return false;
}

extern "C" __attribute__((visibility("default"))) const model_interface heddle_model_interface = {
    create, tick, destroy, record, list_words, save_coverage,
};
