#include "trainer/data/evals.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "trainer/data/formats.h"

namespace yagura::trainer {

namespace {

double squashed(int eval) { return std::tanh(eval / kRecordEvalScale); }

}  // namespace

EvalSurvey::EvalSurvey(const Source& source) {
  // Pairs of neighbours, so that no spacing can land on one side's moves alone.
  constexpr std::uint64_t kMostPairs = 10000;
  constexpr int kShortGap = 4;
  const std::uint64_t stride = std::max<std::uint64_t>(2, source.size() / kMostPairs);
  Example example;
  shogi::Position last;
  int last_eval = shogi::kNoEval;
  int game = 0;
  for (std::uint64_t first = 0; first < source.size(); first += stride) {
    for (std::uint64_t i = first; i < std::min(first + 2, source.size()); ++i) {
      const shogi::Position position = source.read(i, example);
      const bool follows = position.side_to_move() != last.side_to_move() && last.may_reach(position, 1);
      game += last.may_reach(position, kShortGap) ? 0 : 1;
      steadiness_ += follows ? squashed(last_eval) * squashed(example.eval) : 0;
      searched_ = searched_ || example.eval_scale == kSearchEvalScale;
      if (example.eval != shogi::kNoEval) points_.push_back({example.side, example.eval, example.result, game});
      last = position;
      last_eval = example.eval;
    }
  }
}

std::optional<double> EvalSurvey::agreement(shogi::Color side, std::optional<float> result) const {
  constexpr int kClearEval = 200;
  constexpr int kEnoughEvals = 20;
  constexpr int kEnoughGames = 8;  // An engine may be wrong throughout one.
  int clear = 0;
  int right = 0;
  int games = 0;
  for (int last_game = -1; const Point& point : points_) {
    if (point.side != side || std::abs(point.eval) < kClearEval || point.result == 0.5F) continue;
    if (result && point.result != *result) continue;
    ++clear;
    right += (point.eval > 0) == (point.result > 0.5F) ? 1 : 0;
    games += std::exchange(last_game, point.game) != point.game ? 1 : 0;
  }
  if (clear < kEnoughEvals || (!result && games < kEnoughGames)) return std::nullopt;
  return static_cast<double>(right) / clear;
}

bool EvalSurvey::leans_to_blacks_view() const {
  if (searched_) return false;
  if (steadiness_ != 0) return steadiness_ > 0;
  double leaning = 0;
  for (const Point& point : points_) {
    if (point.side == shogi::kWhite) leaning += squashed(point.eval) * (point.result - 0.5);
  }
  return leaning <= 0;
}

// A weak network may always favour the mover. If Black mostly won, it too is mostly wrong for White, but not where
// White won.
bool EvalSurvey::looks_like_blacks_view() const {
  const auto is_wrong_in = [this](float result) { return agreement(shogi::kWhite, result).value_or(0) < 0.5; };
  return agreement(shogi::kWhite).value_or(1) < 0.4 && agreement(shogi::kBlack).value_or(1) > 0.6 && is_wrong_in(0) &&
         is_wrong_in(1);
}

bool EvalSurvey::may_be_blacks_view() const {
  return looks_like_blacks_view() || (agreement(shogi::kWhite).value_or(0) < 0.6 && leans_to_blacks_view());
}

bool EvalSurvey::takes_blacks_view(bool allowed, std::string_view file, std::string_view way_out) const {
  if (allowed) return may_be_blacks_view();
  if (!looks_like_blacks_view()) return false;
  base::fail("{}: only {:.0f}% of White's evals agree with the game's result, so they seem to be from Black's view; {}",
             file, 100 * agreement(shogi::kWhite).value_or(0), way_out);
}

void EvalSurvey::negate_whites() {
  for (Point& point : points_) point.eval = point.side == shogi::kWhite ? -point.eval : point.eval;
}

std::optional<double> EvalSurvey::fit_scale() const {
  constexpr std::size_t kEnough = 1000;
  // The slope of the cross-entropy in 1 / scale. It falls as the scale grows.
  const auto slope = [this](double scale) {
    double sum = 0;
    for (const Point& point : points_) {
      if (std::abs(point.eval) < kLeastMateEval)
        sum += point.eval * (1 / (1 + std::exp(-point.eval / scale)) - point.result);
    }
    return sum;
  };
  double low = 10;
  double high = 20000;
  if (points_.size() < kEnough || slope(low) <= 0 || slope(high) >= 0) return std::nullopt;
  while (high - low > 0.5) {
    const double middle = std::sqrt(low * high);
    (slope(middle) > 0 ? low : high) = middle;
  }
  return std::round(low);
}

}  // namespace yagura::trainer
