// The data cache's tags, looked up a line a cycle, with the answer two later. A miss takes its
// row at once, so later steps to that line hit: they reach the data after it does. Ways are
// replaced in turn. The cache is written through, and a store that misses takes no row.
module cache_tags
  import heddle_config_pkg::*;
  import heddle_pkg::*;
(
  input  logic  clk_i, rst_i,
  input  logic  invalidate_i,
  output logic  invalidating_o,

  input  logic  valid_i, allocate_i,
  input  line_t line_i,
  output logic  hit_o, miss_o,  // a store that misses gives neither
  output row_t  row_o,
  output logic  looked_up_o     // by a step that would take a row
);
  localparam int SETS     = CACHE_ROWS / CACHE_WAYS;
  localparam int SET_BITS = $clog2(SETS);
  localparam int WAY_BITS = CACHE_WAYS > 1 ? $clog2(CACHE_WAYS) : 1;

  typedef logic [SET_BITS-1:0]               index_t;
  typedef logic [$bits(line_t)-SET_BITS-1:0] tag_t;

  typedef struct packed {
    logic [WAY_BITS-1:0]   victim;
    logic [CACHE_WAYS-1:0] valid;
    tag_t [CACHE_WAYS-1:0] tags;
  } set_t;

  logic                reading_q, may_allocate_q, valid_q, allocate_q;
  index_t              index, read_index_q, index_q, sweep_index;
  tag_t                read_tag_q, tag_q;
  set_t                found, updated;
  logic [WAY_BITS-1:0] way;

  // Folding in higher bits keeps the columns of a power-of-two matrix out of one set.
  assign index = index_t'(line_i) ^ index_t'(line_i >> SET_BITS);

  sweeper #(.DEPTH(SETS)) sweeper (
    .clk_i, .rst_i, .start_i(invalidate_i), .active_o(invalidating_o), .address_o(sweep_index));

  forwarding_ram #(.WIDTH($bits(set_t)), .DEPTH(SETS)) sets (
    .clk_i, .write_i(invalidating_o || miss_o),
    .write_address_i(invalidating_o ? sweep_index : index_q), .write_data_i(updated),
    .read_address_i(index), .read_data_o(found));

  always_ff @(posedge clk_i) begin
    {reading_q, valid_q}         <= rst_i ? '0 : {valid_i, reading_q};
    {may_allocate_q, allocate_q} <= {allocate_i, may_allocate_q};
    {read_index_q, index_q}      <= {index, read_index_q};
    {read_tag_q, tag_q}          <= {tag_t'(line_i >> SET_BITS), read_tag_q};
  end

  always_comb begin
    hit_o   = 1'b0;
    way     = found.victim;
    updated = found;
    for (int w = 0; w < CACHE_WAYS; w++) begin
      if (found.valid[w] && found.tags[w] == tag_q) {hit_o, way} = {valid_q, WAY_BITS'(w)};
      if (found.victim == WAY_BITS'(w)) {updated.valid[w], updated.tags[w]} = {1'b1, tag_q};
    end
    updated.victim = CACHE_WAYS > 1 ? found.victim + 1'b1 : '0;
    if (invalidating_o) {updated.victim, updated.valid} = '0;
  end

  assign looked_up_o = valid_q && allocate_q;
  assign miss_o      = looked_up_o && !hit_o;
  assign row_o       = row_t'(SHARED_ROWS) + row_t'({way, index_q});
endmodule
