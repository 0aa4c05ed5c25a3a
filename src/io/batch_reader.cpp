// The thread pool loads files and parses their headers. A group's baseline JPEGs then go to the
// GPU, while the pool decodes its other files. The host starts the next group before it waits for
// the GPU's verdict on this one. Files that the GPU refused are decoded again by libjpeg, so their
// pixels and error messages are the same as with a CPU context.
#include "io/batch_reader.hpp"

#include <atomic>
#include <deque>
#include <limits>

#include "call/checks.hpp"
#include "io/channels.hpp"
#include "io/codecs/jpeg.hpp"
#include "io/gpu_images.hpp"
#include "io/metadata/exif.hpp"
#include "io/orientation.hpp"
#include "io/read.hpp"

namespace subtexel {
namespace io {
namespace {

using detail::ContextState;
namespace jpeg = detail::jpeg;

// A group of files ends once it has reached one of these limits.
constexpr std::size_t kMostFiles = 512;
constexpr std::int64_t kMostFileBytes = 32 << 20;
constexpr std::int64_t kMostGpuPixels = 96 << 20;
constexpr std::int64_t kMostPixelsForThread = 8 << 20;
// About the most that a pixel takes: its coefficients, its planes, its RGB, and a converted copy.
constexpr std::int64_t kWorkingBytesForPixel = 32;

std::atomic<std::int64_t> decoded_on_gpu;
std::atomic<std::int64_t> decoded_for_gpu;

struct OpenFile {
  Bytes loaded;
  ByteSpan bytes;
  std::optional<Failure> failure;
  Warnings warnings;
  std::optional<Outline> outline;
  Rect wanted;
  std::optional<jpeg::Header> baseline;  // This is set only if the GPU is to decode the file.
};

using OpenFiles = std::vector<std::unique_ptr<OpenFile>>;

struct Request {
  Context& context;
  std::span<const FileSource> sources;
  const ReadOptions& options;
  const Receiver& receiver;
  ContextState& state = ContextState::of(context);
};

/// Opens files a little ahead of the groups that take them.
class Opener {
 public:
  explicit Opener(const Request& request) : request_(request) {}

  /// Returns the next group of open files, which is empty once all have been taken.
  OpenFiles next_group() {
    open_ahead();
    OpenFiles group;
    std::int64_t bytes = 0;
    std::int64_t gpu_pixels = 0;
    std::int64_t host_pixels = 0;
    int host_files = 0;
    const int threads = request_.state.threads();
    while (!ahead_.empty() && ahead_.front() && bytes < kMostFileBytes &&
           gpu_pixels < kMostGpuPixels &&
           (host_files < threads || host_pixels < threads * kMostPixelsForThread)) {
      const std::optional<Outline>& next = ahead_.front()->outline;
      if (!group.empty() && next && gpu_pixels + host_pixels + next->pixels() > pixels_in_budget_)
        break;
      const OpenFile& file = *group.emplace_back(std::move(ahead_.front()));
      ahead_.pop_front();
      loaded_bytes_ -= std::ssize(file.loaded);
      if (file.failure) continue;
      (file.baseline ? gpu_pixels : host_pixels) += file.outline->pixels();
      if (file.baseline) bytes += std::ssize(file.bytes);
      if (!file.baseline) ++host_files;
    }
    first_ahead_ += group.size();
    return group;
  }

 private:
  // Opens files until about kMostFileBytes are loaded, but at least one for each thread. The pool
  // starts its tasks in order, so the files that get opened are nearly all at the front of
  // `ahead_`.
  void open_ahead() {
    ahead_.resize(std::min(request_.sources.size() - first_ahead_, kMostFiles));
    std::vector<std::size_t> closed;
    for (std::size_t place = 0; place < ahead_.size(); ++place) {
      if (!ahead_[place]) closed.push_back(place);
    }
    const auto threads = static_cast<std::size_t>(request_.state.threads());
    request_.state.pool().for_each(closed.size(), [&](std::size_t task) {
      const std::size_t place = closed[task];
      if (place >= threads && loaded_bytes_ >= kMostFileBytes) return;
      detail::allow_interrupt();
      OpenFile& file = *(ahead_[place] = std::make_unique<OpenFile>());
      file.failure = failure_of([&] { open(first_ahead_ + place, file); });
      loaded_bytes_ += std::ssize(file.loaded);
    });
  }

  void open(std::size_t index, OpenFile& file) const {
    const ReadOptions& options = request_.options;
    const FileSource& source = request_.sources[index];
    const auto* path = std::get_if<std::filesystem::path>(&source);
    if (path != nullptr) file.loaded = load_image_file(*path);
    file.bytes = path != nullptr ? file.loaded : std::get<ByteSpan>(source);
    if (request_.state.on_gpu() && options.page == 0) file.baseline = baseline_header(file.bytes);
    const ExifFacts exif = file.baseline ? facts_in(file.baseline->exif) : ExifFacts();
    if (file.baseline && (file.baseline->has_profile || exif.is_adobe_rgb) &&
        options.color == Color::srgb) {
      file.baseline.reset();
    }
    if (file.baseline) {
      FileHeader header(file.baseline->shape);
      header.orientation = exif.orientation;
      header.most_reduction = jpeg::kBlockSide;
      file.outline.emplace(header, options);
    } else {
      file.outline = outline_of(file.bytes, options);
    }
    const Shape shape = file.outline->shape;
    const auto& wanted = request_.receiver.wanted;
    file.wanted = wanted ? wanted(index, shape) : Rect{0, 0, shape.width, shape.height};
  }

  const Request& request_;
  // A group's share is half of the budget, since it is queued before the one before it has ended.
  std::int64_t pixels_in_budget_ =
      request_.state.working_memory().share(std::numeric_limits<std::int64_t>::max()) /
      kWorkingBytesForPixel;
  std::deque<std::unique_ptr<OpenFile>> ahead_;  // null where a file is not open yet
  std::size_t first_ahead_ = 0;
  std::atomic<std::int64_t> loaded_bytes_ = 0;
};

class Group {
 public:
  /// Decodes the files or queues their decoding. Those that the GPU refuses are left to finish().
  Group(const Request& request, std::size_t first, OpenFiles files)
      : request_(request), files_(std::move(files)), arrivals_(files_.size()) {
    std::vector<std::size_t> on_host;
    for (std::size_t place = 0; place < files_.size(); ++place) {
      const OpenFile& file = *files_[place];
      Arrival& arrival = arrivals_[place];
      arrival.index = first + place;
      arrival.failure = file.failure;
      if (file.failure) continue;
      arrival.type = file.outline->type;
      arrival.shape = file.outline->shape;
      (file.baseline ? on_gpu_ : on_host).push_back(place);
    }
    if (!on_gpu_.empty()) start_decoding();
    decode_on_host(on_host);
    if (request.state.on_gpu()) memory_ = request.receiver.allocate(arrivals_);
    if (!on_gpu_.empty()) write_decoded();
    hand_over(on_host);
  }

  void anticipate() {
    if (on_gpu_.empty() || !request_.receiver.anticipate) return;
    request_.receiver.anticipate(arrivals_);
    for (Arrival& arrival : arrivals_) arrival.was_anticipated = true;
  }

  void finish() {
    std::vector<std::size_t> refused;
    for (std::size_t job = 0; job < on_gpu_.size(); ++job) {
      if (!decoding_->succeeded(job)) refused.push_back(on_gpu_[job]);
    }
    decoded_on_gpu += std::ssize(on_gpu_) - std::ssize(refused);
    for (const std::size_t place : refused) arrivals_[place].was_anticipated = false;
    decode_on_host(refused);
    hand_over(refused);
    for (std::size_t place = 0; place < files_.size(); ++place) {
      const Warnings& warnings = files_[place]->warnings;
      if (!warnings.empty())
        warnings.pass_on(name_of_source(request_.sources, arrivals_[place].index));
    }
    request_.receiver.deliver(arrivals_);
  }

 private:
  void start_decoding() {
    std::vector<jpeg::DecodeJob> jobs;
    for (const std::size_t place : on_gpu_) {
      const OpenFile& file = *files_[place];
      const Outline& outline = *file.outline;
      jobs.push_back({&*file.baseline, outline.reduction,
                      as_stored(file.wanted, outline.shape, outline.orientation)});
    }
    decoding_.emplace(request_.state, jobs);
  }

  // The GPU's decoder can write any of the target formats, but only as uint8 and in the stored
  // orientation. Other results go through a temporary image, which is then turned and converted.
  void write_decoded() {
    const auto is_direct = [&](std::size_t place) {
      return files_[place]->outline->orientation == 1 && arrivals_[place].type == Type::uint8;
    };
    std::vector<std::size_t> indirect;
    GpuImages::Kinds kinds;
    for (const std::size_t place : on_gpu_) {
      if (is_direct(place)) continue;
      const Outline& outline = *files_[place]->outline;
      indirect.push_back(place);
      kinds.emplace_back(Type::uint8, upright(outline.shape, outline.orientation));
    }
    const GpuImages stored(request_.state, kinds, "read");
    const std::optional<Format> format = request_.options.target;
    std::vector<jpeg::DecodeTarget> targets;
    targets.reserve(on_gpu_.size());
    std::size_t used = 0;
    for (const std::size_t place : on_gpu_) {
      targets.push_back(
          {detail::batch_of(is_direct(place) ? *arrivals_[place].view : stored[used++]),
           format == Format::bgr || format == Format::bgra});
    }
    decoding_->write(targets);
    for (std::size_t index = 0; index < indirect.size(); ++index) {
      const OpenFile& file = *files_[indirect[index]];
      convert_channels(request_.context,
                       upright(stored[index], file.outline->orientation).cropped(file.wanted),
                       arrivals_[indirect[index]].view->cropped(file.wanted));
    }
  }

  void decode_on_host(const std::vector<std::size_t>& places) {
    request_.state.pool().for_each(places.size(), [&](std::size_t task) {
      const std::size_t place = places[task];
      OpenFile& file = *files_[place];
      Arrival& arrival = arrivals_[place];
      arrival.failure = failure_of([&] {
        arrival.on_host = file.warnings.collect(
            [&] { return read_part(file.bytes, request_.options, file.wanted); });
      });
    });
  }

  // Sets or fills the views of files that the host has decoded. copy() has finished reading the
  // host's pixels when it returns, so they can be freed at once.
  void hand_over(const std::vector<std::size_t>& places) {
    for (const std::size_t place : places) {
      Arrival& arrival = arrivals_[place];
      if (arrival.failure) {
        arrival.view.reset();
      } else if (request_.state.on_gpu()) {
        const Rect wanted = files_[place]->wanted;
        copy(request_.context, arrival.on_host->view().cropped(wanted),
             arrival.view->cropped(wanted));
        arrival.on_host.reset();
        ++decoded_for_gpu;
      } else {
        arrival.view = arrival.on_host->view();
      }
    }
  }

  const Request& request_;
  OpenFiles files_;
  std::vector<Arrival> arrivals_;
  // The indices in `files_` of the files that the GPU decodes.
  std::vector<std::size_t> on_gpu_;
  std::optional<jpeg::Decoding> decoding_;
  std::shared_ptr<void> memory_;
};

}  // namespace

std::shared_ptr<void> allocate_in_workspace(Context& context, Arrivals arrivals) {
  GpuImages::Kinds kinds;
  for (const Arrival& arrival : arrivals) {
    if (!arrival.failure) kinds.emplace_back(arrival.type, arrival.shape);
  }
  const auto images = std::make_shared<GpuImages>(ContextState::of(context), kinds, "read");
  std::size_t used = 0;
  for (Arrival& arrival : arrivals) {
    if (!arrival.failure) arrival.view = (*images)[used++];
  }
  return images;
}

void read_files(Context& context, std::span<const FileSource> sources, const ReadOptions& options,
                const Receiver& receiver) {
  check_options(options);
  const Request request{context, sources, options, receiver};
  if (request.state.on_gpu()) detail::check_may_upload(request.state, "files");
  Opener opener(request);
  std::unique_ptr<Group> earlier;
  for (std::size_t first = 0; first < sources.size();) {
    OpenFiles files = opener.next_group();
    const std::size_t count = files.size();
    auto group = std::make_unique<Group>(request, first, std::move(files));
    first += count;
    if (earlier) earlier->finish();
    earlier = std::move(group);
    if (!request.state.on_gpu()) std::exchange(earlier, nullptr)->finish();
  }
  if (!earlier) return;
  earlier->anticipate();
  earlier->finish();
}

}  // namespace io

DecodeCounts decode_counts() { return {io::decoded_on_gpu, io::decoded_for_gpu}; }

}  // namespace subtexel
