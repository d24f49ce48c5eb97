#include "apps/cli/openings.h"

#include "base/error.h"
#include "base/scramble.h"
#include "shogi/sfen.h"
#include "trainer/data/inputs.h"

namespace yagura::apps {

std::vector<std::string> read_openings(const base::Path& input, int move_limit, std::uint64_t seed) {
  std::vector<std::string> openings;
  trainer::for_each_input_record(input, [&](const shogi::Record& record) {
    const shogi::Game game = record.game();
    if (const shogi::Outcome outcome = game.outcome(move_limit); outcome.is_over()) {
      base::fail("{}: opening {} has already ended ({})", input.string(), openings.size() + 1, name_of(outcome.ending));
    }
    openings.push_back(to_usi(game));
  });

  // Not std::shuffle, whose order differs between builds: a resumed match must meet the same openings.
  for (std::size_t i = 1; i < openings.size(); ++i) std::swap(openings[i], openings[base::scramble(seed, i) % (i + 1)]);
  return openings;
}

}  // namespace yagura::apps
