// Starts a core's workgroups and releases their barriers. Each resident workgroup has a slot: a
// fixed run of warps, registers and shared memory. The launcher visits a slot a cycle. At an empty
// one it asks for a workgroup, and stays to start a warp a cycle. It also starts the warps that the
// rasterizer has filled, a cycle after fragments_i.
module launcher
  import heddle_config_pkg::*;
  import heddle_pkg::*;
(
  input  logic       clk_i, rst_i,
  input  logic       start_i,
  // verilator lint_off UNUSEDSIGNAL
  input  dispatch_t  dispatch_i,
  // verilator lint_on UNUSEDSIGNAL

  input  logic       groups_remain_i, dealt_i,
  input  group_t     group_i,
  output logic       asking_o, launching_o, group_launched_o,

  input  warp_set_t  live_i, at_barrier_i,
  input  fragments_t fragments_i,
  output launch_t    launch_o,
  output warp_set_t  release_o
);
  logic        launching_q, next_slot, wrap, last_warp, empty;
  logic [5:0]  slot_q, end_q, end_d;  // end_q is one past the slot's last warp
  logic [5:0]  last_slot_q, last_subgroup_q;
  logic [4:0]  subgroup_q;
  warp_t       warp_q;
  warp_set_t   below_q, through_q, members, running;
  shared_row_t shared_base_q;
  logic        fragments_q;
  logic [2:0]  last_quad_q;

  function automatic warp_set_t below(logic [5:0] warp);
    return ~({WARPS{1'b1}} << warp);
  endfunction

  assign members   = through_q & ~below_q;
  assign running   = members & live_i;
  assign empty     = running == '0;
  assign last_warp = 6'(subgroup_q) == last_subgroup_q;
  assign next_slot = launching_q ? last_warp : !asking_o;
  assign wrap      = start_i || slot_q == last_slot_q;
  assign end_d     = end_q + dispatch_i.warps_per_group;
  assign release_o = !launching_q && (running & ~at_barrier_i) == '0 ? members : '0;

  assign asking_o         = empty && groups_remain_i;
  assign launching_o      = launching_q;
  assign group_launched_o = launching_q && last_warp;

  assign launch_o = '{
    valid: launching_q || fragments_q, warp: warp_q, subgroup: subgroup_q, group: group_i,
    last_of_group: last_warp && !fragments_q, last_quad: last_quad_q,
    register_base: vector_register_t'(12'(warp_q) * 12'(dispatch_i.vector_registers)),
    shared_base: shared_base_q};

  always_ff @(posedge clk_i) begin
    last_slot_q     <= dispatch_i.resident_groups - 6'd1;
    last_subgroup_q <= dispatch_i.warps_per_group - 6'd1;

    if (start_i || next_slot) begin
      slot_q        <= wrap ? '0 : slot_q + 6'd1;
      warp_q        <= wrap ? '0 : warp_t'(end_q);
      below_q       <= wrap ? '0 : through_q;
      through_q     <= wrap ? below(dispatch_i.warps_per_group) : below(end_d);
      end_q         <= wrap ? dispatch_i.warps_per_group : end_d;
      shared_base_q <= wrap ? '0 : shared_base_q + shared_row_t'(dispatch_i.shared_rows);
      subgroup_q    <= '0;
    end else if (launching_q) begin
      warp_q     <= warp_q + 1'b1;
      subgroup_q <= subgroup_q + 1'b1;
    end
    launching_q <= !rst_i && !next_slot && (CORES == 1 || launching_q || dealt_i);

    fragments_q <= !rst_i && fragments_i.valid;
    last_quad_q <= fragments_i.valid ? fragments_i.last_quad : '1;
    if (fragments_i.valid) begin
      warp_q        <= fragments_i.warp;
      shared_base_q <= '0;
    end
  end
endmodule
