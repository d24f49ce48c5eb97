#include "search/mate/proof_table.h"

#include <immintrin.h>

#include <algorithm>
#include <bit>

namespace yagura::search {
namespace {

constexpr std::size_t kLeastBytes = 1 << 16;

std::uint8_t tag_of(std::uint64_t board) { return std::max<std::uint8_t>(1, static_cast<std::uint8_t>(board >> 8)); }

// One bit for each of the bytes that equals `value`.
std::uint32_t matches(const std::array<std::uint8_t, 32>& bytes, std::uint8_t value) {
  const __m256i all = _mm256_load_si256(reinterpret_cast<const __m256i*>(bytes.data()));
  return _mm256_movemask_epi8(_mm256_cmpeq_epi8(all, _mm256_set1_epi8(static_cast<char>(value))));
}

}  // namespace

ProofTable::ProofTable(std::size_t bytes) : memory_(std::max(bytes, kLeastBytes)) {
  bytes = std::max(bytes, kLeastBytes);
  const std::size_t buckets = (bytes - bytes / 32) / (sizeof(Bucket) + kWays * sizeof(Entry));
  buckets_ = {static_cast<Bucket*>(memory_.data()), buckets};
  entries_ = {reinterpret_cast<Entry*>(buckets_.data() + buckets), buckets * kWays};
  repetitions_ = {reinterpret_cast<Repetition*>(entries_.data() + entries_.size()),
                  std::bit_floor(bytes / 32 / sizeof(Repetition))};
}

void ProofTable::clear() {
  std::ranges::fill(buckets_, Bucket{});
  std::ranges::fill(repetitions_, Repetition{});
}

void ProofTable::prefetch(std::uint64_t board) const {
  _mm_prefetch(reinterpret_cast<const char*>(&buckets_[bucket_of(board)]), _MM_HINT_T0);
}

void ProofTable::prefetch_to_store(std::uint64_t board) const {
  const std::size_t bucket = bucket_of(board);
  const int free_way = std::countr_zero(matches(buckets_[bucket].tags, 0)) % kWays;
  _mm_prefetch(reinterpret_cast<const char*>(&entry(bucket, free_way)), _MM_HINT_T0);
}

ProofTable::Found ProofTable::find(const ProofKey& key, int plies_left) const {
  const std::size_t bucket = bucket_of(key.board);
  Found found;
  bool repeats = false;
  for (auto ways = matches(buckets_[bucket].tags, tag_of(key.board)); ways != 0; ways &= ways - 1) {
    const Entry& known = entry(bucket, std::countr_zero(ways));
    if (known.board != key.board) continue;
    const shogi::Hand hand(known.hand);
    if (known.mate_within <= plies_left && key.hand.dominates(hand)) {
      if (!found.standing.proved() || known.mate_within < found.standing.plies) {
        found.standing = Standing::mate(hand, known.mate_within);
      }
    } else if (known.safe_within >= plies_left && hand.dominates(key.hand)) {
      return {Standing::no_mate(hand, known.safe_within)};
    } else if (hand == key.hand && !found.standing.proved()) {
      repeats = known.repeats;
      if (known.proof != 0) found = {{known.proof, known.disproof}, true, known.depth};
    }
  }
  if (repeats && !found.standing.proved()) {
    const Repetition& known = repetitions_[key.path & (repetitions_.size() - 1)];
    if (known.path == key.path && known.plies >= plies_left) {
      return {Standing::no_mate(key.hand, known.plies, known.depth)};
    }
  }
  return found;
}

ProofTable::Entry& ProofTable::claim(std::uint64_t board, shogi::Hand hand, int worth) {
  const std::size_t index = bucket_of(board);
  Bucket& bucket = buckets_[index];
  for (auto ways = matches(bucket.tags, tag_of(board)); ways != 0; ways &= ways - 1) {
    const int way = std::countr_zero(ways);
    Entry& known = entry(index, way);
    if (known.board != board || known.hand != hand.bits()) continue;
    bucket.worth[way] = std::max(bucket.worth[way], static_cast<std::uint8_t>(worth));
    return known;
  }
  int way = std::countr_zero(matches(bucket.tags, 0));
  if (way == kWays) {
    std::uint8_t least = 255;
    for (const std::uint8_t each : bucket.worth) least = std::min(least, each);
    // Ties are broken by the hash, so that newcomers do not all fight over one way.
    const int turn = static_cast<int>(((board >> 16) + hand.bits() % 31) % kWays);
    way = (std::countr_zero(std::rotr(matches(bucket.worth, least), turn)) + turn) % kWays;
    // Once a bucket holds nothing cheap, all of it ages, and the work of earlier searches gives way in the end.
    if (least > worth) {
      for (std::uint8_t& each : bucket.worth) --each;
    }
  }
  bucket.tags[way] = tag_of(board);
  bucket.worth[way] = static_cast<std::uint8_t>(worth);
  return entry(index, way) = {board, hand.bits(), 0, 0, Standing::kForever, -1, Standing::kForever, false};
}

void ProofTable::store(const ProofKey& key, const Standing& standing, int depth, std::uint64_t work) {
  // Proofs are worth more than their work, since the line is read from them.
  const int worth = static_cast<int>(std::bit_width(work)) + (standing.proved() ? 3 : 0);
  Entry& known = claim(key.board, standing.settled() ? standing.hand : key.hand, worth);
  if (standing.proved()) {
    known.mate_within = std::min(known.mate_within, standing.plies);
  } else if (!standing.disproved()) {
    known.proof = standing.proof;
    known.disproof = standing.disproof;
    known.depth = std::min(known.depth, static_cast<std::int16_t>(depth));
  } else if (standing.repeats == Standing::kForever) {
    known.safe_within = std::max(known.safe_within, standing.plies);
  } else {
    known.repeats = true;
    // The estimates led to a dead end, and would only keep other paths from a position that may be easy for them.
    known.proof = known.disproof = 0;
    repetitions_[key.path & (repetitions_.size() - 1)] = {key.path, standing.plies, standing.repeats};
  }
}

}  // namespace yagura::search
