// On a core without the descriptor unit, keeps what `bind` gives for s_descriptors and
// s_descriptor_count to read. They are read beside the scalar registers, in the same cycle.
module binding_registers
  import heddle_isa_pkg::*;
  import heddle_pkg::*;
(
  input  logic    clk_i,
  input  bind_t   bind_i,
  input  slot_t   slot_i,    // in decode
  input  opcode_e opcode_i,  // a cycle later
  output word_t   value_o
);
  logic [$bits(bind_i.descriptors)-1:0]   descriptors;
  logic [$bits(bind_i.count)-1:0]         count;
  logic [$bits({descriptors, count})-1:0] binding[1];

  block_ram #(.WIDTH($bits({descriptors, count})), .DEPTH(2 ** $bits(slot_t))) bindings (
    .clk_i, .write_i(bind_i.valid), .write_address_i(bind_i.slot),
    .write_data_i({bind_i.descriptors, bind_i.count}), .read_i(1'b1), .read_address_i('{slot_i}),
    .read_data_o(binding));

  assign {descriptors, count} = binding[0];
  assign value_o = opcode_i == OP_S_DESCRIPTORS ? {descriptors, 4'b0} : 32'(count);
endmodule
