#include "apps/cli/input_games.h"

#include <iostream>
#include <iterator>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "shogi/sfen.h"

namespace yagura::apps {
namespace {

// A line or more, as UTF-8.
std::optional<std::string> read_text() {
  std::string bytes;
  if (!std::getline(std::cin, bytes)) return std::nullopt;
  if (!std::cin.eof()) bytes += '\n';
  // UTF-16, as PowerShell writes it, cannot be split at a byte.
  if (base::is_utf16(bytes)) {
    bytes.append(std::istreambuf_iterator<char>(std::cin), {});
  }
  return base::decode_text(bytes);
}

}  // namespace

void for_each_input_game(const std::function<void(const shogi::Game&)>& take, const std::function<void()>& pause) {
  std::ios::sync_with_stdio(false);  // Gives std::cin a buffer, which tells whether more input is at hand.
  std::size_t number = 0;
  while (const std::optional<std::string> text = read_text()) {
    for (std::string_view rest = *text; !rest.empty();) {
      const std::string_view line = base::trim(base::take_line(rest));
      ++number;
      if (line.empty() || line.starts_with('#')) continue;
      const auto parse = [&] {
        try {
          return shogi::parse_usi_game(line);
        } catch (const base::Error& error) {
          pause();
          base::fail("line {}: {}", number, error.what());
        }
      };
      take(parse());
    }
    if (std::cin.rdbuf()->in_avail() <= 0) pause();
  }
  pause();
}

}  // namespace yagura::apps
