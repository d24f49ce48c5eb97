#include "shogi/hcpe_file.h"

#include "base/bytes.h"
#include "base/error.h"

namespace yagura::shogi {
namespace {

constexpr std::size_t kSampledRecords = 64;

template <class Record, class Check>
bool starts_with_valid(std::string_view bytes, Check check) {
  try {
    check(base::take_bytes<Record>(bytes));
  } catch (const base::Error&) {
    return false;
  }
  return true;
}

// The two layouts are so alike that the first record of a psv file can pass for hcpe.
bool is_psv(std::string_view bytes) {
  return bytes.size() % sizeof(Psv) == 0 &&
         starts_with_valid<Psv>(bytes.substr(bytes.size() - sizeof(Psv)),
                                [](const Psv& record) { validate(to_hcpe(record)); });
}

const char* guess_at_content(std::string_view bytes) {
  const bool packed = starts_with_valid<Hcp>(bytes, [](const Hcp& position) { unpack(position); });
  return !packed                       ? " (`yagura prepare` makes one from game records)"
         : bytes.size() < sizeof(Hcpe) ? ", or truncated"
                                       : "; it may be hcpe3";
}

}  // namespace

void fail_on_record(const base::Path& path, std::size_t index, std::string_view cause) {
  base::fail("{}: record {} is damaged: {}; `yagura data repair` copies the sound ones", path.string(), index + 1,
             cause);
}

void require_whole_records(const base::Path& path, std::size_t bytes, std::size_t record_bytes) {
  if (bytes % record_bytes == 0) return;
  base::fail(
      "{}: truncated, or of another format: {} bytes are not a whole number of {}-byte records; `yagura data repair` "
      "copies the whole ones",
      path.string(), bytes, record_bytes);
}

HcpeFile::HcpeFile(const base::Path& path) : path_(path), file_(path) {
  const std::string_view bytes = file_.bytes();
  if (bytes.empty()) return;
  if (is_psv(bytes)) base::fail("{}: not an hcpe file; it may be psv", path.string());
  if (!starts_with_valid<Hcpe>(bytes, [](const Hcpe& record) { validate(record); }))
    base::fail("{}: not an hcpe file{}", path.string(), guess_at_content(bytes));
  require_whole_records(path, bytes.size(), sizeof(Hcpe));
  for (std::size_t i = 1; i <= kSampledRecords; ++i) position((size() - 1) * i / kSampledRecords);
}

std::span<const Hcpe> HcpeFile::records() const {
  return {reinterpret_cast<const Hcpe*>(file_.bytes().data()), file_.bytes().size() / sizeof(Hcpe)};
}

Position HcpeFile::position(std::size_t index) const try {
  return validate(records()[index]);
} catch (const base::Error& error) {
  fail_on_record(path_, index, error.what());
}

}  // namespace yagura::shogi
