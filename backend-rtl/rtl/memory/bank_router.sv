// Works out, for a step, how the crossbar is set, which banks take part and, in shared memory,
// each bank's row and whether that is in range. It takes three cycles, beside the descriptor unit.
module bank_router
  import heddle_config_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;
(
  input  logic                         clk_i, rst_i,
  input  logic                         stall_i,
  input  logic [$clog2(SHARED_ROWS):0] shared_rows_i,

  input  logic                         valid_i,
  input  step_t                        step_i,
  input  place_t                       places_i[LANES],
  input  bank_t                        leader_bank_i,
  input  port_t                        leader_lane_i,
  input  shared_row_t                  shared_base_i,

  output logic                         valid_o,  // low while stalled: what follows never stalls
  output step_t                        step_o,
  output routes_t                      routes_o,
  output bank_set_t                    banks_o,
  output shared_row_t [BANKS-1:0]      rows_o,  // zero outside shared memory
  output shared_row_t                  shared_base_o
);
  // The top bit stands for all higher ones, and puts the row out of range.
  typedef logic [$clog2(SHARED_ROWS):0] wide_row_t;

  logic [1:0]  valid_q;
  step_t       step_q[2];
  shared_row_t shared_base_q[2];
  bank_set_t   used_q[2];
  routes_t     routes_q;
  port_t       lane_of_q[BANKS], bank_of_q[LANES];
  port_t [1:0] leader_q;
  wide_row_t   bank_rows_q[BANKS];
  wide_row_t [LANES-1:0] lane_rows_q;

  always_ff @(posedge clk_i) begin
    if (!stall_i && valid_i) begin
      automatic bank_planes_t planes;

      for (int lane = 0; lane < LANES; lane++) begin
        bank_of_q[lane] <= port_t'(places_i[lane].bank);
        if (BANKS < LANES && step_i.access.kind == SHUFFLE)
          bank_of_q[lane] <= port_t'(places_i[lane]);
        for (int i = 0; i < BANK_BITS; i++) planes[i][lane] = places_i[lane].bank[i];
        lane_rows_q[lane] <= {places_i[lane].line >> $bits(shared_row_t) != '0,
                              shared_row_t'(places_i[lane].line)};
      end
      // Where lanes store to one word, the highest wins.
      for (int bank = 0; bank < BANKS; bank++) begin
        automatic lane_set_t users = step_i.served & lanes_in_bank(planes, bank_t'(bank));
        used_q[0][bank] <= users != '0;
        lane_of_q[bank] <= lane_number(only_highest(users));
      end
      leader_q         <= {leader_lane_i, port_t'(leader_bank_i)};
      step_q[0]        <= step_i;
      shared_base_q[0] <= shared_base_i;
    end

    if (!stall_i && valid_q[0]) begin
      automatic logic scatters = step_q[0].access.kind inside {STORE, SPECIAL};

      for (int bank = 0; bank < BANKS; bank++)
        bank_rows_q[bank] <=
            step_q[0].access.space == SHARED ? lane_rows_q[int'(lane_of_q[bank])%LANES] : '0;
      for (int port = 0; port < PORTS; port++)
        routes_q[port] <= scatters && port < BANKS ? lane_of_q[port%BANKS] : bank_of_q[port%LANES];
      if (step_q[0].access.kind == ATOMIC) routes_q[1:0] <= leader_q;
      step_q[1]        <= step_q[0];
      shared_base_q[1] <= shared_base_q[0];
      used_q[1]        <= used_q[0];
    end

    if (valid_q[1]) begin
      for (int bank = 0; bank < BANKS; bank++) begin
        rows_o[bank]  <= shared_row_t'(bank_rows_q[bank]);
        banks_o[bank] <= used_q[1][bank] &&
            (step_q[1].access.space != SHARED || bank_rows_q[bank] < shared_rows_i);
      end
      step_o        <= step_q[1];
      shared_base_o <= shared_base_q[1];
      routes_o      <= routes_q;
    end

    if (!stall_i) valid_q <= {valid_q[0], valid_i};
    valid_o <= valid_q[1] && !stall_i;
    if (rst_i) {valid_q, valid_o} <= '0;
  end
endmodule
