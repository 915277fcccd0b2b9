// A small cache beside a database: numbered slots that every process reads and writes without a
// lock. It may be deleted at any time. Where it cannot be written, this process's memory serves.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "platform/descriptor.hpp"

namespace footpath::engine {

// Safe to use from many threads. Of two writes to a slot at once, one may be lost.
class SlotFile {
 public:
  static constexpr std::size_t slot_count = 1024;
  static constexpr std::size_t slot_words = 1024;
  static constexpr std::size_t header_words = 2;  // a checksum, and the content's size
  static constexpr std::size_t capacity = slot_words - header_words;

  // One slot, as it was read.
  class Slot {
   public:
    // Empty if the slot is damaged, or was written under another seal.
    [[nodiscard]] std::span<const std::uint64_t> content() const {
      return std::span(words_).subspan(header_words, size_);
    }

   private:
    friend SlotFile;

    std::size_t index_ = 0;
    std::uint64_t seal_ = 0;
    std::size_t size_ = 0;
    std::vector<std::uint64_t> words_ = std::vector<std::uint64_t>(slot_words);
  };

  // The file is made on first use, with the database's permissions.
  SlotFile(const std::string& database, const char* suffix)
      : database_(database), path_(database + suffix) {}

  [[nodiscard]] bool exists() const;
  [[nodiscard]] Slot read(std::size_t index, std::uint64_t seal);
  // Leaves nothing of what the slot held, and does not write if that is the same.
  void replace(Slot slot, std::span<const std::uint64_t> content);
  // Throws if something may be left.
  void clear();

 private:
  std::shared_ptr<Descriptor> file();
  void load(Slot& slot);
  void store(std::size_t index, std::span<const std::uint64_t> words);
  void give_up_file();

  const std::string database_;
  const std::string path_;

  std::mutex mutex_;
  std::shared_ptr<Descriptor> file_;
  std::chrono::steady_clock::time_point next_inspection_;
  bool is_in_memory_ = false;
  std::map<std::size_t, std::vector<std::uint64_t>> memory_;
};

}  // namespace footpath::engine
