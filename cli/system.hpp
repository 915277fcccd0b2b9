// All that the command asks of the operating system.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace cli {

// Makes a file-size limit an error to report, as a full disk is, rather than a signal.
void survive_file_size_limit();

// From now on Ctrl-C and SIGTERM only set interrupted(). A second one ends the process.
void catch_interrupts();
bool interrupted();

// The width of the terminal on standard error, or 0 if that is no terminal.
std::size_t terminal_columns();

int process_id();

// Like fopen(path, "wb"), or "wbx" if it must be new. A file that this creates has the permissions
// given, less the umask.
std::FILE* open_for_writing(const std::string& path, bool must_be_new, unsigned permissions);
// If the file is regular, still empty and readable by everyone, as a shell's `>` leaves it, makes
// it its owner's alone.
void make_private_if_new(std::FILE* file);

// Waits for standard input, and takes no more than is there. Gives 0 at its end.
std::size_t read_available_input(std::span<char> buffer);
// Waits until that would not wait, or until the deadline.
bool has_input_by(std::chrono::steady_clock::time_point deadline);

struct ChildResult {
  enum class End : std::uint8_t { exited, crashed, timed_out };
  End end;
  std::string cause;  // such as "Segmentation fault" or "status 3"
  std::string sent;
};

using SendToParent = std::function<void(std::string_view)>;

// Runs `work` in a child process, which is ended if it sends nothing for `seconds`. What it prints
// goes to standard error. The caller must have started no thread.
ChildResult run_in_child(const std::function<void(const SendToParent&)>& work, unsigned seconds);

}  // namespace cli
