#include <cstdio>
#include <exception>

#include "apps/cli/command_line.h"
#include "commands.h"

namespace {

// A standard stream that was closed would give its number to the first file opened, and what is printed would end up
// in that file. Results must still fail to be written, and logs are dropped.
void hold_closed_streams() {
  for (const int number : {0, 1, 2}) {
    std::FILE* stand_in = std::fopen("/dev/null", number == 2 ? "w" : "r");
    if (stand_in != nullptr && fileno(stand_in) != number) std::fclose(stand_in);
  }
}

}  // namespace

int main(int argc, char** argv) {
  hold_closed_streams();
  try {
    const int code = yagura::apps::run_command_line(argc, argv, yagura::apps::add_commands);
    yagura::apps::flush_results();
    return code;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "yagura: %s\n", error.what());
    return 1;
  }
}
