// Loading shared objects, and knowing where this library is.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace footpath {

extern const std::string_view shared_object_extension;

// The folder of the file that holds this code.
std::filesystem::path library_folder();

// The folders that an environment variable lists.
std::vector<std::filesystem::path> folders_in_variable(const char* name);

// Loads the file for good and returns the symbol's address. Throws an Error with the reason.
void* load_symbol(const std::filesystem::path& file, const char* symbol);

}  // namespace footpath
