#pragma once

#include <cstddef>
#include <span>

#include "base/file.h"
#include "shogi/packed.h"

namespace yagura::shogi {

// For hcpe and psv alike. These throw a base::Error with the place and the way out.
[[noreturn]] void fail_on_record(const base::Path& path, std::size_t index, std::string_view cause);
void require_whole_records(const base::Path& path, std::size_t bytes, std::size_t record_bytes);

// An hcpe file, mapped into memory. To write one, give its records to base::AtomicFile::write_array.
class HcpeFile {
 public:
  // Checks the size and a sample of the records, and throws a base::Error that calls the file truncated, damaged or of
  // another format. An empty file has no records.
  explicit HcpeFile(const base::Path& path);

  const base::Path& path() const { return path_; }
  std::size_t size() const { return records().size(); }
  // Not checked: decode them with the functions below, or those of packed.h.
  std::span<const Hcpe> records() const;
  const Hcpe& operator[](std::size_t index) const { return records()[index]; }

  // validate() of a record, with the file and the record's number in any error.
  Position position(std::size_t index) const;

 private:
  base::Path path_;
  base::MappedFile file_;
};

}  // namespace yagura::shogi
