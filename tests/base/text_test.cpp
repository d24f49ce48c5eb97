#include "base/text.h"

#include "tests/support/support.h"

namespace yagura::base {
namespace {

TEST(Text, DecodesWhicheverEncodingFits) {
  using namespace std::string_view_literals;
  for (const std::string_view bytes :
       {"先手"sv, "\xEF\xBB\xBF先手"sv, "\x90\xE6\x8E\xE8"sv, "\xC0\xE8\xBC\xEA"sv, "\xFF\xFE\x48\x51\x4B\x62"sv}) {
    EXPECT_EQ(decode_text(bytes), "先手");
  }
  EXPECT_EQ(decode_text("先手の持駒\xFF"), "先手の持駒\uFFFD");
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
