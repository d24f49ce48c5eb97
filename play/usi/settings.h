#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "search/options.h"

namespace yagura::play::usi {

// Which network runs where. A change means loading it again.
struct NetworkChoice {
  std::string model;
  std::string device = "auto";
  std::string precision = "auto";
  int cpu_threads = 0;

  bool operator==(const NetworkChoice&) const = default;
};

// The engine's options, in the types that use them.
struct Settings {
  NetworkChoice network;
  search::Options search{.resign_below = 0.01F};
  std::string rollout_model;
  bool ponder = true;
  bool own_book = false;
  std::string book_file;
  int book_eval_margin = 30;
  int fixed_playouts = 0;
  int eval_scale = 756;
  bool debug = false;
};

// The `option` lines, with the defaults.
std::vector<std::string> option_lines();

// Applies what follows `setoption`. Returns what the user should be told, if the value was not taken as it stood.
std::string set_option(Settings& settings, std::string_view arguments);

}  // namespace yagura::play::usi
