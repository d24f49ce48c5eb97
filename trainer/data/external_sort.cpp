#include "trainer/data/external_sort.h"

#include <algorithm>
#include <fstream>
#include <numeric>
#include <random>

#include "base/bytes.h"
#include "base/error.h"

namespace yagura::trainer {
namespace {

// A bucket is sorted in memory: with this many, a terabyte of data needs a gigabyte.
constexpr int kBucketBits = 10;

struct Entry {
  std::uint64_t key;
  std::string_view item;
};

// Dealt out by the key's next bits, into piles of about one entry, which leaves little to compare.
std::vector<Entry> sorted(const std::vector<Entry>& entries) {
  const int bits = std::bit_width(entries.size() | 1);
  const auto pile_of = [&](const Entry& entry) { return entry.key << kBucketBits >> (64 - bits); };
  std::vector<std::size_t> starts((std::size_t{1} << bits) + 1);
  for (const Entry& entry : entries) ++starts[pile_of(entry)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Entry> out(entries.size());
  for (const Entry& entry : entries) out[--starts[pile_of(entry)]] = entry;
  for (std::size_t i = 1; i < starts.size(); ++i) {
    if (starts[i] - starts[i - 1] < 2) continue;
    std::ranges::sort(std::span(out).subspan(starts[i - 1], starts[i] - starts[i - 1]), {},
                      [](const Entry& entry) { return std::pair(entry.key, entry.item.data()); });
  }
  return out;
}

}  // namespace

ExternalSort::ExternalSort(const base::Path& output, std::size_t memory)
    : folder_(output.string() + fmt::format(".{:08x}.tmp", std::random_device()())),
      memory_(memory),
      buckets_(1 << kBucketBits) {}

ExternalSort::~ExternalSort() {
  std::error_code ignored;
  if (spilled_) std::filesystem::remove_all(folder_, ignored);
}

void ExternalSort::add(std::uint64_t key, std::string_view item) {
  std::string& bucket = buckets_[key >> (64 - kBucketBits)];
  const std::size_t before = bucket.size();
  base::append_bytes(bucket, key);
  base::append_bytes(bucket, static_cast<std::uint32_t>(item.size()));
  bucket += item;
  held_bytes_ += bucket.size() - before;
  ++size_;
  if (held_bytes_ > memory_) spill();
}

void ExternalSort::spill() {
  std::filesystem::create_directories(folder_);
  spilled_ = true;
  for (std::size_t i = 0; i < buckets_.size(); ++i) {
    std::ofstream file(path_of(i), std::ios::binary | std::ios::app);
    file << buckets_[i] << std::flush;
    if (!file) base::fail_on(path_of(i), "write");
    buckets_[i].clear();
  }
  held_bytes_ = 0;
}

void ExternalSort::drain(const std::function<void(std::uint64_t, std::string_view)>& visit) {
  std::vector<Entry> entries;
  for (std::size_t i = 0; i < buckets_.size(); ++i) {
    const std::string bytes = spilled_ ? base::read_file(path_of(i)) + buckets_[i] : std::move(buckets_[i]);
    if (spilled_) std::filesystem::remove(path_of(i));
    entries.clear();
    for (std::string_view rest = bytes; !rest.empty(); rest.remove_prefix(entries.back().item.size())) {
      const auto key = base::take_bytes<std::uint64_t>(rest);
      const auto size = base::take_bytes<std::uint32_t>(rest);
      entries.push_back({key, rest.substr(0, size)});
    }
    for (const Entry& entry : sorted(entries)) visit(entry.key, entry.item);
  }
}

}  // namespace yagura::trainer
