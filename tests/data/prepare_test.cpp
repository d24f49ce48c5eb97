#ifdef YAGURA_HAS_LIBARCHIVE
#include <archive.h>
#include <archive_entry.h>
#endif

#include <clocale>
#include <set>

#include "shogi/handicap.h"
#include "tests/data/fixture.h"

namespace yagura::trainer {
namespace {

using shogi::Ending;
using shogi::HcpeFile;
using tests::csa_games;
using tests::csa_of;
using tests::fails_with;
using tests::won_game;
using Prepare = tests::DataTest;

TEST_F(Prepare, StoresEvalsFromTheMoversViewAndStopsAtAMateScore) {
  shogi::Record record = won_game(1);
  record.moves[2].eval.reset();
  record.moves[3].eval = -40'000;
  record.moves[5].eval = 100'000;
  PrepareOptions options = options_for(write("a.csa", csa_of(record)));
  const HcpeFile file(prepare(options).split.train.path);
  std::vector<int> evals;
  for (const shogi::Hcpe& item : file.records()) evals.push_back(item.eval);
  EXPECT_EQ(evals, (std::vector{100, -101, 0, 32767, 104, -32767}));
  EXPECT_EQ(file.position(5), record.game().positions()[5]);
  EXPECT_EQ(file[5].result(), shogi::Result::kBlackWins);
  EXPECT_TRUE(fails_with([&] { prepare(options); }, "--force"));
  options.keep_mates = options.split.force = true;
  EXPECT_EQ(prepare(options).split.train.positions, 20U);
}

TEST_F(Prepare, TellsAnEvenScoreFromABookMovesZero) {
  shogi::Record record = won_game(1);
  for (const int ply : {1, 2, 3, 7}) record.moves[ply].eval = 0;
  const HcpeFile file(prepared(write("a.csa", csa_of(record))));
  std::vector<int> evals;
  for (const shogi::Hcpe& item : file.records().first(8)) evals.push_back(item.eval);
  EXPECT_EQ(evals, (std::vector{100, 0, 1, 0, 104, -105, 106, 1}));
}

TEST_F(Prepare, CountsEachReasonToSkip) {
  std::vector<shogi::Record> records(8, won_game(1));
  for (shogi::Record& record : records) record.ratings = {3000, 3100};
  records[1].ratings[1] = 2999;
  records[2].ratings[0].reset();
  records[3].moves.resize(9);
  records[4].outcome.ending = Ending::kTimeUp;
  records[5].outcome = {};
  records[6].outcome = {Ending::kRepetition, shogi::Result::kDraw};
  records[7].start = shogi::find_handicap("rook")->position();
  records[7].moves = shogi::Record(tests::random_game(1, 20, records[7].start)).moves;
  std::string text = "PI\n+\n+7775FU\n%TORYO\n/\n";
  for (const shogi::Record& record : records) text += csa_of(record);
  write("in/棋 譜/A.CSA", text);
  write("in/._A.CSA", "attributes");
  write("in/notes.txt", "not a game");
  PrepareOptions options = options_for(folder_ / "in");
  options.min_rating = 3000;
  options.draws = options.handicaps = false;
  testing::internal::CaptureStderr();
  const PrepareReport report = prepare(options);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("A.CSA:3: +7775FU is not legal here"), std::string::npos);
  EXPECT_EQ(report.split.train.games, 1U);
  EXPECT_EQ(report.skipped.size(), 8U) << describe(report.skipped);
  EXPECT_EQ(prepare(options_for(folder_ / "in")).split.train.games, 5U);
}

TEST_F(Prepare, WritesNothingWhenNoGameIsLeft) {
  const PrepareOptions options = options_for(write("a.csa", csa_of(won_game(1, 4))));
  EXPECT_TRUE(fails_with([&] { prepare(options); }, "1 shorter than --min-moves"));
  EXPECT_TRUE(std::filesystem::is_empty(options.split.folder));
  EXPECT_TRUE(fails_with([&] { prepared(folder_ / "missing"); }, "no such file"));
}

TEST_F(Prepare, StopsOnlyPastAThousandBrokenGamesInARow) {
  std::string broken;
  for (int i = 0; i < 1000; ++i) broken += "PI\n+\n+9999XX\n/\n";
  testing::internal::CaptureStderr();
  EXPECT_EQ(prepare(options_for(write("a.csa", broken + csa_of(won_game(1))))).split.train.games, 1U);
  EXPECT_TRUE(fails_with([&] { prepared(write("b.csa", broken + "PI\n+\n+9999XX\n/\n")); }, "1001 broken games"));
  testing::internal::GetCapturedStderr();
}

TEST_F(Prepare, KeepsCopiesOfAGameOnOneSide) {
  PrepareOptions options = options_for(write("a.csa", csa_games(40) + csa_games(40)));
  options.split.test_ratio = 0.25;
  const Split split = prepare(options).split;
  EXPECT_EQ(split.test.games, 20U);
  const HcpeFile train(split.train.path);
  const HcpeFile test(split.test.path);
  std::set<shogi::Hcp> last_positions;
  for (std::size_t i = 19; i < train.size(); i += 20) last_positions.insert(train[i].position);
  EXPECT_EQ(last_positions.size(), 30U);
  for (const shogi::Hcpe& record : test.records()) EXPECT_FALSE(last_positions.contains(record.position));
}

TEST_F(Prepare, GivesTheSameBytesOnAnyNumberOfThreads) {
  const base::Path input = write("big.csa", csa_games(4000));
  std::set<std::string> outputs;
  for (const int threads : {1, 4}) {
    PrepareOptions options = options_for(input);
    options.threads = threads;
    options.positions_per_game = 3;
    const SplitPart train = prepare(options).split.train;
    EXPECT_EQ(train.positions, 3 * train.games);
    outputs.insert(base::read_file(train.path));
  }
  EXPECT_EQ(outputs.size(), 1U);
}

TEST_F(Prepare, MatchesDlshogisConverters) {
  REQUIRE_SHARED();
  for (const DataFormat format : {DataFormat::kHcpe, DataFormat::kHcpe3, DataFormat::kPsv}) {
    EXPECT_EQ(base::read_file(prepared(tests::shared_path("records/kfj_floodgate_2016.csa"), format)),
              base::read_file(tests::shared_path("vectors/floodgate" + std::string(extension_of(format)))));
  }
}

#ifdef YAGURA_HAS_LIBARCHIVE

void write_archive(const base::Path& path, const char* member, std::string_view bytes, int copies = 1) {
  std::setlocale(LC_CTYPE, "C.UTF-8");
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
  ASSERT_EQ(archive_write_set_format_filter_by_ext_def(writer.get(), path.string().c_str(), ".tar"), ARCHIVE_OK);
  if (path.extension() == ".zst") archive_write_add_filter_zstd(writer.get());
  archive_write_set_bytes_in_last_block(writer.get(), 1);
  archive_write_open_filename(writer.get(), path.string().c_str());
  archive_entry_set_pathname(entry.get(), member);
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  archive_entry_set_size(entry.get(), std::ssize(bytes) * copies);
  archive_write_header(writer.get(), entry.get());
  for (int i = 0; i < copies; ++i) archive_write_data(writer.get(), bytes.data(), bytes.size());
  std::setlocale(LC_CTYPE, "C");
}

TEST_F(Prepare, StreamsArchivesAndRefusesTruncatedOnes) {
  const std::string text = csa_games(100);
  const std::string expected = base::read_file(prepared(write("a.csa", text)));
  for (const char* name : {"a.7z", "a.zip", "a.tar", "a.tar.gz", "a.tar.xz"}) {
    write_archive(folder_ / name, "../棋譜/a.csa", text);
    EXPECT_EQ(base::read_file(prepared(folder_ / name)), expected) << name;
    std::filesystem::resize_file(folder_ / name, std::filesystem::file_size(folder_ / name) / 2);
    EXPECT_TRUE(fails_with([&] { prepared(folder_ / name); }, "cannot read the archive")) << name;
  }
}

TEST_F(Prepare, RefusesATarThatStopsBetweenTwoFiles) {
  constexpr int kEndMarkBytes = 1024;
  const base::Path tar = folder_ / "a.tar";
  write_archive(tar, "a.csa", csa_games(2));
  std::filesystem::resize_file(tar, std::filesystem::file_size(tar) - kEndMarkBytes);
  EXPECT_TRUE(fails_with([&] { prepared(tar); }, "it is truncated"));
}

TEST_F(Prepare, RefusesAnArchiveThatExpandsTooFar) {
  write_archive(folder_ / "a.tar.zst", "a.csa", std::string(1 << 20, ' '), 257);
  EXPECT_TRUE(fails_with([&] { prepared(folder_ / "a.tar.zst"); }, "expands more than"));
}

#endif

}  // namespace
}  // namespace yagura::trainer
