// What may be served: hide, show, delete, clear-vectors, item-id.
#include <fmt/core.h>

#include "results.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

void print_item_count(const Arguments& arguments, const char* verb) {
  const std::size_t count = arguments.operands.size() - 1;
  print_result(arguments, {{"items", count}}, fmt::format("{} {}.", verb, counted(count, "item")));
}

void set_visibility(const Arguments& arguments, std::uint32_t visibility) {
  const std::vector<std::string> ids = arguments.after_database();
  std::vector<footpath_item> items;
  items.reserve(ids.size());
  for (const std::string& id : ids) {
    items.push_back({.size = sizeof(footpath_item), .visibility = visibility, .item = id.c_str()});
  }
  const Database database(arguments);
  check(footpath_put_items(database.get(), items.data(), items.size()));
  print_item_count(arguments, visibility == FOOTPATH_HIDDEN ? "Hid" : "Showing");
}

void run_delete(const Arguments& arguments) {
  const std::vector<std::string> ids = arguments.after_database();
  const Database database(arguments);
  check(footpath_delete_items(database.get(), pointers_to(ids).data(), ids.size()));
  print_item_count(arguments, "Deleted");
}

void run_clear_vectors(const Arguments& arguments) {
  const Database database(arguments);
  const Json report = call(footpath_clear_vectors, database.get());
  print_result(arguments, report,
               fmt::format("Removed {}.", counted(report.at("vectors"), "vector")));
}

void run_item_id(const Arguments& arguments) {
  const Database database(arguments);
  const std::string item =
      call_for_text(footpath_item_id, database.get(), arguments.operands[1].c_str());
  print_result(arguments, {{"item", item}}, item);
}

}  // namespace

Commands item_commands() {
  return {
      {.name = "hide",
       .operands = "DB ITEM...",
       .least = 2,
       .most = any_number,
       .summary = "Stop recommending items",
       .details = "It holds for every model from the next query on, until `footpath show`. "
                  "An id that is not known yet is hidden in advance. `footpath item-id` gives "
                  "a URL's id.",
       .examples = {"footpath hide shop.db sku-17 sku-40"},
       .run = [](const Arguments& arguments) { set_visibility(arguments, FOOTPATH_HIDDEN); }},
      {.name = "show",
       .operands = "DB ITEM...",
       .least = 2,
       .most = any_number,
       .summary = "Recommend hidden items again",
       .examples = {"footpath show shop.db sku-17"},
       .run = [](const Arguments& arguments) { set_visibility(arguments, FOOTPATH_VISIBLE); }},
      {.name = "delete",
       .operands = "DB ITEM...",
       .least = 2,
       .most = any_number,
       .summary = "Drop all that describes items, and never serve them again",
       .details = "Later events do not bring them back; `footpath show` and `footpath import DB "
                  "--items` do.",
       .examples = {"footpath delete news.db story-1041"},
       .run = run_delete},
      {.name = "clear-vectors",
       .operands = "DB",
       .summary = "Remove every item's vector, so that another model's can follow",
       .details = "It cannot be undone. To remove one item's vector, import it with an empty one.",
       .examples = {"footpath clear-vectors news.db"},
       .run = run_clear_vectors},
      {.name = "item-id",
       .operands = "DB URL",
       .least = 2,
       .most = 2,
       .summary = "Print the item id that import gives to a URL",
       .examples = {"footpath item-id site.db 'https://example.com/docs/?utm_source=mail'"},
       .run = run_item_id}};
}

}  // namespace cli
