#include "trainer/data/tools.h"

#include <cmath>
#include <utility>

#include "base/bytes.h"
#include "base/error.h"
#include "base/format.h"
#include "base/output.h"
#include "base/progress.h"
#include "trainer/data/archive.h"
#include "trainer/data/evals.h"
#include "trainer/data/external_sort.h"
#include "trainer/data/game_order.h"
#include "trainer/data/games.h"
#include "trainer/data/inputs.h"

namespace yagura::trainer {
namespace {

using shogi::Hcpe3Game;

void negate_whites_evals(Hcpe3Game& game) {
  const bool white_starts = unpack(game.start).side_to_move() == shogi::kWhite;
  for (std::size_t i = white_starts ? 0 : 1; i < game.moves.size(); i += 2) {
    game.moves[i].eval = static_cast<std::int16_t>(std::min(-game.moves[i].eval, shogi::kMaxEval));
  }
}

// Without their visit counts, evals are read on the records' scale.
void rescale_searched_evals(Hcpe3Game& game) {
  for (shogi::Hcpe3Move& move : game.moves) {
    if (std::abs(move.eval) >= kLeastMateEval) continue;
    move.eval = static_cast<std::int16_t>(std::lround(move.eval * kRecordEvalScale / kSearchEvalScale));
  }
}

// Move numbers and YaneuraOu's special moves are not in a game, so the records are copied with its evals.
void copy_psv(std::string& out, const Hcpe3Game& game, std::string_view records) {
  for (const shogi::Hcpe3Move& move : game.moves) {
    auto record = base::take_bytes<shogi::Psv>(records);
    record.eval = move.eval;
    if (!move.candidates.empty()) base::append_bytes(out, record);
  }
}

// `write` also gets the game's bytes.
void convert_file(const base::Path& input, DataFormat format, const ConvertOptions& options,
                  const std::function<void(Hcpe3Game&, std::string_view)>& write) {
  const bool negates = EvalSurvey(*open_source(input))
                           .takes_blacks_view(options.black_view_evals, input.string(), "add --black-view-evals");
  const bool rescales = format != DataFormat::kHcpe3 && !options.keep_evals;
  GameOrder order;
  for_each_game({&input, 1}, "convert", [&](Hcpe3Game& game, std::string_view bytes) {
    if (options.positions_per_game > 0) order.add(game);
    if (rescales && has_visit_counts(game)) rescale_searched_evals(game);
    if (negates) negate_whites_evals(game);
    write(game, bytes);
  });
  order.require(input, "none can be sampled; sample before shuffling or merging");
  if (options.black_view_evals && !negates) {
    base::print(stderr, "{}: its evals are already from the mover's view, and are kept\n", input.string());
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

void require_one_view(std::span<const base::Path> inputs) {
  if (inputs.size() < 2) return;
  const base::Path* blacks = nullptr;
  const base::Path* movers = nullptr;
  for (const base::Path& input : inputs) {
    const EvalSurvey survey(*open_source(input));
    if (survey.looks_like_blacks_view()) blacks = &input;
    if (!survey.may_be_blacks_view()) movers = &input;
  }
  if (blacks == nullptr || movers == nullptr) return;
  base::fail(
      "{}: its evals seem to be from Black's view, unlike those of {}; first turn them with `yagura convert "
      "--black-view-evals`",
      blacks->string(), movers->string());
}

DataSummary summarise(const base::Path& input) {
  DataSummary summary;
  for_each_game({&input, 1}, "summary", [&](const Hcpe3Game& game, std::string_view) {
    ++summary.games;
    for (const shogi::Hcpe3Move& move : game.moves) {
      if (move.candidates.empty()) continue;
      ++summary.positions;
      ++summary.by_result[std::to_underlying(game.result)];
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
  const auto write = [&](Hcpe3Game& game, std::string_view psv) {
    sample_positions(game, convert.positions_per_game, options.seed);
    positions += count_positions(game);
    bytes.clear();
    psv.empty() ? append_game(bytes, game, format) : copy_psv(bytes, game, psv);
    file.write(bytes);
  };
  for (const base::Path& input : options.inputs) {
    if (!shogi::record_format_of(input) && !is_archive(input) && !std::filesystem::is_directory(input)) {
      const bool copies = format == DataFormat::kPsv && input_format_of(input) == format;
      convert_file(input, format, convert,
                   [&](Hcpe3Game& game, std::string_view records) { write(game, copies ? records : ""); });
      continue;
    }
    if (convert.black_view_evals) base::fail("--black-view-evals is for data files; records are always read so");
    base::Progress progress("convert", 0, "games");
    std::uint64_t games = 0;
    std::uint64_t unplayed = 0;
    for_each_input_record(input, [&](const shogi::Record& record) {
      progress.update(++games);
      Hcpe3Game game;
      try {
        game = to_training_game(record, false);
      } catch (const base::Error& error) {
        base::fail("{}: {}; `yagura prepare` skips such games", input.string(), error.what());
      }
      unplayed += was_not_played_out(record.outcome) ? 1 : 0;
      write(game, {});
    });
    if (unplayed == 0) continue;
    progress.log(
        base::format("{}: {} of {} games were lost on time or by a foul or forfeit; `yagura prepare` skips those",
                     input.string(), unplayed, games));
  }
  file.commit();
  return positions;
}

std::uint64_t shuffle_data(const RewriteOptions& options) {
  const DataFormat format = require_data_format(options.output);
  require_format(options.inputs, format);
  base::check_output(options.output, options.inputs, options.force);
  require_one_view(options.inputs);
  base::AtomicFile file(options.output);
  ExternalSort sort(file.path());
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

}  // namespace yagura::trainer
