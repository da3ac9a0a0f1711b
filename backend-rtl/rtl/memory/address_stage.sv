// Queues memory instructions, and turns each into beats that carry every lane's place and
// descriptor index. Registers are read only when a beat is about to leave, which keeps the queue
// narrow; a beat that cannot move on in the cycle its data arrives is read again.
// A texture instruction's registers go to the texture unit instead, and it gives one empty beat.
module address_stage
  import heddle_config_pkg::*;
  import heddle_isa_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;
  import texture_pkg::*;
(
  input  logic              clk_i, rst_i,
  input  logic              phase_i,
  input  logic              valid_i,
  // verilator lint_off UNUSEDSIGNAL
  input  issued_t           issued_i,
  // verilator lint_on UNUSEDSIGNAL
  output logic              room_o,  // for an instruction that is picked now
  output logic              full_o,  // for one that is decoded now

  output vector_address_t   offset_read_o, index_read_o,
  input  lane_words_t       offset_data_i[2], index_data_i[2],
  output warp_event_t       read_done_o,
  output ticket_t           read_ticket_o,

  output logic              valid_o,
  input  logic              ready_i,
  output step_t             beat_o,  // `served` holds the active lanes
  output resource_t         resource_o,
  output place_t            places_o[LANES],
  output descriptor_index_t indices_o[LANES],

  input  logic              texture_room_i,
  output operand_part_t     part_o,
  output word_t             words_o[LANES],
  output lane_set_t         active_o,
  output texture_request_t  texture_o,
  output descriptor_name_t  image_o
);
  localparam int DEPTH = 16;

  typedef struct packed {
    word_t            offset, exec;
    access_t          access;
    resource_t        resource;
    ticket_t          ticket;
    logic             lane_offsets, lane_indices;
    vector_register_t offset_register, index_register;
    logic             samples;
    texture_request_t texture;
  } request_t;

  function automatic texture_request_t decode_texture(logic [63:0] word);
    logic [4:0] roles       = field_roles(word);
    logic       lane_images = is_vector(field_b(word)) && !field_b_literal(word);
    logic       shares      = field_c(word) == (lane_images ? field_b(word) : OPERAND_IMM);
    logic       lane_samplers = is_vector(field_c(word)) && !shares;

    return '{
      control: '{
        fetches: field_opcode(word) == OP_FETCH, gathers: field_opcode(word) == OP_GATHER,
        shape: shape_e'(field_shape(word)), roles: roles, channels: field_channels(word),
        component: field_component(word)},
      lane_images: lane_images, lane_samplers: lane_samplers, shares_index: shares,
      two_cycles: roles[ROLE_REFERENCE] || roles[ROLE_OFFSETS] || lane_samplers ||
                  (roles[ROLE_W] && lane_images),
      sampler: descriptor_index(issued_i.c)};
  endfunction

  function automatic request_t decode();
    logic [63:0] word   = issued_i.word;
    opcode_e     opcode = opcode_e'(field_opcode(word));
    logic [6:0]  dst    = field_dst(word);
    word_t       constant = 32'({field_offset_high(word), field_offset_low(word), 2'b0});
    request_t    r;

    case (form_of(opcode))
      FORM_LOAD:    r.access.kind = LOAD;
      FORM_STORE:   r.access.kind = STORE;
      FORM_ATOMIC:  r.access.kind = ATOMIC;
      FORM_SIZE:    r.access.kind = SIZE;
      FORM_SHUFFLE: r.access.kind = SHUFFLE;
      default:      r.access.kind = SPECIAL;
    endcase
    r.samples = TEXTURE != 0 && form_of(opcode) == FORM_TEXTURE;
    r.texture = TEXTURE != 0 ? decode_texture(word) : '0;
    if (r.samples) r.access.kind = SAMPLE;
    if (r.access.kind inside {SHUFFLE, SPECIAL, SAMPLE}) r.access.space = NO_SPACE;
    else if (field_slot(word) == SLOT_SHARED) r.access.space = SHARED;
    else if (field_slot(word) == SLOT_SCRATCH) r.access.space = SCRATCH;
    else r.access.space = BUFFER;

    r.access.opcode    = opcode;
    r.access.warp      = issued_i.warp;
    r.access.to_vector = is_vector(dst) && r.access.kind != STORE;
    r.access.to_scalar = is_scalar(dst);
    r.access.result    = is_scalar(dst) ? 10'(scalar_register(issued_i.warp, dst))
                                        : 10'(vector_register(issued_i.register_base, dst));
    r.access.data =
        vector_register(issued_i.register_base, r.access.kind == STORE ? dst : field_c(word));

    r.resource = '{
      slot: field_slot(word), index: descriptor_index(issued_i.b),
      shared_base: issued_i.shared_base};
    r.exec   = is_scalar(dst) ? 32'd1 : issued_i.exec;
    r.ticket = issued_i.ticket;
    r.offset = issued_i.a + issued_i.c +
        (r.access.kind == SHUFFLE ? 32'(issued_i.b[4:0]) : constant);
    if (r.samples) r.offset = '0;
    r.lane_offsets = is_vector(field_a(word));
    r.lane_indices = is_vector(field_b(word)) && !field_b_literal(word) && r.access.space == BUFFER;
    r.offset_register = vector_register(issued_i.register_base, field_a(word));
    r.index_register  = vector_register(issued_i.register_base, field_b(word));
    return r;
  endfunction

  request_t               arriving, head;
  logic [$clog2(DEPTH):0] count;
  logic                   queued, head_moves, head_ends;
  beat_t                  head_beat_q;

  always_comb begin
    arriving = 'x;
    if (valid_i) arriving = decode();
  end

  fifo #(.WIDTH($bits(request_t)), .DEPTH(DEPTH)) queue (
    .clk_i, .rst_i, .push_i(valid_i), .data_i(arriving), .pop_i(head_moves && head_ends),
    .valid_o(queued), .data_o(head), .count_o(count));

  // The margins are the instructions that may be between those stages and the queue.
  always_ff @(posedge clk_i) begin
    room_o <= int'(count) < DEPTH - 7;
    full_o <= int'(count) >= DEPTH - 3;
  end

  // Register read

  request_t         read_q;
  beat_t            read_beat_q;
  operand_part_t    part_q, next_part;
  vector_register_t next_register;
  logic             reading_q, read_ends_q, arrived_q, again, read_moves;

  if (TEXTURE != 0) begin : g_walker
    operand_walker walker (
      .clk_i, .rst_i, .waiting_i(queued && head.samples), .start_i(head_moves),
      .request_i(head.texture), .first_i(head.offset_register), .advance_i(read_moves),
      .images_i(read_q.index_register), .samplers_i(read_q.access.data), .next_o(next_part),
      .register_o(next_register));
  end else begin : g_no_walker
    assign {next_part, next_register} = '0;
  end

  assign again      = reading_q && !arrived_q;
  assign read_moves = reading_q && arrived_q && (!valid_o || ready_i);
  assign head_moves = queued && !next_part.valid && (!reading_q || read_moves);
  assign head_ends  = head.access.to_scalar || head.samples || head_beat_q == '1;

  assign offset_read_o = again           ? {read_q.offset_register, read_beat_q}
                       : next_part.valid ? {next_register, beat_t'(next_part.part)}
                                         : {head.offset_register, head_beat_q};
  assign index_read_o  = DESCRIPTOR_UNIT == 0 ? '0
                       : again                ? {read_q.index_register, read_beat_q}
                                              : {head.index_register, head_beat_q};
  assign texture_o     = read_q.texture;
  assign image_o       = '{read_q.resource.slot, read_q.resource.index};

  always_ff @(posedge clk_i) begin
    automatic logic bank_is_ours = offset_read_o.beat[0] != phase_i;

    if (head_moves) begin
      read_q      <= head;
      read_beat_q <= head_beat_q;
      read_ends_q <= head_ends && !head.samples;
      part_q      <= '{valid: head.samples, ends_instruction: 1'b0, operand: OPERAND_U, part: '0};
      head_beat_q <= head_ends ? '0 : head_beat_q + 1'b1;
      arrived_q   <= (bank_is_ours || !(head.lane_offsets || head.lane_indices)) &&
                     (texture_room_i || !head.samples);
    end else if (read_moves && next_part.valid) begin
      read_q.offset_register <= next_register;
      read_beat_q            <= beat_t'(next_part.part);
      read_ends_q            <= next_part.ends_instruction;
      part_q                 <= next_part;
      arrived_q              <= bank_is_ours && texture_room_i;
    end else if (read_q.lane_offsets || read_q.lane_indices) begin
      arrived_q <= again && bank_is_ours && (texture_room_i || !read_q.samples);
    end
    reading_q     <= !rst_i && (head_moves || next_part.valid || (reading_q && !read_moves));
    read_done_o   <= '{valid: !rst_i && read_moves && read_ends_q, warp: read_q.access.warp};
    read_ticket_o <= read_q.ticket;
    if (rst_i) head_beat_q <= '0;
    if (DESCRIPTOR_UNIT == 0)
      {read_q.resource.slot, read_q.resource.index, read_q.lane_indices} <= '0;
  end

  // Sum

  word_t offsets_q[LANES];

  assign words_o = offsets_q;

  always_ff @(posedge clk_i) begin
    valid_o <= !rst_i &&
        ((read_moves && (read_ends_q || !read_q.samples)) || (valid_o && !ready_i));
    part_o       <= part_q;
    part_o.valid <= !rst_i && read_moves && part_q.valid;
    if (read_q.samples) active_o <= read_q.exec[read_beat_q*LANES+:LANES];
    if (read_moves) begin
      beat_o <= '{
        access: read_q.access, beat: read_beat_q, starts_beat: 1'b1, ends_beat: 1'b1,
        ends_instruction: read_ends_q, served: read_q.exec[read_beat_q*LANES+:LANES]};
      if (read_q.samples) beat_o.served <= '0;
      resource_o <= read_q.resource;
      // Masks, because a choice of zero would become a reset, a LUT behind the late enable.
      for (int lane = 0; lane < LANES; lane++) begin
        offsets_q[lane] <= read_q.offset +
                           (offset_data_i[read_beat_q[0]][lane] & {32{read_q.lane_offsets}});
        indices_o[lane] <= descriptor_index(index_data_i[read_beat_q[0]][lane]) &
                           {$bits(descriptor_index_t){read_q.lane_indices}};
      end
    end
  end

  // A shuffle sees runs of source lanes as lines, and the special units stand in for banks.
  always_comb
    for (int lane = 0; lane < LANES; lane++) begin
      automatic logic [4:0] self = 5'(int'(beat_o.beat) * LANES + lane);
      automatic logic [4:0] source = 5'(SUBGROUP_SIZE - 1) &
          (offsets_q[lane][4:0] ^ (beat_o.access.opcode == OP_SHUFFLE_XOR ? self : '0));

      places_o[lane] = offsets_q[lane][31:2];
      if (beat_o.access.kind == SHUFFLE)
        places_o[lane] = '{
          line: line_t'(source) >> $clog2(SHUFFLE_LANES),
          bank: bank_t'(source & 5'(SHUFFLE_LANES - 1))};
      else if (beat_o.access.kind == SPECIAL) places_o[lane].bank = bank_t'(lane % SPECIAL_UNITS);
    end
endmodule
