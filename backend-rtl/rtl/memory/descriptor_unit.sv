// Turns a slot, a descriptor index and an offset into a line of device memory and the words of it
// that are in range, for a step a cycle, in three cycles:
//
//   read the descriptor cache | compare its tag | add the base, check the bounds
//
// A miss stalls the pipeline until descriptor_fetcher has the descriptor. Scratch memory is a
// buffer for each warp, with a descriptor made up on the spot. The slot of quads gives a
// warp's quad words in place of sizes.
module descriptor_unit
  import heddle_config_pkg::*;
  import heddle_isa_pkg::*;
  import heddle_layout_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;
  import texture_pkg::*;
(
  input  logic              clk_i, rst_i,
  // verilator lint_off UNUSEDSIGNAL
  input  quad_write_t       quad_write_i,
  // verilator lint_on UNUSEDSIGNAL
  input  logic              invalidate_i,
  input  line_t             scratch_i,
  input  logic [4:0]        scratch_log2_words_i,

  input  logic              stall_i,  // includes stall_o
  output logic              stall_o,
  input  logic              valid_i,  // a step that serves some lane
  input  space_e            space_i,
  input  warp_t             warp_i,
  input  logic [4:0]        lane_i,   // the leader, in the warp
  input  logic [1:0]        word_i,   // of the descriptor, to take as its size
  input  slot_t             slot_i,
  input  descriptor_index_t index_i,
  input  place_t            place_i,

  output line_t             line_o,   // outside device memory, the line of place_i
  output bank_set_t         inside_o,
  output word_t             size_o,
  output logic              looked_up_o,

  output logic              fetch_o,
  output descriptor_name_t  fetch_name_o,
  input  logic              fetched_i, fetched_null_i,
  input  bus_data_t         answer_data_i
);
  localparam int SET_BITS = $clog2(DESCRIPTOR_CACHE);
  typedef logic [SET_BITS-1:0] set_t;
  // Only entries of the current epoch count. When the numbers run out, a sweep sets all to 0.
  typedef logic [5:0] epoch_t;

  typedef struct packed {
    line_t base;
    word_t size;
  } descriptor_t;

  typedef struct packed {
    logic [1:0]        word;
    slot_t             slot;
    descriptor_index_t index;
  } name_t;

  typedef struct packed {
    epoch_t                                 epoch;
    logic [$bits(name_t)-SET_BITS-1:0]      tag;
    descriptor_t                            descriptor;
  } entry_t;

  typedef enum logic [1:0] {IDLE, FETCH, FILL, REREAD} state_e;

  // Reversing the slot spreads the first slots far apart, which leaves their arrays room.
  function automatic set_t set_of(name_t name);
    set_t start;
    for (int i = 0; i < SET_BITS; i++) start[i] = name.slot[SET_BITS-1-i] ^ name.word[i%2];
    return start ^ set_t'(name.index);
  endfunction

  state_e      state_q;
  name_t       name_q[2];
  line_t       line_q[2];
  descriptor_t descriptor_q;
  space_e      space_q;
  warp_t       warp_q;
  logic        valid_q, too_far_q, checked_q, sweeping, swept_q;
  set_t        sweep_set;
  entry_t      entry;
  epoch_t      epoch_q;
  logic        last_epoch_ends, of_quads_q;
  word_t       quad_read[1];
  bank_set_t   inside_buffer;
  logic [$bits(entry_t)-1:0] entry_read[1];

  sweeper #(.DEPTH(DESCRIPTOR_CACHE)) sweeper (
    .clk_i, .rst_i, .start_i(last_epoch_ends), .active_o(sweeping), .address_o(sweep_set));

  if (GRAPHICS != 0) begin : g_quads
    block_ram #(.WIDTH(32), .DEPTH(8 * WARPS)) quads (
      .clk_i, .write_i(quad_write_i.valid), .write_data_i(quad_write_i.word),
      .write_address_i({quad_write_i.warp, quad_write_i.place}), .read_i(valid_i && !stall_i),
      .read_address_i('{{warp_i, index_i[2:0]}}), .read_data_o(quad_read));
  end else begin : g_no_quads
    assign quad_read[0] = '0;
  end

  // While stalled it reads again for the waiting step, which may want the same new descriptor.
  block_ram #(.WIDTH($bits(entry_t)), .DEPTH(DESCRIPTOR_CACHE)) cache (
    .clk_i, .write_i(sweeping || state_q == FILL),
    .write_address_i(sweeping ? sweep_set : set_of(name_q[1])),
    .write_data_i({sweeping ? '0 : epoch_q, name_q[1][$bits(name_t)-1:SET_BITS], descriptor_q}),
    .read_i(1'b1),
    .read_address_i('{set_of(stall_i ? name_q[0] : {word_i, slot_i, index_i})}),
    .read_data_o(entry_read));

  bounds_check bounds (
    .line_i(line_q[1]), .size_words_i(descriptor_q.size[31:2]), .inside_o(inside_buffer));

  assign entry           = entry_read[0];
  assign last_epoch_ends = invalidate_i && epoch_q == '1;
  assign stall_o         = state_q != IDLE || !swept_q;
  assign looked_up_o     = !stall_i && valid_q && space_q == BUFFER && !of_quads_q;
  assign fetch_o         = state_q == FETCH;
  assign fetch_name_o    = '{name_q[1].slot, name_q[1].index};

  always_ff @(posedge clk_i) begin
    swept_q <= !sweeping && !last_epoch_ends;
    if (invalidate_i) epoch_q <= epoch_q + 1'b1;
    if (rst_i || last_epoch_ends) epoch_q <= epoch_t'(1);

    if (!stall_i) begin
      // Word w of a warp's scratch is the 128 bytes from 128 * w.
      automatic logic [36:0] scratch_offset = {place_i, lane_i, 2'b0};

      valid_q   <= valid_i;
      space_q   <= space_i;
      warp_q    <= warp_i;
      name_q[0] <= {word_i, slot_i, index_i};
      line_q[0] <= space_i == SCRATCH ? line_t'(scratch_offset >> LINE_SHIFT) : place_i.line;
      of_quads_q <= GRAPHICS != 0 && space_i == BUFFER && slot_i == SLOT_QUADS;
      too_far_q <= scratch_offset[36:32] != '0;

      name_q[1] <= name_q[0];
      line_q[1] <= line_q[0];
      checked_q <= in_memory(space_q);
      case (space_q)
        BUFFER: descriptor_q <= entry.descriptor;
        SCRATCH:
          descriptor_q <= '{
            base: scratch_i + (line_t'(warp_q) << (7 - LINE_SHIFT) << scratch_log2_words_i),
            size: too_far_q ? '0 : 32'd128 << scratch_log2_words_i};
        default: descriptor_q <= '0;
      endcase
      if (of_quads_q) descriptor_q.size <= quad_read[0];
      if (valid_q && space_q == BUFFER && !of_quads_q &&
          !(entry.epoch == epoch_q && entry.tag == name_q[0][$bits(name_t)-1:SET_BITS]))
        state_q <= FETCH;
    end

    line_o   <= descriptor_q.base + line_q[1];
    inside_o <= checked_q ? inside_buffer : '1;
    size_o   <= descriptor_q.size;

    case (state_q)
      FETCH: begin
        descriptor_q <= '{
          base: line_t'(descriptor_address(answer_data_i) >> LINE_SHIFT),
          size: answer_data_i[32*name_q[1].word+:32]};
        if (fetched_null_i) descriptor_q <= '0;
        if (fetched_i) state_q <= FILL;
      end
      FILL:    state_q <= REREAD;
      REREAD:  state_q <= IDLE;
      default: ;
    endcase
    if (rst_i) begin
      state_q <= IDLE;
      valid_q <= 1'b0;
    end
  end
endmodule
