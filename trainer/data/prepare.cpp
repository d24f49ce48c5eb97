#include "trainer/data/prepare.h"

#include <algorithm>

#include "base/error.h"
#include "base/format.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "shogi/record_file.h"
#include "trainer/data/archive.h"
#include "trainer/data/games.h"
#include "trainer/data/inputs.h"

namespace yagura::trainer {
namespace {

// What is in memory at a time.
constexpr std::size_t kBatchBytes = 8 << 20;
constexpr std::size_t kBatchJobs = 4096;
// A larger file is cut into pieces, which the threads share.
constexpr std::uint64_t kSmallFileBytes = 1 << 20;
// So many in a row mean that the file is something else, each line of which would be reported.
constexpr int kMostBrokenInARow = 1000;
constexpr const char* kBroken = "broken";

bool is_handicap(const shogi::Position& start) {
  int pieces = start.occupied().count();
  for (const shogi::Kind kind : shogi::kHandKinds)
    pieces += start.hand(shogi::kBlack).count(kind) + start.hand(shogi::kWhite).count(kind);
  return pieces < 40;
}

// Null if the game is to be kept.
const char* reason_to_skip(const shogi::Record& record, const PrepareOptions& options) {
  const shogi::Outcome outcome = outcome_of(record);
  if (outcome.result == shogi::Result::kUnknown) return "without a result";
  if (was_not_played_out(outcome)) return "lost on time or by a foul or forfeit";
  if (std::ssize(record.moves) < std::max(options.min_moves, 1)) return "shorter than --min-moves";
  for (const std::optional<double>& rating : record.ratings) {
    if (options.min_rating > 0 && !(rating >= options.min_rating)) return rating ? "below --min-rating" : "unrated";
  }
  if (!options.draws && outcome.result == shogi::Result::kDraw) return "drawn";
  return !options.handicaps && is_handicap(record.start) ? "with a handicap" : nullptr;
}

// Some whole games' text, and then what became of them.
struct Job {
  std::string name;
  std::optional<shogi::RecordFormat> format;
  std::optional<std::string> bytes;  // With none, the worker reads the file called `name`.
  std::size_t first_line = 1;

  std::vector<PackedGame> games;
  SkipCounts skipped;
  std::vector<std::string> errors;

  void broken(std::string error) {
    ++skipped[kBroken];
    errors.push_back(std::move(error));
  }
};

void pack(const shogi::Record& record, const PrepareOptions& options, Job& job) try {
  if (const char* reason = reason_to_skip(record, options)) {
    ++job.skipped[reason];
    return;
  }
  shogi::Hcpe3Game game = to_training_game(record, options.keep_mates);
  // The record's moves: copies of a game may differ in their evals, and so in where they are cut.
  const std::uint64_t hash = hash_game(game.start, record.moves, options.split.seed);
  sample_positions(game, options.positions_per_game, options.split.seed);
  PackedGame& packed = job.games.emplace_back(PackedGame{.positions = count_positions(game), .hash = hash});
  packed.bytes.reserve(packed.positions * record_bytes(options.format));
  append_game(packed.bytes, game, options.format);
} catch (const base::Error& error) {
  job.broken(base::format("{}: {}", job.name, error.what()));
}

void run(Job& job, const PrepareOptions& options) {
  shogi::RecordReader reader(job.bytes ? *job.bytes : base::read_file(job.name), job.format, job.name, job.first_line);
  int in_a_row = 0;
  for (bool more = true; more;) {
    try {
      const std::optional<shogi::Record> record = reader.next();
      more = record.has_value();
      in_a_row = 0;
      if (record) pack(*record, options, job);
    } catch (const base::Error& error) {
      if (++in_a_row > kMostBrokenInARow)
        base::fail("{}; that is {} broken games in a row, so mend or remove the file", error.what(), in_a_row);
      job.broken(error.what());
    }
  }
  if (job.games.empty() && job.skipped.empty() && job.first_line == 1)
    job.broken(job.name + ":1: there is no game in it");
}

class Preparation {
 public:
  Preparation(const PrepareOptions& options, std::uint64_t total_bytes)
      : options_(options),
        writer_(options.split, options.format, options.inputs),
        pool_(options.threads),
        progress_("prepare", total_bytes >> 10, "KB") {}

  void add_file(const InputFile& file) {
    const base::Path path = file.path;
    const std::uint64_t start = bytes_read_;
    if (is_archive(path)) {
      for_each_member(path, [&](const ArchiveMember& member) {
        bytes_read_ = start + member.offset;
        const base::Path inner = base::decode_text(member.name);
        const std::string name = base::format("{}/{}", file.path, base::one_line(inner.string()));
        if (const auto format = shogi::record_format_of(inner)) add_stream(member.content, format, name);
        if (is_archive(inner)) progress_.log(name + ": an archive inside an archive is not read");
      });
    } else if (file.size > kSmallFileBytes || file.size == 0) {
      const shogi::ByteSource source = shogi::open_byte_source(path);
      const auto counted = [&](std::span<char> buffer) {
        const std::size_t count = source(buffer);
        bytes_read_ += count;
        return count;
      };
      add_stream(counted, shogi::record_format_of(path), file.path);
    } else {
      add({file.path, shogi::record_format_of(path)}, file.size);
    }
    bytes_read_ = start + file.size;
  }

  PrepareReport finish() {
    flush();
    if (games_ == 0 && skipped_.empty()) base::fail("found no game records: .csa, .kif, .kifu, .ki2, .ki2u or .sfen");
    if (games_ == 0) base::fail("no game is left to write; skipped {}", describe(skipped_));
    return {writer_.commit(), skipped_};
  }

 private:
  void add_stream(const shogi::ByteSource& source, std::optional<shogi::RecordFormat> format, const std::string& name) {
    shogi::for_each_piece(source, format, name, [&](std::string&& bytes, std::size_t first_line) {
      const std::size_t size = bytes.size();
      add({name, format, std::move(bytes), first_line}, size);
    });
  }

  void add(Job&& job, std::size_t size) {
    batch_.push_back(std::move(job));
    batch_bytes_ += size;
    if (batch_.size() == kBatchJobs || batch_bytes_ >= kBatchBytes) flush();
  }

  void flush() {
    pool_.for_each(batch_.size(), [this](std::size_t index, int) { run(batch_[index], options_); });
    for (Job& job : batch_) {
      for (const std::string& error : job.errors) progress_.log(error + "; game skipped");
      for (const auto& [reason, count] : job.skipped) skipped_[reason] += count;
      games_ += job.games.size();
      for (PackedGame& game : job.games) writer_.add(std::move(game));
    }
    batch_.clear();
    batch_bytes_ = 0;
    progress_.update(bytes_read_ >> 10, base::format("{} games", games_));
  }

  const PrepareOptions& options_;
  SplitWriter writer_;
  base::ThreadPool pool_;
  base::Progress progress_;
  std::vector<Job> batch_;
  std::size_t batch_bytes_ = 0;
  std::uint64_t bytes_read_ = 0;
  std::uint64_t games_ = 0;
  SkipCounts skipped_;
};

}  // namespace

std::string describe(const SkipCounts& skipped) {
  std::string text;
  for (const auto& [reason, count] : skipped) text += base::format("{}{} {}", text.empty() ? "" : ", ", count, reason);
  return text;
}

PrepareReport prepare(const PrepareOptions& options) {
  const std::vector<InputFile> files = list_files(options.inputs);
  std::uint64_t total_bytes = 0;
  for (const InputFile& file : files) total_bytes += file.size;
  Preparation preparation(options, total_bytes);
  for (const InputFile& file : files) preparation.add_file(file);
  return preparation.finish();
}

}  // namespace yagura::trainer
