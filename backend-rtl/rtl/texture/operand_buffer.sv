// Turns operands that come four lanes at a time into one lane's operands at a time.
//
// Lane n is kept in RAM n % 4, which reads one of its operands in each of four steps. So each step
// gives operand 0 of one lane, operand 1 of the lane before, and so on, to stages 0 to 3:
//
//   stage                        0      1        2        3
//   in a step's first cycle      w      lod      u        v
//   in its second, if it has one image  sampler  offsets  reference
//
// The indices come first, so that their descriptors are there by stage 3.
module operand_buffer
  import heddle_config_pkg::*;
  import heddle_isa_pkg::*;
  import heddle_layout_pkg::*;
  import heddle_pkg::*;
  import texture_pkg::*;
(
  input  logic              clk_i, rst_i,
  input  operand_part_t     part_i,
  input  word_t             words_i[LANES],
  input  lane_set_t         active_i,
  input  texture_request_t  request_i,  // these two with every part but the last
  input  descriptor_name_t  image_i,
  input  buffer_t           free_i,     // the buffer that is being filled

  input  logic              stall_i,
  output logic              advance_o,  // the stages move on
  output logic [3:1]        valid_o,
  output descriptor_name_t  image_o,  // in stage 1
  output descriptor_index_t sampler_o,
  output logic              wants_image_o, wants_sampler_o,  // in stage 2
  output lane_job_t         job_o,  // in stage 3
  output lod_t              lod_o
);
  localparam int GROUPS = LANES / PART_LANES, GROUP_BITS = GROUPS > 1 ? $clog2(GROUPS) : 1;

  typedef struct packed {
    descriptor_name_t  image;
    descriptor_index_t sampler;
    logic              lane_images, lane_samplers, shares_index, has_lod, fetches;
  } naming_t;

  typedef struct packed {
    buffer_t    buffer;
    warp_row_t  row;
    logic       two_cycles;
    logic [1:0] step;
  } cursor_t;

  (* ram_style = "distributed" *) naming_t  namings[BUFFERS];
  (* ram_style = "distributed" *) control_t controls[BUFFERS];
  logic [BUFFERS-1:0] two_cycles_q;

  always_ff @(posedge clk_i)
    if (part_i.valid && !part_i.ends_instruction) begin
      namings[free_i] <= '{
        image_i, request_i.sampler, request_i.lane_images, request_i.lane_samplers,
        request_i.shares_index, request_i.control.roles[ROLE_LOD], request_i.control.fetches};
      controls[free_i]     <= request_i.control;
      two_cycles_q[free_i] <= request_i.two_cycles;
    end

  // Addresses

  buffer_t          buffer_q, starting_q, entering_q;
  warp_row_t        row_q;
  logic [1:0]       ram_q;
  logic [3:0]       reading_q, slow_q;  // for each step
  logic [3:0][1:0]  rams_q, choices_q;
  logic             second_q, first_data_q, entering_valid_q;
  cursor_t          cursors_q[4];
  logic [3:0][32:0] words;

  for (genvar ram = 0; ram < 4; ram++) begin : g_ram
    logic [32:0] arriving, word[1];

    // Only u needs to tell whether its lane is active; the rest tell whether they fit an index.
    function automatic logic [32:0] word_of_part();
      logic [GROUPS-1:0][32:0] choices;
      logic [32:0]             chosen;
      logic [GROUP_BITS-1:0]   group_number = GROUP_BITS'(int'(part_i.part) / BEATS);

      for (int group = 0; group < GROUPS; group++)
        choices[group] = {active_i[group*PART_LANES+ram%PART_LANES],
                          words_i[group*PART_LANES+ram%PART_LANES]};
      chosen = choices[group_number];
      if (part_i.operand != OPERAND_U) chosen[32] = chosen[31:DESCRIPTOR_INDEX_BITS] != '0;
      return chosen;
    endfunction

    always_comb begin
      arriving = 'x;
      if (part_i.valid) arriving = word_of_part();
    end

    block_ram #(.WIDTH(33), .DEPTH(BUFFERS * WARP_ROWS * 8)) operands (
      .clk_i, .write_i(part_i.valid && int'(part_i.part) % (4 / PART_LANES) == ram / PART_LANES),
      .write_address_i({free_i, part_i.part[$bits(part_t)-1-:$bits(warp_row_t)], part_i.operand}),
      .write_data_i(arriving), .read_i(!stall_i && reading_q != '0),
      .read_address_i('{{cursors_q[ram].buffer, cursors_q[ram].row,
                         second_q && cursors_q[ram].two_cycles, cursors_q[ram].step}}),
      .read_data_o(word));
    assign words[ram] = word[0];
  end

  always_ff @(posedge clk_i) begin
    if (!stall_i) begin
      automatic logic starts = buffer_q != free_i;

      first_data_q     <= !second_q;
      entering_valid_q <= reading_q[0];
      entering_q       <= starting_q;
      choices_q        <= rams_q;
      second_q         <= slow_q != '0 && !second_q;
      if ((slow_q == '0 || second_q) && (starts || reading_q != '0)) begin
        reading_q  <= {reading_q[2:0], starts};
        slow_q     <= {slow_q[2:0], starts && two_cycles_q[buffer_q]};
        rams_q     <= {rams_q[2:0], ram_q};
        starting_q <= buffer_q;
        for (int ram = 0; ram < 4; ram++) begin
          cursors_q[ram].step <= cursors_q[ram].step + 1'b1;
          if (starts && ram_q == 2'(ram))
            cursors_q[ram] <= '{buffer_q, row_q, two_cycles_q[buffer_q], 2'd0};
        end
        if (starts) {buffer_q, row_q, ram_q} <= {buffer_q, row_q, ram_q} + 1'b1;
      end
    end
    if (rst_i) {buffer_q, row_q, ram_q, reading_q, slow_q, second_q, entering_valid_q} <= '0;
  end

  // Data

  logic              valid_q, lane_samplers_q, has_lod_q, active_q;
  logic [2:1]        fetches_q;
  buffer_t           buffers_q[3];
  word_t             w_q[3], lod_q, u_q;
  descriptor_index_t image_q;
  logic [11:0]       offsets_q;
  lod_t              fixed_lod_q;

  assign advance_o       = !stall_i && first_data_q;
  assign wants_image_o   = valid_o[2] && active_q;
  assign wants_sampler_o = wants_image_o && !fetches_q[2];

  // From 32 up, a level of detail is past any clamp, and its lower bits do not matter.
  function automatic lod_t read_lod(word_t bits);
    logic [8:0]  distance = 9'd132 - 9'(bits[30:23]);
    logic [13:0] magnitude = distance[7:4] == '0 ? {1'b1, bits[22:10]} >> distance[3:0] : '0;

    magnitude[13] |= distance[8];
    return '{15'(magnitude) ^ {15{bits[31]}}, bits[31:4] != '0, bits[3:0]};
  endfunction

  always_ff @(posedge clk_i) begin
    if (!stall_i && (entering_valid_q || valid_q || valid_o != '0)) begin
      automatic logic [3:0][32:0] chosen;

      for (int step = 0; step < 4; step++) chosen[step] = words[choices_q[step]];
      image_q         <= {chosen[0][32], chosen[0][DESCRIPTOR_INDEX_BITS-1:0]};
      offsets_q       <= chosen[2][11:0];
      job_o.depth     <= chosen[3][31:0];

      if (first_data_q) begin
        automatic naming_t naming = namings[buffers_q[0]];
        automatic descriptor_index_t image = naming.lane_images ? image_q : naming.image.index;

        {valid_o, valid_q} <= {valid_o[2:1], valid_q, entering_valid_q};
        buffers_q          <= '{entering_q, buffers_q[0], buffers_q[1]};
        w_q                <= '{chosen[0][31:0], w_q[0], w_q[1]};

        image_o         <= '{naming.image.slot, image};
        sampler_o       <= naming.shares_index ? image : naming.sampler;
        lane_samplers_q <= naming.lane_samplers;
        has_lod_q       <= naming.has_lod;
        fetches_q       <= {fetches_q[1], naming.fetches};
        lod_q           <= chosen[1][31:0];

        {active_q, u_q} <= chosen[2];
        fixed_lod_q     <= has_lod_q ? read_lod(lod_q) : '0;

        job_o.control <= controls[buffers_q[2]];
        lod_o         <= fixed_lod_q;
        job_o.active  <= active_q;
        job_o.u       <= u_q;
        job_o.v       <= chosen[3][31:0];
        job_o.w       <= w_q[2];
        job_o.offsets <= offsets_q;
      end else if (lane_samplers_q) begin
        sampler_o <= {chosen[1][32], chosen[1][DESCRIPTOR_INDEX_BITS-1:0]};
      end
    end
    if (rst_i) {valid_o, valid_q} <= '0;
  end
endmodule
