#include "apps/cli/record_inputs.h"

#include <set>

#include "base/error.h"
#include "base/text.h"
#include "shogi/record_file.h"
#include "trainer/data/archive.h"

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
          if (!(record = reader.next())) return;
        } catch (const base::Error& error) {
          if (!on_broken) throw;
          on_broken(error.what());
        }
        if (record) visit(*record);
      }
    });
  };
  if (std::filesystem::is_directory(input)) {
    std::set<base::Path> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(input)) {
      const base::Path& path = entry.path();
      if (entry.is_regular_file() && (shogi::record_format_of(path) || trainer::is_archive(path))) files.insert(path);
    }
    for (const base::Path& file : files) for_each_input_record(file, visit, on_broken);
  } else if (trainer::is_archive(input) && std::filesystem::exists(input)) {
    trainer::for_each_member(input, [&](const trainer::ArchiveMember& member) {
      const std::string name = base::decode_text(member.name);
      if (shogi::record_format_of(name)) read(member.content, input.string() + "/" + name);
    });
  } else {
    read(shogi::open_byte_source(input), input);
  }
}

}  // namespace yagura::apps
