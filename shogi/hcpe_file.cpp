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

template <class Decode>
auto decode_record(const HcpeFile& file, std::size_t index, Decode decode) {
  try {
    return decode(file[index]);
  } catch (const base::Error& error) {
    base::fail("{}: record {} is damaged: {}", file.path().string(), index + 1, error.what());
  }
}

}  // namespace

HcpeFile::HcpeFile(const base::Path& path) : path_(path), file_(path) {
  const std::string_view bytes = file_.bytes();
  if (bytes.empty()) return;
  if (is_psv(bytes)) base::fail("{}: not an hcpe file; it may be psv", path.string());
  if (!starts_with_valid<Hcpe>(bytes, validate))
    base::fail("{}: not an hcpe file{}", path.string(), guess_at_content(bytes));
  if (bytes.size() % sizeof(Hcpe) != 0) {
    base::fail("{}: truncated: {} bytes are not a whole number of {}-byte hcpe records", path.string(), bytes.size(),
               sizeof(Hcpe));
  }
  for (std::size_t i = 1; i <= kSampledRecords; ++i) position((size() - 1) * i / kSampledRecords);
}

std::span<const Hcpe> HcpeFile::records() const {
  return {reinterpret_cast<const Hcpe*>(file_.bytes().data()), file_.bytes().size() / sizeof(Hcpe)};
}

Position HcpeFile::position(std::size_t index) const { return decode_record(*this, index, validate); }

BoardView HcpeFile::view(std::size_t index) const {
  return decode_record(*this, index, [](const Hcpe& record) {
    check_fields(record);
    return view_of(record.position);
  });
}

}  // namespace yagura::shogi
