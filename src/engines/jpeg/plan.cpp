// Lays out the decoder's memory for a list of files, and launches its kernels.
#include "engines/jpeg/gpu/decoder.hpp"
#include "engines/jpeg/gpu/prefix_sums.hpp"
#include "engines/jpeg/job.hpp"
#include "runtime/parameter_buffer.hpp"
#include "runtime/placer.hpp"
#include "runtime/ragged_blocks.hpp"

namespace subtexel::detail::jpeg {
namespace {

constexpr std::byte kEndMarker[] = {std::byte{0xFF}, std::byte{0xD9}};

// The side of the samples that one block's inverse DCT yields. When a 4:2:0 file is decoded at a
// reduced size, its chroma blocks get twice the luma's side, and so need no upsampling.
int block_side_of(const DecodeJob& job, int index) {
  const Component& luma = job.header->components[0];
  const Component& own = job.header->components[index];
  const bool doubles = job.reduction > 1 && own.across < luma.across && own.down < luma.down;
  return kBlockSide / job.reduction * (doubles ? 2 : 1);
}

/// Places the decoder's arrays in a workspace, and builds the kernels' parameters. It is run twice:
/// with null `memory` to measure the workspace, and then with the real address.
class Layout {
 public:
  Layout(std::span<const DecodeJob> jobs, std::byte* memory) : placer_(memory) {
    scans.reserve(jobs.size());
    pictures.reserve(jobs.size());
    ranges.reserve(kMostComponents * jobs.size());
    for (const DecodeJob& job : jobs) place_file(*job.header);
    uploaded_bytes = static_cast<std::size_t>(placer_.bytes());
    statuses = placer_.array<Status>(std::ssize(jobs));
    for (std::size_t index = 0; index < jobs.size(); ++index) {
      place_stream(*jobs[index].header, index);
      place_planes(jobs[index], index);
    }
  }

  [[nodiscard]] std::int64_t bytes() const { return placer_.bytes(); }

  std::vector<Pinned::Piece> uploads;
  std::size_t uploaded_bytes;
  Status* statuses;
  std::vector<Scan> scans;
  std::vector<Series> dc_series;
  std::vector<BlockRange> ranges;
  std::vector<Picture> pictures;
  RaggedBlocks pieces;
  RaggedBlocks groups;
  RaggedBlocks range_parts;
  int most_pairs = 0;

 private:
  template <class T>
  const T* place_upload(std::span<const T> values) {
    uploads.push_back({std::as_bytes(values), offset()});
    return placer_.array<T>(std::ssize(values));
  }

  void place_file(const Header& header) {
    Scan& scan = scans.emplace_back();
    scan.codes = place_upload(std::span(header.tables.pairs, std::size_t(header.pairs)));
    quantisers_.push_back(place_upload(std::span(header.tables.quantisers, kMostComponents)));
    uploads.push_back({header.data, offset()});
    uploads.push_back({kEndMarker, offset() + header.data.size()});
    scan.stuffed_bytes = static_cast<int>(header.data.size() + sizeof kEndMarker);
    // A thread reads a whole chunk, and the byte after it.
    scan.stuffed = placer_.array<std::uint8_t>(scan.stuffed_bytes + gpu::kChunkBytes);
  }

  void place_stream(const Header& header, std::size_t index) {
    Scan& scan = scans[index];
    const int mcus = header.mcus();
    const int segment_mcus = header.restart_interval > 0 ? header.restart_interval : mcus;
    scan.places = header.blocks_in_mcu();
    scan.segments = divide_up(mcus, segment_mcus);
    scan.segment_blocks = segment_mcus * scan.places;
    scan.blocks = mcus * scan.places;
    scan.pairs = header.pairs;
    scan.flat_mcu_bits = header.flat_mcu_bits;
    most_pairs = std::max(most_pairs, header.pairs);

    const int own_pieces = divide_up(scan.stuffed_bytes, kPieceBytes);
    const int own_groups = divide_up(scan.stuffed_bytes, kGroupBytes);
    pieces.append(own_pieces);
    groups.append(own_groups);
    scan.status = statuses + index;
    scan.piece_counts = placer_.array<std::uint32_t>(own_pieces);
    scan.stream = placer_.array<std::uint8_t>(scan.stuffed_bytes + kSpareBytes);
    scan.segment_ends = placer_.array<int>(scan.segments);
    scan.lookups = placer_.array<Lookup>(2 * header.pairs);
    scan.exits = placer_.array<std::uint32_t>(own_groups * kGroupStretches);
    scan.groups = placer_.array<GroupState>(own_groups);
    const int entries = scan.blocks + kMostComponents * kSeriesAlignment;
    scan.positions = placer_.array<int>(entries);
    scan.dc_sums = placer_.array<std::uint32_t>(entries);
  }

  void place_planes(const DecodeJob& job, std::size_t index) {
    const Header& header = *job.header;
    Scan& scan = scans[index];
    Picture& picture = pictures.emplace_back();
    picture.is_grey = header.shape.channels == 1;
    picture.region = job.region;
    picture.region.left = round_down(job.region.left, kBlockSide);
    int place = 0;
    int first_entry = 0;
    for (int c = 0; c < header.shape.channels; ++c) {
      const Component& component = header.components[c];
      const int blocks = component.blocks();
      for (int block = 0; block < blocks; ++block, ++place) {
        scan.entries[place] = {first_entry + block, blocks};
        scan.pair_at_place |= static_cast<std::uint32_t>(component.pair) << 2 * place;
      }
      BlockRange& range = ranges.emplace_back(
          BlockRange{.scan = static_cast<int>(index),
                     .index = c,
                     .component = component,
                     .quantisers = quantisers_[index][c],
                     .first_entry = first_entry,
                     .mcu_columns = header.mcu_columns(),
                     .segment_entries = gpu::Divisor(scan.segment_blocks / scan.places * blocks),
                     .side = block_side_of(job, c)});
      place_plane(job, range, picture);
      range_parts.append(divide_up(range.count, kBlockThreads));
      dc_series.push_back({scan.dc_sums + first_entry, header.mcus() * blocks});
      first_entry += round_up(header.mcus() * blocks, kSeriesAlignment);
    }
  }

  void place_plane(const DecodeJob& job, BlockRange& range, Picture& picture) {
    const Header& header = *job.header;
    const int side = range.side;
    // `across` and `down` are the output pixels under one sample of this component: 1 or 2.
    const int luma_side = block_side_of(job, 0);
    const int across = header.components[0].across * luma_side / (range.component.across * side);
    const int down = header.components[0].down * luma_side / (range.component.down * side);
    Samples& plane = range.plane;
    plane.width = divide_up(header.shape.width, job.reduction * across);
    plane.height = divide_up(header.shape.height, job.reduction * down);
    plane.pitch = round_up(plane.width, gpu::kChunkBytes);
    plane.samples =
        placer_.array<std::uint8_t>(std::int64_t{plane.pitch} * round_up(plane.height, side));
    picture.planes[range.index] = plane;
    picture.halved_across = across == 2;
    picture.halved_down = down == 2;
    picture.interpolates = luma_side > 1 && (across == 1 || plane.width > 2);

    // Upsampling reads one more sample on each side.
    const auto blocks_under = [side](int begin, int end, int ratio, int samples) {
      const int first = std::max(begin / ratio - (ratio - 1), 0) / side;
      return Interval{
          first, divide_up(std::min(divide_up(end, ratio) + ratio - 1, samples), side) - first};
    };
    const Rect& region = picture.region;
    const Interval columns = blocks_under(region.left, region.right, across, plane.width);
    const Interval rows = blocks_under(region.top, region.bottom, down, plane.height);
    range.left = columns.first;
    range.top = rows.first;
    range.columns = gpu::Divisor(columns.count);
    range.count = columns.count * rows.count;
  }

  [[nodiscard]] std::size_t offset() const { return static_cast<std::size_t>(placer_.bytes()); }

  Placer placer_;
  std::vector<const std::uint8_t (*)[kCoefficients]> quantisers_;  // of each file
};

}  // namespace

Decoding::Decoding(ContextState& state, std::span<const DecodeJob> jobs) : state_(state) {
  workspace_.emplace(state, Layout(jobs, nullptr).bytes(), "read", "read it on the CPU");
  Layout layout(jobs, workspace_->data());
  results_offset_ = layout.uploaded_bytes;
  pinned_.emplace(state, results_offset_ + jobs.size() * sizeof(Status));
  pinned_->upload(layout.uploads, workspace_->data());

  ParameterBuffer buffer(state);
  const Slot scans = buffer.add(layout.scans);
  const Slot ranges = buffer.add(layout.ranges);
  for (RaggedBlocks* blocks : {&layout.pieces, &layout.groups, &layout.range_parts})
    blocks->add_to(buffer);
  const gpu::ImageList<Series> dc_series = buffer.upload_with_list<Series>(layout.dc_series);

  gpu::Queue& queue = state.queue();
  const ScanList list{buffer[scans], static_cast<int>(jobs.size()), layout.most_pairs};
  unstuff(queue, list, layout.pieces.grid(buffer));
  build_lookups(queue, list);
  synchronise(queue, list, layout.groups.grid(buffer));
  index_blocks(queue, list, layout.groups.grid(buffer));
  sum_prefixes(queue, dc_series, static_cast<int>(layout.dc_series.size()));
  decode_blocks(queue, list, buffer[ranges], layout.range_parts.grid(buffer));

  // If the GPU fails, the download never replaces these empty statuses, so no file succeeds.
  std::fill_n(results(), jobs.size(), Status{});
  pinned_->download(layout.statuses, jobs.size() * sizeof(Status), results_offset_);
  pictures_ = std::move(layout.pictures);
}

Decoding::~Decoding() = default;

void Decoding::write(std::span<const DecodeTarget> targets) {
  RaggedBlocks tiles;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    Picture& picture = pictures_[index];
    const auto& [pixels, blue_first] = targets[index];
    const int columns = divide_up(picture.region.right - picture.region.left, kTileWidth);
    tiles.append(columns * divide_up(picture.region.bottom - picture.region.top, kTileHeight));
    picture.tile_columns = gpu::Divisor(columns);
    picture.pixels = pixels.data;
    picture.pitch = pixels.row_stride;
    picture.channels = pixels.channels;
    picture.blue_first = blue_first;
  }
  ParameterBuffer buffer(state_);
  const Slot pictures = buffer.add(pictures_);
  tiles.add_to(buffer);
  buffer.upload();
  write_pixels(state_.queue(), buffer[pictures], tiles.grid(buffer));
  workspace_.reset();
}

bool Decoding::succeeded(std::size_t job) {
  pinned_->wait();
  return results()[job].is_indexed() && results()[job].overflows == 0;
}

Status* Decoding::results() const {
  return reinterpret_cast<Status*>(pinned_->data() + results_offset_);
}

}  // namespace subtexel::detail::jpeg
