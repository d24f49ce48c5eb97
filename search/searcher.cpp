#include "search/searcher.h"

#include "base/error.h"
#include "search/run.h"

namespace yagura::search {

Searcher::Searcher(runtime::Evaluator& evaluator, const Options& options)
    : evaluator_(evaluator), options_(options), workshop_(std::make_unique<Workshop>(evaluator, options.resources)) {}

Searcher::~Searcher() { retire(); }

void Searcher::retire() {
  stop();
  wait();
}

void Searcher::set_options(const Options& options) {
  retire();
  if (options.resources != options_.resources) {
    workshop_ = std::make_unique<Workshop>(evaluator_, options.resources);
  } else if (options.rules != options_.rules) {
    workshop_->cache.clear();
  }
  options_ = options;
}

void Searcher::clear() {
  retire();
  workshop_->tree.clear();
  workshop_->cache.clear();
  workshop_->starts_afresh = true;
}

void Searcher::start(Request request, Listener listener) {
  retire();
  const std::lock_guard lock(replacing_);
  run_ = std::make_unique<Run>(*workshop_, options_, std::move(request), std::move(listener));
  run_->start();
}

void Searcher::stop() {
  const std::lock_guard lock(replacing_);
  if (run_) run_->stop();
}

void Searcher::ponder_hit(const std::optional<Limits>& limits) {
  const std::lock_guard lock(replacing_);
  if (run_) run_->ponder_hit(limits);
}

void Searcher::wait() {
  if (run_) run_->wait();
}

Report Searcher::search(Request request) {
  if (request.ponder || !request.limits.any()) base::fail("a search that nobody can stop needs a limit");
  Report result;
  start(std::move(request), {.finished = [&](const Report& report) { result = report; }});
  wait();
  if (!result.error.empty()) throw base::Error(result.error);
  return result;
}

}  // namespace yagura::search
