#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "play/engine_driver.h"
#include "play/usi/session.h"

namespace yagura::play::csa {

using Log = std::function<void(std::string_view line)>;

// Yagura's engine in this process, with the options, the book and the pondering that it has under USI.
class LocalEngine {
 public:
  LocalEngine(usi::Session::Opener opener, usi::Session::RolloutReader read_rollout, Log log);

  // NAME=VALUE. Throws a base::Error if the engine objects.
  void set_option(std::string_view option);
  // Loads what the options ask for. Throws a base::Error if it cannot.
  void get_ready();
  void new_game() { session_.handle("usinewgame"); }
  // Ends any search and drops its answer.
  void stop();

  EngineDriver& driver() { return driver_; }
  // The answer to driver().think(), once it is there. It does not wait.
  std::optional<Reply> poll();

 private:
  std::optional<std::string> take_line();

  Log log_;
  std::mutex mutex_;  // Guards lines_, which the search's threads add to.
  std::deque<std::string> lines_;
  usi::Session session_;
  EngineDriver driver_;
};

}  // namespace yagura::play::csa
