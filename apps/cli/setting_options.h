#pragma once

#include <span>

#include "apps/cli/command.h"
#include "play/selfplay/setting.h"

namespace yagura::apps {

// An option --NAME for each.
inline void add_settings(Command command, std::span<const play::Setting> settings) {
  for (const play::Setting& setting : settings) {
    const std::string name = std::string("--") + setting.name;
    Option option = std::visit([&](auto* field) { return command.option(name, *field, setting.help); }, setting.field);
    if (setting.low < setting.high) option.range(setting.low, setting.high);
  }
}

}  // namespace yagura::apps
