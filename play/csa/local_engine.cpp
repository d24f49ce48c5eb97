#include "play/csa/local_engine.h"

#include "base/error.h"
#include "base/text.h"

namespace yagura::play::csa {
namespace {

std::string_view message_in(std::string_view line) {
  return base::take_prefix(line, "info string ") ? line : std::string_view();
}

}  // namespace

LocalEngine::LocalEngine(usi::Session::Opener opener, usi::Session::RolloutReader read_rollout, Log log)
    : log_(std::move(log)),
      session_(
          [this](std::string_view line) {
            const std::lock_guard lock(mutex_);
            lines_.emplace_back(line);
          },
          std::move(opener), std::move(read_rollout)),
      driver_([this](const std::string& line) { session_.handle(line); }) {}

std::optional<std::string> LocalEngine::take_line() {
  const std::lock_guard lock(mutex_);
  if (lines_.empty()) return std::nullopt;
  std::string line = std::move(lines_.front());
  lines_.pop_front();
  return line;
}

void LocalEngine::set_option(std::string_view option) {
  session_.handle(EngineOption(option).command());
  if (const auto complaint = take_line()) base::fail("{}", message_in(*complaint));
}

void LocalEngine::get_ready() {
  session_.handle("isready");
  while (const auto line = take_line()) {
    std::string_view message = message_in(*line);
    if (base::take_prefix(message, "error: ")) base::fail("{}", message);
    if (!message.empty()) log_(message);
  }
}

void LocalEngine::stop() {
  driver_.stop();
  poll();
}

std::optional<Reply> LocalEngine::poll() {
  while (const auto line = take_line()) {
    if (const std::string_view message = message_in(*line); !message.empty()) log_(message);
    if (auto reply = driver_.hear(*line)) return reply;
  }
  return std::nullopt;
}

}  // namespace yagura::play::csa
