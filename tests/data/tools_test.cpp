#include "trainer/data/tools.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/format.h"
#include "base/scramble.h"
#include "shogi/sfen.h"
#include "tests/data/fixture.h"
#include "trainer/data/external_sort.h"
#include "trainer/data/games.h"
#include "trainer/data/hash_census.h"

namespace yagura::trainer {
namespace {

using tests::csa_games;
using tests::fails_with;

class DataTools : public tests::DataTest {
 protected:
  base::Path write_records(std::string_view name, const std::vector<shogi::Hcpe>& records) {
    return write(name, {reinterpret_cast<const char*>(records.data()), records.size() * sizeof records[0]});
  }
};

std::vector<shogi::Hcpe> records_of(const base::Path& path) {
  const shogi::HcpeFile file(path);
  return {file.records().begin(), file.records().end()};
}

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

TEST_F(DataTools, ConvertSamplesOnlyDataThatHasGames) {
  const base::Path input = prepared(write("a.csa", csa_games(10)));
  EXPECT_EQ(convert_data({{input}, folder_ / "b.hcpe"}, {.positions_per_game = 7}), 70U);
  shuffle_data({{input}, folder_ / "c.hcpe"});
  EXPECT_TRUE(fails_with([&] { convert_data({{folder_ / "c.hcpe"}, folder_ / "d.hcpe"}, {7}); }, "before shuffling"));
  EXPECT_FALSE(exists(folder_ / "d.hcpe"));
}

TEST_F(DataTools, EvalsFromBlacksViewAreTurnedOnceAndNeverMixedIn) {
  std::vector<shogi::Hcpe> records = records_of(prepared(write("a.csa", csa_games(10))));
  for (shogi::Hcpe& record : records) record.eval = 500;
  const base::Path blacks = write_records("blacks.hcpe", records);
  for (shogi::Hcpe& record : records) record.eval = record.side_to_move() == shogi::kBlack ? 500 : -500;
  const base::Path movers = write_records("movers.hcpe", records);
  const base::Path out = folder_ / "out.hcpe";

  EXPECT_TRUE(fails_with([&] { convert_data({{blacks}, out}, {}); }, "add --black-view-evals"));
  const std::vector both = {movers, blacks};
  EXPECT_TRUE(fails_with([&] { shuffle_data({both, out}); }, "blacks.hcpe: its evals seem"));
  EXPECT_TRUE(fails_with([&] { merge_data({both, folder_ / "out.hcpe3"}); }, "Black's view"));
  EXPECT_TRUE(fails_with([&] { split_data(both, {folder_ / "split", 0.2}, false); }, "Black's view"));
  records.resize(20);
  const base::Path one_game = write_records("one.hcpe", records);
  EXPECT_TRUE(fails_with([&] { shuffle_data({{blacks, one_game}, out}); }, "unlike those of"));
  EXPECT_EQ(shuffle_data({{blacks, blacks}, out}), 400U);
  for (const base::Path& input : both) {
    convert_data({{input}, out, 0, true}, {.black_view_evals = true});
    EXPECT_EQ(base::read_file(out), base::read_file(movers));
  }
}

TEST_F(DataTools, PositionsNeedNoMove) {
  std::string bytes = base::read_file(prepared(write("a.csa", csa_games(1)), DataFormat::kPsv));
  const auto set_move = [&](int index, std::uint16_t bits) {
    std::memcpy(&bytes[index * sizeof(shogi::Psv) + offsetof(shogi::Psv, move)], &bits, sizeof bits);
  };
  set_move(0, 0);
  set_move(9, 0);
  set_move(19, 387);  // YaneuraOu's declaration.
  const base::Path input = write("a.psv", bytes);
  EXPECT_EQ(shuffle_data({{input}, folder_ / "b.psv"}), 20U);
  EXPECT_EQ(convert_data({{input}, folder_ / "a.hcpe"}, {}), 20U);
  EXPECT_EQ(std::ranges::count(records_of(folder_ / "a.hcpe"), shogi::kNoMove, &shogi::Hcpe::move), 3);
  std::filesystem::rename(folder_ / "a.hcpe", folder_ / "teacher-001");
  EXPECT_EQ(summarise(folder_ / "teacher-001").games, 3U);
  EXPECT_TRUE(fails_with([&] { convert_data({{input}, folder_ / "a.hcpe3"}, {}); }, "without a move"));
  EXPECT_TRUE(fails_with([&] { merge_data({{input}, folder_ / "a.hcpe3"}); }, "without a move"));
  set_move(9, 100 << 7);
  EXPECT_TRUE(fails_with([&] { summarise(write("a.psv", bytes)); }, "record 10 is damaged"));
}

TEST_F(DataTools, RepairKeepsAllThatIsSound) {
  const base::Path games = write("a.csa", csa_games(10));
  for (const DataFormat format : {DataFormat::kHcpe, DataFormat::kPsv, DataFormat::kHcpe3}) {
    const std::string extension(extension_of(format));
    const base::Path out = folder_ / ("out" + extension);
    const std::string sound = base::read_file(prepared(games, format));
    const std::size_t unit = format == DataFormat::kHcpe3 ? sound.size() / 10 : record_bytes(format);
    // A file that was cut and then added to, with a hole, and cut again.
    const std::string cut = sound.substr(0, 2 * unit + 13);
    const base::Path input = write("in" + extension, base::format("{0}{1}{2}{0}", cut, sound, std::string(1001, '\0')));
    EXPECT_TRUE(fails_with([&] { summarise(input); }, "data repair"));
    EXPECT_EQ(repair_data({{input}, out}).dropped_bytes, 13 + 1001 + 13);
    EXPECT_EQ(base::read_file(out), sound.substr(0, 2 * unit) + sound + sound.substr(0, 2 * unit));
    EXPECT_TRUE(
        fails_with([&] { repair_data({{write("in" + extension, csa_games(1))}, out, 0, true}); }, "does not start"));
  }
}

TEST_F(DataTools, RepairInventsNothingWhereverARecordWasCut) {
  const base::Path games = write("a.csa", csa_games(2));
  for (const DataFormat format : {DataFormat::kHcpe, DataFormat::kPsv, DataFormat::kHcpe3}) {
    const std::string extension(extension_of(format));
    const std::string sound = base::read_file(prepared(games, format));
    const std::size_t unit = format == DataFormat::kHcpe3 ? sound.size() / 2 : record_bytes(format);
    const auto repaired = [&](std::string_view bytes, const std::string& as) {
      repair_data({{write("in" + as, bytes)}, folder_ / ("out" + as), 0, true});
      return base::read_file(folder_ / ("out" + as));
    };
    // A record's last byte is zero anyway.
    for (std::size_t lost = 2; lost < 12; ++lost) {
      for (const std::string& between : {std::string(), std::string(100, '\0')}) {
        const std::string bytes = base::format("{}{}{}", sound.substr(0, 2 * unit - lost), between, sound);
        EXPECT_TRUE(repaired(bytes, extension) == sound.substr(0, unit) + sound) << extension << ' ' << lost;
      }
    }
    for (const char* other : {".hcpe", ".psv", ".hcpe3"}) {
      if (other == extension) continue;
      EXPECT_TRUE(fails_with([&] { repaired(sound, other); }, "does not start")) << extension << other;
    }
  }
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

TEST_F(DataTools, SplitRefusesEvenADenseSample) {
  const base::Path whole = prepared(write("a.csa", csa_games(50)));
  const std::vector sampled = {folder_ / "sampled.hcpe"};
  for (const int count : {4, 12, 16}) {
    convert_data({{whole}, sampled[0], 0, true}, {.positions_per_game = count});
    EXPECT_TRUE(fails_with([&] { split_data(sampled, {folder_ / "split", 0.2}, false); }, "--by-position")) << count;
  }
}

TEST_F(DataTools, SplitKeepsAGameWholeAcrossAShortGap) {
  std::vector<shogi::Hcpe> records = records_of(prepared(write("a.csa", csa_games(50))));
  std::erase_if(records, [](const shogi::Hcpe& record) { return record.eval == 110; });
  const Split split = split_data(std::vector{write_records("gaps.hcpe", records)}, {folder_ / "split", 0.2}, false);
  EXPECT_EQ(split.test.games, 10U);
  EXPECT_EQ(split.test.positions, 190U);
}

TEST_F(DataTools, SplitKeepsAGameWholeAcrossALongGap) {
  std::string games;
  for (unsigned seed = 0; seed < 20; ++seed) games += tests::csa_of(tests::won_game(seed, 80));
  std::vector<shogi::Hcpe> records = records_of(prepared(write("a.csa", games)));
  std::erase_if(records, [](const shogi::Hcpe& record) {
    const int ply = std::abs(record.eval) - 100;
    return ply == 10 || (ply >= 55 && ply < 75);
  });
  const Split split = split_data(std::vector{write_records("gaps.hcpe", records)}, {folder_ / "split", 0.5}, false);
  EXPECT_EQ(split.train.games, 10U);
  EXPECT_EQ(split.test.games, 10U);
}

TEST_F(DataTools, EitherSideOfASplitCanBeSplitAgain) {
  // Enough copies of each game to pass the size up to which the shares are exact.
  const std::string games = base::read_file(prepared(write("a.csa", csa_games(400))));
  constexpr int kCopies = 130;
  std::string copies;
  for (int i = 0; i < kCopies; ++i) copies += games;
  const auto halve = [&](const base::Path& input, std::string_view name) {
    return split_data({&input, 1}, {folder_ / name, 0.5, 0, true}, false);
  };
  const Split first = halve(write("copies.hcpe", copies), "first");
  for (const SplitPart& side : {first.train, first.test}) {
    ASSERT_GT(file_size(side.path), 16U << 20);
    const Split second = halve(side.path, "second");
    EXPECT_NEAR(static_cast<double>(second.test.games) / static_cast<double>(side.games), 0.5, 0.15);
    EXPECT_EQ(second.test.games % kCopies, 0U);
  }
}

TEST(HashCensus, SaltsOnlyWhatAnEarlierSplitHasThinned) {
  HashCensus fresh;
  HashCensus thinned;
  for (std::uint64_t i = 0; i < 200'000; ++i) {
    const std::uint64_t hash = base::scramble(1, i);
    fresh.add(hash);
    // A third of the games were cut at a mate score after the split, and so have new hashes.
    if (fraction_of(hash) >= 0.02 || i % 3 == 0) thinned.add(hash);
  }
  EXPECT_EQ(fresh.fair_salt(0.02, true), 0);
  EXPECT_EQ(thinned.fair_salt(0.02, true), 1);
}

TEST_F(DataTools, ACopyOfPsvKeepsMoveNumbersAndDeclarations) {
  std::string bytes = base::read_file(prepared(write("a.csa", csa_games(2)), DataFormat::kPsv));
  for (char i = 0; i < 40; ++i) bytes[i * sizeof(shogi::Psv) + offsetof(shogi::Psv, move_number)] = i;
  bytes.replace(19 * sizeof(shogi::Psv) + offsetof(shogi::Psv, move), 2, "\x83\x01");  // A declaration.
  convert_data({{write("b.psv", bytes)}, folder_ / "c.psv"}, {});
  EXPECT_EQ(base::read_file(folder_ / "c.psv"), bytes);
}

TEST_F(DataTools, AFewEvalsAreTurnedOnlyIfTheSidesContradictEachOther) {
  std::vector<shogi::Hcpe> records = records_of(prepared(write("a.csa", csa_games(1))));
  for (const int for_black : {500, -500}) {
    for (shogi::Hcpe& record : records) record.eval = shogi::stored_eval(for_black);
    const base::Path blacks = write_records("blacks.hcpe", records);
    for (shogi::Hcpe& record : records)
      record.eval = shogi::stored_eval(record.side_to_move() == shogi::kBlack ? for_black : -for_black);
    const base::Path movers = write_records("movers.hcpe", records);
    for (const base::Path& input : {movers, blacks}) {
      convert_data({{input}, folder_ / "out.hcpe", 0, true}, {.black_view_evals = true});
      EXPECT_EQ(base::read_file(folder_ / "out.hcpe"), base::read_file(movers));
    }
  }
}

TEST_F(DataTools, OneGameInWhichWhiteWasWrongThroughoutIsNotBlacksView) {
  std::vector<shogi::Hcpe> records = records_of(prepared(write("a.csa", tests::csa_of(tests::won_game(1, 80)))));
  for (shogi::Hcpe& record : records) record.eval = 500;
  EXPECT_EQ(convert_data({{write_records("one.hcpe", records)}, folder_ / "out.psv"}, {}), 80U);
}

TEST_F(DataTools, AFewSearchedGamesKeepTheirEvals) {
  shogi::Hcpe3Game game = to_training_game(tests::won_game(1), false);
  for (shogi::Hcpe3Move& move : game.moves) move = {move.move, 500, {{move.move, 50}}};
  std::string bytes;
  append_hcpe3(bytes, game);
  convert_data({{write("a.hcpe3", bytes)}, folder_ / "b.hcpe3"}, {.black_view_evals = true});
  EXPECT_EQ(base::read_file(folder_ / "b.hcpe3"), bytes);
}

TEST_F(DataTools, EvalsThatAlwaysFavourTheMoverAreNotBlacksView) {
  std::vector<shogi::Hcpe> records = records_of(prepared(write("a.csa", csa_games(10))));
  for (shogi::Hcpe& record : records) record.eval = 500;
  for (shogi::Hcpe& record : std::span(records).first(60))
    record.result_bits = std::to_underlying(shogi::Result::kWhiteWins);
  EXPECT_EQ(convert_data({{write_records("weak.hcpe", records)}, folder_ / "out.psv"}, {}), 200U);
}

TEST_F(DataTools, MergeSharesOutMovesAndAveragesWinRates) {
  const auto record = [](const char* move, std::int16_t eval) {
    return shogi::Hcpe{to_hcp(shogi::Position()), eval, shogi::move_from_usi(move), 1, 0};
  };
  std::vector records = {record("7g7f", 32767), record("2g2f", -600), record("7g7f", 0), record("7g7f", 0)};
  const base::Path input = write_records("a.hcpe", records);
  EXPECT_EQ(merge_data({{input}, folder_ / "a.hcpe3"}), 1U);
  shogi::Hcpe3Game game;
  ASSERT_TRUE(shogi::Hcpe3Reader(folder_ / "a.hcpe3").next(game));
  // Win rates of 1 and 0.269 average to 0.634, which is written on the scale of files with visit counts.
  const shogi::Hcpe3Move expected{records[0].move, 417, {{records[1].move, 16384}, {records[0].move, 49151}}};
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

TEST_F(DataTools, SortSpillsToAFileAndLeavesNothing) {
  ExternalSort homeless(folder_ / "gone/out", 10);
  EXPECT_TRUE(fails_with([&] { homeless.add(1, "more than fits"); }, "cannot write"));
  std::vector<std::pair<std::uint64_t, std::uint64_t>> items;
  {
    ExternalSort sort(folder_ / "out", 50'000);
    for (std::uint64_t i = 0; i < 5000; ++i) sort.add(base::scramble(1, i % 2000), std::to_string(i));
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
