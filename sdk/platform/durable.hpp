// Copying and renaming whole files, so that they survive a power cut and stay private.
#pragma once

#include <string>

namespace footpath {

// Copies a file's bytes to a new file, which only its owner may read.
void copy_privately(const std::string& source, const std::string& path);

// Gives a file the permissions of another and, as far as this process may, its owner and group.
void copy_access(const std::string& source, const std::string& path);

// Gives a finished file its name, in place of any file that has it. No one may have `draft` open.
void rename_durably(const std::string& draft, const std::string& path);

// Waits until the names that were added to the file's folder, or removed from it, are on the disk.
void sync_folder_of(const std::string& path);

}  // namespace footpath
