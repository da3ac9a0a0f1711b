// The records that pass through the texture unit. texture_unit.sv shows the pipeline.
package texture_pkg;
  import heddle_config_pkg::*;
  import heddle_isa_pkg::*;
  import heddle_pkg::*;
  import texture_table_pkg::*;

  // Operands come in, and results go out, a part of a beat at a time. Part p is of beat p % BEATS,
  // so that successive parts use opposite register banks.
  localparam int PART_LANES = LANES < 4 ? LANES : 4;
  localparam int PARTS      = SUBGROUP_SIZE / PART_LANES;
  localparam int WARP_ROWS  = SUBGROUP_SIZE / 4;  // a buffer keeps four lanes in a row
  localparam int BUFFERS    = 8;  // for the operands and results of an instruction each

  typedef logic [$clog2(PARTS)-1:0]     part_t;
  typedef logic [$clog2(WARP_ROWS)-1:0] warp_row_t;
  typedef logic [$clog2(BUFFERS)-1:0]   buffer_t;

  // Where an operand is kept. The upper four take a second cycle to read, so when there is no w,
  // the image index has its place.
  typedef enum logic [2:0] {
    OPERAND_W, OPERAND_LOD, OPERAND_U, OPERAND_V,
    OPERAND_IMAGE, OPERAND_SAMPLER, OPERAND_OFFSETS, OPERAND_REFERENCE
  } operand_e;

  typedef struct packed {
    logic       fetches, gathers;
    shape_e     shape;
    logic [4:0] roles;
    logic [3:0] channels;
    logic [1:0] component;
  } control_t;

  // What the address stage knows of an instruction, but for its slot and uniform image index.
  typedef struct packed {
    control_t          control;
    logic              lane_images, lane_samplers;  // from registers of their own
    logic              shares_index;                // the sampler's index is the image's
    logic              two_cycles;
    descriptor_index_t sampler;
  } texture_request_t;

  typedef struct packed {
    logic     valid, ends_instruction;
    operand_e operand;
    part_t    part;
  } operand_part_t;

  typedef struct packed {
    slot_t             slot;
    descriptor_index_t index;
  } descriptor_name_t;

  // One lane's work.
  typedef struct packed {
    control_t    control;
    logic        active;
    word_t       u, v, w, depth;
    logic [11:0] offsets;
  } lane_job_t;

  typedef struct packed {
    logic [14:0] value;  // of a float: a ones' complement with 8 bits of fraction
    logic        is_large;
    logic [3:0]  level;  // of an integer
  } lod_t;

  typedef struct packed {
    logic [24:0] address;  // these three count lines of 64 bytes
    logic [23:0] layer_lines;
    logic [10:0] row_lines;
    format_t     format;
  } placement_t;

  typedef struct packed {
    logic [12:0] width, height;
    logic [8:0]  layers;
  } extent_t;

  typedef logic [3:0][2:0] swizzle_t;

  typedef struct packed {
    placement_t placement;
    extent_t    extent;
    logic [3:0] levels;
    swizzle_t   swizzle;
  } image_t;

  localparam int SAMPLER_BITS = 49;

  // Signed, with 22 bits of fraction. A coordinate in texels is divided by 4096.
  typedef logic [27:0] coordinate_t;
  typedef logic [11:0] texel_t;
  typedef logic [7:0]  fraction_t;
  typedef logic [16:0] weight_t;  // 16 bits of fraction
  typedef logic [16:0] channel_t;  // signed; texture_table.py tells what it holds

  // Numbers the lanes, so that what only later stages need can wait in RAM. No more than 16 are in
  // the stages between the descriptor caches and the pass queue.
  typedef logic [3:0] lane_ticket_t;

  // What a lane's passes need once they have their texels.
  typedef struct packed {
    logic     active, compares;
    texel_e   kind;
    swizzle_t sources;
  } outcome_t;

  // A job gives a lane some channels: all of them, or one if it gathers or blends serially. A pass
  // adds one plane of one 2x2 footprint to a job.
  typedef struct packed {
    logic [3:0] channels;
    logic       ends_job, ends_lane;
    logic       plane, half;        // where a serial job's channel is, in a texel's cache entries
    logic       is_constant;
    logic       alpha_one, rgb_one;  // the border, or the constant
  } duty_t;

  // What is added to a position on an axis, in texels.
  typedef enum logic [1:0] {NO_NUDGE, ROUND, BACK_HALF, ON_HALF} nudge_e;

  typedef struct packed {
    coordinate_t coordinate;
    logic        is_short;  // it is a ones' complement, and lacks the carry
    logic [12:0] full_size;
    logic [3:0]  level, offset;
    logic [2:0]  wrap;
    logic        in_texels;
    nudge_e      nudge;
  } axis_job_t;

  // Where a footprint lies on an axis. The second texel is the same, texel 0, or a neighbour.
  typedef struct packed {
    texel_t     texel, last;
    logic       same, restarts, backwards;
    logic [1:0] outside;  // of each texel, before it was clamped
    logic       is_before;
    logic       blends;
    fraction_t  fraction;
  } axis_t;

  // How many texels a cache line of four entries holds.
  typedef enum logic [1:0] {FOUR_TEXELS, TWO_TEXELS, ONE_TEXEL} line_e;

  typedef struct packed {
    duty_t        duty;
    lane_ticket_t ticket;
    line_e        line;
    logic [3:0]   level;
    logic [8:0]   level_weight;
    logic [2:0]   face;
    logic         is_cube, gathers, serial, second_slice, all_border;
  } texture_pass_t;

  // Bit 2 * j + i of a set of taps is column i of row j.
  typedef logic [3:0] taps_t;

  typedef struct packed {
    taps_t     texels, borders;
    fraction_t fraction_x, fraction_y;
    weight_t   weight;
  } blend_t;

  // Texels that the cache can give at once.
  typedef struct packed {
    duty_t           duty;
    lane_ticket_t    ticket;
    line_e           line;
    blend_t          blend;
    texel_t [1:0]    columns, rows;  // by the parity of their line, and of themselves
    logic [1:0][2:0] low_x;          // by tap
    logic [1:0]      low_y;
    logic [13:0]     first_row;
    logic [10:0]     layer;
    logic [3:0]      level;
  } footprint_t;

  // The tags have a bank for each parity of row and line, and the data for each of row and column.
  localparam int TEXEL_SETS = 128;
  typedef logic [$clog2(TEXEL_SETS)-1:0] texel_set_t;

  typedef struct packed {
    duty_t           duty;
    blend_t          blend;  // with its taps in the order of the data banks
    logic [1:0]      flip;   // tap ^ bank
    logic [1:0][1:0] entries;  // for each column of banks: its line's parity, and the line's half
    texel_set_t [3:0] sets;
  } cache_read_t;

  typedef struct packed {
    format_t     format;
    logic [28:0] word;  // the address, in words
  } texel_line_t;

  typedef struct packed {
    cache_read_t read;
    outcome_t    outcome;
    logic [3:0]  misses;
  } queued_pass_t;

  // A pass that has its texels.
  typedef struct packed {
    duty_t      duty;
    outcome_t   outcome;
    logic [1:0] lane;  // modulo 4
  } filter_job_t;

  // A write to a lane's results.
  typedef struct packed {
    logic valid, active, ends_lane;
  } result_write_t;

  typedef struct packed {
    logic valid;                            // an instruction has all its results, and is unclaimed
    logic ends_register, ends_instruction;  // of the next part of the one that is claimed
  } result_offer_t;

  typedef struct packed {
    logic [2:0] passes;  // if the reference is greater, equal, less
    word_t      value;
  } reference_t;

  function automatic logic blends_serially(texel_e kind, logic compares);
    return compares || !(kind inside {TEXEL_NONE, TEXEL_BYTES, TEXEL_NORMAL});
  endfunction

  function automatic logic is_word(texel_e kind);
    return kind inside {TEXEL_WORD_INTEGER, TEXEL_WORD_FLOAT};
  endfunction

  function automatic logic [3:0] lowest_only(logic [3:0] bits);
    return bits & ~{|bits[2:0], |bits[1:0], bits[0], 1'b0};
  endfunction

  function automatic logic [1:0] lowest_of(logic [3:0] bits);
    return bits[0] ? 2'd0 : bits[1] ? 2'd1 : bits[2] ? 2'd2 : {2{bits[3]}};
  endfunction

  function automatic word_t reversed(word_t bits);
    word_t result = {<<{bits}};
    return result;
  endfunction

  function automatic logic several(logic [3:0] bits);
    return bits != lowest_only(bits);
  endfunction
endpackage
