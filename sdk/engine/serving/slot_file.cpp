#include "engine/serving/slot_file.hpp"

#include <xxhash.h>

#include <algorithm>
#include <filesystem>

#include "error/error.hpp"

namespace footpath::engine {
namespace {

constexpr std::int64_t slot_bytes = SlotFile::slot_words * sizeof(std::uint64_t);
constexpr std::chrono::milliseconds time_between_looks_at_name(5);

// Of the size and the content.
std::uint64_t slot_checksum(std::span<const std::uint64_t> words, std::uint64_t seal) {
  return XXH3_64bits_withSeed(&words[1], (1 + words[1]) * sizeof(std::uint64_t), seal);
}

}  // namespace

bool SlotFile::exists() const {
  std::error_code ignored;
  return std::filesystem::is_regular_file(std::filesystem::symlink_status(path_, ignored));
}

// Null if memory serves.
std::shared_ptr<Descriptor> SlotFile::file() {
  const auto now = std::chrono::steady_clock::now();
  const std::scoped_lock lock(mutex_);
  if (is_in_memory_) return nullptr;
  if (file_ && !file_->is_inherited() && now < next_inspection_) return file_;
  next_inspection_ = now + time_between_looks_at_name;
  if (file_ && !file_->is_inherited() && file_->is_at_its_path()) return file_;
  file_.reset();
  if (may_write_to(database_) && may_make_file_of(slot_count * slot_bytes)) {
    auto opened = std::make_shared<Descriptor>(path_, Descriptor::Access::create, database_);
    if (opened->is_writable()) file_ = std::move(opened);
  }
  is_in_memory_ = file_ == nullptr;
  return file_;
}

void SlotFile::give_up_file() {
  const std::scoped_lock lock(mutex_);
  is_in_memory_ = true;
  file_.reset();
}

void SlotFile::load(Slot& slot) {
  try {
    if (const auto shared = file()) {
      shared->read({reinterpret_cast<std::uint8_t*>(slot.words_.data()), slot_bytes},
                   static_cast<std::int64_t>(slot.index_) * slot_bytes);
      return;
    }
  } catch (const Error&) {
    give_up_file();
  }
  const std::scoped_lock lock(mutex_);
  std::ranges::fill(slot.words_, 0);
  const auto found = memory_.find(slot.index_);
  if (found != memory_.end()) std::ranges::copy(found->second, slot.words_.begin());
}

void SlotFile::store(std::size_t index, std::span<const std::uint64_t> words) {
  try {
    if (const auto shared = file()) {
      shared->write({reinterpret_cast<const std::uint8_t*>(words.data()), words.size_bytes()},
                    static_cast<std::int64_t>(index) * slot_bytes);
      return;
    }
  } catch (const Error&) {
    give_up_file();
  }
  const std::scoped_lock lock(mutex_);
  memory_[index].assign(words.begin(), words.end());
}

SlotFile::Slot SlotFile::read(std::size_t index, std::uint64_t seal) {
  Slot slot;
  slot.index_ = index;
  slot.seal_ = seal;
  // A read that meets a write may be torn, and the next is then whole.
  for (int attempt = 0; attempt < 2; ++attempt) {
    load(slot);
    const std::uint64_t size = slot.words_[1];
    if (size == 0 || (size <= capacity && slot.words_[0] == slot_checksum(slot.words_, seal))) {
      slot.size_ = size;
      break;
    }
  }
  return slot;
}

void SlotFile::replace(Slot slot, std::span<const std::uint64_t> content) {
  std::vector<std::uint64_t>& words = slot.words_;
  const std::size_t old_size = std::min<std::uint64_t>(words[1], capacity);
  if (old_size == slot.size_ && std::ranges::equal(content, slot.content())) return;
  words.resize(header_words + std::max(old_size, content.size()));
  std::fill(std::ranges::copy(content, words.begin() + header_words).out, words.end(), 0);
  words[1] = content.size();
  words[0] = content.empty() ? 0 : slot_checksum(words, slot.seal_);
  store(slot.index_, words);
}

// Other processes keep the file open, so emptying it is better than removing it.
void SlotFile::clear() {
  {
    const std::scoped_lock lock(mutex_);
    memory_.clear();
  }
  if (!exists()) return;
  try {
    Descriptor emptied(path_, Descriptor::Access::create, database_);
    emptied.truncate(0);
    emptied.sync();
  } catch (const Error&) {
    std::error_code failure;
    std::filesystem::remove(path_, failure);
    if (failure) throw;
  }
}

}  // namespace footpath::engine
