// Packs quads into warps, and keeps them in primitive order. A pixel is busy from when a quad that
// covers it joins a warp until that warp has ended. A quad with a busy pixel closes the warp that
// is being filled, and is tried again until it is free.
//
//   choose a quad to claim or to release | read its busy bits, 2 cycles | write them
//
// Warps are filled and freed in a ring, so the pixels to release wait in a plain queue.
// Contract: launched_i reports each of fragments_o as the warp goes live.
module quad_packer
  import heddle_config_pkg::*;
  import heddle_pkg::*;
  import raster_pkg::*;
(
  input  logic        clk_i, rst_i,
  input  logic        start_i,
  input  logic [5:0]  warps_i,     // how many the program may have
  input  logic        more_i,      // quads may yet come
  output logic        busy_o,

  output logic        room_o,      // for four more quads
  input  logic        valid_i,
  input  quad_t       quad_i,

  output quad_write_t quad_write_o,
  output fragments_t  fragments_o,
  input  logic        launched_i,
  input  warp_set_t   live_i,
  output logic        waiting_o    // for a busy pixel
);
  localparam int DEPTH = 16, QUADS = 2 ** (2 * $bits(quad_position_t));

  typedef logic [$clog2(DEPTH)-1:0] pointer_t;
  typedef struct packed {
    logic    claims, releases;
    pixels_t pixels;
  } turn_t;

  // The quads that wait. Those from oldest_q up to tried_q are in the pipeline.
  (* ram_style = "distributed" *) quad_t quads[DEPTH];
  pointer_t  newest_q, tried_q, oldest_q;
  turn_t     turn_q[3];
  primitive_t number_q[3];

  warp_t      filling_q, ending_q, last_warp_q;
  logic [2:0] count_q;              // of the quads in warp filling_q
  logic [5:0] taken_q, launched_q;  // how many warps of the ring
  logic       warp_free_q, ended_q, freed_q, drained_q;

  logic [3:0] busy;
  logic       blocked, accept, retry, close, sweeping;
  logic       held, held_leads, releasing;
  pixels_t    held_pixels;
  logic [$clog2(QUADS)-1:0]    sweep_address;
  logic [$clog2(16 * WARPS):0] unused_count;

  // Every command leaves the bits clear, so only a reset needs the sweep.
  sweeper #(.DEPTH(QUADS)) sweeper (
    .clk_i, .rst_i, .start_i(1'b0), .active_o(sweeping), .address_o(sweep_address));

  forwarding_ram #(.WIDTH(4), .DEPTH(QUADS)) busy_pixels (
    .clk_i, .write_i(sweeping || accept || turn_q[2].releases),
    .write_address_i(sweeping ? sweep_address : {turn_q[2].pixels.y, turn_q[2].pixels.x}),
    .write_data_i(sweeping ? '0 : busy ^ turn_q[2].pixels.coverage),
    .read_address_i({turn_q[0].pixels.y, turn_q[0].pixels.x}), .read_data_o(busy));

  fifo #(.WIDTH(1 + $bits(pixels_t)), .DEPTH(16 * WARPS), .BLOCK(1'b1)) claimed (
    .clk_i, .rst_i, .push_i(quad_write_o.valid),
    .data_i({quad_write_o.place == '0, pixels_t'(quad_write_o.word)}), .pop_i(releasing),
    .valid_o(held), .data_o({held_leads, held_pixels}), .count_o(unused_count));

  assign releasing = held && (!held_leads || ended_q);
  assign blocked   = turn_q[2].claims && (busy & turn_q[2].pixels.coverage) != '0;
  assign accept    = turn_q[2].claims && !blocked && (count_q != '0 || warp_free_q);
  assign retry     = turn_q[2].claims && !accept;
  assign close     = accept ? count_q == 3'(SUBGROUP_SIZE / 4 - 1)
                            : count_q != '0 && (blocked || drained_q);
  assign busy_o    = newest_q != oldest_q || taken_q != '0;

  function automatic warp_t after(warp_t warp);
    return warp == last_warp_q ? '0 : warp + 1'b1;
  endfunction

  always_ff @(posedge clk_i) begin
    automatic logic claiming = !releasing && !sweeping && tried_q != newest_q;

    if (valid_i) begin
      quads[newest_q] <= quad_i;
      newest_q        <= newest_q + 1'b1;
    end
    room_o    <= pointer_t'(newest_q - oldest_q) < pointer_t'(DEPTH - 4);
    drained_q <= !more_i && newest_q == oldest_q;

    turn_q[0] <= '{claiming, releasing, releasing ? held_pixels : quads[tried_q].pixels};
    turn_q[1] <= turn_q[0];
    turn_q[2] <= turn_q[1];
    number_q  <= '{quads[tried_q].number, number_q[0], number_q[1]};
    if (claiming) tried_q <= tried_q + 1'b1;
    if (retry) begin
      {turn_q[0].claims, turn_q[1].claims, turn_q[2].claims} <= '0;
      tried_q <= oldest_q;
    end
    if (turn_q[2].claims) waiting_o <= blocked;

    quad_write_o <= '{accept, filling_q, count_q, {number_q[2], 16'(turn_q[2].pixels)}};
    fragments_o  <= '{close, filling_q, accept ? count_q : count_q - 1'b1};
    if (accept) begin
      oldest_q <= oldest_q + 1'b1;
      count_q  <= count_q + 1'b1;
    end
    if (close) begin
      count_q   <= '0;
      filling_q <= after(filling_q);
    end

    // A warp's first quad is followed by no other first quad in the next cycle, so these may lag.
    if (busy_o) begin
      taken_q    <= taken_q + 6'(accept && count_q == '0) - 6'(freed_q);
      launched_q <= launched_q + 6'(launched_i) - 6'(freed_q);
    end
    warp_free_q <= taken_q != warps_i;
    freed_q     <= releasing && held_leads;
    ended_q     <= launched_q != '0 && !live_i[ending_q] && !(releasing && held_leads) && !freed_q;
    if (freed_q) ending_q <= after(ending_q);

    if (start_i) begin
      {filling_q, ending_q} <= '0;
      last_warp_q           <= warp_t'(warps_i - 1'b1);
    end
    if (rst_i) begin
      {newest_q, tried_q, oldest_q, count_q, taken_q, launched_q} <= '0;
      {ended_q, freed_q, waiting_o, quad_write_o.valid, fragments_o.valid} <= '0;
      {turn_q[0].claims, turn_q[1].claims, turn_q[2].claims} <= '0;
    end
  end
endmodule
