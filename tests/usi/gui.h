#pragma once

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <string>
#include <vector>

#include "play/usi/session.h"
#include "runtime/synthetic.h"
#include "tests/search/material_evaluator.h"
#include "tests/support/support.h"

namespace yagura::tests {

// The other end of a USI session. DNN_Model may be "synthetic", or empty for the material evaluator.
class Gui {
 public:
  Gui() {
    for (const char* option :
         {"UCT_NodeLimit value 100000", "Eval_Hash value 1", "DfPn_Hash value 4", "PV_Interval value 1"}) {
      send(std::string("setoption name ") + option);
    }
  }

  bool send(std::string_view line) { return session.handle(line); }

  // Waits for the next unread line that starts so, and returns the rest of it.
  std::string expect(std::string_view prefix) {
    std::unique_lock lock(mutex_);
    while (arrived_.wait_for(lock, std::chrono::minutes(5), [this] { return read_ < lines_.size(); })) {
      if (const std::string& line = lines_[read_++]; line.starts_with(prefix)) return line.substr(prefix.size());
    }
    ADD_FAILURE() << "the engine never said " << prefix;
    return {};
  }
  // The move of the next `bestmove`.
  std::string best_move() {
    const std::string answer = expect("bestmove ");
    return answer.substr(0, answer.find(' '));
  }
  std::string best_move(const std::string& position, const std::string& limits) {
    send("position " + position);
    send("go " + limits);
    return best_move();
  }

  // All the lines so far that start so.
  std::vector<std::string> said(std::string_view prefix) {
    const std::lock_guard lock(mutex_);
    std::vector<std::string> found = lines_;
    std::erase_if(found, [&](const std::string& line) { return !line.starts_with(prefix); });
    return found;
  }

 private:
  void receive(std::string_view line) {
    const std::lock_guard lock(mutex_);
    lines_.emplace_back(line);
    arrived_.notify_all();
  }
  std::unique_ptr<runtime::Evaluator> open(const std::string& model) {
    if (model == "synthetic") return runtime::open_synthetic_evaluator();
    if (!model.empty()) base::fail("{}: cannot open", model);
    return std::make_unique<MaterialEvaluator>(controls);
  }

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::vector<std::string> lines_;
  std::size_t read_ = 0;

 public:
  EvaluatorControls controls;
  play::usi::Session session{[this](std::string_view line) { receive(line); },
                             [this](const play::usi::NetworkChoice& choice) { return open(choice.model); }};
};

}  // namespace yagura::tests
