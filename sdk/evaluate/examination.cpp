#include "evaluate/examination.hpp"

#include <tsl/robin_set.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <optional>

#include "evaluate/test_session.hpp"
#include "platform/parallel.hpp"

namespace footpath::evaluate {
namespace {

// As in serving: popular items, and then those that no one has viewed.
void fill_answer(std::vector<std::uint32_t>& items, std::uint32_t k, const host::Model* fallback,
                 engine::ItemMask left) {
  for (const std::uint32_t item : items) left.remove(item);
  if (fallback != nullptr) {
    fp::SessionBuilder nobody;
    nobody.end_session();
    const fp_query query{.size = sizeof(fp_query),
                         .visits = nobody.raw(),
                         .item_count = left.size(),
                         .allowed = left.words(),
                         .registration = ""};
    for (const fp_hit& hit : fallback->recommend(query, k - items.size())) {
      items.push_back(hit.item);
      left.remove(hit.item);
    }
  }
  for (auto item = left.next(0); item != FP_NONE && items.size() < k; item = left.next(item + 1)) {
    items.push_back(item);
  }
}

std::vector<std::uint32_t> answer(const Examination& examination, const Question& question) {
  const Protocol& protocol = examination.plan.protocol;
  fp_query query = question.query;
  std::optional<fp::SessionBuilder> chosen;
  if (!examination.types.is_all()) {
    query.visits = chosen.emplace(examination.types.for_query(fp::Query(&query))).raw();
  }
  const std::uint32_t k = std::min(protocol.k, query.item_count);
  std::vector<std::uint32_t> items;
  items.reserve(k);
  for (const fp_hit& hit : examination.model.recommend(query, k)) items.push_back(hit.item);
  if (protocol.fallback && items.size() < k) {
    fill_answer(items, k, examination.fallback, question.allowed);
  }
  for (std::uint32_t& item : items) item = examination.training.whole_item(item);
  return items;
}

// The result does not depend on the order in which threads come here.
void note_offer(std::atomic_ref<std::uint32_t> offered_to, std::uint32_t index) {
  std::uint32_t before = offered_to;
  const bool is_first = before == offered_to_none || before == not_on_offer;
  if (is_first && offered_to.compare_exchange_strong(before, index)) return;
  if (before != index && before != offered_to_several) offered_to = offered_to_several;
}

}  // namespace

std::uint32_t open_outcomes(const Examination& examination, std::size_t sessions,
                            Outcomes& outcomes) {
  outcomes.k = examination.plan.protocol.k;
  outcomes.offered_to.resize(examination.training.whole().item_count, not_on_offer);
  const auto first = static_cast<std::uint32_t>(outcomes.sessions.size());
  outcomes.sessions.resize(first + sessions);
  return first;
}

void ask(const Examination& examination, const Question& question, std::uint32_t index,
         Outcomes& outcomes) {
  const auto start = std::chrono::steady_clock::now();
  const std::vector<std::uint32_t> items = answer(examination, question);
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;

  const tsl::robin_set<std::uint32_t> wanted(question.wanted.begin(), question.wanted.end());
  Outcome outcome{.offered = static_cast<std::uint32_t>(items.size()),
                  .wanted = wanted.size(),
                  .seconds = took.count()};
  for (std::uint32_t at = 0; at < items.size(); ++at) {
    if (wanted.contains(items[at])) outcome.ranks.push_back(at + 1);
    note_offer(std::atomic_ref(outcomes.offered_to[items[at]]), index);
  }
  outcomes.sessions[index].push_back(std::move(outcome));
}

void close_outcomes(const Examination& examination, Outcomes& outcomes) {
  const engine::ItemMask& servable = examination.training.servable();
  for (auto item = servable.next(0); item != FP_NONE; item = servable.next(item + 1)) {
    std::uint32_t& offered_to = outcomes.offered_to[examination.training.whole_item(item)];
    if (offered_to == not_on_offer) offered_to = offered_to_none;
  }
}

void examine(const Examination& examination, std::span<const std::uint32_t> sessions,
             unsigned threads, Progress& progress, Outcomes& outcomes) {
  const std::uint32_t first = open_outcomes(examination, sessions.size(), outcomes);
  parallel_for(sessions.size(), threads, [&](std::uint64_t at, unsigned) {
    constexpr std::uint64_t sessions_per_step = 32;
    if (at % sessions_per_step == 0) progress.step("asking", at, sessions.size());
    TestSession tested(examination.training, examination.plan, sessions[at]);
    std::vector<std::uint32_t> items(tested.events().size());
    std::ranges::transform(tested.events(), items.begin(), &fp::Event::item);
    const fp::Items viewed = items;
    for (const Cut cut : examination.plan.protocol.cuts(viewed.size())) {
      ask(examination,
          {tested.query_after(cut.shown), tested.allowed(), viewed.subspan(cut.shown, cut.wanted)},
          first + at, outcomes);
    }
  });
  close_outcomes(examination, outcomes);
}

}  // namespace footpath::evaluate
