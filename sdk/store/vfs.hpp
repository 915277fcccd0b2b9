// The layer through which our connections reach files: a SQLite VFS. It is never the default one,
// so it changes nothing for an application that shares the system's SQLite.
#pragma once

#include "store/database_file.hpp"

struct sqlite3;

namespace footpath::store {

// A database of this name takes any page and keeps none.
inline constexpr const char* discarding_database = "/dev/null";

// Registers the VFS on first use.
const char* vfs_name();

// Of a connection that was opened through the VFS.
DatabaseFile& database_file(sqlite3* connection);

// SQLite passes on only a code. If the VFS gave this one in this thread, throws the Error behind
// it.
void rethrow_vfs_failure(int result);

}  // namespace footpath::store
