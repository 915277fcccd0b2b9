#include "engine/training/chosen_types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "engine/site/rules.hpp"
#include "error/error.hpp"
#include "error/limits.hpp"
#include "store/transfer.hpp"

namespace footpath::engine {

std::vector<std::string> listed_types(const Settings& options) {
  const std::vector<std::string> given = options.list("types");
  for (const std::string& type : given) check_id(type, "an event type");
  const std::set distinct(given.begin(), given.end());
  return {distinct.begin(), distinct.end()};
}

void require_events_of(store::Store& store, std::span<const std::string> types) {
  if (types.empty()) return;
  const store::Store::Reader reader(store);
  const store::Transaction transaction(*reader, store::Transaction::Kind::read);
  const sessions::Rules rules = Rules(store::read_site(*reader)).sessions;
  // The table of types will not do: it outlives the events.
  std::set<store::TypeId> used;
  std::set<store::TypeId> of_interest;
  store::for_each_block(*reader, [&](const store::Block& block) {
    for (const store::Event& event : block.events) {
      used.insert(event.type);
      if (rules.signal(event).interest() > 0) of_interest.insert(event.type);
    }
  });
  for (const std::string& type : types) {
    const std::string wanted = sessions::main_name(type);
    const auto matches = [&](store::TypeId id) { return rules.type(id).main_name == wanted; };
    if (std::ranges::any_of(of_interest, matches)) continue;
    if (std::ranges::any_of(used, matches)) {
      throw Error(Code::invalid_argument,
                  fmt::format("events of the type \"{}\" show no interest, so there is nothing to "
                              "learn from them; event_weights can give them a weight",
                              type));
    }
    std::vector<std::string> known;
    known.reserve(of_interest.size());
    for (const store::TypeId id : of_interest) known.push_back(rules.type(id).name);
    throw Error(Code::invalid_argument,
                fmt::format("no event has the type \"{}\"{}", type, suggest(type, known)));
  }
}

}  // namespace footpath::engine
