// What is held on people: profile, mute, merge, forget, visitor-id.
#include <fmt/core.h>

#include <algorithm>

#include "options.hpp"
#include "results.hpp"
#include "system.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

double strongest(const Json& interests) {
  double most = 0;
  for (const Json& entry : interests) most = std::max(most, entry.at("interest").get<double>());
  return most;
}

// Each layer's bars are drawn against its strongest interest.
void print_interests(const Json& classes) {
  constexpr std::size_t most_classes = 6;
  constexpr std::size_t most_terms = 5;
  constexpr std::size_t class_width = 24;
  constexpr std::size_t term_indent = 6;
  const auto print_bar = [](const Json& entry, const char* key, double most, std::size_t indent) {
    const auto interest = entry.at("interest").get<double>();
    print_line(fmt::format("{:{}}{} {:6.3f}  {:{}}{}", "", indent,
                           bar(most > 0 ? interest / most : 0, class_width - indent), interest, "",
                           indent / 3, brief(entry.at(key))));
  };
  const double top_class = strongest(classes);
  double top_term = 0;
  for (const Json& group : classes) top_term = std::max(top_term, strongest(group.at("terms")));
  for (std::size_t at = 0; at < std::min(classes.size(), most_classes); ++at) {
    print_line("");
    print_bar(classes[at], "name", top_class, 0);
    const Json& terms = classes[at].at("terms");
    for (std::size_t i = 0; i < std::min(terms.size(), most_terms); ++i) {
      print_bar(terms[i], "term", top_term, term_indent);
    }
  }
  if (classes.size() > most_classes) {
    print_line(fmt::format("\nThese are the strongest {} of {} classes. --json gives all.",
                           most_classes, classes.size()));
  }
}

void print_profile(const Json& profile) {
  print_line(
      fmt::format("{}: {}", brief(profile.at("user")), counted(profile.at("events"), "event")));
  print_some("recent", profile.value("recent", Json::array()), 2);
  print_outline(without(profile, {"user", "events", "recent", "model", "classes"}), 2);
  const Json classes = profile.value("classes", Json::array());
  print_interests(classes);
  if (!classes.empty()) return;
  print_line(profile.contains("model") || profile.at("events") == 0
                 ? "No interests are known."
                 : "No interests are known. They come from `footpath train DB --model interest`.");
}

void run_profile(const Arguments& arguments) {
  const Database database(arguments);
  make_private_if_new(stdout);
  print_result(arguments,
               call(footpath_profile, database.get(), arguments.operands[1].c_str(),
                    to_text(model_option(arguments)).c_str()),
               print_profile);
}

Flags mute_flags() {
  return {{"--term", "TERM", "A term to leave out; may be repeated", Flag::Kind::repeated},
          {"--class", "NAME", "A class to leave out; may be repeated", Flag::Kind::repeated},
          {"--undo", "", "Take them back instead", Flag::Kind::boolean}};
}

void run_mute(const Arguments& arguments) {
  if (!arguments.has("--term") && !arguments.has("--class")) {
    throw UsageError("nothing to mute: give --term or --class");
  }
  const bool undo = arguments.is_on("--undo");
  Json options{{"muted", !undo}};
  copy_list(arguments, "--term", options, "terms");
  copy_list(arguments, "--class", options, "classes");
  const Database database(arguments);
  check(footpath_mute(database.get(), arguments.operands[1].c_str(), to_text(options).c_str()));
  print_result(arguments, options, undo ? "No longer muted." : "Muted.");
}

void run_merge(const Arguments& arguments) {
  const std::string& visitor = arguments.operands[1];
  const std::string& user = arguments.operands[2];
  const Database database(arguments);
  database.warn_if_unknown(visitor);
  check(footpath_merge_users(database.get(), visitor.c_str(), user.c_str()));
  print_result(arguments, {{"visitor", visitor}, {"user", user}},
               fmt::format("Merged {} into {}.", visitor, user));
}

void run_forget(const Arguments& arguments) {
  const std::vector<std::string> users = arguments.after_database();
  const Database database(arguments);
  const Json report =
      call(footpath_forget, database.get(), pointers_to(users).data(), users.size());
  if (report.at("users") == 0 && report.at("events") == 0) {
    warn(unknown_user_warning);
  }
  print_result(arguments, report,
               fmt::format("Erased {} and {}.", counted(report.at("users"), "user"),
                           counted(report.at("events"), "event")));
}

void run_visitor_id(const Arguments& arguments) {
  const char* agent = arguments.operands.size() > 2 ? arguments.operands[2].c_str() : nullptr;
  const Database database(arguments);
  const std::string user =
      call_for_text(footpath_visitor_id, database.get(), arguments.operands[1].c_str(), agent);
  print_result(arguments, {{"user", user}}, user);
}

}  // namespace

Commands user_commands() {
  return {{.name = "profile",
           .operands = "DB USER",
           .least = 2,
           .most = 2,
           .summary = "Show what is known of a user",
           .details = "Bars show the classes of interest, and the leading terms in each.",
           .examples = {"footpath profile news.db u1"},
           .flags = [] { return Flags{model_flag()}; },
           .run = run_profile},
          {.name = "mute",
           .operands = "DB USER",
           .least = 2,
           .most = 2,
           .summary = "Leave terms or classes out of a user's profile",
           .examples = {"footpath mute news.db u1 --term cricket",
                        "footpath mute news.db u1 --term cricket --undo"},
           .flags = mute_flags,
           .run = run_mute},
          {.name = "merge",
           .operands = "DB VISITOR USER",
           .least = 3,
           .most = 3,
           .summary = "Move all that is held on a visitor to a user, as at login",
           .examples = {"footpath merge shop.db cookie-7f3a u1"},
           .run = run_merge},
          {.name = "forget",
           .operands = "DB USER...",
           .least = 2,
           .most = any_number,
           .summary = "Erase users",
           .details = "The file is rewritten, so that their ids are nowhere in it. Undeclared "
                      "items that no one else has used go too, the models that learned from them "
                      "are fitted again, and they leave the state of fits on Dask.",
           .examples = {"footpath forget shop.db u1 u2"},
           .run = run_forget},
          {.name = "visitor-id",
           .operands = "DB ADDRESS [USER_AGENT]",
           .least = 2,
           .most = 3,
           .summary = "Print the user id that import gives to a log's visitor",
           .examples = {"footpath visitor-id site.db 203.0.113.9 'Mozilla/5.0 (X11; Linux)'"},
           .run = run_visitor_id}};
}

}  // namespace cli
