#include "base/text.h"

#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <memory>

#include "base/error.h"

namespace yagura::base {
namespace {

constexpr std::string_view kWideBlanks[] = {"\u3000", "\u00A0"};

struct Converted {
  std::string text;
  std::size_t faults = 0;
};

// Gives up once it has met `fault_limit` bytes that it cannot convert.
Converted convert(std::string_view bytes, const char* from, const char* to, std::size_t fault_limit = SIZE_MAX) {
  iconv_t opened = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(opened) == -1) fail("this system cannot convert {} text to {}", from, to);
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  Converted converted;
  char* in = const_cast<char*>(bytes.data());  // iconv only reads it.
  std::size_t left = bytes.size();
  while (left > 0 && converted.faults < fault_limit) {
    char buffer[4096];
    char* out = buffer;
    std::size_t room = sizeof buffer;
    // A slice at a time: glibc works ahead through its input, which would make each fault cost the whole buffer.
    const std::size_t slice = std::min<std::size_t>(left, 64);
    std::size_t unread = slice;
    iconv(converter.get(), &in, &unread, &out, &room);
    converted.text.append(buffer, out);
    left -= slice - unread;
    if (unread < slice) continue;
    converted.text += "\uFFFD";
    ++converted.faults;
    ++in;
    --left;
  }
  return converted;
}

bool is_ascii(std::string_view bytes) {
  unsigned char all = 0;
  for (const char byte : bytes) all |= static_cast<unsigned char>(byte);
  return all < 0x80;
}

bool is_ascii_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// The length in bytes of the blank that a text starts with, or 0.
std::size_t leading_blank(std::string_view text) {
  if (text.empty()) return 0;
  if (static_cast<unsigned char>(text.front()) < 0x80) return is_ascii_blank(text.front()) ? 1 : 0;
  for (const std::string_view blank : kWideBlanks) {
    if (text.starts_with(blank)) return blank.size();
  }
  return 0;
}

std::size_t trailing_blank(std::string_view text) {
  if (text.empty()) return 0;
  if (static_cast<unsigned char>(text.back()) < 0x80) return is_ascii_blank(text.back()) ? 1 : 0;
  for (const std::string_view blank : kWideBlanks) {
    if (text.ends_with(blank)) return blank.size();
  }
  return 0;
}

}  // namespace

std::string decode_text(std::string_view bytes) {
  if (take_prefix(bytes, "\xFF\xFE")) return convert(bytes, "UTF-16LE", "UTF-8").text;
  if (take_prefix(bytes, "\xFE\xFF")) return convert(bytes, "UTF-16BE", "UTF-8").text;
  take_prefix(bytes, "\xEF\xBB\xBF");
  if (is_ascii(bytes)) return std::string(bytes);
  // Most EUC-JP is also valid Shift_JIS, and seldom the reverse, so ties go to the earlier one.
  Converted best = convert(bytes, "UTF-8", "UTF-8");
  for (const char* encoding : {"EUC-JP", "CP932"}) {
    if (best.faults == 0) break;
    Converted other = convert(bytes, encoding, "UTF-8", best.faults);
    if (other.faults < best.faults) best = std::move(other);
  }
  return std::move(best.text);
}

std::optional<std::string> encode_shift_jis(std::string_view text) {
  Converted converted = convert(text, "UTF-8", "CP932", 1);
  if (converted.faults != 0 || decode_text(converted.text) != text) return std::nullopt;
  return std::move(converted.text);
}

std::string_view trim(std::string_view text) {
  while (const std::size_t blank = leading_blank(text)) text.remove_prefix(blank);
  while (const std::size_t blank = trailing_blank(text)) text.remove_suffix(blank);
  return text;
}

std::string_view take_line(std::string_view& text) {
  // In windows, so that a text with one kind of line end is not searched to its end for the other on every line.
  constexpr std::size_t kWindow = 256;
  std::size_t length = 0;
  while (length < text.size()) {
    const std::string_view window = text.substr(length, kWindow);
    const std::string_view to_feed = window.substr(0, window.find('\n'));
    const std::size_t found = std::min(to_feed.find('\r'), to_feed.size());
    length += found;
    if (found < window.size()) break;
  }
  const std::string_view line = text.substr(0, length);
  text.remove_prefix(length);
  take_prefix(text, "\r");
  take_prefix(text, "\n");
  return line;
}

std::string_view take_word(std::string_view& text) {
  while (const std::size_t blank = leading_blank(text)) text.remove_prefix(blank);
  std::size_t length = 0;
  while (length < text.size() && leading_blank(text.substr(length)) == 0) ++length;
  const std::string_view word = text.substr(0, length);
  text.remove_prefix(length);
  return word;
}

std::string one_line(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(
      line, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return line;
}

std::string excerpt(std::string_view text) {
  std::size_t length = 60;
  if (text.size() <= length) return one_line(text);
  while (length > 0 && (text[length] & 0xC0) == 0x80) --length;  // Not in the middle of a character.
  return one_line(text.substr(0, length)) + "...";
}

}  // namespace yagura::base
