#include <cstdio>
#include <exception>

#include "apps/cli/command_line.h"
#include "base/output.h"
#include "commands.h"

int main(int argc, char** argv) {
  yagura::base::hold_closed_streams();
  try {
    const int code = yagura::apps::run_command_line(argc, argv, yagura::apps::add_commands);
    yagura::apps::flush_results();
    return code;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "yagura: %s\n", error.what());
    return 1;
  }
}
