// Sizes that follow from the config, and the records that pass between the core's units.
package heddle_pkg;
  import heddle_config_pkg::*;
  import heddle_isa_pkg::*;
  import heddle_layout_pkg::*;

  // A warp crosses the lanes in BEATS cycles.
  localparam int BEATS = SUBGROUP_SIZE / LANES;
  localparam logic [31:0] ALL_LANES = ~(32'hffffffff << SUBGROUP_SIZE);
  // A cache line, and a row of shared memory, is one word from each bank: at least a bus transfer.
  localparam int BANKS          = SHARED_BANKS;
  localparam int BANK_BITS      = $clog2(BANKS);
  localparam int LINE_SHIFT     = BANK_BITS + 2;
  localparam int LINE_TRANSFERS = BANKS / 4;
  localparam int SHARED_ROWS    = SHARED_BYTES >> LINE_SHIFT;
  localparam int CACHE_ROWS     = CACHE_BYTES >> LINE_SHIFT;
  localparam int SPECIAL_UNITS  = LANES < 8 ? 1 : 2;
  // Steps that may wait between tag lookup and data access. It bounds the misses in flight.
  localparam int STEPS_IN_FLIGHT = 64;
  localparam int READS_IN_FLIGHT = 128;  // on the bus
  // The lines that one word of scratch memory takes, for every invocation of a core.
  localparam int SCRATCH_LINES = WARPS * 32 / BANKS;

  typedef logic [31:0]                                 word_t;
  typedef logic [17:0]                                 pc_t;
  typedef logic [$clog2(WARPS)-1:0]                    warp_t;
  typedef logic [WARPS-1:0]                            warp_set_t;
  typedef logic [CORES-1:0]                            core_set_t;
  typedef logic [$clog2(BEATS)-1:0]                    beat_t;
  typedef logic [LANES-1:0]                            lane_set_t;
  typedef logic [LANES-1:0][31:0]                      lane_words_t;
  typedef logic [$clog2(REGISTERS)-1:0]                vector_register_t;
  typedef logic [$clog2(WARPS)+4:0]                    scalar_register_t;
  typedef logic [BANK_BITS-1:0]                        bank_t;
  typedef logic [BANKS-1:0]                            bank_set_t;
  typedef logic [BANKS-1:0][31:0]                      bank_words_t;
  typedef logic [31-LINE_SHIFT:0]                      line_t;
  typedef logic [$clog2(SHARED_ROWS)-1:0]              shared_row_t;
  typedef logic [$clog2(SHARED_ROWS+CACHE_ROWS)-1:0]   row_t;
  typedef logic [27:0]                                 bus_address_t;
  typedef logic [127:0]                                bus_data_t;
  typedef logic [$clog2(COUNTERS+1)-1:0]               counter_t;
  typedef logic [6:0]                                  slot_t;
  // The top bit stands for all higher ones, and puts the index out of range.
  typedef logic [DESCRIPTOR_INDEX_BITS:0]              descriptor_index_t;
  typedef logic [2:0][15:0]                            group_t;  // z, y, x
  // Numbers memory instructions in issue order; more than can be waiting for their addresses.
  typedef logic [4:0]                                  ticket_t;

  // What the commands have set up for the running dispatch.
  typedef struct packed {
    bus_address_t                 code;
    logic [6:0]                   vector_registers;
    logic [5:0]                   warps_per_group, resident_groups, last_warp_lanes;
    logic [$clog2(SHARED_ROWS):0] shared_rows;
    line_t                        scratch;
    logic [4:0]                   scratch_log2_words;
    group_t                       group_base, group_count;
  } dispatch_t;

  typedef struct packed {
    logic                             valid;
    slot_t                            slot;
    bus_address_t                     descriptors;
    logic [DESCRIPTOR_INDEX_BITS-1:0] count;
  } bind_t;

  typedef struct packed {
    logic             valid;
    warp_t            warp;
    logic [4:0]       subgroup;
    logic             last_of_group;
    logic [2:0]       last_quad;  // lanes past it do not exist
    group_t           group;
    vector_register_t register_base;
    shared_row_t      shared_base;
  } launch_t;

  typedef struct packed {
    logic  valid;
    warp_t warp;
  } warp_event_t;

  // The running `raster` command.
  typedef struct packed {
    bus_address_t     bin;
    logic [10:0]      first_word;
    logic [11:0]      word_count;
    logic [25:0]      edges;   // in records
    logic [1:0][11:0] corner;  // y, x
    logic [1:0][5:0]  last;    // pixel, from the corner
  } raster_t;

  typedef struct packed {
    logic       valid;
    warp_t      warp;
    logic [2:0] place;
    word_t      word;
  } quad_write_t;

  // A warp that has all its quads.
  typedef struct packed {
    logic       valid;
    warp_t      warp;
    logic [2:0] last_quad;
  } fragments_t;

  // An instruction word, with what must be known of it in the cycle that it leaves the cache.
  typedef struct packed {
    unit_e       unit;
    logic        writes_scalar, is_end, is_barrier;
    logic        needs_token;
    logic [63:0] word;
  } fetched_t;

  // An issued instruction. a, b and c are the values of the operands that are not vectors.
  typedef struct packed {
    word_t            a, b, c, exec;
    logic [63:0]      word;
    pc_t              pc;
    warp_t            warp;
    vector_register_t register_base;
    shared_row_t      shared_base;
    ticket_t          ticket;
  } issued_t;

  typedef struct packed {
    logic             valid;
    scalar_register_t number;
    word_t            data;
  } scalar_write_t;

  typedef struct packed {
    vector_register_t number;
    beat_t            beat;
  } vector_address_t;

  typedef struct packed {
    logic         valid;
    bus_address_t address;
  } bus_read_t;

  typedef struct packed {
    logic         valid;
    bus_address_t address;
    logic [3:0]   words;
    bus_data_t    data;
  } bus_write_t;

  // Those who read the bus, most urgent first.
  localparam int READER_DESCRIPTORS = 0, READER_CODE = 1, READER_LINES = 2, READER_INDIRECT = 3,
                 READER_COMMANDS = 4, READER_BINS = 5, READER_EDGES = 6, READER_TEXELS = 7,
                 READERS = 8;
  // A core has the first three, and then its texel reader.
  localparam int READER_CORE_TEXELS = 3, CORE_READERS = 4;

  typedef logic [CORE_READERS-1:0] core_readers_t;

  function automatic logic is_vector(logic [6:0] operand);
    return operand < OPERAND_S0;
  endfunction

  function automatic logic is_scalar(logic [6:0] operand);
    return operand >= OPERAND_S0 && operand < OPERAND_EXEC;
  endfunction

  // With other cores: see coherence_gate.
  function automatic logic synchronizes(logic [63:0] word);
    opcode_e opcode = opcode_e'(field_opcode(word));
    logic coherent = form_of(opcode) == FORM_ATOMIC ||
                     opcode inside {OP_LOAD_COHERENT, OP_STORE_COHERENT};
    return opcode == OP_FENCE || (coherent && field_slot(word) != SLOT_SHARED);
  endfunction

  function automatic vector_register_t vector_register(vector_register_t base, logic [6:0] operand);
    return base + vector_register_t'(32'(operand) % 32'(OPERAND_S0));
  endfunction

  // Registers from s32 up are those of the warp WARPS / 2 higher, which is then not resident.
  function automatic scalar_register_t scalar_register(warp_t warp, logic [6:0] operand);
    return {warp | ((operand & 7'd32) != '0 ? warp_t'(WARPS / 2) : '0), operand[4:0]};
  endfunction

  function automatic descriptor_index_t descriptor_index(word_t index);
    return {index[31:DESCRIPTOR_INDEX_BITS] != '0, index[DESCRIPTOR_INDEX_BITS-1:0]};
  endfunction

  // The position of the only set bit, or 0.
  function automatic logic [4:0] position(word_t one_hot);
    return {|(one_hot & 32'hffff0000), |(one_hot & 32'hff00ff00), |(one_hot & 32'hf0f0f0f0),
            |(one_hot & 32'hcccccccc), |(one_hot & 32'haaaaaaaa)};
  endfunction

  // The bits above the lowest set one. A tree of LUTs is faster here than a carry chain.
  function automatic word_t above_lowest(word_t bits);
    word_t above = bits << 1;
    for (int i = 0; i < 5; i++) above |= above << (1 << i);
    return above;
  endfunction

  function automatic logic [4:0] lowest_set(word_t bits);
    return position(bits & ~above_lowest(bits));
  endfunction
endpackage
