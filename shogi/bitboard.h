#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/words128.h"
#include "shogi/types.h"

namespace yagura::shogi {

// A set of squares: files 1 to 7 in the low word and files 8 and 9 in the high one, so that no file is split.
// `for (Square square : set)` visits them in rising order.
class Bitboard {
 public:
  static constexpr int kLowSquares = 63;

  constexpr Bitboard() = default;
  constexpr Bitboard(std::uint64_t low, std::uint64_t high) : words_{low, high} {}
  static constexpr Bitboard all() { return {(1ULL << kLowSquares) - 1, (1ULL << (kSquares - kLowSquares)) - 1}; }
  // square_bb() is the faster way at run time.
  static constexpr Bitboard of(Square square) {
    return square < kLowSquares ? Bitboard(1ULL << square, 0) : Bitboard(0, 1ULL << (square - kLowSquares));
  }

  constexpr std::uint64_t low() const { return words_[0]; }
  constexpr std::uint64_t high() const { return words_[1]; }

  constexpr bool any() const { return !base::is_zero(words_); }
  constexpr bool none() const { return !any(); }
  constexpr explicit operator bool() const { return any(); }
  constexpr int count() const { return std::popcount(low()) + std::popcount(high()); }
  constexpr bool several() const { return count() > 1; }
  constexpr bool test(Square square) const {
    return ((square < kLowSquares ? low() >> square : high() >> (square - kLowSquares)) & 1) != 0;
  }
  // The lowest square of a set that is not empty; pop() also removes it.
  constexpr Square first() const { return *begin(); }
  constexpr Square pop() {
    Iterator rest = begin();
    const Square square = *rest;
    ++rest;
    *this = {rest.low, rest.high};
    return square;
  }

  constexpr Bitboard operator&(Bitboard other) const { return Bitboard(words_ & other.words_); }
  constexpr Bitboard operator|(Bitboard other) const { return Bitboard(words_ | other.words_); }
  constexpr Bitboard operator^(Bitboard other) const { return Bitboard(words_ ^ other.words_); }
  constexpr Bitboard without(Bitboard other) const { return Bitboard(words_ & ~other.words_); }
  constexpr Bitboard operator~() const { return all().without(*this); }
  constexpr Bitboard& operator&=(Bitboard other) { return *this = *this & other; }
  constexpr Bitboard& operator|=(Bitboard other) { return *this = *this | other; }
  constexpr Bitboard& operator^=(Bitboard other) { return *this = *this ^ other; }
  constexpr bool operator==(const Bitboard& other) const { return (*this ^ other).none(); }

  // The same walk as a range-for, and faster where the body is tiny, since it is compiled once for each word.
  template <class Visit>
  constexpr void for_each(Visit visit) const {
    for (std::uint64_t bits = low(); bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
    for (std::uint64_t bits = high(); bits != 0; bits &= bits - 1) visit(kLowSquares + std::countr_zero(bits));
  }

  struct Iterator {
    std::uint64_t low;
    std::uint64_t high;

    constexpr Square operator*() const {
      return low != 0 ? std::countr_zero(low) : kLowSquares + std::countr_zero(high);
    }
    constexpr void operator++() {
      high &= high - (low == 0 ? 1 : 0);
      low &= low - 1;
    }
    constexpr bool operator==(std::nullptr_t) const { return (low | high) == 0; }
  };
  constexpr Iterator begin() const { return {low(), high()}; }
  static constexpr std::nullptr_t end() { return nullptr; }

 private:
  constexpr explicit Bitboard(base::Words128 words) : words_(words) {}

  base::Words128 words_{};
};

// The same ranks, given as nine bits, of every file.
constexpr Bitboard ranks_bb(std::uint64_t ranks) { return {ranks * 0x40201008040201, ranks * 0x201}; }
constexpr Bitboard file_bb(int file) {
  return file < 7 ? Bitboard(0x1FFULL << 9 * file, 0) : Bitboard(0, 0x1FFULL << 9 * (file - 7));
}
// The `count` ranks furthest from `side`: three are its promotion zone.
constexpr Bitboard far_ranks(Color side, int count) {
  return ranks_bb(((1ULL << count) - 1) << (side == kBlack ? 0 : 9 - count));
}
constexpr Bitboard promotion_zone(Color side) { return side == kBlack ? far_ranks(kBlack, 3) : far_ranks(kWhite, 3); }

}  // namespace yagura::shogi
