// What is granted goes on the bus and stays until it is taken, the most urgent reader wins, and the
// answer to any one read, which `watch_i` picks, reaches the reader that asked.
module bus_arbiter_proof
  import heddle_pkg::*;
(
  input logic       clk_i, rst_i, bus_ready_i, bus_response_i, watch_i,
  input bus_write_t store_i, command_write_i,
  input bus_read_t  read_i[READERS],
  input bus_data_t  bus_data_i
);
  typedef struct packed {
    logic         valid, write;
    bus_address_t address;
  } request_t;

  logic               checking, write_ready, watching_q, due_q;
  logic [READERS-1:0] grant, answer, wanted, watched_q;
  request_t           bus, expected_q;
  bus_data_t          bus_data, answer_data, data_q, answer_data_q;
  logic [15:0]        bus_mask;
  logic [3:0]         words_q;
  bus_write_t         write;
  logic [$clog2(READS_IN_FLIGHT):0] unanswered_q, ahead_q;

  after_reset after_reset (.checking_o(checking), .*);
  bus_arbiter arbiter (
    .write_ready_o(write_ready), .read_grant_o(grant), .answer_o(answer),
    .answer_data_o(answer_data), .bus_valid_o(bus.valid), .bus_write_o(bus.write),
    .bus_address_o(bus.address), .bus_data_o(bus_data), .bus_mask_o(bus_mask), .*);

  assign write = store_i.valid ? store_i : command_write_i;
  for (genvar r = 0; r < READERS; r++) begin : g_wanted
    assign wanted[r] = read_i[r].valid;
  end

  always_ff @(posedge clk_i) begin
    if (bus_ready_i) expected_q.valid <= 1'b0;
    if (write.valid && write_ready)
      {expected_q, data_q, words_q} <= {2'b11, write.address, write.data, write.words};
    for (int r = 0; r < READERS; r++) if (grant[r]) expected_q <= {2'b10, read_i[r].address};

    unanswered_q  <= unanswered_q + $bits(ahead_q)'(grant != '0) - $bits(ahead_q)'(bus_response_i);
    answer_data_q <= bus_data_i;
    due_q         <= watching_q && bus_response_i && ahead_q == '0;
    if (watching_q && bus_response_i) {watching_q, ahead_q} <= {ahead_q != '0, ahead_q - 1'b1};
    if (!watching_q && watch_i && grant != '0)
      {watching_q, watched_q, ahead_q} <=
          {1'b1, grant, unanswered_q - $bits(ahead_q)'(bus_response_i)};
    if (rst_i) {expected_q.valid, unanswered_q, watching_q, due_q} <= '0;
  end

  logic [$clog2(READS_IN_FLIGHT)-1:0] place;

  assign place = arbiter.readers.head_q + $bits(place)'(ahead_q);

  always_comb begin
    assume (!bus_response_i || unanswered_q != '0);
    if (checking) begin
      assert (write_ready == (!expected_q.valid || bus_ready_i));
      assert (grant == (write_ready && !write.valid && int'(unanswered_q) < READS_IN_FLIGHT
                            ? wanted & -wanted : '0));
      assert (expected_q.valid ? bus == expected_q : !bus.valid);
      for (int i = 0; i < 16; i++)
        assert (!(bus.valid && bus.write) || (bus_data == data_q && bus_mask[i] == words_q[i/4]));
      assert (!due_q || (answer == watched_q && answer_data == answer_data_q));

      assert (int'(unanswered_q) <= READS_IN_FLIGHT && arbiter.in_flight == unanswered_q);
      assert (arbiter.readers.valid_o == (unanswered_q != '0));
      assert (arbiter.readers.tail_q == arbiter.readers.head_q + $bits(place)'(unanswered_q));
      assert (!watching_q || (ahead_q < unanswered_q &&
                              watched_q == READERS'(1) << arbiter.readers.g_lut.entries[place]));
    end
  end
endmodule
