#include "platform/shared_object.hpp"

#include <dlfcn.h>
#include <elf.h>

#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "error/error.hpp"

namespace footpath {
namespace {

// The loader maps a file that was cut short without complaint, and then the process gets SIGBUS.
// The section table comes last in a linked file, so it shows how long the file should be.
bool is_cut_short(const std::filesystem::path& file) {
  Elf64_Ehdr header{};
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
         header.e_ident[EI_CLASS] == ELFCLASS64 &&
         header.e_shoff + std::uint64_t{header.e_shnum} * header.e_shentsize >
             std::filesystem::file_size(file);
}

// Worked out at load time: the loader's path may be relative to the working directory of then.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const std::filesystem::path own_file = [] {
  std::error_code ignored;
  return std::filesystem::canonical(boost::dll::this_line_location(ignored), ignored);
}();

}  // namespace

constinit const std::string_view shared_object_extension = ".so";

std::filesystem::path library_folder() { return own_file.parent_path(); }

std::vector<std::filesystem::path> folders_in_variable(const char* name) {
  std::vector<std::filesystem::path> folders;
  const char* value = secure_getenv(name);
  for (std::string_view rest = value == nullptr ? "" : value; !rest.empty();) {
    const std::string_view folder = rest.substr(0, rest.find(':'));
    // To a shell an empty entry is the working directory, which is never searched.
    if (!folder.empty()) folders.emplace_back(folder);
    rest.remove_prefix(std::min(rest.size(), folder.size() + 1));
  }
  return folders;
}

void* load_symbol(const std::filesystem::path& file, const char* symbol) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) {
    throw Error(Code::not_found, "there is no such file");
  }
  if (is_cut_short(file)) throw Error(Code::plugin, "the file is cut short; copy it again");
  try {
    // Models and thread-local data can outlive any handle, so the code is never unloaded.
    const boost::dll::shared_library library(
        std::filesystem::absolute(file),
        boost::dll::load_mode::rtld_now | static_cast<boost::dll::load_mode::type>(RTLD_NODELETE));
    if (library.has(symbol)) return &library.get<char>(symbol);
  } catch (const std::system_error& failure) {
    throw Error(Code::plugin, failure.what());
  }
  throw Error(Code::plugin, std::string("it does not export ") + symbol);
}

}  // namespace footpath
