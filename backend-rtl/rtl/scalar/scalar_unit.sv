// Scalar arithmetic, branches and the execution mask. Instructions of every unit pass through, to
// move their warp's program counter on.
// Contract: the new pc is written a cycle after issued_i, the register and the mask a cycle later.
// Both are in time for the warp's next instruction.
module scalar_unit
  import heddle_config_pkg::*;
  import heddle_isa_pkg::*;
  import heddle_pkg::*;
(
  input  logic          clk_i, rst_i,
  input  logic          any_valid_i, scalar_valid_i,
  input  issued_t       issued_i,

  output issued_t       executing_o,  // issued_i, a cycle later
  output warp_event_t   pc_write_o, exec_write_o,
  output pc_t           pc_o,
  output word_t         exec_o,
  output scalar_write_t write_o
);
  logic   any_q, scalar_q;
  opcode_e opcode;
  word_t  a, b, c, exec, result, new_exec;
  pc_t    next_pc;
  logic   holds, taken;

  always_ff @(posedge clk_i) begin
    any_q       <= !rst_i && any_valid_i;
    scalar_q    <= !rst_i && scalar_valid_i;
    executing_o <= issued_i;
  end

  // Execute

  function automatic logic compare();
    logic is_signed = opcode inside {OP_S_ILT, OP_S_ILE, OP_B_ILT, OP_B_ILE};
    logic less = {a[31] ^ is_signed, a[30:0]} < {b[31] ^ is_signed, b[30:0]};
    case (opcode)
      OP_S_IEQ, OP_B_IEQ:                     return a == b;
      OP_S_INE, OP_B_INE:                     return a != b;
      OP_S_ILT, OP_S_ULT, OP_B_ILT, OP_B_ULT: return less;
      default:                                return less || a == b;
    endcase
  endfunction

  assign opcode  = opcode_e'(field_opcode(executing_o.word));
  assign {a, b, c, exec} = {executing_o.a, executing_o.b, executing_o.c, executing_o.exec};
  assign next_pc = executing_o.pc + 1'b1;
  assign holds   = compare();

  always_comb begin
    automatic logic subtract = opcode == OP_S_ISUB;
    result = '0;
    case (opcode)
      OP_S_MOV, OP_S_GET:   result = b;
      OP_S_DESCRIPTORS, OP_S_DESCRIPTOR_COUNT: if (DESCRIPTOR_UNIT == 0) result = b;
      OP_S_IADD, OP_S_ISUB: result = a + (b ^ {32{subtract}}) + 32'(subtract);
      OP_S_AND:             result = a & b;
      OP_S_OR:              result = a | b;
      OP_S_XOR:             result = a ^ b;
      OP_S_ANDN:            result = a & ~b;
      OP_S_SHR, OP_S_SAR:   result = 32'($signed({opcode == OP_S_SAR && a[31], a}) >>> b[4:0]);
      OP_S_SEL:             result = c != '0 ? a : b;
      OP_S_BLEND:           result = (a & c) | (b & ~c);
      OP_S_FIND_LSB:        result = 32'(lowest_set(a));
      OP_S_IEQ, OP_S_INE, OP_S_ILT, OP_S_ILE, OP_S_ULT, OP_S_ULE: result = {32{holds}};
      OP_CALL:              result = 32'(next_pc);
      OP_IF:                result = exec & ~a;
      OP_ELSE:              result = exec;
      OP_BREAK:             result = b | (exec & a);
      default: ;
    endcase

    case (opcode)
      OP_IF, OP_LOOP: new_exec = exec & a;
      OP_ELSE:        new_exec = a;
      OP_BREAK:       new_exec = exec & ~a;
      default:        new_exec = exec;
    endcase

    case (opcode)
      OP_JUMP, OP_CALL: taken = 1'b1;
      OP_IF:            taken = (exec & a) == '0;
      OP_ELSE:          taken = (a & ALL_LANES) == '0;
      OP_BREAK:         taken = (exec & ~a) == '0;
      OP_LOOP:          taken = (exec & a) != '0;
      OP_B_IEQ, OP_B_INE, OP_B_ILT, OP_B_ILE, OP_B_ULT, OP_B_ULE: taken = holds;
      default:          taken = 1'b0;
    endcase
  end

  assign pc_write_o = '{valid: any_q, warp: executing_o.warp};
  assign pc_o = taken ? field_target(executing_o.word) : opcode == OP_RETURN ? pc_t'(a) : next_pc;

  // Write. A left shift is a product too, which costs no second shifter.

  word_t            result_q, new_exec_q, product_low_q, value;
  logic [15:0]      cross_q[2];
  logic             product_q, to_exec_q, write_q;
  scalar_register_t register_q;

  always_ff @(posedge clk_i) begin
    automatic word_t factor = opcode == OP_S_SHL ? 32'd1 << b[4:0] : b;
    automatic logic [6:0] dst = field_dst(executing_o.word);

    product_low_q <= 32'(a[15:0]) * 32'(factor[15:0]);
    cross_q[0]    <= a[31:16] * factor[15:0];
    cross_q[1]    <= a[15:0] * factor[31:16];
    product_q     <= opcode inside {OP_S_IMUL, OP_S_SHL};
    result_q      <= result;
    new_exec_q    <= new_exec;
    to_exec_q     <= scalar_q && dst == OPERAND_EXEC;
    write_q       <= !rst_i && scalar_q && is_scalar(dst);
    register_q    <= scalar_register(executing_o.warp, dst);
    exec_write_o  <= pc_write_o;
  end

  assign value   = product_q ? product_low_q + {cross_q[0] + cross_q[1], 16'b0} : result_q;
  assign exec_o  = (to_exec_q ? value : new_exec_q) & ALL_LANES;
  assign write_o = '{valid: write_q, number: register_q, data: value};
endmodule
