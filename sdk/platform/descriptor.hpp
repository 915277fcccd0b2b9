// An open file whose locks are its own.
//
// They are open file description locks. POSIX locks would vanish when the application closed any
// descriptor of the same file. A forked child shares descriptions, so it closes all of these at
// once: it can neither release its parent's locks nor keep them alive.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace footpath {

// What a name stands for, which a rename onto it changes.
struct FileId {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  bool operator==(const FileId&) const = default;
};

std::optional<FileId> file_id(const std::string& path);

// Throws the Error for an errno.
[[noreturn]] void fail_on_file(const std::string& path, const char* action, int cause);

// False also for root, if the file's mode lets no one write.
bool may_write_to(const std::string& path);
// Whether the process's limit (ulimit -f) allows it. A write past that limit raises a signal.
bool may_make_file_of(std::uint64_t bytes);

// Makes an empty file that only this account may read, and returns its path.
std::string make_temporary_file();

// Makes the creation or removal of the file durable, where the file system can.
void try_to_sync_folder_of(const std::string& path);

// Every failure is thrown as an Error that names its cause.
class Descriptor {
 public:
  enum class Access : std::uint8_t { read, write, create };
  enum class Lock : std::uint8_t { none, shared, exclusive };

  // Falls back to reading if writing is not allowed. A new file is closed to other accounts, but
  // for its group; one that serves the file `like` takes that one's mode and owners.
  Descriptor(std::string path, Access access, const std::string& like = "");
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] FileId id() const { return id_; }
  [[nodiscard]] bool is_writable() const { return writable_; }
  [[nodiscard]] bool is_inherited() const { return number_ < 0; }
  [[nodiscard]] bool is_at_its_path() const { return file_id(path_) == id_; }

  // Fills what lies past the end with zeros, and then returns false.
  bool read(std::span<std::uint8_t> bytes, std::int64_t offset) const;
  void write(std::span<const std::uint8_t> bytes, std::int64_t offset);
  [[nodiscard]] std::int64_t size() const;
  void truncate(std::int64_t size);
  void sync();
  // Shared with other processes, until this is destroyed.
  std::uint8_t* map(std::int64_t offset, std::size_t size);

  // False if another holds a lock in the way. A length of 0 has no end.
  bool try_lock(Lock lock, std::int64_t start, std::int64_t length);
  [[nodiscard]] Lock lock_of_others(std::int64_t start, std::int64_t length) const;
  // An exclusive lock apart from those on ranges, which needs no leave to write.
  [[nodiscard]] bool try_lock_whole();
  void unlock_whole() noexcept;

 private:
  struct Registry;
  static Registry& registry();

  std::string path_;
  int number_ = -1;
  bool writable_ = false;
  FileId id_;
  std::vector<std::span<std::uint8_t>> mappings_;
};

// A file with no name, which goes with the last process that has it. Forks keep it.
class UnnamedFile {
 public:
  static const std::string_view folder;  // with which each one's path starts

  explicit UnnamedFile(const std::string& path);  // takes the name away
  UnnamedFile(const UnnamedFile&) = delete;
  UnnamedFile& operator=(const UnnamedFile&) = delete;
  ~UnnamedFile();

  // Opens it in this process.
  [[nodiscard]] std::string path() const;

 private:
  int number_;
};

}  // namespace footpath
