#include "trainer/data/tools.h"

#include <algorithm>

#include "base/scramble.h"
#include "shogi/sfen.h"
#include "tests/data/fixture.h"
#include "trainer/data/external_sort.h"
#include "trainer/data/games.h"

namespace yagura::trainer {
namespace {

using tests::csa_games;
using tests::fails_with;
using DataTools = tests::DataTest;

std::vector<std::string> sorted_records(const base::Path& path) {
  const std::string bytes = base::read_file(path);
  std::vector<std::string> records;
  for (std::size_t i = 0; i < bytes.size(); i += sizeof(shogi::Hcpe))
    records.push_back(bytes.substr(i, sizeof(shogi::Hcpe)));
  std::ranges::sort(records);
  return records;
}

TEST_F(DataTools, ConvertGoesRoundAllFormats) {
  const base::Path records = write("a.csa", csa_games(10));
  base::Path last = records;
  for (const char* name : {"a.psv", "a.hcpe3", "a.hcpe"}) {
    EXPECT_EQ(convert_data({{last}, folder_ / name}, {}), 200U);
    last = folder_ / name;
    const DataSummary summary = summarise(last);
    EXPECT_EQ(summary.games, 10U);
    EXPECT_EQ(summary.by_result, (std::array<std::uint64_t, 3>{0, 200, 0}));
  }
  EXPECT_EQ(base::read_file(last), base::read_file(prepared(records)));
  EXPECT_TRUE(fails_with([&] { convert_data({{last}, last, 0, true}, {}); }, "is an input too"));
  EXPECT_TRUE(fails_with([&] { convert_data({{last}, folder_ / "a.psv"}, {}); }, "--force"));
}

TEST_F(DataTools, ConvertSamplesAndTurnsEvals) {
  const base::Path input = prepared(write("a.csa", csa_games(10)));
  EXPECT_EQ(convert_data({{input}, folder_ / "b.hcpe"}, {.positions_per_game = 7, .black_view_evals = true}), 70U);
  const shogi::HcpeFile file(folder_ / "b.hcpe");
  for (const shogi::Hcpe& record : file.records()) EXPECT_GE(record.eval, 100);
}

TEST_F(DataTools, SplitNeedsGamesAndShuffleLosesThem) {
  const std::vector inputs = {prepared(write("a.csa", csa_games(50)))};
  const Split split = split_data(inputs, {folder_ / "split", 0.2}, false);
  EXPECT_EQ(split.test.games, 10U);
  EXPECT_EQ(split.train.positions, 800U);

  const std::vector shuffled = {folder_ / "b.hcpe"};
  EXPECT_EQ(shuffle_data({{split.train.path, split.test.path}, shuffled[0]}), 1000U);
  EXPECT_EQ(sorted_records(shuffled[0]), sorted_records(inputs[0]));
  EXPECT_TRUE(fails_with([&] { split_data(shuffled, {folder_ / "again", 0.2}, false); }, "--by-position"));
  EXPECT_GT(split_data(shuffled, {folder_ / "again", 0.2}, true).test.positions, 100U);
}

TEST_F(DataTools, TheTrainSideOfASplitCanBeSplitAgain) {
  SplitWriter writer({folder_ / "split", 0.1}, DataFormat::kHcpe, {});
  constexpr std::uint64_t kUpperHalf = std::uint64_t{1} << 63;
  for (std::uint64_t i = 0; i < 2000; ++i) writer.add({std::string(9000, 'x'), 1, base::scramble(1, i) | kUpperHalf});
  EXPECT_NEAR(static_cast<double>(writer.commit().test.games), 200, 40);
}

TEST_F(DataTools, MergeSharesOutMovesAndAveragesWinRates) {
  const auto record = [](const char* move, std::int16_t eval) {
    return shogi::Hcpe{to_hcp(shogi::Position()), eval, shogi::move_from_usi(move), 1, 0};
  };
  std::vector records = {record("7g7f", 32767), record("2g2f", -600), record("7g7f", 0), record("7g7f", 0)};
  const base::Path input =
      write("a.hcpe", {reinterpret_cast<const char*>(records.data()), records.size() * sizeof records[0]});
  EXPECT_EQ(merge_data({{input}, folder_ / "a.hcpe3"}), 1U);
  shogi::Hcpe3Game game;
  ASSERT_TRUE(shogi::Hcpe3Reader(folder_ / "a.hcpe3").next(game));
  // Win rates of 1 and 0.269 average to 0.634.
  const shogi::Hcpe3Move expected{records[0].move, 331, {{records[1].move, 16384}, {records[0].move, 49151}}};
  EXPECT_EQ(game.moves.at(0), expected);
  EXPECT_EQ(game.result, shogi::Result::kBlackWins);
}

TEST_F(DataTools, APsvGameGoesOnWhateverTheOrderOfItsHands) {
  shogi::Record record(shogi::parse_usi_game("startpos moves 7g7f 3c3d 8h2b+ 3a2b 2g2f"));
  record.outcome = {shogi::Ending::kResignation, shogi::Result::kBlackWins};
  std::string bytes;
  append_game(bytes, to_training_game(record, false), DataFormat::kPsv);
  bytes[4 * sizeof(shogi::Psv) + 31] ^= '\x81';  // The colours of the two bishops in hand.
  const DataSummary summary = summarise(write("a.psv", bytes));
  EXPECT_EQ(summary.games, 1U);
  EXPECT_EQ(summary.positions, 5U);
}

TEST_F(DataTools, SortSpillsToFilesAndRemovesThem) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> items;
  {
    ExternalSort sort(folder_ / "out", 50'000);
    for (std::uint64_t i = 0; i < 5000; ++i) sort.add(base::scramble(1, i % 2000), std::to_string(i));
    EXPECT_FALSE(std::filesystem::is_empty(folder_.path()));
    sort.drain([&](std::uint64_t key, std::string_view item) {
      items.emplace_back(key, std::stoull(std::string(item)));
      EXPECT_EQ(key, base::scramble(1, items.back().second % 2000));
    });
  }
  EXPECT_EQ(items.size(), 5000U);
  EXPECT_TRUE(std::ranges::is_sorted(items));
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
}

}  // namespace
}  // namespace yagura::trainer
