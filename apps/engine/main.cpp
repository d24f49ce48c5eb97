// yagura-engine: USI on standard input and output.

#include <cstdio>
#include <string>

#include "apps/engine/open_network.h"
#include "play/usi/session.h"
#include "weights/rollout.h"

namespace {

using yagura::play::usi::Session;

// Keeps no more of a line than the session needs to see that it is too long.
bool read_line(std::string& line) {
  line.clear();
  int c = 0;
  while ((c = std::getchar()) != EOF && c != '\n' && c != '\r') {
    if (line.size() <= Session::kLongestLine) line += static_cast<char>(c);
  }
  return c != EOF || !line.empty();
}

void write_line(std::string_view line) {
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fputc('\n', stdout);
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** /*argv*/) {
  if (argc > 1) {
    std::fputs(
        "yagura-engine takes no arguments: it speaks USI on standard input and output. Add it to a shogi GUI, or\n"
        "type `usi` to list its options. See docs/engine.md.\n",
        stderr);
    return 2;
  }
  Session session(write_line, yagura::apps::open_network, yagura::weights::load_rollout);
  for (std::string line; read_line(line);) {
    if (!session.handle(line)) return 0;
  }
  session.finish();
  return 0;
}
