#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "shogi/japanese.h"
#include "shogi/kif.h"
#include "shogi/kif_diagram.h"
#include "shogi/kif_words.h"

namespace yagura::shogi {
namespace {

constexpr auto kNowhere = std::string_view::npos;

std::optional<std::size_t> take_number(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text = base::trim(text.substr(digits.size()));
  return base::parse_number<std::size_t>(digits);
}

const kif::EndingWord* take_ending(std::string_view& text) {
  for (const kif::EndingWord& word : kif::kEndings) {
    if (base::take_prefix(text, word.word)) return &word;
  }
  return nullptr;
}

// The first time of "( 1:03/00:01:20)".
std::optional<std::int64_t> time_in(std::string_view text) {
  constexpr std::int64_t kLongest = 1'000'000'000;  // The most that CSA is read with.
  if (!base::take_prefix(text, "(")) return std::nullopt;
  std::int64_t seconds = 0;
  for (int field = 0; field < 3; ++field) {
    text = base::trim(text);
    const std::optional<std::size_t> number = take_number(text);
    if (!number || *number > kLongest) return std::nullopt;
    seconds = seconds * 60 + static_cast<std::int64_t>(*number);
    if (!base::take_prefix(text, ":")) break;
  }
  return std::min(seconds, kLongest) * 1000;
}

// What follows "まで": "64手で後手の勝ち", "61手詰", "14手で時間切れにより後手の勝ち".
Outcome outcome_in_sentence(std::string_view text, Color mover) {
  const std::size_t end = text.rfind("手の");
  std::string_view verdict = end == kNowhere ? "" : text.substr(end - std::min(end, std::string_view("先").size()));
  const auto word =
      std::ranges::find_if(kif::kEndings, [&](const auto& ending) { return text.find(ending.word) != kNowhere; });
  const bool has_word = word != std::end(kif::kEndings);
  Color side = kBlack;
  if (!take_japanese_side(verdict, side)) return has_word ? word->outcome(mover) : Outcome();
  const Ending ending = has_word                        ? word->ending
                        : text.find("反則") != kNowhere ? Ending::kIllegalMove
                                                        : Ending::kResignation;
  return {ending, win_for(verdict.find("勝") != kNowhere ? side : ~side)};
}

class KifReader {
 public:
  explicit KifReader(TextLines& lines) : lines_(lines) {}

  std::optional<Record> read() {
    while (!lines_.done()) read_line(lines_.take());
    if (!has_content_) return std::nullopt;
    close_line();
    return std::move(record_);
  }

 private:
  Line& line() { return current_ == Variation::kMainLine ? static_cast<Line&>(record_) : record_.variations[current_]; }

  // The moves down to the one being read. The first call ends the header, and fixes the start position.
  Game& game() {
    if (!game_) record_.start = game_.emplace(diagram_.position()).start();
    return *game_;
  }

  void read_line(std::string_view text) {
    if (const Outcome exact = parse_exact_ending(text); exact.is_over()) line().outcome = exact;
    if (text.empty() || text[0] == '#') return;
    has_content_ = true;
    if (text[0] == '*') return read_comment(text.substr(1));
    if (text[0] == '&') return read_comment(text);  // A bookmark.
    if (starts_with_side_mark(text)) return read_ki2_moves(text);
    if (text.starts_with("手数--") || text == "盤面回転" || text == "盤面反転") return;
    if (base::take_prefix(text, "まで")) return read_sentence(text);
    if (base::take_prefix(text, "変化：") || base::take_prefix(text, "変化:")) return open_variation(base::trim(text));
    if (text[0] >= '0' && text[0] <= '9') return read_kif_move(text);
    if (!game_ && diagram_.read_line(text)) return;
    if (!read_header(base::one_line(text)) && !read_ending(text))
      base::fail("\"{}\" is not a line of KIF or KI2", base::excerpt(text));
  }

  bool read_header(std::string_view text) {
    const bool escaped = base::take_prefix(text, kif::kKeyEscape);
    const std::size_t colon = std::min(text.find("："), text.find(':'));
    if (colon == kNowhere) return false;
    const std::string_view key = base::trim(text.substr(0, colon));
    const std::string_view value =
        base::trim(text.substr(colon + (text[colon] == ':' ? 1 : std::string_view("：").size())));
    if (!escaped && diagram_.read_header(key, value)) {
      if (game_) base::fail("a start position follows the moves; a file holds one game");
      return true;
    }
    Color side = kBlack;
    std::string_view rest = key;
    const bool of_side = !escaped && take_japanese_side(rest, side);
    if (of_side && rest.empty()) {
      record_.names[side] = value;
    } else if (of_side && rest == kif::kRatingKey && parse_rating(value)) {
      record_.ratings[side] = parse_rating(value);
    } else {
      const auto known = std::ranges::find(kif::kHeaderKeys, key, [](const auto& pair) { return pair[1]; });
      add_header(record_, known == std::end(kif::kHeaderKeys) ? key : (*known)[0], value);
    }
    return true;
  }

  void read_comment(std::string_view text) {
    if (!line().moves.empty() && !line().outcome.is_over() && line().moves.back().pv.empty() &&
        base::take_prefix(text, kif::kPvComment)) {
      line().moves.back().pv = base::trim(base::one_line(text));
    } else {
      add_comment(line(), current_ == Variation::kMainLine ? record_.comment : opening_comment_, text);
    }
  }

  void read_kif_move(std::string_view text) {
    const std::size_t expected = game().moves().size() + 1;
    const std::size_t number = take_number(text).value_or(0);
    if (read_ending(text)) {
      line().closing_time_ms = time_in(text.substr(std::min(text.find('('), text.size())));
      return;
    }
    if (refused_) refused_->raise(lines_);
    // A record that starts from a diagram may keep the numbers of the game that it came from.
    if (moves_read_ == 0 && number > 0) numbers_skipped_ = number - 1;
    if (number != expected + numbers_skipped_)
      base::fail("move {} stands where move {} should", number, expected + numbers_skipped_);
    if (!read_move(text)) return;
    text = base::trim(text);
    if (!text.empty() && text[0] != '(' && text[0] != '+') base::fail("\"{}\" follows the move", base::excerpt(text));
    line().moves.back().time_ms = time_in(text);
  }

  void read_ki2_moves(std::string_view text) {
    for (; !text.empty(); text = base::trim(text)) {
      std::string_view unmarked = text.substr(starts_with_side_mark(text) ? std::string_view("▲").size() : 0);
      const bool in_turn = is_in_turn(text);
      if (!in_turn && unmarked.starts_with("投了"))
        base::fail("the resignation is marked for the side that moved last; a move may be missing");
      if (read_ending(unmarked)) return;
      if (unmarked.starts_with("まで")) return read_line(unmarked);
      read_move(text, in_turn);
    }
  }

  // KI2 has no numbers, so only the marks show that a move is missing. Some give the first mover ▲ whatever its side.
  bool is_in_turn(std::string_view text) {
    const std::optional<Color> marked = side_mark_of(text);
    if (!marked || refused_) return true;
    const bool swapped = *marked != game().position().side_to_move();
    if (!marks_swapped_) marks_swapped_ = swapped;
    return swapped == marks_swapped_;
  }

  // False if the move is illegal, and so must turn out to be the foul that ended the line.
  bool read_move(std::string_view& text, bool in_turn = true) {
    if (refused_) refused_->raise(lines_);
    if (line().outcome.is_over()) base::fail("a move follows the end of the game");
    check_room_for_move(game().moves().size());
    count_move();
    const std::string_view whole = text;
    std::string cause;
    const Move previous = game().moves().empty() ? kNoMove : game().moves().back();
    const Move move = take_japanese_move(game().position(), previous, text, cause);
    if (!move && moves_out_of_turn(game().position(), previous, whole)) in_turn = false;
    if (!move || !in_turn) {
      const Color mover = game().position().side_to_move();
      refused_ = {lines_, base::excerpt(base::trim(whole.substr(0, whole.size() - text.size()))),
                  in_turn ? std::move(cause) : "it is the other side's turn, so a move may be missing",
                  in_turn ? mover : ~mover};
      return false;
    }
    game().play(move);
    line().moves.push_back({.move = move});
    take_opening_comment();
    return true;
  }

  void take_opening_comment() {
    const std::string comment = std::exchange(opening_comment_, {});
    for (std::string_view rest = comment; !rest.empty();) read_comment(base::take_line(rest));
  }

  void count_move() {
    if (++moves_read_ > kMaxRecordMoves)
      base::fail("the record has more than {} moves and variations", kMaxRecordMoves);
  }

  bool read_ending(std::string_view text) {
    const kif::EndingWord* word = take_ending(text);
    if (word != nullptr) end_line(word->outcome(game().position().side_to_move()));
    return word != nullptr;
  }

  void read_sentence(std::string_view text) {
    const Color mover = game().position().side_to_move();
    const Outcome outcome = outcome_in_sentence(text, mover);
    const bool names_a_side = outcome == outcome_in_sentence(text, ~mover);
    if (refused_ && names_a_side) refused_->hear(outcome);
    end_line(outcome);
  }

  // KIF gives the ending twice, and the numbered one counts.
  void end_line(Outcome outcome) {
    if (!line().outcome.is_over()) line().outcome = outcome;
    take_opening_comment();
  }

  void close_line() {
    game();  // A record may be a header alone.
    if (refused_) refused_->settle(line(), lines_);
    refused_.reset();
  }

  // Its parent is the line just read, or the nearest ancestor that has the move before it.
  void open_variation(std::string_view text) {
    close_line();
    const std::size_t number = take_number(text).value_or(0);
    const std::size_t ply = number - 1 - numbers_skipped_;
    if (number <= numbers_skipped_ || ply > game().moves().size())
      base::fail("no line reaches this variation's move {}", number);
    count_move();
    while (game().moves().size() > ply) game().undo();
    while (current_ != Variation::kMainLine && record_.variations[current_].ply >= ply)
      current_ = record_.variations[current_].parent;
    Variation& variation = record_.variations.emplace_back();
    variation.parent = std::exchange(current_, static_cast<int>(record_.variations.size()) - 1);
    variation.ply = ply;
  }

  TextLines& lines_;
  Record record_;
  DiagramReader diagram_;
  std::optional<Game> game_;
  int current_ = Variation::kMainLine;
  std::string opening_comment_;  // Written before a variation's first move, which it is then kept with.
  std::optional<RefusedMove> refused_;
  std::optional<bool> marks_swapped_;
  std::size_t moves_read_ = 0;
  std::size_t numbers_skipped_ = 0;
  bool has_content_ = false;
};

}  // namespace

std::optional<Record> read_kif(TextLines& lines) { return KifReader(lines).read(); }

}  // namespace yagura::shogi
