#pragma once

#include "apps/cli/command.h"

namespace yagura::apps {

// Parses the arguments and runs the command that they name. Returns 0, or 2 after a usage error.
int run_command_line(int argc, char** argv, void (*add_commands)(Command));

}  // namespace yagura::apps
