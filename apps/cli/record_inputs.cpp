#include "apps/cli/record_inputs.h"

#include "base/error.h"
#include "base/scramble.h"
#include "base/text.h"
#include "shogi/record_file.h"
#include "shogi/sfen.h"
#include "trainer/data/archive.h"
#include "trainer/data/inputs.h"

namespace yagura::apps {

void for_each_input_record(const base::Path& input, const std::function<void(const shogi::Record&)>& visit,
                           const std::function<void(std::string_view)>& on_broken) {
  const auto read = [&](const shogi::ByteSource& source, const base::Path& path) {
    const auto format = shogi::record_format_of(path);
    const std::string name = base::one_line(path.string());
    shogi::for_each_piece(source, format, name, [&](std::string&& bytes, std::size_t first_line) {
      shogi::RecordReader reader(bytes, format, name, first_line);
      for (;;) {
        std::optional<shogi::Record> record;
        try {
          record = reader.next();
          if (!record) return;
        } catch (const base::Error& error) {
          if (!on_broken) throw;
          on_broken(error.what());
        }
        if (record) visit(*record);
      }
    });
  };
  for (const trainer::InputFile& file : trainer::list_files({input})) {
    if (!trainer::is_archive(file.path)) {
      read(shogi::open_byte_source(file.path), file.path);
      continue;
    }
    trainer::for_each_member(file.path, [&](const trainer::ArchiveMember& member) {
      const std::string name = base::decode_text(member.name);
      if (shogi::record_format_of(name)) read(member.content, file.path + "/" + name);
    });
  }
}

std::vector<std::string> read_openings(const base::Path& input, int move_limit, std::uint64_t seed) {
  std::vector<std::string> openings;
  for_each_input_record(input, [&](const shogi::Record& record) {
    const shogi::Game game = record.game();
    if (const shogi::Outcome outcome = game.outcome(move_limit); outcome.is_over()) {
      base::fail("{}: opening {} has already ended ({})", input.string(), openings.size() + 1, name_of(outcome.ending));
    }
    openings.push_back(to_usi(game));
  });
  if (openings.empty()) base::fail("{}: there are no openings in it", input.string());
  // Not std::shuffle, whose order differs between builds: a resumed match must meet the same openings.
  for (std::size_t i = 1; i < openings.size(); ++i) std::swap(openings[i], openings[base::scramble(seed, i) % (i + 1)]);
  return openings;
}

}  // namespace yagura::apps
