#pragma once

// What `prepare` and the `data` commands have in common.

#include <cstdint>
#include <string>

#include "apps/cli/command.h"
#include "trainer/data/tools.h"

namespace yagura::apps {

void add_split_options(Command command, trainer::SplitOptions& options);
void add_rewrite_options(Command command, trainer::RewriteOptions& options);

// The counts as members of a JSON object.
std::string json_members(const trainer::Split& split);
void print_split(const trainer::Split& split);
void print_written(const base::Path& output, std::uint64_t positions, bool json);

}  // namespace yagura::apps
