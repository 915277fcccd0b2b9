// The importer's options, with their defaults and help.
#include "ingest/ingest.hpp"

namespace footpath::ingest {

std::string_view import_option_declarations() {
  return R"json([
{"name": "kind", "type": "text", "default": "events", "choices": ["events", "items", "users", "pages"],
 "help": "What the files hold; events are logs or event files"},
{"name": "items", "type": "list", "default": [], "help": "Files of items to read in the same import"},
{"name": "users", "type": "list", "default": [], "help": "Files of users to read in the same import"},
{"name": "pages", "type": "list", "default": [], "help": "Folders of pages to read in the same import"},
{"name": "file_names", "type": "map", "default": {},
 "help": "What to call files in the report and the list of imports, such as export-0412.csv=orders"},
{"name": "dry_run", "type": "boolean", "default": false,
 "help": "Say what would be read, and store nothing"},
{"name": "growing", "type": "boolean", "default": false,
 "help": "The file is still being written: wait for its last line's end, and add its new events to the import that read its start"},
{"name": "ended", "type": "boolean", "default": false,
 "help": "With growing: nothing more will be written, so a last line without its end is read too"},
{"name": "settings", "type": "map", "default": {},
 "help": "Stored settings to change with this import"},
{"name": "format", "type": "text", "default": "auto", "choices": ["auto", "log", "events"],
 "help": "Whether files are access logs or event files, where they could be either"},
{"name": "columns", "type": "map", "default": {},
 "help": "The names of columns or JSON keys, such as user=customer,item=sku,time=when; NAME= leaves a field or an attribute out"},
{"name": "item_columns", "type": "map", "default": {},
 "help": "The same for a file of items alone, such as item=sku,title=2"},
{"name": "user_columns", "type": "map", "default": {},
 "help": "The same for a file of users alone, such as user=login,text=bio"},
{"name": "separator", "type": "text", "default": "auto",
 "choices": ["auto", "comma", "semicolon", "tab", "bar", "colons", "spaces"],
 "help": "What parts a table's cells, where the file leaves it open; colons is ::"},
{"name": "time_format", "type": "text", "default": "auto",
 "choices": ["auto", "day_first", "month_first", "year_first", "seconds", "milliseconds", "spreadsheet"],
 "help": "How to read times that could mean two things, such as 01/02/2024 or 45356.5"},
{"name": "log_start", "type": "text", "default": "",
 "help": "Year, month and UTC offset of a log that gives only days, as in 1995-08-01T00:00:00-04:00"},
{"name": "encoding", "type": "text", "default": "",
 "help": "The encoding of files that are not UTF-8 and have no byte order mark, such as windows-1252"},
{"name": "prefix", "type": "text", "default": "/",
 "help": "The path on the site at which a folder of pages is served"},
{"name": "page_paths", "type": "text", "default": "usual", "choices": ["usual", "bare", "folders", "html", "files"],
 "help": "How a.html and b.md are served: usual is /a.html and /b; bare /a and /b; folders /a/ and /b/; html /a.html and /b.html; files keeps every name"}
])json";
}

}  // namespace footpath::ingest
