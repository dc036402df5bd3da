#include "formats/npz.h"

#include <zip.h>

#include <algorithm>

#include "formats/npy.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr std::string_view kSuffix = ".npy";

}  // namespace

bool HasZipMagic(std::string_view file) { return StartsWith(file, "PK\3\4"); }

NpzArchive::NpzArchive(std::string_view file, std::string name)
    : name_(std::move(name)), archive_(nullptr, zip_discard) {
  zip_source_t* source = zip_source_buffer_create(file.data(), file.size(), 0, nullptr);
  archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
  if (!archive_) {
    zip_source_free(source);
    Fail("{} is cut short, or is no .npz archive. Save it with numpy.savez().", name_);
  }
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive_.get(), 0); ++i) {
    const char* entry = zip_get_name(archive_.get(), i, 0);
    const std::string_view member = entry ? entry : "";
    if (EndsWith(member, kSuffix)) keys_.emplace_back(member.data(), member.rfind(kSuffix));
  }
  if (keys_.empty()) Fail("{} holds no array. Save it with numpy.savez().", name_);
}

bool NpzArchive::Has(std::string_view key) const {
  return std::find(keys_.begin(), keys_.end(), key) != keys_.end();
}

Array NpzArchive::Read(const std::string& key) const {
  if (!Has(key)) RefuseChoice(fmt::format("has no array named \"{}\"", Printable(key)));
  const std::string member = key + std::string(kSuffix), shown = name_ + ":" + Printable(key);
  zip_stat_t status = {};
  zip_stat(archive_.get(), member.c_str(), 0, &status);
  if (status.size > kMaxBytes) {
    Fail("{} unpacks to more than the limit of {} bytes. Split it.", shown, Grouped(kMaxBytes));
  }
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> stream(
      zip_fopen(archive_.get(), member.c_str(), 0), zip_fclose);
  std::string content(status.size, '\0');
  const auto size = static_cast<zip_int64_t>(status.size);
  // Only a read at the end tests the checksum.
  char beyond = 0;
  if (!stream || zip_fread(stream.get(), content.data(), status.size) != size ||
      zip_fread(stream.get(), &beyond, 1) != 0) {
    Fail("{} is damaged, and cannot be unpacked. Save it again.", shown);
  }
  return DecodeNpy(content, shown);
}

void NpzArchive::RefuseChoice(std::string_view fault) const {
  Fail("{0} {1}. It holds: {2}. Name one as in {0}:{3}", name_, fault, Printable(Join(keys_, ", ")),
       Printable(keys_[0]));
}

}  // namespace midge::host
