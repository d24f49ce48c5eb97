#pragma once

// PUCT over one node's moves, four at a time.

#include <immintrin.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "search/arena.h"
#include "search/options.h"

namespace yagura::search {

// Shares a number of playouts among a node's moves. It reads the shared counters once and keeps the virtual losses of
// its own choices in a private copy, so a whole batch costs a busy node one atomic add a move.
class Chooser {
 public:
  struct Share {
    Slot slot;
    int playouts;
  };

  // The shares may add up to less: to nothing if every move is proven or barred, or the memory is full.
  std::span<const Share> choose(Slot parent, const shogi::Position& position, int playouts, const Puct& puct,
                                float virtual_loss, const Arena& arena, Arena::Builder& builder) {
    read_parent(parent, puct, virtual_loss);
    families_used_ = 0;
    Family* last = nullptr;
    __m128 tried = _mm_setzero_ps();
    for (Family* at = arena.family(parent.link().load(std::memory_order_acquire)); at; at = arena.next(*at)) {
      tried = _mm_add_ps(tried, read(*at));
      last = at;
    }
    tried = _mm_add_ps(tried, _mm_movehl_ps(tried, tried));
    urgency_ -= puct.fpu_reduction * _mm_cvtss_f32(_mm_sqrt_ss(_mm_add_ss(tried, _mm_movehdup_ps(tried))));
    for (int i = 0; i < families_used_; ++i) score(i);

    int shares_used = 0;
    float unlisted = last == nullptr ? kEndless : score_of_unlisted(*last);
    while (playouts > 0) {
      const float best = best_score();
      if (unlisted > best) {
        last = builder.widen(parent, last, position);
        unlisted = last == nullptr ? -kEndless : score_of_unlisted(*last);
        if (last == nullptr) continue;
        read(*last);
        score(families_used_ - 1);
        continue;
      }
      if (best == -kEndless) break;
      const int index = find(best);
      Lanes& lanes = lanes_[index / Family::kSlots];
      const int lane = index % Family::kSlots;
      if (lanes.share[lane] < 0) {
        lanes.share[lane] = static_cast<std::int16_t>(shares_used);
        shares_[shares_used++] = {Slot(*lanes.family, lane), 0};
      }
      ++shares_[lanes.share[lane]].playouts;
      if (--playouts > 0) add_virtual_loss(index);
    }
    return {shares_.data(), static_cast<std::size_t>(shares_used)};
  }

 private:
  static constexpr float kEndless = std::numeric_limits<float>::infinity();
  static constexpr int kMostFamilies = (shogi::kMaxLegalMoves + Family::kSlots - 1) / Family::kSlots;
  static constexpr int kDroppedBits = 8;  // Of a sum, so that it fits a double's 52.

  struct Lanes {
    // A move that is untried counts as one visit of the value that such moves have. If its virtual losses were
    // all that it had, it would look lost, and a batch would spill into moves that the policy has ruled out.
    __m128 untried;
    __m128 wins;
    __m128 weights;  // What the wins are divided by: visits and virtual losses.
    __m128 started;  // One more than the visits and playouts in flight.
    __m128 pull;     // The prior times the exploration factor; minus infinity for a move that may not be chosen.
    Family* family;
    std::array<std::int16_t, Family::kSlots> share;
  };

  static __m256i load(const Family::Shared<std::uint64_t>& words) {
    const auto word = [&](int lane) { return static_cast<long long>(words[lane].load(std::memory_order_relaxed)); };
    return _mm256_setr_epi64x(word(0), word(1), word(2), word(3));
  }
  // For integers below 2^52, which can be read as the low bits of a double.
  static __m128 to_floats(__m256i integers) {
    const __m256d offset = _mm256_set1_pd(0x1p52);
    return _mm256_cvtpd_ps(_mm256_sub_pd(_mm256_or_pd(_mm256_castsi256_pd(integers), offset), offset));
  }
  // A logarithm within 0.01, which is ample for a term that grows by 0.7 each time the visits double.
  static float rough_log(float x) {
    const auto bits = std::bit_cast<std::int32_t>(x);
    const float fraction = static_cast<float>(bits & 0x7FFFFF) * 0x1p-23F;
    return (static_cast<float>((bits >> 23) - 127) + fraction * (1.3466F - 0.3466F * fraction)) * 0.693147F;
  }

  void read_parent(Slot parent, const Puct& puct, float virtual_loss) {
    const std::uint64_t counts = parent.counts().load(std::memory_order_acquire);
    const auto visits = static_cast<float>(static_cast<std::int64_t>(counts >> kFlightBits));
    const auto in_flight = static_cast<float>(static_cast<int>(counts & ((1U << kFlightBits) - 1)));
    const auto sum = static_cast<float>(static_cast<std::int64_t>(parent.sum().load(std::memory_order_relaxed)));
    const float started = visits + (in_flight - 1);  // The first visit evaluated the node itself.
    exploration_ =
        (puct.init + rough_log((started + 1) / puct.base + 1)) * _mm_cvtss_f32(_mm_sqrt_ss(_mm_set_ss(started)));
    urgency_ = 1 - sum / (visits * kWholeValue);
    virtual_loss_ = virtual_loss;
  }

  // Copies a family's statistics, and returns the priors of the moves that have been tried.
  __m128 read(Family& family) {
    const __m256i counts = load(family.counts);
    const __m128 visits = to_floats(_mm256_srli_epi64(counts, kFlightBits));
    const __m128 in_flight = to_floats(_mm256_and_si256(counts, _mm256_set1_epi64x((1 << kFlightBits) - 1)));
    const auto verdict = [&](int lane) { return static_cast<std::int16_t>(Slot(family, lane).verdict().bits()); };
    const __m128 closed = _mm_castsi128_ps(_mm_setr_epi32(verdict(0), verdict(1), verdict(2), verdict(3)));
    const __m128 priors = _mm_loadu_ps(family.priors.data());

    Lanes& lanes = lanes_[families_used_++];
    lanes.wins = _mm_mul_ps(to_floats(_mm256_srli_epi64(load(family.sums), kDroppedBits)),
                            _mm_set1_ps(1.0F / (kWholeValue >> kDroppedBits)));
    lanes.untried = _mm_cmpeq_ps(visits, _mm_setzero_ps());
    lanes.weights = _mm_fmadd_ps(in_flight, _mm_set1_ps(virtual_loss_), _mm_max_ps(visits, _mm_set1_ps(1)));
    lanes.started = _mm_add_ps(_mm_add_ps(visits, in_flight), _mm_set1_ps(1));
    lanes.pull = _mm_blendv_ps(_mm_mul_ps(priors, _mm_set1_ps(exploration_)), _mm_set1_ps(-kEndless), closed);
    lanes.family = &family;
    lanes.share = {-1, -1, -1, -1};
    return _mm_andnot_ps(lanes.untried, priors);
  }

  void score(int family) {
    const Lanes& lanes = lanes_[family];
    const __m128 values = _mm_div_ps(_mm_blendv_ps(lanes.wins, _mm_set1_ps(urgency_), lanes.untried), lanes.weights);
    scores_[family].lanes = _mm_add_ps(values, _mm_div_ps(lanes.pull, lanes.started));
  }
  float score_of_unlisted(const Family& last) const {
    return last.next_rank == 0 ? -kEndless : urgency_ + last.next_prior * exploration_ * kJustUnderOne;
  }

  float best_score() const {
    __m128 best = _mm_set1_ps(-kEndless);
    for (int i = 0; i < families_used_; ++i) best = _mm_max_ps(best, scores_[i].lanes);
    best = _mm_max_ps(best, _mm_movehl_ps(best, best));
    return _mm_cvtss_f32(_mm_max_ss(best, _mm_movehdup_ps(best)));
  }
  int find(float wanted) const {
    for (int i = 0;; ++i) {
      const auto hits = static_cast<unsigned>(_mm_movemask_ps(_mm_cmpnlt_ps(scores_[i].lanes, _mm_set1_ps(wanted))));
      if (hits != 0) return i * Family::kSlots + std::countr_zero(hits);
    }
  }

  void add_virtual_loss(int index) {
    const __m128i chosen = _mm_cmpeq_epi32(_mm_set1_epi32(index % Family::kSlots), _mm_setr_epi32(0, 1, 2, 3));
    const __m128 one = _mm_and_ps(_mm_castsi128_ps(chosen), _mm_set1_ps(1));
    Lanes& lanes = lanes_[index / Family::kSlots];
    lanes.weights = _mm_fmadd_ps(one, _mm_set1_ps(virtual_loss_), lanes.weights);
    lanes.started = _mm_add_ps(lanes.started, one);
    score(index / Family::kSlots);
  }

  static constexpr float kJustUnderOne = 0.999F;  // A tie goes to the move that already has a slot.
  struct Scores {
    __m128 lanes;
  };

  float exploration_ = 0;
  float urgency_ = 0;  // The value of an untried move.
  float virtual_loss_ = 0;
  int families_used_ = 0;
  std::array<Scores, kMostFamilies> scores_;
  std::array<Lanes, kMostFamilies> lanes_;
  std::array<Share, shogi::kMaxLegalMoves> shares_;
};

}  // namespace yagura::search
