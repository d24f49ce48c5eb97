#include <cstdio>
#include <exception>

#include "apps/cli/command_line.h"
#include "base/error.h"
#include "commands.h"

int main(int argc, char** argv) {
  try {
    const int code = yagura::apps::run_command_line(argc, argv, yagura::apps::add_commands);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) yagura::base::fail("cannot write to standard output");
    return code;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "yagura: %s\n", error.what());
    return 1;
  }
}
