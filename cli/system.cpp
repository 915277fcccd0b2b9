#include "system.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>

namespace cli {
namespace {

std::atomic<bool> interrupt_arrived = false;

[[noreturn]] void fail_with_errno(const char* what) {
  throw std::system_error(errno, std::generic_category(), what);
}

std::size_t read_available(int descriptor, std::span<char> buffer, const char* failure) {
  while (true) {
    const ssize_t size = read(descriptor, buffer.data(), buffer.size());
    if (size >= 0) return static_cast<std::size_t>(size);
    if (errno != EINTR) fail_with_errno(failure);
  }
}

// An exception here must end the child, not unwind into its copy of the parent's work.
[[noreturn]] void be_the_child(const std::function<void(const SendToParent&)>& work, int pipe,
                               unsigned seconds) noexcept {
  dup2(STDERR_FILENO, STDOUT_FILENO);
  // The child keeps its own time, so that it ends even if the parent is killed.
  std::signal(SIGALRM, SIG_DFL);
  alarm(seconds);
  work([&](std::string_view text) {
    alarm(seconds);
    while (!text.empty()) {
      const ssize_t size = write(pipe, text.data(), text.size());
      if (size < 0) _exit(1);
      text.remove_prefix(static_cast<std::size_t>(size));
    }
  });
  std::fflush(stdout);
  _exit(0);
}

}  // namespace

void survive_file_size_limit() { std::signal(SIGXFSZ, SIG_IGN); }

void catch_interrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int) { interrupt_arrived = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool interrupted() { return interrupt_arrived; }

std::size_t terminal_columns() {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col == 0 ? 80 : size.ws_col;
}

int process_id() { return getpid(); }

std::FILE* open_for_writing(const std::string& path, bool must_be_new, unsigned permissions) {
  const int flags = O_WRONLY | O_CREAT | (must_be_new ? O_EXCL : O_TRUNC);
  const int descriptor = open(path.c_str(), flags, permissions);
  return descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
}

void make_private_if_new(std::FILE* file) {
  struct stat status{};
  if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode)) return;
  // It fails on someone else's file, whose readers are theirs to choose.
  if (status.st_size == 0 && (status.st_mode & S_IROTH) != 0) {
    fchmod(fileno(file), status.st_mode & S_IRWXU);
  }
}

std::size_t read_available_input(std::span<char> buffer) {
  return read_available(STDIN_FILENO, buffer, "cannot read standard input");
}

bool has_input_by(std::chrono::steady_clock::time_point deadline) {
  const auto left = ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return poll(&input, 1, std::max(0, static_cast<int>(left.count()))) > 0;
}

ChildResult run_in_child(const std::function<void(const SendToParent&)>& work, unsigned seconds) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) fail_with_errno("cannot make a pipe");
  const pid_t child = fork();
  if (child < 0) fail_with_errno("cannot start a child process");
  if (child == 0) {
    close(ends[0]);
    be_the_child(work, ends[1], seconds);
  }
  close(ends[1]);
  ChildResult result{.end = ChildResult::End::exited};
  std::array<char, 4096> buffer{};
  while (const std::size_t size = read_available(ends[0], buffer, "cannot hear the child")) {
    result.sent.append(buffer.data(), size);
  }
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) {
    const int signal = WTERMSIG(status);
    result.end = signal == SIGALRM ? ChildResult::End::timed_out : ChildResult::End::crashed;
    result.cause = strsignal(signal);
  } else {
    result.cause = "status " + std::to_string(WEXITSTATUS(status));
  }
  return result;
}

}  // namespace cli
