// Makes several cores look like one to bus_arbiter. They take turns, so one core's writes cannot
// keep another from reading. A turn lasts while the core only reads: cores that all load at once
// then fall out of step, and some compute while another has the bus. Reads of code and
// descriptors, which hold up a whole core, may cut in on every other transfer.
// Timing: as bus_arbiter's. others_wrote_o comes a cycle after the write.
module bus_merger
  import heddle_config_pkg::*;
  import heddle_pkg::*;
(
  input  logic          clk_i, rst_i,
  input  bus_read_t     reads_i[CORES][CORE_READERS],
  output core_readers_t grants_o[CORES], answers_o[CORES],
  input  bus_write_t    stores_i[CORES],
  output core_set_t     store_ready_o, others_wrote_o,

  output bus_read_t     reads_o[CORE_READERS],
  input  core_readers_t grants_i, answers_i,
  output bus_write_t    store_o,
  input  logic          store_ready_i
);
  // The arbiter counts a read as answered a cycle before this queue does.
  localparam int DEPTH = 2 * READS_IN_FLIGHT;
  localparam int TURN  = 2048;  // transfers, at most

  core_set_t                reading, storing, urgent, chosen, next, last_q;
  logic [$clog2(CORES)-1:0] core, answered;
  logic                     writes, transfers, goes_on, cuts_in, cut_in_q, unused_valid;
  logic [$clog2(TURN)-1:0]  taken_q;
  logic [$clog2(DEPTH):0]   unused_count;

  for (genvar c = 0; c < CORES; c++) begin : g_cores
    always_comb begin
      reading[c] = 1'b0;
      for (int r = 0; r < CORE_READERS; r++) reading[c] |= reads_i[c][r].valid;
    end
    assign urgent[c]    = !last_q[c] &&
                          (reads_i[c][READER_CODE].valid || reads_i[c][READER_DESCRIPTORS].valid);
    assign storing[c]   = stores_i[c].valid;
    assign grants_o[c]  = chosen[c] ? grants_i : '0;
    assign answers_o[c] = int'(answered) == c ? answers_i : '0;
  end

  round_robin #(.WIDTH(CORES)) turn (
    .clk_i, .rst_i, .request_i(reading | storing), .take_i(transfers && !goes_on),
    .set_i(1'b0), .last_i('0), .grant_o(next));

  assign goes_on       = (last_q & reading & ~storing) != '0 && taken_q != '1;
  assign cuts_in       = urgent != '0 && goes_on && !cut_in_q;
  assign chosen        = cuts_in ? core_set_t'(1) << lowest_set(32'(urgent))
                       : goes_on ? last_q : next;
  assign transfers     = writes || grants_i != '0;
  assign core          = $bits(core)'(position(32'(chosen)));
  assign reads_o       = reads_i[core];
  assign store_o       = stores_i[core];
  assign writes        = store_o.valid && store_ready_i;
  assign store_ready_o = store_ready_i ? chosen : '0;

  fifo #(.WIDTH($bits(core)), .DEPTH(DEPTH)) readers (
    .clk_i, .rst_i, .push_i(grants_i != '0), .data_i(core), .pop_i(answers_i != '0),
    .valid_o(unused_valid), .data_o(answered), .count_o(unused_count));

  always_ff @(posedge clk_i) begin
    others_wrote_o <= writes ? ~chosen : '0;
    if (transfers) cut_in_q <= cuts_in;
    if (transfers && !cuts_in) begin
      last_q  <= chosen;
      taken_q <= goes_on ? taken_q + 1'b1 : '0;
    end
    if (rst_i) {others_wrote_o, last_q, cut_in_q} <= '0;
  end
endmodule
