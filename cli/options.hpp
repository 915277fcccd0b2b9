// From flags to the library's JSON options. Flags are made from footpath_describe(), so that the
// command holds no defaults and a new option needs no change here.
#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "library.hpp"

namespace cli {

// The declarations under `call` in footpath_describe(), such as "import" or "settings".
const Json& declarations_of(const std::string& call);

// A declaration's help, with its choices and default.
std::string help_of(const Json& declaration);

// Adds --name-with-dashes for each name_with_underscores that `call` declares.
void add_declared_flags(Flags& flags, const std::string& call, const std::string& group,
                        const std::vector<std::string>& except = {});

// What those flags were given, as text for the library to convert.
Json declared_options(const Arguments& arguments, const std::string& call);

// A repeated flag's KEY=VALUE pairs.
Json pairs_of(const Arguments& arguments, const std::string& flag);

// The same with numbers for values. A key may hold =, as a URL does.
void copy_numbers(const Arguments& arguments, const std::string& flag, Json& options,
                  const char* key);

// A repeated flag's values, each of which may be several names parted by commas.
std::vector<std::string> names_of(const Arguments& arguments, const std::string& flag);

// Throws a UsageError that names the flag and gives the example.
Json to_object(const std::string& text, const std::string& flag, const char* example);

// These set `key` only if the flag was given.
void copy_text(const Arguments& arguments, const std::string& flag, Json& options, const char* key);
void copy_list(const Arguments& arguments, const std::string& flag, Json& options, const char* key);

Flag model_flag();
Json model_option(const Arguments& arguments);

}  // namespace cli
