// sample, gather and fetch, a lane a cycle, bit for bit as isa/texture.h. docs/textures.md gives
// the rules and the costs.
//
//   operand_buffer - record_cache (2) - pass_planner - footprint_splitter - texel_tags
//                                                                            |       |
//   result_buffer -+- normal_filter -+--------------------------- texel_cache - texel_fetcher
//                  +- serial_filter -+
//
// Everything stays in order. A stage that takes several cycles stalls those before it, and nothing
// after the queue in texel_cache ever stalls.
module texture_unit
  import heddle_config_pkg::*;
  import heddle_isa_pkg::*;
  import heddle_layout_pkg::*;
  import heddle_pkg::*;
  import texture_pkg::*;
(
  input  logic             clk_i, rst_i,
  input  logic             dispatch_i, memory_changed_i,

  input  operand_part_t    part_i,
  input  word_t            words_i[LANES],
  input  lane_set_t        active_i,
  input  texture_request_t request_i,
  input  descriptor_name_t image_i,
  output logic             room_o,

  output logic             fetch_o,
  output descriptor_name_t fetch_name_o,
  input  logic             fetched_i, fetched_null_i,
  output bus_read_t        read_o,
  input  logic             read_grant_i, answer_i,
  input  bus_data_t        answer_data_i,

  output result_offer_t    offer_o,
  input  logic             claim_i, take_i,
  output word_t            words_o[PART_LANES],
  output lane_set_t        lanes_o,
  output logic             missed_o, looked_up_o
);
  logic clk, occupied;
  logic tags_stall, tags_will_stall, splitter_stall, splitter_will_stall, planner_stall;
  logic image_missed, sampler_missed, waits_q;

  // The longest that the unit works on its own is the sweep of a descriptor cache.
  idle_clock #(.SETTLING_CYCLES(300)) idle_clock (
    .clk_i, .busy_i(rst_i || dispatch_i || part_i.valid || occupied), .clk_o(clk));

  // Operands and descriptors

  buffer_t                 free;
  logic                    advance, wants_image, wants_sampler, starts;
  logic                    image_absent, sampler_absent, fetch_image, fetch_sampler;
  logic                    image_busy, sampler_busy;
  logic [3:1]              lane_valid;
  descriptor_name_t        image_name, found_image, found_sampler;
  descriptor_index_t       sampler_index;
  lane_job_t               job;
  lod_t                    lod;
  image_t                  image, arriving_image;
  logic [SAMPLER_BITS-1:0] sampler;

  operand_buffer operand_buffer (
    .clk_i(clk), .rst_i, .part_i, .words_i, .active_i, .request_i, .image_i, .free_i(free),
    .stall_i(planner_stall || image_missed || sampler_missed || waits_q), .advance_o(advance),
    .valid_o(lane_valid), .image_o(image_name), .sampler_o(sampler_index),
    .wants_image_o(wants_image), .wants_sampler_o(wants_sampler), .job_o(job), .lod_o(lod));

  always_comb begin
    arriving_image = 'x;
    if (fetched_i)
      arriving_image = '{
        placement: '{
          image_descriptor_address_lines(answer_data_i),
          image_descriptor_layer_lines(answer_data_i), image_descriptor_row_lines(answer_data_i),
          fetched_null_i ? '0 : image_descriptor_format(answer_data_i)},
        extent: '{
          image_descriptor_width(answer_data_i), image_descriptor_height(answer_data_i),
          image_descriptor_layers(answer_data_i)},
        levels: image_descriptor_levels(answer_data_i),
        swizzle: image_descriptor_swizzle(answer_data_i)};
  end

  record_cache #(.WIDTH($bits(image_t))) images (
    .clk_i(clk), .rst_i, .invalidate_i(dispatch_i), .advance_i(advance), .valid_i(lane_valid[2:1]),
    .name_i(image_name), .wanted_i(wants_image), .record_o(image), .absent_o(image_absent),
    .missed_o(image_missed), .busy_o(image_busy), .fetch_o(fetch_image), .name_o(found_image),
    .fetched_i(fetched_i && fetch_image), .fetched_record_i(arriving_image));

  // A sampler is cached under its image's slot. Its lowest bit says that it is not null.
  record_cache #(.WIDTH(SAMPLER_BITS)) samplers (
    .clk_i(clk), .rst_i, .invalidate_i(dispatch_i), .advance_i(advance), .valid_i(lane_valid[2:1]),
    .name_i({image_name.slot, sampler_index}), .wanted_i(wants_sampler), .record_o(sampler),
    .absent_o(sampler_absent), .missed_o(sampler_missed), .busy_o(sampler_busy),
    .fetch_o(fetch_sampler), .name_o(found_sampler), .fetched_i(fetched_i && !fetch_image),
    .fetched_record_i({answer_data_i[SAMPLER_BITS-1:1], answer_data_i[0] && !fetched_null_i}));

  assign starts       = advance && lane_valid[3];
  assign fetch_o      = fetch_image || fetch_sampler;
  assign fetch_name_o = '{
    slot: fetch_image ? found_image.slot : found_sampler.slot + 1'b1,
    index: fetch_image ? found_image.index : found_sampler.index};

  // From lanes to cache lines

  logic            pass_valid, footprint_valid, queued_valid, lines_full, queue_full;
  logic            changed_q, filled_q;
  texture_pass_t   pass;
  axis_job_t [2:0] axes;
  lane_ticket_t    placement_ticket, outcome_ticket;
  placement_t      placement, placement_q;
  texel_set_t      salt, salt_q;
  outcome_t        outcome;
  footprint_t      footprint;
  texel_line_t     line;
  queued_pass_t    queued;

  pass_planner pass_planner (
    .clk_i(clk), .rst_i, .valid_i(starts), .job_i(job), .lod_i(lod), .image_i(image),
    .name_i(found_image), .sampler_i(sampler), .stall_o(planner_stall),
    .absent_i(image_absent || (sampler_absent && !job.control.fetches)), .stall_i(splitter_stall),
    .will_stall_i(splitter_will_stall), .valid_o(pass_valid), .pass_o(pass), .axes_o(axes),
    .placement_ticket_i(placement_ticket), .outcome_ticket_i(outcome_ticket),
    .placement_o(placement), .salt_o(salt), .outcome_o(outcome));

  footprint_splitter footprint_splitter (
    .clk_i(clk), .rst_i, .valid_i(pass_valid), .pass_i(pass), .axes_i(axes),
    .stall_o(splitter_stall), .will_stall_o(splitter_will_stall), .stall_i(tags_stall),
    .will_stall_i(tags_will_stall), .next_ticket_o(placement_ticket), .valid_o(footprint_valid),
    .footprint_o(footprint));

  texel_tags texel_tags (
    .clk_i(clk), .rst_i, .invalidate_i(dispatch_i && changed_q && filled_q),
    .valid_i(footprint_valid), .footprint_i(footprint), .placement_i(placement_q), .salt_i(salt_q),
    .stall_o(tags_stall), .will_stall_o(tags_will_stall), .ticket_o(outcome_ticket),
    .outcome_i(outcome), .lines_full_i(lines_full), .queue_full_i(queue_full), .miss_o(missed_o),
    .line_o(line), .valid_o(queued_valid), .pass_o(queued));

  assign looked_up_o = queued_valid;

  always_ff @(posedge clk) if (!tags_stall) {placement_q, salt_q} <= {placement, salt};

  // The cache is emptied at a dispatch, if it holds anything and memory may have changed.
  always_ff @(posedge clk_i) begin
    changed_q <= !rst_i && (memory_changed_i || (changed_q && !dispatch_i));
    filled_q  <= !rst_i && (missed_o || (filled_q && !(dispatch_i && changed_q)));
  end

  // From texels to results

  logic           entry_ready, entry_wanted, texels_valid, serial, sums_valid, unused_valid;
  channel_t [1:0] entry;
  filter_job_t    filter_job, summed_job;
  channel_t [3:0] texels[4], sums;
  weight_t [3:0]  weights;
  taps_t          taps, borders;
  reference_t     oldest_reference;
  logic [4:0]     references;
  result_write_t  serial_write;
  logic [1:0]     serial_lane;
  word_t          serial_word;

  texel_fetcher texel_fetcher (
    .clk_i(clk), .rst_i, .miss_i(missed_o), .line_i(line), .full_o(lines_full), .read_o,
    .read_grant_i, .answer_i, .answer_data_i, .ready_o(entry_ready), .wanted_i(entry_wanted),
    .entry_o(entry));

  texel_cache texel_cache (
    .clk_i(clk), .rst_i, .valid_i(queued_valid), .pass_i(queued), .full_o(queue_full),
    .entry_ready_i(entry_ready), .entry_wanted_o(entry_wanted), .entry_i(entry),
    .valid_o(texels_valid), .job_o(filter_job), .texels_o(texels), .weights_o(weights),
    .taps_o(taps), .borders_o(borders));

  // Depth references go round all those stages.
  fifo #(.WIDTH($bits(reference_t)), .DEPTH(16)) reference_queue (
    .clk_i(clk), .rst_i, .push_i(starts && job.control.roles[ROLE_REFERENCE]),
    .data_i({sampler_descriptor_compare(128'(sampler)), job.depth}),
    .pop_i(texels_valid && filter_job.outcome.compares && filter_job.duty.ends_lane),
    .valid_o(unused_valid), .data_o(oldest_reference), .count_o(references));

  always_ff @(posedge clk) waits_q <= image_busy || sampler_busy || references >= 5'd15;

  assign serial = blends_serially(filter_job.outcome.kind, filter_job.outcome.compares);

  normal_filter normal_filter (
    .clk_i(clk), .rst_i, .valid_i(texels_valid && !serial), .job_i(filter_job), .texels_i(texels),
    .weights_i(weights), .valid_o(sums_valid), .job_o(summed_job), .sums_o(sums));

  serial_filter serial_filter (
    .clk_i(clk), .rst_i, .valid_i(texels_valid && serial), .job_i(filter_job), .texels_i(texels),
    .weights_i(weights), .taps_i(taps), .borders_i(borders), .reference_i(oldest_reference),
    .write_o(serial_write), .lane_o(serial_lane), .word_o(serial_word));

  result_buffer result_buffer (
    .clk_i(clk), .rst_i, .operands_i(part_i), .channels_i(request_i.control.channels),
    .free_o(free), .room_o, .sums_valid_i(sums_valid), .job_i(summed_job), .sums_i(sums),
    .serial_i(serial_write), .serial_lane_i(serial_lane), .serial_word_i(serial_word), .offer_o,
    .claim_i, .take_i, .words_o, .lanes_o, .occupied_o(occupied));
endmodule
