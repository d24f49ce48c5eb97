#include "apps/gui/state/strength.h"

#include <cmath>
#include <vector>

namespace yagura::apps {

std::span<const Level> levels() {
  static constexpr Level kLevels[] = {
      {"Beginner", "入門", 1, 0.7F, 0, false},   {"Novice", "初級", 1, 2, 1, false},
      {"Intermediate", "中級", 20, 0, 3, false}, {"Advanced", "上級", 120, 0, 5, true},
      {"Expert", "熟練", 800, 0, 5, true},       {"Full strength", "最強", 0, 0, 5, true},
  };
  return kLevels;
}

search::Options watching_options(const Level& level) {
  search::Options options;
  options.resources.tree_bytes = std::size_t{1} << 30;
  options.rules.leaf_mate_plies = level.mate_plies;
  options.margins.byoyomi = search::Milliseconds(300);  // The answer waits its turn behind the window's drawing.
  if (!level.serious) options.long_mate_plies = 0;
  options.multi_pv = 3;
  options.report_interval = search::Milliseconds(200);
  return options;
}

search::Options playing_options(const Level& level, bool has_seen_mate) {
  search::Options options = watching_options(level);
  // A tree grown on the player's time would make a weak level strong. It still gets the evaluations, and so is quicker.
  options.reuse_tree = level.playouts == 0 || has_seen_mate;
  if (has_seen_mate) options.long_mate_plies = search::MateSolver::kLongestMate;
  options.resign_below = level.serious ? 0.01F : 0;
  if (level.playouts == 1) options.multi_pv = 16;
  return options;
}

const search::Line& choose_line(const Level& level, const search::Report& report, std::mt19937& random) {
  const search::Line& best = report.lines.front();
  if (level.playouts == 0 || best.mate != 0) return best;
  std::vector<double> weights;
  weights.reserve(report.lines.size());
  for (const search::Line& line : report.lines) {
    // Moves about as good as the best take turns, so that no two games are the same.
    const bool close = 2 * line.visits >= best.visits && line.win_rate > best.win_rate - 0.015F;
    const double weight =
        level.playouts == 1 ? std::pow(line.prior, level.sharpness) : static_cast<double>(close * line.visits);
    weights.push_back((line.mate < 0 ? 0 : weight) + (&line == &best ? 1e-9 : 0));
  }
  return report.lines[std::discrete_distribution<std::size_t>(weights.begin(), weights.end())(random)];
}

}  // namespace yagura::apps
