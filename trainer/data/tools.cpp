#include "trainer/data/tools.h"

#include "base/error.h"
#include "base/output.h"
#include "base/progress.h"
#include "trainer/data/archive.h"
#include "trainer/data/external_sort.h"
#include "trainer/data/games.h"
#include "trainer/data/inputs.h"

namespace yagura::trainer {
namespace {

using shogi::Hcpe3Game;

void require_format(std::span<const base::Path> inputs, DataFormat format) {
  for (const base::Path& input : inputs) {
    if (require_data_format(input) == format) continue;
    base::fail("{}: the files must all be {}; `yagura convert` changes a format", input.string(), extension_of(format));
  }
}

void negate_whites_evals(Hcpe3Game& game) {
  const bool white_starts = unpack(game.start).side_to_move() == shogi::kWhite;
  for (std::size_t i = white_starts ? 0 : 1; i < game.moves.size(); i += 2) {
    game.moves[i].eval = static_cast<std::int16_t>(std::min(-game.moves[i].eval, shogi::kMaxEval));
  }
}

}  // namespace

void for_each_game(std::span<const base::Path> inputs, const char* label,
                   const std::function<void(Hcpe3Game&, std::string_view)>& visit) {
  std::uint64_t total = 0;
  for (const base::Path& input : inputs) total += DataReader(input).size();
  base::Progress progress(label, total >> 20, "MB");
  std::uint64_t done = 0;
  Hcpe3Game game;
  for (const base::Path& input : inputs) {
    DataReader reader(input);
    for (std::string_view bytes = reader.next(game); !bytes.empty(); bytes = reader.next(game)) {
      visit(game, bytes);
      if ((done + bytes.size()) >> 20 != done >> 20) progress.update((done + bytes.size()) >> 20);
      done += bytes.size();
    }
  }
}

DataSummary summarise(const base::Path& input) {
  DataSummary summary;
  for_each_game({&input, 1}, "summary", [&](const Hcpe3Game& game, std::string_view) {
    ++summary.games;
    for (const shogi::Hcpe3Move& move : game.moves) {
      if (move.candidates.empty()) continue;
      ++summary.positions;
      ++summary.by_result[static_cast<int>(game.result)];
      summary.with_eval += move.eval != shogi::kNoEval ? 1 : 0;
      summary.with_visits += move.candidates.size() > 1 ? 1 : 0;
    }
  });
  return summary;
}

std::uint64_t convert_data(const RewriteOptions& options, const ConvertOptions& convert) {
  const DataFormat format = require_data_format(options.output);
  base::check_output(options.output, options.inputs, options.force);
  base::AtomicFile file(options.output);
  std::uint64_t positions = 0;
  std::string bytes;
  const auto write = [&](Hcpe3Game& game, std::string_view /*original*/) {
    if (convert.black_view_evals) negate_whites_evals(game);
    sample_positions(game, convert.positions_per_game, options.seed);
    positions += count_positions(game);
    bytes.clear();
    append_game(bytes, game, format);
    file.write(bytes);
  };
  for (const base::Path& input : options.inputs) {
    if (!shogi::record_format_of(input) && !is_archive(input) && !std::filesystem::is_directory(input)) {
      for_each_game({&input, 1}, "convert", write);
      continue;
    }
    if (convert.black_view_evals) base::fail("--black-view-evals is for data files; records are always read so");
    base::Progress progress("convert", 0, "games");
    std::uint64_t games = 0;
    for_each_input_record(input, [&](const shogi::Record& record) {
      progress.update(++games);
      Hcpe3Game game;
      try {
        game = to_training_game(record, false);
      } catch (const base::Error& error) {
        base::fail("{}: {}; `yagura prepare` skips such games", input.string(), error.what());
      }
      write(game, {});
    });
  }
  file.commit();
  return positions;
}

std::uint64_t shuffle_data(const RewriteOptions& options) {
  const DataFormat format = require_data_format(options.output);
  require_format(options.inputs, format);
  base::check_output(options.output, options.inputs, options.force);
  base::AtomicFile file(options.output);
  ExternalSort sort(options.output);
  std::uint64_t positions = 0;
  for_each_game(options.inputs, "read", [&](const Hcpe3Game& game, std::string_view bytes) {
    positions += count_positions(game);
    const std::size_t size = format == DataFormat::kHcpe3 ? bytes.size() : record_bytes(format);
    for (; !bytes.empty(); bytes.remove_prefix(size))
      sort.add(base::scramble(options.seed, sort.size()), bytes.substr(0, size));
  });
  sort.drain([&](std::uint64_t, std::string_view item) { file.write(item); });
  file.commit();
  return positions;
}

Split split_data(std::span<const base::Path> inputs, const SplitOptions& options, bool by_position) {
  const DataFormat format = require_data_format(inputs.front());
  require_format(inputs, format);
  SplitWriter writer(options, format, inputs);
  for (const base::Path& input : inputs) {
    std::uint64_t moves = 0;
    std::uint64_t moves_alone = 0;
    for_each_game({&input, 1}, "split", [&](const Hcpe3Game& game, std::string_view bytes) {
      moves += game.moves.size();
      moves_alone += game.moves.size() == 1 ? 1 : 0;
      writer.add({std::string(bytes), count_positions(game), hash_game(game.start, game.moves, options.seed)});
    });
    if (by_position || moves_alone * 2 <= moves) continue;
    base::fail(
        "{}: its positions are not in the order of their games, so a game would end up on both sides; split before "
        "shuffling, sampling or merging, or add --by-position",
        input.string());
  }
  return writer.commit();
}

}  // namespace yagura::trainer
