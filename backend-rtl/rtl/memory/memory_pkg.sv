// The records that pass along the memory pipeline. memory_unit.sv shows the pipeline.
package memory_pkg;
  import heddle_config_pkg::*;
  import heddle_isa_pkg::*;
  import heddle_pkg::*;

  // The crossbar has a port for each lane or each bank, whichever are more. A shuffle moves words
  // from only as many neighbouring lanes at once as there are banks.
  localparam int PORTS         = LANES < BANKS ? BANKS : LANES;
  localparam int SHUFFLE_LANES = LANES < BANKS ? LANES : BANKS;

  typedef logic [$clog2(PORTS)-1:0] port_t;
  typedef logic [PORTS-1:0]         port_set_t;
  typedef logic [PORTS-1:0][31:0]   port_words_t;

  typedef enum logic [2:0] {LOAD, STORE, ATOMIC, SIZE, SHUFFLE, SPECIAL, SAMPLE} kind_e;
  typedef enum logic [1:0] {NO_SPACE, BUFFER, SHARED, SCRATCH} space_e;

  // What every stage knows of the instruction.
  typedef struct packed {
    opcode_e          opcode;
    kind_e            kind;
    space_e           space;
    warp_t            warp;
    logic             to_vector, to_scalar;
    logic [9:0]       result;  // a vector or scalar register
    vector_register_t data;
  } access_t;

  // What the stages up to the descriptor unit also need.
  typedef struct packed {
    slot_t             slot;
    descriptor_index_t index;  // zero if the lanes give it
    shared_row_t       shared_base;
  } resource_t;

  // Without the descriptor unit, masking with this removes the logic that handles indices.
  localparam descriptor_index_t INDEX_MASK = DESCRIPTOR_UNIT != 0 ? '1 : '0;

  // Where in memory, or for a shuffle in the warp, a lane's word lies.
  typedef struct packed {
    line_t line;
    bank_t bank;
  } place_t;

  // A step serves those lanes of a beat that the banks can serve at once.
  typedef struct packed {
    access_t   access;
    beat_t     beat;
    logic      starts_beat, ends_beat, ends_instruction;
    lane_set_t served;
  } step_t;

  // For each output of the crossbar, its input. An atomic has its bank in [0] and its lane in [1].
  typedef port_t [PORTS-1:0] routes_t;

  // A step that is ready for the data banks.
  typedef struct packed {
    word_t                   value;   // the line, a shuffle's sources, or a buffer's size
    routes_t                 routes;
    bank_set_t               banks;   // those that are used and in range
    shared_row_t [BANKS-1:0] rows;    // from base_row
    row_t                    base_row;
    logic                    on_chip;  // the rows hold the data, or will once the miss is filled
    logic                    miss;
    step_t                   step;
  } placed_step_t;

  // What starts through the data path in a cycle; all zero for nothing.
  typedef struct packed {
    logic from_register, from_banks;     // else the crossbar's input stays
    logic takes_operand, takes_compare;  // an atomic's early passes
    logic finishes;                      // the step's last pass, or its only one
  } pass_t;

  // Counts the steps that write through to memory; far more than can be in flight.
  typedef logic [11:0] write_count_t;

  function automatic logic writes(kind_e kind);
    return kind == STORE || kind == ATOMIC;
  endfunction

  function automatic logic in_memory(space_e space);
    return space == BUFFER || space == SCRATCH;
  endfunction

  // The bus transfers of a line that hold any of these banks.
  function automatic logic [LINE_TRANSFERS-1:0] transfers_of(bank_set_t banks);
    logic [LINE_TRANSFERS-1:0] transfers;
    for (int i = 0; i < LINE_TRANSFERS; i++) transfers[i] = banks[4*i+:4] != '0;
    return transfers;
  endfunction

  function automatic lane_set_t only_highest(lane_set_t lanes);
    logic [15:0] higher = 16'(lanes) >> 1;
    for (int i = 0; i < 4; i++) higher |= higher >> (1 << i);
    return lanes & ~lane_set_t'(higher);
  endfunction

  function automatic lane_set_t only_lowest(lane_set_t lanes);
    return lanes & ~lane_set_t'(above_lowest(32'(lanes)));
  endfunction

  function automatic port_t lane_number(lane_set_t one_hot);
    return port_t'(position(32'(one_hot)));
  endfunction

  // Bit i of every lane's bank, as a set of lanes, so that all lanes can be compared at once.
  typedef lane_set_t [BANK_BITS-1:0] bank_planes_t;

  function automatic lane_set_t lanes_in_bank(bank_planes_t planes, bank_t bank);
    lane_set_t lanes = '1;
    for (int i = 0; i < BANK_BITS; i++) lanes &= bank[i] ? planes[i] : ~planes[i];
    return lanes;
  endfunction
endpackage
