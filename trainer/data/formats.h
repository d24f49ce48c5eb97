#pragma once

// hcpe, hcpe3 and psv files, all seen as sequences of games.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "shogi/hcpe3.h"
#include "shogi/hcpe_file.h"

namespace yagura::trainer {

enum class DataFormat : std::uint8_t { kHcpe, kHcpe3, kPsv };

// By extension: .hcpe, .hcpe3, and .psv or YaneuraOu's .bin.
std::optional<DataFormat> data_format_of(const base::Path& path);
// The same, but any other name throws a base::Error.
DataFormat require_data_format(const base::Path& path);
// Of a file to read: hcpe under any other name.
inline DataFormat input_format_of(const base::Path& path) { return data_format_of(path).value_or(DataFormat::kHcpe); }
// Throws a base::Error unless all the inputs are of this one.
void require_format(std::span<const base::Path> inputs, DataFormat format);
// ".hcpe" and so on.
std::string_view extension_of(DataFormat format);
// 0 for hcpe3, whose games vary in size.
std::size_t record_bytes(DataFormat format);
struct ValidRecord {
  shogi::Hcpe record;
  shogi::Position position;
};
// From hcpe or psv. Throws as validate() does.
ValidRecord take_record(std::string_view& bytes, DataFormat format);

// In hcpe and psv, a game is a run of records in which each move leads to the next position. Each record's move is its
// own sole candidate. The last move may be none.
class DataReader {
 public:
  explicit DataReader(const base::Path& path);

  std::size_t size() const { return file_.bytes().size(); }
  // Fills `game` and returns its bytes in the file, or nothing at the end. Damage throws a base::Error with its place.
  std::string_view next(shogi::Hcpe3Game& game);

 private:
  void next_run(shogi::Hcpe3Game& game);

  base::Path path_;
  DataFormat format_;
  base::MappedFile file_;
  std::optional<shogi::Hcpe3Reader> games_;
  std::size_t offset_ = 0;
};

// The eval that stands for a win rate of sigmoid(1): by custom in game records, and as dlshogi and Yagura write it
// beside visit counts.
constexpr double kRecordEvalScale = 600;
constexpr double kSearchEvalScale = 756.0865;
constexpr int kLeastMateEval = 25000;  // Such scores are on no scale.
// A game that came from a record or another format has each move as its own candidate, with one visit.
constexpr bool are_visit_counts(std::size_t candidates, int first_visits) { return candidates > 1 || first_visits > 1; }
bool has_visit_counts(const shogi::Hcpe3Game& game);

// The moves that have candidates: the positions to train on.
std::size_t count_positions(const shogi::Hcpe3Game& game);

// Calls visit(position, move) for each of those.
template <class Visit>
void for_each_position(const shogi::Hcpe3Game& game, Visit visit) {
  shogi::Position position = unpack(game.start);
  for (const shogi::Hcpe3Move& move : game.moves) {
    if (!move.candidates.empty()) visit(position, move);
    if (move.move) position.play(move.move);
  }
}

// Adds the game's bytes to `out`. hcpe and psv take the move played, and have no room for visit counts.
void append_game(std::string& out, const shogi::Hcpe3Game& game, DataFormat format);

}  // namespace yagura::trainer
