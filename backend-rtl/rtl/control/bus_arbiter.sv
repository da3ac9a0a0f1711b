// Shares the memory bus: writes first, then the readers in order. Answers come back in the order
// of the reads, so a queue of reader numbers routes them.
// Timing: grants follow requests and bus_ready_i within the cycle; all else comes from registers.
module bus_arbiter
  import heddle_pkg::*;
(
  input  logic               clk_i, rst_i,
  // Commands write only between dispatches, so the two writers never meet.
  input  bus_write_t         store_i, command_write_i,
  output logic               write_ready_o,
  input  bus_read_t          read_i[READERS],
  output logic [READERS-1:0] read_grant_o,
  output logic [READERS-1:0] answer_o,
  output bus_data_t          answer_data_o,

  output logic               bus_valid_o,
  input  logic               bus_ready_i,
  output logic               bus_write_o,
  output bus_address_t       bus_address_o,
  output bus_data_t          bus_data_o,
  output logic [15:0]        bus_mask_o,
  input  logic               bus_response_i,
  input  bus_data_t          bus_data_i
);
  logic [$clog2(READS_IN_FLIGHT):0] in_flight;
  logic [$clog2(READERS)-1:0]       reader, answered;
  logic                             writing, reading, wanted, unused_valid;
  bus_address_t                     read_address;

  always_comb begin
    {wanted, reader, read_address} = '0;
    for (int r = READERS - 1; r >= 0; r--)
      if (read_i[r].valid)
        {wanted, reader, read_address} = {1'b1, $clog2(READERS)'(r), read_i[r].address};
  end

  assign write_ready_o = !bus_valid_o || bus_ready_i;
  assign writing       = store_i.valid || command_write_i.valid;
  assign reading       = write_ready_o && wanted && !writing && int'(in_flight) < READS_IN_FLIGHT;
  assign read_grant_o  = READERS'(reading) << reader;

  fifo #(.WIDTH($bits(reader)), .DEPTH(READS_IN_FLIGHT)) readers (
    .clk_i, .rst_i, .push_i(reading), .data_i(reader), .pop_i(bus_response_i),
    .valid_o(unused_valid), .data_o(answered), .count_o(in_flight));

  always_ff @(posedge clk_i) begin
    if (write_ready_o) begin
      bus_valid_o   <= writing || reading;
      bus_write_o   <= writing;
      bus_address_o <= read_address;
      if (writing) begin
        automatic bus_write_t write = store_i.valid ? store_i : command_write_i;
        bus_valid_o   <= write.valid;
        bus_address_o <= write.address;
        bus_data_o    <= write.data;
        for (int word = 0; word < 4; word++) bus_mask_o[4*word+:4] <= {4{write.words[word]}};
      end
    end
    answer_o      <= READERS'(bus_response_i) << answered;
    answer_data_o <= bus_data_i;
    if (rst_i) {bus_valid_o, answer_o} <= '0;
  end
endmodule
