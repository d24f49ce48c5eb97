#include "shogi/japanese.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/format.h"
#include "base/text.h"
#include "shogi/sfen.h"

namespace yagura::shogi {
namespace {

using Words = std::span<const std::string_view>;

constexpr std::string_view kNames[] = {"歩", "香", "桂",   "銀",   "角",   "飛", "金",
                                       "玉", "と", "成香", "成桂", "成銀", "馬", "龍"};
constexpr std::string_view kJapaneseLetters[] = {"歩", "香", "桂", "銀", "角", "飛", "金",
                                                 "玉", "と", "杏", "圭", "全", "馬", "龍"};
constexpr std::string_view kKanjiDigits[] = {"一", "二", "三", "四", "五", "六", "七", "八", "九"};
constexpr std::string_view kWideDigits[] = {"１", "２", "３", "４", "５", "６", "７", "８", "９"};
constexpr std::string_view kAsciiDigits[] = {"1", "2", "3", "4", "5", "6", "7", "8", "9"};
constexpr std::string_view kSideMarks[] = {"▲", "△", "☗", "☖", "▼", "▽"};

// Which of several like pieces moves, as its owner sees them. Each is its word's place, from 1, in the list after it.
enum Place : std::uint8_t { kAnyPlace, kLeft, kRight, kStraight };
constexpr std::string_view kPlaces[] = {"左", "右", "直"};
enum Motion : std::uint8_t { kAnyMotion, kForward, kBackward, kSideways };
constexpr std::string_view kMotions[] = {"上", "引", "寄"};

// The place in the list, from 1, of the word that it removed from the front of the text; or 0.
int take_one_of(std::string_view& text, Words words) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (base::take_prefix(text, words[i])) return static_cast<int>(i) + 1;
  }
  return 0;
}

Square take_square(std::string_view& text) {
  const auto take_digit = [&text] {
    for (const Words digits : {Words(kWideDigits), Words(kKanjiDigits), Words(kAsciiDigits)}) {
      if (const int digit = take_one_of(text, digits)) return digit;
    }
    return 0;
  };
  const int file = take_digit();
  const int rank = file == 0 ? 0 : take_digit();
  return rank == 0 ? kNoSquare : make_square(file - 1, rank - 1);
}

// Where the mover's pieces of this kind stand that attack the square.
Bitboard origins(const Position& position, Kind kind, Square to) {
  Bitboard found;
  for (const Square from : position.attackers_to(position.side_to_move(), to)) {
    if (kind_of(position.piece_on(from)) == kind) found |= square_bb(from);
  }
  return found;
}

Motion motion_of(Color side, Square from, Square to) {
  const int step = relative_rank(side, to) - relative_rank(side, from);
  return step < 0 ? kForward : step > 0 ? kBackward : kSideways;
}

// Those of the origins that the two words describe.
Bitboard described(Bitboard candidates, Color side, Square to, Place place, Motion motion) {
  const auto leftness = [side](Square square) { return file_of(relative_square(side, square)); };
  Bitboard moving;
  int leftmost = 0;
  int rightmost = 8;
  for (const Square from : candidates) {
    if (motion != kAnyMotion && motion_of(side, from, to) != motion) continue;
    if (place == kStraight && motion_of(side, from, to) != kForward) continue;
    moving |= square_bb(from);
    leftmost = std::max(leftmost, leftness(from));
    rightmost = std::min(rightmost, leftness(from));
  }
  if (place == kAnyPlace) return moving;
  const int file = place == kLeft ? leftmost : place == kRight ? rightmost : leftness(to);
  return moving & file_bb(side == kBlack ? file : 8 - file);
}

// The fewest words that single the move out, in the Japan Shogi Association's order of preference.
std::string distinguishing_words(const Position& position, Move move) {
  const Color us = position.side_to_move();
  const Kind kind = position.moved_kind(move);
  const Bitboard candidates = origins(position, kind, move.to());
  if (move.is_drop()) return candidates ? "打" : "";
  const Motion own = motion_of(us, move.from(), move.to());
  const std::pair<Place, Motion> choices[] = {{kAnyPlace, kAnyMotion},
                                              {kAnyPlace, own},
                                              {kStraight, kAnyMotion},
                                              {kLeft, kAnyMotion},
                                              {kRight, kAnyMotion},
                                              {kLeft, own},
                                              {kRight, own}};
  for (const auto& [place, motion] : choices) {
    if (place == kStraight && kind >= kHorse) continue;
    if (described(candidates, us, move.to(), place, motion) != square_bb(move.from())) continue;
    return base::format("{}{}", place == kAnyPlace ? "" : kPlaces[place - 1],
                        motion == kAnyMotion ? "" : kMotions[motion - 1]);
  }
  return {};
}

// The destination, then `rest`. A lone piece after 同 gets a blank before it, which keeps columns in line.
std::string with_destination(Move move, Move previous, std::string_view rest, bool pad) {
  if (previous && previous.to() == move.to()) return base::format("同{}{}", pad ? "　" : "", rest);
  return base::format("{}{}{}", kWideDigits[file_of(move.to())], kKanjiDigits[rank_of(move.to())], rest);
}

// A move's words.
struct Written {
  Square to = kNoSquare;
  Square from = kNoSquare;
  Kind kind = kNoKind;
  Place place = kAnyPlace;
  Motion motion = kAnyMotion;
  bool promotes = false;
  bool drop = false;
};

std::optional<Written> take_written(std::string_view& text, Move previous) {
  Written written;
  take_one_of(text, kSideMarks);
  text = base::trim(text);
  written.to = take_square(text);
  if (base::take_prefix(text, "同") || base::take_prefix(text, "仝")) {
    if (written.to == kNoSquare && previous) written.to = previous.to();
    text = base::trim(text);
  }
  written.kind = take_japanese_kind(text);
  if (written.to == kNoSquare || written.kind == kNoKind) return std::nullopt;
  text = base::trim(text);
  written.place = static_cast<Place>(take_one_of(text, kPlaces));
  written.motion = base::take_prefix(text, "行") ? kForward : static_cast<Motion>(take_one_of(text, kMotions));
  written.promotes = base::take_prefix(text, "成");
  if (!base::take_prefix(text, "不成")) base::take_prefix(text, "生");
  written.drop = base::take_prefix(text, "打");
  // A time starts with a bracket too.
  std::string_view rest = base::trim(text);
  if (base::take_prefix(rest, "(") || base::take_prefix(rest, "（")) {
    const Square from = take_square(rest);
    if (from != kNoSquare && (base::take_prefix(rest, ")") || base::take_prefix(rest, "）"))) {
      written.from = from;
      text = rest;
    }
  }
  return written;
}

// The move that the words mean, legal or not; kNoMove, with a cause, if no piece fits them.
Move resolve(const Position& position, const Written& written, std::string& cause) {
  if (written.from != kNoSquare) {
    const Kind there = kind_of(position.piece_on(written.from));
    if (there == kNoKind || there == written.kind) return {written.from, written.to, written.promotes};
    cause = base::format("the piece on {} is {}", square_name(written.from), japanese_name(there));
    return kNoMove;
  }
  const Color us = position.side_to_move();
  const Bitboard all = written.drop ? Bitboard() : origins(position, written.kind, written.to);
  Bitboard legal;
  for (const Square from : all) {
    if (position.is_legal({from, written.to, written.promotes})) legal |= square_bb(from);
  }
  // Writers differ on whether a pinned piece counts among those that could go there.
  const Bitboard fitting = described(all, us, written.to, written.place, written.motion);
  const Bitboard chosen =
      fitting & legal ? fitting & legal : described(legal, us, written.to, written.place, written.motion);
  if (chosen.several())
    base::fail("more than one {} can go to {}", japanese_name(written.kind), square_name(written.to));
  if (chosen) return {chosen.first(), written.to, written.promotes};
  if (written.kind < kKing && !written.promotes && written.place == kAnyPlace && written.motion == kAnyMotion) {
    const Move drop = Move::drop(written.kind, written.to);
    if (written.drop || position.hand(us).has(written.kind)) return drop;
  }
  if (fitting) return {fitting.first(), written.to, written.promotes};
  cause = base::format("no {} can go to {}", japanese_name(written.kind), square_name(written.to));
  return kNoMove;
}

}  // namespace

std::string_view japanese_name(Kind kind) { return kNames[kind - 1]; }
std::string_view japanese_letter(Kind kind) { return kJapaneseLetters[kind - 1]; }

std::string kanji_number(int number) {
  return base::format("{}{}", number >= 10 ? "十" : "", number % 10 == 0 ? "" : kKanjiDigits[number % 10 - 1]);
}

int take_kanji_number(std::string_view& text) {
  const int tens = base::take_prefix(text, "十") ? 10 : 0;
  return tens + take_one_of(text, kKanjiDigits);
}

Kind take_japanese_kind(std::string_view& text) {
  if (base::take_prefix(text, "王")) return kKing;
  if (base::take_prefix(text, "竜")) return kDragon;
  const int kind = take_one_of(text, kNames);
  return static_cast<Kind>(kind != 0 ? kind : take_one_of(text, kJapaneseLetters));
}

std::string to_japanese(const Position& position, Move move, Move previous) {
  const bool declines = !move.is_drop() && position.is_legal({move.from(), move.to(), true});
  const std::string rest =
      base::format("{}{}{}", japanese_name(position.moved_kind(move)), distinguishing_words(position, move),
                   move.promotes() ? "成"
                   : declines      ? "不成"
                                   : "");
  return base::format("{}{}", kSideMarks[position.side_to_move()],
                      with_destination(move, previous, rest, rest.size() == kNames[0].size()));
}

std::string to_japanese(const Position& position, std::span<const Move> moves, Move previous) {
  std::string text;
  Position current = position;
  for (const Move move : moves) {
    text += to_japanese(current, move, previous);
    current.play(move);
    previous = move;
  }
  return text;
}

std::string to_kif(const Position& position, Move move, Move previous) {
  const std::string origin =
      move.is_drop() ? "打" : base::format("({}{})", file_of(move.from()) + 1, rank_of(move.from()) + 1);
  const std::string rest =
      base::format("{}{}{}", japanese_name(position.moved_kind(move)), move.promotes() ? "成" : "", origin);
  return with_destination(move, previous, rest, true);
}

std::optional<Color> side_mark_of(std::string_view text) {
  const int mark = take_one_of(text, kSideMarks);
  return mark == 0 ? std::nullopt : std::optional(mark % 2 == 1 ? kBlack : kWhite);
}

Move take_japanese_move(const Position& position, Move previous, std::string_view& text, std::string& cause) {
  const std::string_view whole = text;
  const std::optional<Written> written = take_written(text, previous);
  if (!written) base::fail("cannot read the move \"{}\"", base::excerpt(whole));
  const Move move = resolve(position, *written, cause);
  if (!move || position.is_legal(move)) return move;
  cause = position.why_illegal(move);
  return kNoMove;
}

bool moves_out_of_turn(const Position& position, Move previous, std::string_view text) {
  const std::optional<Written> written = take_written(text, previous);
  return written && written->from != kNoSquare &&
         position.piece_on(written->from) == make_piece(~position.side_to_move(), written->kind);
}

}  // namespace yagura::shogi
