#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/pages.h"
#include "shogi/types.h"

namespace yagura::search {

// What is known of a position, given the plies that are left for the mate.
struct Standing {
  static constexpr std::uint32_t kInfinite = 0xFFFFFFFF;
  static constexpr std::int16_t kForever = 0x7FFF;

  std::uint32_t proof = 1;  // Estimates of the work to prove and to disprove the mate: 0 is done.
  std::uint32_t disproof = 1;
  // Of the attacker's hands on this board, a proof holds for all that dominate this, and a disproof for all that this
  // dominates.
  shogi::Hand hand;
  std::int16_t plies = 0;  // Proved: mate within so many. Disproved: none within so many, which may be kForever.
  // A disproof that counts on a repetition holds only below the path's position of this depth.
  std::int16_t repeats = kForever;

  static Standing mate(shogi::Hand hand, int plies) { return {0, kInfinite, hand, static_cast<std::int16_t>(plies)}; }
  static Standing no_mate(shogi::Hand hand, int plies, int repeats = kForever) {
    return {kInfinite, 0, hand, static_cast<std::int16_t>(plies), static_cast<std::int16_t>(repeats)};
  }
  bool proved() const { return proof == 0; }
  bool disproved() const { return disproof == 0; }
  bool settled() const { return proved() || disproved(); }
};

// A position as the table sees it.
struct ProofKey {
  std::uint64_t board = 0;
  shogi::Hand hand;    // The attacker's.
  std::uint64_t path;  // A hash of the way from the root.
};

// A table of fixed size. Positions that differ only in the hands share a bucket, so one look finds any that dominate.
class ProofTable {
 public:
  struct Found {
    Standing standing;
    bool seen = false;  // If not, unsettled numbers mean nothing.
    int depth = 0;      // The nearest to a root that it has been searched.
  };

  explicit ProofTable(std::size_t bytes);

  void clear();
  void prefetch(std::uint64_t board) const;
  // The entry that a new position would take. Its bucket should have been fetched.
  void prefetch_to_store(std::uint64_t board) const;
  Found find(const ProofKey& key, int plies_left) const;
  // `work` is the number of nodes that it took, and protects the entry from being replaced.
  void store(const ProofKey& key, const Standing& standing, int depth, std::uint64_t work);

 private:
  static constexpr int kWays = 32;

  // One cache line, so that a miss never touches the entries.
  struct alignas(64) Bucket {
    std::array<std::uint8_t, kWays> tags;  // A byte of the board's hash; 0 is a free way.
    std::array<std::uint8_t, kWays> worth;
  };
  struct alignas(32) Entry {
    std::uint64_t board;
    std::uint32_t hand;
    std::uint32_t proof;  // 0 until an unsettled standing is stored.
    std::uint32_t disproof;
    std::int16_t mate_within;
    std::int16_t safe_within;
    std::int16_t depth;
    bool repeats;  // On some path it has been disproved by repetition.
  };
  static_assert(sizeof(Entry) == 32);
  struct Repetition {
    std::uint64_t path = 0;
    std::int16_t plies = 0;
    std::int16_t depth = 0;
  };

  std::size_t bucket_of(std::uint64_t board) const { return (board >> 32) * buckets_.size() >> 32; }
  // Way by way, so that a small search touches few pages.
  Entry& entry(std::size_t bucket, int way) const { return entries_[way * buckets_.size() + bucket]; }
  Entry& claim(std::uint64_t board, shogi::Hand hand, int worth);

  base::Pages memory_;
  std::span<Bucket> buckets_;
  std::span<Entry> entries_;
  std::span<Repetition> repetitions_;  // By path. Its size is a power of two.
};

}  // namespace yagura::search
