// Keeps the results of every fourth lane. So it has four cycles for a lane's normalized channels,
// and swizzles them and turns them into floats one at a time.
//
//   stage 0 hold the sums | 1 choose one | 2 find its first digit | 3 shift | 4 round | write
//
// Contract: serial results come three cycles later than those from the same stage of texel_cache
// would, which is too little for them to meet the next lane's.
module result_bank
  import heddle_layout_pkg::*;
  import heddle_pkg::*;
  import texture_pkg::*;
(
  input  logic           clk_i, rst_i,
  input  logic           sums_valid_i,
  // verilator lint_off UNUSEDSIGNAL
  input  filter_job_t    job_i,
  // verilator lint_on UNUSEDSIGNAL
  input  channel_t [3:0] sums_i,
  input  result_write_t  serial_i,
  input  word_t          serial_word_i,
  output logic           finished_o,  // with its lanes of an instruction

  input  logic           read_i,
  input  buffer_t        buffer_i,
  input  warp_row_t      row_i,
  input  logic [1:0]     result_i,
  output word_t          word_o,
  output logic           active_o
);
  channel_t [3:0] sums_q;
  swizzle_t       sources_q;
  logic [3:0]     channels_q, zeros_q[2:3];
  logic           active_q, ends_lane_q;
  result_write_t  write_q[1:4];
  logic [3:1]     negative_q;
  logic [15:0]    magnitude_q[1:2], scale_q, digits_q;
  word_t          word_q;
  buffer_t        buffer_q;
  warp_row_t      row_q;
  logic [1:0]     result_q;
  logic [32:0]    stored[1];

  block_ram #(.WIDTH(33), .DEPTH(BUFFERS * WARP_ROWS * 4)) results (
    .clk_i, .write_i(write_q[4].valid), .write_address_i({buffer_q, row_q, result_q}),
    .write_data_i({write_q[4].active, word_q}), .read_i,
    .read_address_i('{{buffer_i, row_i, result_i}}), .read_data_o(stored));

  assign {active_o, word_o} = stored[0];
  assign finished_o         = write_q[4].valid && write_q[4].ends_lane && row_q == '1;

  always_ff @(posedge clk_i) begin
    if (sums_valid_i || serial_i.valid || channels_q != '0 || write_q[1].valid ||
        write_q[2].valid || write_q[3].valid || write_q[4].valid) begin
      write_q[1] <= '{channels_q != '0, active_q, ends_lane_q && !several(channels_q)};
      write_q[2] <= write_q[1];
      write_q[3] <= write_q[2];
      write_q[4] <= serial_i.valid ? serial_i : write_q[3];
      channels_q <= sums_valid_i ? job_i.duty.channels : channels_q & ~lowest_only(channels_q);
    end
    if (sums_valid_i) begin
      {sums_q, sources_q}     <= {sums_i, job_i.outcome.sources};
      {active_q, ends_lane_q} <= {job_i.outcome.active, job_i.duty.ends_lane};
    end

    if (channels_q != '0) begin
      automatic logic [2:0] source = sources_q[lowest_of(channels_q)];
      automatic channel_t sum = sums_q[source[1:0]];

      negative_q[1]  <= sum[16] && !source[2];
      magnitude_q[1] <= source[2] ? {16{source[0] == SWIZZLE_ONE[0]}} : sum[15:0] ^ {16{sum[16]}};
    end

    if (write_q[1].valid) begin
      automatic word_t digits = reversed({magnitude_q[1], 16'b0});
      automatic word_t first = digits & ~above_lowest(digits);

      scale_q        <= 16'(first);
      zeros_q[2]     <= 4'(position(first));
      magnitude_q[2] <= magnitude_q[1];
      negative_q[2]  <= negative_q[1];
    end

    if (write_q[2].valid) begin
      digits_q      <= magnitude_q[2] * scale_q;
      zeros_q[3]    <= zeros_q[2];
      negative_q[3] <= negative_q[2];
    end

    // The binary digits of x / 65535 are those of x, over and over. So rounding carries out of the
    // last 16 only if all are ones.
    if (serial_i.valid) begin
      word_q <= serial_word_i;
    end else if (write_q[3].valid) begin
      automatic logic [7:0] exponent = digits_q[15] ? 8'd126 - 8'(zeros_q[3]) : '0;

      word_q <= {negative_q[3], exponent[7:1],
                 {exponent[0], digits_q[14:0], digits_q[15:8]} + 24'(digits_q[7])};
    end

    if (write_q[4].valid) begin
      result_q <= write_q[4].ends_lane ? '0 : result_q + 1'b1;
      if (write_q[4].ends_lane) {buffer_q, row_q} <= {buffer_q, row_q} + 1'b1;
    end
    if (rst_i) begin
      {channels_q, buffer_q, row_q, result_q} <= '0;
      for (int i = 1; i <= 4; i++) write_q[i].valid <= 1'b0;
    end
  end
endmodule
