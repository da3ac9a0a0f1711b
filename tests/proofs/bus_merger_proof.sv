// One core at a time has the bus, the requests that go on are its own, and the others hear of its
// writes. The bus is never left idle while a core wants it.
module bus_merger_proof
  import heddle_config_pkg::*;
  import heddle_pkg::*;
(
  input logic          clk_i, rst_i, store_ready_i,
  input bus_read_t     reads_i[CORES][CORE_READERS],
  input bus_write_t    stores_i[CORES],
  input core_readers_t grants_i, answers_i
);
  logic          checking;
  core_readers_t grants[CORES], answers[CORES];
  core_set_t     store_ready, others_wrote, others_wrote_q, wants, answered;
  bus_read_t     reads[CORE_READERS];
  bus_write_t    store;

  after_reset after_reset (.checking_o(checking), .*);
  bus_merger merger (
    .grants_o(grants), .answers_o(answers), .store_ready_o(store_ready),
    .others_wrote_o(others_wrote), .reads_o(reads), .store_o(store), .*);

  always_ff @(posedge clk_i)
    others_wrote_q <= !rst_i && store.valid && store_ready_i ? ~store_ready : '0;

  always_comb begin
    for (int c = 0; c < CORES; c++) begin
      wants[c]    = stores_i[c].valid;
      answered[c] = answers[c] != '0;
      for (int r = 0; r < CORE_READERS; r++) wants[c] |= reads_i[c][r].valid;
    end
    assume (answers_i == '0 || merger.readers.valid_o);
    assume (grants_i == '0 || int'(merger.readers.count_o) <= READS_IN_FLIGHT);
    if (checking) begin
      assert ($onehot0(merger.last_q) && $onehot0(answered) && others_wrote == others_wrote_q);
      assert ($onehot0(merger.chosen) && (wants == '0 || (merger.chosen & wants) != '0));
      for (int c = 0; c < CORES; c++) begin
        assert (grants[c] == (merger.chosen[c] ? grants_i : '0));
        assert (store_ready[c] == (merger.chosen[c] && store_ready_i));
        assert (!merger.chosen[c] || store == stores_i[c]);
        for (int r = 0; r < CORE_READERS; r++)
          assert (!merger.chosen[c] || reads[r] == reads_i[c][r]);
      end
    end
  end
endmodule
