// Expands each Huffman code of each file into a Lookup, with a thread block for each.
#include "engines/jpeg/gpu/symbols.hpp"
#include "gpu/launch.hpp"
#include "gpu/rows.hpp"

namespace subtexel::detail::jpeg {
namespace {

using namespace gpu;

struct BuildLookup {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 4;
  static constexpr int kCodesInScan = 2 * kMostComponents;
  using Params = ScanList;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Scan& scan = params.scans[block_index() / kCodesInScan];
    const auto index = static_cast<int>(block_index() % kCodesInScan);
    if (index >= 2 * scan.pairs) return;
    const bool is_dc = index % 2 == 0;
    const CodePair& pair = scan.codes[index / 2];
    copy_to_shared(0, is_dc ? &pair.dc : &pair.ac, sizeof(HuffmanCode));
    sync_block();
    Lookup& lookup = scan.lookups[index];
    if (thread_index() == 0) store(&lookup.code, load_shared<HuffmanCode>(0));
    for (int prefix = thread_index(); prefix < 1 << kLookupBits; prefix += kMaxThreads) {
      Symbol symbol = search_code(0, static_cast<unsigned>(prefix) << (32 - kLookupBits), 1, is_dc);
      const int code_bits = symbol.bits() - symbol.value_bits();
      if (code_bits > kLookupBits) symbol = Symbol::unfinished(code_bits);
      store(lookup.symbols + prefix, static_cast<std::uint16_t>(symbol.packed()));
    }
  }
};

}  // namespace

void build_lookups(Queue& queue, const ScanList& list) {
  launch<BuildLookup>(
      queue,
      {list.count * BuildLookup::kCodesInScan, BuildLookup::kMaxThreads, sizeof(HuffmanCode)},
      list);
}

}  // namespace subtexel::detail::jpeg
