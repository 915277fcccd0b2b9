// What Store::scrub and restoring share.
#pragma once

#include <chrono>
#include <string>

namespace footpath::store {

// Moves the write-ahead log into the file and cuts it to nothing. Others may write while it waits
// for readers. Throws busy if those outlast the timeout.
void empty_log(const std::string& path, std::chrono::milliseconds timeout);

}  // namespace footpath::store
