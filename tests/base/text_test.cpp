#include "base/text.h"

#include "tests/support/support.h"

namespace yagura::base {
namespace {

TEST(Text, DecodesWhatRecordsAreSavedIn) {
  for (const char* bytes : {"先手", "\xEF\xBB\xBF先手", "\x90\xE6\x8E\xE8", "\xC0\xE8\xBC\xEA",
                            "\xFF\xFE\x48\x51\x4B\x62", "\xFE\xFF\x51\x48\x62\x4B"}) {
    EXPECT_EQ(decode_text(bytes), "先手");
  }
}

TEST(Text, KatakanaAloneIsStillShiftJis) { EXPECT_EQ(decode_text("\x83\x84\x83\x4F\x83\x89"), "ヤグラ"); }

TEST(Text, StrayBytesCostNothingButThemselves) {
  std::string bytes;
  std::string text;
  for (int i = 0; i < 20'000; ++i) {
    bytes += "\x90\xE6\xFF\x8E\xE8\x90\n";
    text += "先手\n";
  }
  EXPECT_TRUE(decode_text(bytes) == text);
  EXPECT_EQ(decode_text(std::string(100'000, '\xFF') + "end"), "end");
  EXPECT_EQ(decode_text("先手：矢倉\n*\xE5\x85\n*\xFF"), "先手：矢倉\n*\n*");
}

TEST(Text, EncodesShiftJisOnlyWithoutLoss) {
  EXPECT_EQ(encode_shift_jis("先手"), "\x90\xE6\x8E\xE8");
  EXPECT_FALSE(encode_shift_jis("☗"));
}

TEST(Text, SplitsLinesAndWords) {
  const std::string long_line(1000, 'x');
  const std::string whole = "a\r\n\nb\r" + long_line + "\n　one\ttwo ";
  std::string_view text = whole;
  for (const char* line : {"a", "", "b", long_line.c_str()}) EXPECT_EQ(take_line(text), line);
  EXPECT_EQ(trim(text), "one\ttwo");
  for (const char* word : {"one", "two", ""}) EXPECT_EQ(take_word(text), word);
}

TEST(Text, ParsesOnlyWholeNumbersThatFit) {
  EXPECT_EQ(parse_number<int>("+12"), 12);
  for (const char* text : {"", "+-1", "1x", "99999999999"}) EXPECT_FALSE(parse_number<int>(text)) << text;
}

}  // namespace
}  // namespace yagura::base
