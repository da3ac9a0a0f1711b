// Takes a picked warp through fetch, decode and operand read, and keeps each warp's program
// counter, execution mask and identity. An instruction whose unit cannot take it is dropped in
// decode and fetched again, so nothing after the pick ever stalls.
//
//   fetch | decode, scalar registers addressed | operands (issued_o) | execute | write
module issue_stage
  import heddle_config_pkg::*;
  import heddle_isa_pkg::*;
  import heddle_pkg::*;
(
  input  logic          clk_i, rst_i,
  // verilator lint_off UNUSEDSIGNAL
  input  dispatch_t     dispatch_i,
  input  bind_t         bind_i,
  // verilator lint_on UNUSEDSIGNAL
  input  launch_t       launch_i,
  input  word_t         clock_i,

  input  warp_event_t   fetch_i,
  input  logic          fetch_first_i,
  output pc_t           fetch_pc_o,

  // verilator lint_off UNUSEDSIGNAL
  input  fetched_t      decode_i,
  // verilator lint_on UNUSEDSIGNAL
  input  logic          decode_hit_i, decode_lanes_i,
  input  logic          memory_full_i,
  input  logic          refused_i,            // by coherence_gate
  input  logic          scalar_port_taken_i,  // by another unit, when this one would write
  output logic          issue_o,

  output logic          scalar_valid_o, vector_valid_o, memory_valid_o,
  output issued_t       issued_o,

  input  warp_event_t   pc_write_i, exec_write_i,
  input  pc_t           pc_i,
  input  word_t         exec_i,
  input  scalar_write_t scalar_write_i,

  input  warp_event_t   addresses_read_i,
  input  ticket_t       addresses_ticket_i,
  output warp_event_t   newest_addresses_read_o
);
  typedef struct packed {
    vector_register_t register_base;
    shared_row_t      shared_base;
    logic             last_of_group;
    logic [2:0]       last_quad;
  } placement_t;

  typedef struct packed {
    group_t     group;
    logic [4:0] subgroup;
  } identity_t;

  pc_t        pcs[WARPS];
  word_t      execs[WARPS];
  placement_t placements[WARPS];
  ticket_t    newest_tickets[WARPS], ticket_q;

  // Fetch

  warp_event_t decode_q;
  pc_t         decode_pc_q;
  logic        decode_first_q;
  placement_t  placement_q;

  assign fetch_pc_o = fetch_first_i ? '0 : pcs[fetch_i.warp];

  always_ff @(posedge clk_i) begin
    decode_q       <= '{valid: !rst_i && fetch_i.valid, warp: fetch_i.warp};
    decode_pc_q    <= fetch_pc_o;
    decode_first_q <= fetch_first_i;
    placement_q    <= placements[fetch_i.warp];
    if (launch_i.valid)
      placements[launch_i.warp] <=
          '{launch_i.register_base, launch_i.shared_base, launch_i.last_of_group,
            launch_i.last_quad};
    if (pc_write_i.valid) pcs[pc_write_i.warp] <= pc_i;
    if (exec_write_i.valid) execs[exec_write_i.warp] <= exec_i;
  end

  // Decode

  word_t                        scalars[3], last_warp_exec_q;
  logic [$bits(identity_t)-1:0] identity_read[1];
  issued_t                      operands_q;  // still without a, b and c
  logic                         memory_issue;

  function automatic word_t first_exec();
    word_t exec = placement_q.last_of_group ? last_warp_exec_q : ALL_LANES;
    for (int quad = 1; quad < 8; quad++)
      if (GRAPHICS != 0 && 3'(quad) > placement_q.last_quad) exec[4*quad+:4] = '0;
    return exec;
  endfunction

  assign issue_o = decode_q.valid && decode_hit_i && !(CORES > 1 && refused_i) &&
      !(decode_i.unit == UNIT_VECTOR && !decode_lanes_i) &&
      !(decode_i.unit == UNIT_MEMORY && memory_full_i) &&
      !(decode_i.writes_scalar && scalar_port_taken_i);
  assign memory_issue = issue_o && decode_i.unit == UNIT_MEMORY;

  block_ram #(.WIDTH(32), .DEPTH(WARPS * 32), .READS(3)) scalar_registers (
    .clk_i, .write_i(scalar_write_i.valid), .write_address_i(scalar_write_i.number),
    .write_data_i(scalar_write_i.data), .read_i(1'b1),
    .read_address_i('{scalar_register(decode_q.warp, field_a(decode_i.word)),
                      scalar_register(decode_q.warp, field_b(decode_i.word)),
                      scalar_register(decode_q.warp, field_c(decode_i.word))}),
    .read_data_o(scalars));

  block_ram #(.WIDTH($bits(identity_t)), .DEPTH(WARPS)) identities (
    .clk_i, .write_i(launch_i.valid), .write_address_i(launch_i.warp),
    .write_data_i({launch_i.group, launch_i.subgroup}), .read_i(1'b1),
    .read_address_i('{decode_q.warp}), .read_data_o(identity_read));

  assign newest_addresses_read_o = '{
    valid: addresses_read_i.valid && newest_tickets[addresses_read_i.warp] == addresses_ticket_i,
    warp: addresses_read_i.warp};

  always_ff @(posedge clk_i) begin
    last_warp_exec_q <= ~({32{1'b1}} << dispatch_i.last_warp_lanes);
    scalar_valid_o   <= !rst_i && issue_o && decode_i.unit == UNIT_SCALAR;
    vector_valid_o   <= !rst_i && issue_o && decode_i.unit == UNIT_VECTOR;
    memory_valid_o   <= !rst_i && memory_issue;

    operands_q <= '{
      word: decode_i.word, pc: decode_pc_q, warp: decode_q.warp, ticket: ticket_q,
      register_base: placement_q.register_base, shared_base: placement_q.shared_base,
      exec: decode_first_q ? first_exec() : execs[decode_q.warp], a: '0, b: '0, c: '0};

    if (memory_issue) begin
      newest_tickets[decode_q.warp] <= ticket_q;
      ticket_q                      <= ticket_q + 1'b1;
    end
    if (rst_i) ticket_q <= '0;
  end

  // Operands

  identity_t identity;
  form_e     form;
  logic      wide, b_literal;

  function automatic word_t operand(logic [6:0] code, word_t scalar);
    logic [13:0] imm = field_imm(operands_q.word);
    case (code)
      OPERAND_EXEC:     return operands_q.exec;
      OPERAND_IMM:      return 32'($signed(imm));
      OPERAND_IMM_HIGH: return {imm, 18'b0};
      default:          return is_scalar(code) ? scalar : '0;
    endcase
  endfunction

  function automatic word_t system_value(system_value_e name);
    case (name)
      SYSTEM_GROUP_ID_X:    return 32'(identity.group[0]);
      SYSTEM_GROUP_ID_Y:    return 32'(identity.group[1]);
      SYSTEM_GROUP_ID_Z:    return 32'(identity.group[2]);
      SYSTEM_SUBGROUP_ID:   return 32'(identity.subgroup);
      SYSTEM_GROUP_COUNT_X: return 32'(dispatch_i.group_count[0]);
      SYSTEM_GROUP_COUNT_Y: return 32'(dispatch_i.group_count[1]);
      SYSTEM_GROUP_COUNT_Z: return 32'(dispatch_i.group_count[2]);
      default:              return clock_i;
    endcase
  endfunction

  word_t binding;

  if (DESCRIPTOR_UNIT == 0) begin : g_bindings
    binding_registers binding_registers (
      .clk_i, .bind_i, .slot_i(field_slot(decode_i.word)),
      .opcode_i(opcode_e'(field_opcode(operands_q.word))), .value_o(binding));
  end else begin : g_no_bindings
    assign binding = '0;
  end

  assign identity  = identity_read[0];
  assign form      = form_of(opcode_e'(field_opcode(operands_q.word)));
  assign wide      = field_wide(operands_q.word) && !b_literal;
  assign b_literal = field_b_literal(operands_q.word) && (memory_valid_o || form == FORM_BRANCH);

  always_comb begin
    issued_o   = operands_q;
    issued_o.a = operand(field_a(operands_q.word), scalars[0]);
    issued_o.c = wide ? '0 : operand(field_c(operands_q.word), scalars[2]);
    if (form == FORM_GET) issued_o.b = system_value(system_value_e'(field_imm(operands_q.word)));
    else if (DESCRIPTOR_UNIT == 0 && form == FORM_BINDING) issued_o.b = binding;
    else if (wide) issued_o.b = field_imm_wide(operands_q.word);
    else if (b_literal) issued_o.b = 32'(field_b(operands_q.word));
    else issued_o.b = operand(field_b(operands_q.word), scalars[1]);
  end
endmodule
