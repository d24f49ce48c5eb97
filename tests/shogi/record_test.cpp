#include "base/error.h"
#include "base/text.h"
#include "shogi/csa_notation.h"
#include "shogi/handicap.h"
#include "shogi/japanese.h"
#include "shogi/record_file.h"
#include "shogi/sfen.h"
#include "tests/shogi/random_play.h"
#include "tests/support/support.h"

namespace yagura::shogi {
namespace {

using tests::fails_with;

constexpr RecordFormat kFormats[] = {RecordFormat::kCsa, RecordFormat::kKif, RecordFormat::kKi2, RecordFormat::kSfen};

Record parse(std::string_view text) { return parse_records(text).at(0); }

Record annotated_record(const Position& start = Position()) {
  Record record(tests::random_game(11, 40, start));
  record.names = {"先手の人", "engine: 2"};
  record.ratings = {3012.5, std::nullopt};
  record.headers = {{"EVENT", "将棋の日"}, {"作者", "a, b"}};
  record.comment = "first\n\nthird";
  record.moves[2].comment = "表の手\n%TORYO\n/";
  record.moves[3].eval = -100'000;
  record.moves[3].pv = "+7776FU #12";
  record.outcome = {Ending::kResignation, win_for(~start.side_to_move())};
  record.closing_comment = "おわり";
  return record;
}

void add_variation(Record& record, int parent, std::size_t ply) {
  Game game = record.game(parent);
  while (game.moves().size() > ply) game.undo();
  Variation& variation = record.variations.emplace_back();
  variation.moves =
      Record(tests::random_game(static_cast<unsigned>(record.variations.size()), 8, game.position())).moves;
  variation.moves[0].comment = "別の手";
  variation.parent = parent;
  variation.ply = ply;
}

Record branching_record() {
  Record record = annotated_record();
  for (const auto& [parent, ply] : {std::pair{-1, 20}, {0, 25}, {1, 27}, {0, 22}, {-1, 20}, {-1, 0}})
    add_variation(record, parent, ply);
  return record;
}

TEST(Records, ReadBackFromEveryFormatAndStart) {
  std::vector<Position> starts = {parse_sfen("4k4/9/4+P4/9/9/2+s+n+l4/9/9/9 w 2R2B4G12P3s3n3l")};
  for (const Handicap& handicap : handicaps()) starts.push_back(handicap.position());
  for (const Position& start : starts) {
    Record record = annotated_record(start);
    for (const RecordFormat format : {RecordFormat::kCsa, RecordFormat::kKif, RecordFormat::kKi2}) {
      record.moves[5].time_ms =
          format == RecordFormat::kKi2 ? std::nullopt : std::optional(format == RecordFormat::kCsa ? 6123 : 4'000'000);
      EXPECT_EQ(parse(format_record(record, format)), record) << format_record(record, format);
    }
    EXPECT_EQ(parse(format_record(record, RecordFormat::kSfen)), Record(record.game()));
  }
}

TEST(Records, VariationsReadBackInAnyOrder) {
  Record record = branching_record();
  for (const RecordFormat format : {RecordFormat::kKif, RecordFormat::kKi2})
    EXPECT_EQ(parse(format_record(record, format)), record);
  add_variation(record, 1, 30);
  const Record read = parse(format_record(record, RecordFormat::kKif));
  EXPECT_EQ(to_usi(read.game(2)), to_usi(record.game(6)));
  EXPECT_EQ(read.game(2).moves().size(), 38U);
}

TEST(Records, EveryOutcomeReadsBack) {
  Record record = annotated_record();
  std::vector<Outcome> outcomes;
  for (int ending = 1; ending <= static_cast<int>(Ending::kNoMate); ++ending)
    outcomes.push_back(usual_outcome(static_cast<Ending>(ending), kBlack));
  for (const Ending ending :
       {Ending::kResignation, Ending::kPerpetualCheck, Ending::kTimeUp, Ending::kIllegalMove, Ending::kForfeit}) {
    outcomes.push_back({ending, Result::kBlackWins});
  }
  for (const Outcome outcome : outcomes) {
    record.outcome = outcome;
    for (const RecordFormat format : {RecordFormat::kCsa, RecordFormat::kKif, RecordFormat::kKi2}) {
      EXPECT_EQ(parse(format_record(record, format)).outcome, outcome) << format_record(record, format);
    }
  }
}

TEST(Records, TheEndingKeepsItsTime) {
  const Record record = parse("PI\n+\n+7776FU\nT3\n-3334FU\nT4\n%TORYO\nT300\n");
  EXPECT_EQ(record.closing_time_ms, 300'000);
  EXPECT_TRUE(format_record(record, RecordFormat::kKif).contains("( 5:00/00:05:03)"));
  for (const RecordFormat format : {RecordFormat::kCsa, RecordFormat::kKif})
    EXPECT_EQ(parse(format_record(record, format)), record);
}

TEST(Csa, ASealedMoveReadsBack) {
  Record record;
  record.outcome = {Ending::kSealedMove, Result::kUnknown};
  EXPECT_EQ(parse(format_record(record, RecordFormat::kCsa)).outcome, record.outcome);
}

TEST(Ki2, AMoveIsNotGivenToTheOtherSide) {
  EXPECT_TRUE(fails_with([] { parse("▲７六歩 △３四歩 ▲２二角成 △同　銀 △４五角\n"); },
                         "△４五角 is not legal here (it is the other side's turn"));
  EXPECT_TRUE(fails_with([] { parse("▲７六歩 △３四歩 △投了\n"); }, "a move may be missing"));
  EXPECT_EQ(parse("手合割：香落ち\n▲３四歩 △７六歩\n").moves, parse("手合割：香落ち\n△３四歩 ▲７六歩\n").moves);
}

TEST(Records, TextStaysText) {
  Record record = annotated_record();
  record.names[kBlack] = "x\n+7776FU\n1 投了";
  record.headers = {{"手合割", "香落ち"}, {"1", "a\r%TORYO"}, {"a:b\n", "c"}};
  record.moves[0].comment = "* 500\r2 投了";
  for (const RecordFormat format : kFormats) {
    const Record read = parse(format_record(record, format));
    EXPECT_EQ(to_usi(read.game()), to_usi(record.game()));
    EXPECT_FALSE(read.moves[0].eval);
  }
}

TEST(Records, TextThatLooksLikeMarkupReadsBack) {
  using namespace std::string_view_literals;
  for (const std::string_view text : {"\1 1：a\nb：\0\n▲７六歩"sv, "▲７六歩\n**評価値=1\n**PV=a\n**PV=b"sv,
                                      "▲７六歩\n**PV=a\n**評価値=1"sv, "▲７六歩\n変化：1手\n**評価値=1\n▲２六歩"sv}) {
    const Record record = parse(text);
    const Record again = parse(format_record(record, RecordFormat::kKif));
    EXPECT_EQ(again.headers.size(), record.headers.size());
    EXPECT_EQ(again.moves, record.moves);
    EXPECT_EQ(again.variations, record.variations);
  }
  Record record = annotated_record();
  record.names = {"a b", "a:b"};
  record.outcome = {Ending::kForfeit, Result::kWhiteWins};
  EXPECT_EQ(parse(format_record(record, RecordFormat::kCsa)).outcome, record.outcome);
}

TEST(Records, FilesKeepTheirTextInEitherEncoding) {
  const tests::TemporaryFolder folder;
  Record record = branching_record();
  write_record(folder / "棋 譜.KIF", record);
  EXPECT_NE(base::read_file(folder / "棋 譜.KIF").find("\x90\xE6\x8E\xE8"), std::string::npos);
  EXPECT_EQ(read_records(folder / "棋 譜.KIF").at(0), record);
  record.comment = "☗ is not in Shift_JIS";
  write_record(folder / "a.ki2", record);
  EXPECT_EQ(read_records(folder / "a.ki2").at(0), record);
}

TEST(Records, LongFilesAreReadInPiecesWithTrueLineNumbers) {
  const tests::TemporaryFolder folder;
  for (const std::string separator : {"/\r\n", "\n"}) {
    std::string text;
    for (int i = 0; i < 20'000; ++i) text += "V2\nPI\n+\n+7776FU\n" + separator;
    base::write_file(folder / "a.csa", text + "V2\nPI\n+\n+7775FU\n");
    int games = 0;
    EXPECT_TRUE(
        fails_with([&] { for_each_record(folder / "a.csa", [&](Record&&) { ++games; }); }, "a.csa:100004: +7775FU"));
    EXPECT_EQ(games, 20'000);
  }
}

TEST(Records, AHugeUtf16FileIsToldToBeUtf8) {
  const tests::TemporaryFolder folder;
  base::write_file(folder / "a.csa", "\xFF\xFE" + std::string(33 << 20, '\0'));
  EXPECT_TRUE(fails_with([&] { for_each_record(folder / "a.csa", [](Record&&) {}); }, "save it as UTF-8"));
}

TEST(Csa, FloodgatesSummaryOverrulesTheEnding) {
  const Record record = parse(
      "V2\r\nN+a\r\nN-b\r\n'Max_Moves:256\r\nPI\r\n+\r\n'white_rate:b+1f:3345.0\r\n+7776FU,T3,'** 30 -3334FU\r\n"
      "%TORYO\r\n'P1-KY\r\n'summary:abnormal:a lose:b win");
  EXPECT_EQ(record.outcome, (Outcome{Ending::kForfeit, Result::kWhiteWins}));
  EXPECT_EQ(record.ratings[kWhite], 3345.0);
  EXPECT_EQ(record.header("MAX_MOVES"), "256");
  EXPECT_EQ(record.moves.at(0), (RecordMove{move_from_usi("7g7f"), 3000, 30, "-3334FU"}));
}

TEST(Csa, ReadingGoesOnAfterABrokenGame) {
  RecordReader reader("PI\n+\n+7776FU\n+2726FU\n%TORYO\n/\nPI82HI\n-\n", RecordFormat::kCsa, "a.csa");
  EXPECT_TRUE(fails_with([&] { reader.next(); }, "a.csa:4: +2726FU is not legal here (it is White's turn)"));
  EXPECT_EQ(reader.next().value_or(Record()).start, find_handicap("rook")->position());
  EXPECT_FALSE(reader.next());
}

TEST(Records, ARecordedFoulLosesTheGame) {
  for (const char* text :
       {"PI\n+\n+7775FU\n%ILLEGAL_MOVE", "1 ７五歩(77)\n2 反則勝ち", "▲７五歩\nまで1手で後手の反則勝ち"}) {
    EXPECT_EQ(parse(text).outcome, (Outcome{Ending::kIllegalMove, Result::kWhiteWins})) << text;
    EXPECT_TRUE(parse(text).moves.empty());
  }
}

TEST(Records, AFoulOutOfTurnLosesForItsPlayer) {
  for (const char* text :
       {"PI\n+\n+7776FU\n+2726FU\n%+ILLEGAL_ACTION", "PI\n+\n+7776FU\n+2726FU\n%ILLEGAL_MOVE",
        "1 ７六歩(77)\n2 ２六歩(27)\n3 反則勝ち\nまで2手で後手の勝ち", "1 ７六歩(77)\n2 ２六歩(27)\n3 反則勝ち",
        "▲７六歩 ▲２六歩\nまで2手で先手の反則負け", "▲７六歩 ▲２六歩 △反則勝ち"}) {
    EXPECT_EQ(parse(text).outcome, (Outcome{Ending::kIllegalMove, Result::kWhiteWins})) << text;
  }
}

TEST(Kif, AVariationThatIsOnlyAnEndingKeepsItsCommentAndItsMark) {
  const Record record = parse("1 ７六歩(77)\n2 投了\n変化：2手\n*first\n2 中断\n変化：1手\n1 ２六歩(27)\n");
  EXPECT_EQ(record.variations.at(0).closing_comment, "first");
  EXPECT_EQ(record.variations.at(1).moves.at(0).comment, "");
  EXPECT_TRUE(format_record(record, RecordFormat::kKif).contains("2 投了+\n"));
}

TEST(Records, BrokenOnesNameTheLineAndTheCause) {
  const char* const cases[][2] = {
      {"", "no game"},
      {"V2\n+7776FU", "text:2: the game has no start position"},
      {"PI\n+\n+7776KI\n", "text:3: +7776KI is not legal here (the piece on 7g is FU)"},
      {"PI\n+\n%TORYO\n+7776FU", "text:4: a move follows the end"},
      {"PI\nP+00HI\n+", "3 rooks"},
      {"P1-KY *\n+", "text:1: cannot read the position line"},
      {"PI\n+\nhello", "text:3: \"hello\" is not a CSA statement"},
      {"手合割：その他\n1 ７六歩(77)", "needs a diagram"},
      {"1 ７六歩(77)\n3 ２六歩(27)", "text:2: move 3 stands where move 2 should"},
      {"1 ７六歩(77)\n2 ２六歩(27)", "text:2: ２六歩(27) is not legal here (it is the other side's turn"},
      {"▲５八金", "more than one 金 can go to 5h"},
      {"▲７六歩\n変化：3手\n▲２六歩", "text:2: no line reaches"},
      {"startpos\nstartpos moves 7g7e", "text:2: move 1: 7g7e is not legal"},
  };
  for (const auto& row : cases) EXPECT_TRUE(fails_with([&] { parse(row[0]); }, row[1]));
  EXPECT_TRUE(fails_with([] { parse("手合割：平手\n\x1b[32m先手の持駒：金\x1b[0m\n"); }, "cannot read the heading"));
}

TEST(Records, LimitsAreEnforced) {
  EXPECT_TRUE(fails_with([] { parse("'" + std::string(kMaxLineBytes, 'x')); }, "line is longer"));
  std::string text = "PI\n+\n";
  for (int i = 0; i <= kMaxGameMoves / 4; ++i) text += "+2838HI,-8272HI,+3828HI,-7282HI\n";
  EXPECT_TRUE(fails_with([&] { parse(text); }, "more than 10000 moves"));
  const ByteSource endless = [](std::span<char> buffer) {
    std::ranges::fill(buffer, 'x');
    return buffer.size();
  };
  EXPECT_TRUE(fails_with([&] { for_each_piece(endless, RecordFormat::kCsa, "a", {}); }, "game is longer"));
}

TEST(Japanese, NamesThePieceWithTheFewestWords) {
  const char* const cases[][3] = {
      {"startpos", "4i5h", "▲５八金右"},
      {"startpos moves 7g7f", "4a5b", "△５二金左"},
      {"startpos moves 7g7f 3c3d", "8h2b", "▲２二角不成"},
      {"startpos moves 7g7f 3c3d 8h2b+", "3a2b", "△同　銀"},
      {"k8/9/9/9/9/9/9/9/3GGG2K b G", "5i5h", "▲５八金直"},
      {"k8/9/9/9/9/9/9/9/3GGG2K b G", "G*5h", "▲５八金打"},
      {"k8/9/9/9/9/9/9/9/3GGG2K b G", "G*5e", "▲５五金"},
      {"k8/9/9/9/9/9/9/3G5/3G1G2K b -", "6h5h", "▲５八金寄"},
      {"k8/9/9/9/9/9/9/3G5/3G1G2K b -", "6i5h", "▲５八金左上"},
      {"k8/9/9/9/9/9/9/9/4+R+R2K b -", "5i5h", "▲５八龍左"},
  };
  for (const auto& row : cases) {
    const Game game = parse_usi_game(row[0]);
    EXPECT_EQ(to_japanese(game.position(), move_from_usi(row[1]), game.moves().empty() ? kNoMove : game.moves().back()),
              row[2]);
  }
}

TEST(Notations, EveryLegalMoveReadsBack) {
  for (const Position& position : tests::random_positions(8)) {
    for (const Move move : legal_moves(position)) {
      ASSERT_EQ(parse_csa_move(position, to_csa(position, move)), move);
      for (const std::string& text : {to_japanese(position, move), to_kif(position, move)}) {
        std::string_view rest = text;
        std::string cause;
        ASSERT_EQ(take_japanese_move(position, kNoMove, rest, cause), move) << text << to_sfen(position);
      }
    }
  }
}

TEST(Kif, HeadersThatLookLikeSomethingElseKeepTheirKeys) {
  Record record;
  record.headers = {{"手合割", "香落ち"}, {"前の手合割", "a"}, {"先手", "a"},
                    {"先手レート", "5"},  {"1", "a"},          {"_a", "a"}};
  EXPECT_EQ(parse_records(format_record(record, RecordFormat::kKif), RecordFormat::kKif).at(0), record);
}

}  // namespace
}  // namespace yagura::shogi
