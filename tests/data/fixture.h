#pragma once

#include <string>

#include "shogi/record_file.h"
#include "tests/shogi/random_play.h"
#include "tests/support/support.h"
#include "trainer/data/prepare.h"

namespace yagura::tests {

// Black wins, and move i has the eval 100 + i from Black's view.
inline shogi::Record won_game(unsigned seed, std::size_t length = 20) {
  shogi::Record record(random_game(seed, length));
  for (int i = 0; i < std::ssize(record.moves); ++i) record.moves[i].eval = 100 + i;
  record.outcome = {shogi::Ending::kResignation, shogi::Result::kBlackWins};
  return record;
}

inline std::string csa_of(const shogi::Record& record) {
  return format_record(record, shogi::RecordFormat::kCsa) + "/\n";
}

inline std::string csa_games(unsigned count) {
  std::string text;
  for (unsigned seed = 0; seed < count; ++seed) text += csa_of(won_game(seed));
  return text;
}

class DataTest : public testing::Test {
 protected:
  base::Path write(std::string_view name, std::string_view bytes) {
    base::write_file(folder_ / name, bytes);
    return folder_ / name;
  }

  // Everything goes to the train file of a fresh folder.
  trainer::PrepareOptions options_for(const base::Path& input) {
    return {.inputs = {input}, .split = {.folder = folder_ / ("out" + std::to_string(runs_++)), .test_ratio = 0}};
  }

  base::Path prepared(const base::Path& input, trainer::DataFormat format = trainer::DataFormat::kHcpe) {
    trainer::PrepareOptions options = options_for(input);
    options.format = format;
    return prepare(options).split.train.path;
  }

  TemporaryFolder folder_;
  int runs_ = 0;
};

}  // namespace yagura::tests
