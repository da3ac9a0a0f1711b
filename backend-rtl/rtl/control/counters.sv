// The cycle clock and the event counters. Each counter keeps only a few cycles' worth in flops, and
// one adder visits them in turn to bring their totals in LUT RAM up to date. It goes in steps of
// STRIDE, so that the next counter up comes by just when a dump is ready to write it.
// total_o is the count of counter index_o, summed over the cores, up to two cycles ago.
module counters
  import heddle_config_pkg::*;
  import heddle_layout_pkg::*;
  import heddle_pkg::*;
(
  input  logic                        clk_i, rst_i,
  input  logic                        enable_i,
  input  logic [COUNTERS-1:0]         events_i[CORES],
  input  logic [4:0]                  active_lanes_i[CORES],  // in place of that counter's event
  output logic [COUNTER_BITS-1:0]     clock_o, total_o,
  output counter_t                    index_o
);
  localparam int TURNS       = COUNTERS | 1;  // odd, so that the steps reach every one
  localparam int STRIDE      = (TURNS + 1) / 2;
  localparam int RECENT_BITS = $clog2(CORES * TURNS + 1);

  logic [COUNTER_BITS-1:0]     totals[TURNS];
  logic [COUNTERS-1:0]         events_q[CORES];
  logic [4:0]                  lanes_q[CORES];
  logic [RECENT_BITS-1:0]      recent_q[TURNS];
  logic [RECENT_BITS+3:0]      recent_lanes_q;
  counter_t                    visit_q;

  always_ff @(posedge clk_i) begin
    automatic logic lanes_turn = int'(visit_q) == COUNTER_ACTIVE_LANES;
    automatic logic wraps = int'(visit_q) >= TURNS - STRIDE;
    automatic logic [RECENT_BITS+3:0] lanes = lanes_turn ? '0 : recent_lanes_q;

    for (int core = 0; core < CORES; core++) begin
      events_q[core] <= enable_i ? events_i[core] : '0;
      lanes_q[core]  <= enable_i ? active_lanes_i[core] : '0;
      lanes += (RECENT_BITS + 4)'(lanes_q[core]);
    end
    recent_lanes_q <= lanes;
    for (int i = 0; i < COUNTERS; i++) begin
      automatic logic [RECENT_BITS-1:0] recent = int'(visit_q) == i ? '0 : recent_q[i];
      for (int core = 0; core < CORES; core++) recent += RECENT_BITS'(events_q[core][i]);
      recent_q[i] <= recent;
    end

    total_o <= totals[visit_q] +
        (lanes_turn ? COUNTER_BITS'(recent_lanes_q) : COUNTER_BITS'(recent_q[visit_q]));
    index_o <= visit_q;
    totals[index_o] <= total_o;

    visit_q <= rst_i ? '0 : visit_q + counter_t'(wraps ? STRIDE - TURNS : STRIDE);
    clock_o <= rst_i ? '0 : clock_o + 1'b1;
  end
endmodule
