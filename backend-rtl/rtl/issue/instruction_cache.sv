// A direct-mapped cache of instructions. A miss also fetches the rest of an aligned run of lines.
// With graphics it keeps the lines of several programs, each starting in a different part of it.
// Contract: fetched_o and hit_o answer the fetch of the cycle before. A warp that misses tries
// again once refilling_o is low.
module instruction_cache
  import heddle_config_pkg::*;
  import heddle_isa_pkg::*;
  import heddle_pkg::*;
(
  input  logic         clk_i, rst_i,
  input  logic         new_program_i, invalidate_i,
  input  bus_address_t code_i,
  output logic         busy_o,  // code_i must hold still

  input  warp_event_t  fetch_i,
  input  pc_t          pc_i,
  output fetched_t     fetched_o,
  output logic         hit_o,
  input  logic         issue_i,  // the fetched instruction issues
  output logic         refilling_o,

  output bus_read_t    read_o,
  input  logic         read_grant_i, answer_i,
  input  bus_data_t    answer_data_i
);
  localparam int OFFSET_BITS = 4;  // 16 instructions a line, two a transfer
  localparam int LINES       = INSTRUCTION_CACHE >> OFFSET_BITS;
  localparam int INDEX_BITS  = $clog2(LINES);
  localparam int TAG_BITS    = $bits(pc_t) - OFFSET_BITS - INDEX_BITS;
  localparam int RUN_LINES   = LINES >= 64 ? 4 : 1;
  localparam int NUMBER_BITS = 4;

  typedef struct packed {
    logic [TAG_BITS-1:0]   tag;
    logic [INDEX_BITS-1:0] index;
  } code_line_t;

  function automatic fetched_t predecode(logic [63:0] word);
    opcode_e opcode = opcode_e'(field_opcode(word));
    return '{
      unit: unit_of(opcode),
      writes_scalar: unit_of(opcode) == UNIT_SCALAR && is_scalar(field_dst(word)),
      is_end: form_of(opcode) == FORM_CONTROL && !(opcode inside {OP_NOP, OP_BARRIER, OP_FENCE}),
      is_barrier: opcode == OP_BARRIER, needs_token: CORES > 1 && synchronizes(word),
      word: word};
  endfunction

  logic [NUMBER_BITS+TAG_BITS:0] tags[LINES], tag_q;  // valid, program, tag
  logic [NUMBER_BITS-1:0]        program_number, number_q;
  code_line_t                    line, decode_line_q, refill_line_q;
  warp_event_t                   decode_q;
  logic                          odd_q, usable_q, flush, searching, sweeping, settling_q;
  logic                          requesting_q, filling_q, filled_q, last_answer;
  logic [INDEX_BITS-1:0]         sweep_index, start, index, refill_index;
  logic [OFFSET_BITS-2:0]        answered_q;
  logic [$bits(pc_t)-2:0]        request_q;  // in transfers
  // No other line is refilled until this warp has used its own, or two could evict each other's
  // for ever. Warps that miss sleep until then, or older ones would take all of its turns.
  warp_event_t                   owner_q;
  logic [$bits(fetched_t)-1:0]   pair[2][1], arriving[2];

  if (GRAPHICS != 0) begin : g_programs
    program_table #(.BITS(NUMBER_BITS)) programs (
      .clk_i, .rst_i, .new_program_i, .forget_i(invalidate_i), .code_i, .searching_o(searching),
      .flush_o(flush), .number_o(program_number));
  end else begin : g_one_program
    assign flush                       = new_program_i || invalidate_i;
    assign {searching, program_number} = '0;
  end

  // Reversing the number puts programs that came together far apart.
  always_comb begin
    start = '0;
    for (int i = 0; i < NUMBER_BITS && i < INDEX_BITS; i++)
      start[INDEX_BITS-1-i] = program_number[i];
  end

  sweeper #(.DEPTH(LINES)) sweeper (
    .clk_i, .rst_i, .start_i(flush), .active_o(sweeping), .address_o(sweep_index));

  for (genvar half = 0; half < 2; half++) begin : g_half
    always_comb begin
      arriving[half] = 'x;
      if (answer_i) arriving[half] = predecode(answer_data_i[64*half+:64]);
    end
    block_ram #(.WIDTH($bits(fetched_t)), .DEPTH(INSTRUCTION_CACHE / 2)) words (
      .clk_i, .write_i(answer_i), .write_address_i({refill_index, answered_q}),
      .write_data_i(arriving[half]), .read_i(fetch_i.valid),
      .read_address_i('{{index, pc_i[OFFSET_BITS-1:1]}}), .read_data_o(pair[half]));
  end

  assign line         = pc_i[$high(pc_i):OFFSET_BITS];
  assign index        = line.index ^ start;
  assign refill_index = refill_line_q.index ^ start;
  assign fetched_o    = pair[odd_q][0];
  assign hit_o        = usable_q && tag_q == {1'b1, number_q, decode_line_q.tag};
  assign last_answer  = answer_i && answered_q == '1;
  assign busy_o       = filling_q;
  assign refilling_o  = ((filling_q || owner_q.valid) && !filled_q) || sweeping || searching;
  assign read_o       = '{valid: requesting_q, address: code_i + bus_address_t'(request_q)};

  // The next count, without a carry out of the run.
  function automatic logic [31:0] next_in_run(logic [31:0] count, int run);
    return count & ~32'(run - 1) | (count + 1) & 32'(run - 1);
  endfunction

  always_ff @(posedge clk_i) begin
    automatic logic settling = sweeping || searching;
    // A line's first answer can come before its old tag has gone.
    automatic logic overwritten = RUN_LINES > 1 && filling_q && line.index == refill_line_q.index;

    usable_q      <= !settling && !overwritten;
    tag_q         <= tags[index];
    number_q      <= program_number;
    odd_q         <= pc_i[0];
    decode_q      <= fetch_i;
    decode_line_q <= line;

    if (sweeping || filling_q)
      tags[sweeping ? sweep_index : refill_index] <=
          {!sweeping && last_answer, program_number, refill_line_q.tag};

    if (read_grant_i) begin
      request_q    <= $bits(request_q)'(next_in_run(32'(request_q), 8 * RUN_LINES));
      requesting_q <= int'(request_q) % (8 * RUN_LINES) != 8 * RUN_LINES - 1;
    end
    if (answer_i) answered_q <= answered_q + 1'b1;
    if (last_answer) begin
      refill_line_q <= code_line_t'(next_in_run(32'(refill_line_q), RUN_LINES));
      filling_q     <= int'(refill_line_q) % RUN_LINES != RUN_LINES - 1;
    end
    filled_q <= last_answer;
    if (issue_i && decode_q.warp == owner_q.warp) owner_q.valid <= 1'b0;
    settling_q <= settling || filling_q;
    if (decode_q.valid && !hit_o && !owner_q.valid && !settling && !filling_q && !settling_q) begin
      owner_q       <= decode_q;
      refill_line_q <= decode_line_q;
      request_q     <= {decode_line_q, (OFFSET_BITS - 1)'(0)};
      requesting_q  <= 1'b1;
      filling_q     <= 1'b1;
      answered_q    <= '0;
    end
    if (rst_i) {requesting_q, filling_q, owner_q.valid, decode_q.valid} <= '0;
  end
endmodule
