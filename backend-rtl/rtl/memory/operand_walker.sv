// Steps the address stage through a texture instruction's registers, a part at a time: the run that
// starts with u, then the indices that have a register of their own.
// Contract: the first part of u is read with start_i. The outputs describe the part after the one
// that was read last.
module operand_walker
  import heddle_isa_pkg::*;
  import heddle_pkg::*;
  import texture_pkg::*;
(
  input  logic             clk_i, rst_i,
  input  logic             waiting_i, start_i,  // waiting_i is known earlier in the cycle
  // verilator lint_off UNUSEDSIGNAL
  input  texture_request_t request_i,
  // verilator lint_on UNUSEDSIGNAL
  input  vector_register_t first_i,

  input  logic             advance_i,
  input  vector_register_t images_i, samplers_i,
  output operand_part_t    next_o,
  output vector_register_t register_o
);
  localparam int IMAGES = 5, SAMPLERS = 6;

  logic [6:0] remaining_q;
  logic       two_cycles_q;

  always_ff @(posedge clk_i) begin
    if (!next_o.valid) begin
      if (waiting_i) begin
        automatic logic [6:0] others =
            {request_i.lane_samplers, request_i.lane_images, request_i.control.roles};

        next_o <= '{
          valid: start_i, ends_instruction: PARTS == 2 && others == '0, operand: OPERAND_U,
          part: 1};
        register_o   <= first_i;
        remaining_q  <= others;
        two_cycles_q <= request_i.two_cycles;
      end
    end else if (advance_i) begin
      next_o.valid            <= !next_o.ends_instruction;
      next_o.ends_instruction <= next_o.part == part_t'(PARTS - 2) && remaining_q == '0;
      next_o.part             <= next_o.part + 1'b1;
      if (next_o.part == '1) begin
        remaining_q <= remaining_q & 7'(above_lowest(32'(remaining_q)));
        register_o  <= register_o + 1'b1;
        case (int'(lowest_set(32'(remaining_q))))
          ROLE_V:         next_o.operand <= OPERAND_V;
          ROLE_W:         next_o.operand <= OPERAND_W;
          ROLE_LOD:       next_o.operand <= OPERAND_LOD;
          ROLE_REFERENCE: next_o.operand <= OPERAND_REFERENCE;
          ROLE_OFFSETS:   next_o.operand <= OPERAND_OFFSETS;
          IMAGES: begin
            next_o.operand <= two_cycles_q ? OPERAND_IMAGE : OPERAND_W;
            register_o     <= images_i;
          end
          SAMPLERS: begin
            next_o.operand <= OPERAND_SAMPLER;
            register_o     <= samplers_i;
          end
          default: ;
        endcase
      end
    end
    if (rst_i) next_o.valid <= 1'b0;
  end
endmodule
