// Times calls of the C API for serving.py and server.py. Each job prints its figures on one line.
#include <fmt/format.h>
#include <footpath.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <deque>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "http_client.hpp"

namespace {

using Arguments = std::vector<std::string>;
using Engine = std::unique_ptr<footpath_engine, void (*)(footpath_engine*)>;
using Figures = std::vector<double>;

void check(footpath_error* error) {
  if (error == nullptr) return;
  fmt::print(stderr, "{}\n", footpath_error_message(error));
  std::_Exit(1);
}

Engine open(const std::string& path, const char* options = nullptr) {
  footpath_engine* engine = nullptr;
  check(footpath_open(path.c_str(), options, &engine));
  return {engine, footpath_close};
}

double seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Returns the microseconds that it took.
double ask(const Engine& engine, const std::string& model, const std::string& user) {
  const footpath_query query{.size = sizeof query, .model = model.c_str(), .user = user.c_str()};
  footpath_answer* answer = nullptr;
  const double start = seconds();
  check(footpath_recommend(engine.get(), &query, &answer));
  footpath_answer_free(answer);
  return (seconds() - start) * 1e6;
}

void view(const Engine& engine, const std::string& user, const std::string& item, int count = 1) {
  const std::vector<footpath_event> events(
      count, {.size = sizeof(footpath_event), .user = user.c_str(), .item = item.c_str()});
  check(footpath_observe(engine.get(), events.data(), events.size()));
}

double quantile(Figures values, double share) {
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
}

// Keeps this thread on the nth core, from 0, of those that it may use.
void stay_on_core(int nth) {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  const int chosen = nth % CPU_COUNT(&cores);
  for (int core = 0, seen = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &cores) && seen++ != chosen) CPU_CLR(core, &cores);
  }
  sched_setaffinity(0, sizeof cores, &cores);
}

// Thread t of rate() counts its steps from t times this.
constexpr int steps_apart = 1'000'500;

// Runs step(n) over and over on each thread for `duration` seconds, and gives the steps per second.
double rate(int threads, const std::function<void(int)>& step, double duration = 0.5,
            std::optional<int> first_core = {}) {
  std::vector<int> steps(threads);
  std::vector<std::jthread> workers(threads);
  const double start = seconds();
  for (int thread = 0; thread < threads; ++thread) {
    workers[thread] = std::jthread([&, thread] {
      if (first_core) stay_on_core(*first_core + thread);
      // Every thread meets every user, or two would gain from holding half each in their caches.
      const int first = thread * steps_apart;
      int done = 0;
      while (seconds() < start + duration) step(first + done++);
      steps[thread] = done;
    });
  }
  workers.clear();
  double total = 0;
  for (const int done : steps) total += done;
  return total / (seconds() - start);
}

std::string user_name(int number) { return fmt::format("u{}", number); }

// DB MODEL: p50 of users' first queries; then p50 and p99; queries a second; two threads' gain.
Figures queries(const Arguments& arguments) {
  constexpr int users = 3000;
  const Engine engine = open(arguments[0]);
  const auto step = [&](int n) { return ask(engine, arguments[1], user_name(n % users)); };
  Figures first(users);
  Figures later(users);
  for (int n = 0; n < users; ++n) first[n] = step(n);
  for (int n = 0; n < users; ++n) step(n);  // takes in the profiles that the first queries stored
  for (int n = 0; n < users; ++n) later[n] = step(n);
  Figures one;
  Figures gain;
  // A virtual machine's cores differ in speed, and from second to second. So each short round sets
  // two threads against the mean of the same two cores alone.
  for (int round = 0; round < 21; ++round) {
    const double first_alone = rate(1, step, 0.2, 0);
    const double both = rate(2, step, 0.2, 0);
    one.push_back((first_alone + rate(1, step, 0.2, 1)) / 2);
    gain.push_back(both / one.back());
  }
  return {quantile(first, 0.5), quantile(later, 0.5), quantile(later, 0.99), quantile(one, 0.5),
          quantile(gain, 0.5)};
}

// DB MODEL PORT PID CALLERS: queries a second in the library and through that server, and their
// ratio; then the microseconds of CPU time that each takes for a query.
Figures over_http(const Arguments& arguments) {
  constexpr int users = 3000;
  const std::string& model = arguments[1];
  const int callers = std::stoi(arguments[4]);
  const Engine engine = open(arguments[0]);
  std::deque<HttpClient> clients;
  while (std::ssize(clients) < callers) clients.emplace_back(std::stoi(arguments[2]));
  clockid_t server_clock = 0;
  if (clock_getcpuclockid(std::stoi(arguments[3]), &server_clock) != 0) std::_Exit(1);

  struct Side {
    std::function<void(int)> step;
    clockid_t clock;
    Figures rates;
    Figures costs;

    [[nodiscard]] double microseconds() const {
      timespec time{};
      clock_gettime(clock, &time);
      return (static_cast<double>(time.tv_sec) * 1e6) + (static_cast<double>(time.tv_nsec) / 1e3);
    }
  };
  Side library{[&](int n) { ask(engine, model, user_name(n % users)); }, CLOCK_PROCESS_CPUTIME_ID};
  Side server{[&](int n) {
                clients[n / steps_apart].post(
                    "/recommend",
                    fmt::format(R"({{"model": "{}", "user": "{}"}})", model, user_name(n % users)));
              },
              server_clock};
  for (int n = 0; n < 2 * users; ++n) {
    library.step(n);
    server.step(n);
  }
  Figures ratios;
  for (int round = 0; round < 15; ++round) {
    for (Side* side : {&library, &server}) {
      std::atomic<int> steps = 0;
      const double before = side->microseconds();
      side->rates.push_back(rate(callers, [&](int n) { side->step(n), ++steps; }, 0.3));
      side->costs.push_back((side->microseconds() - before) / steps);
    }
    ratios.push_back(server.rates.back() / library.rates.back());
  }
  return {quantile(library.rates, 0.5), quantile(server.rates, 0.5), quantile(ratios, 0.5),
          quantile(library.costs, 0.5), quantile(server.costs, 0.5)};
}

// DB MODEL: the milliseconds to open the database and answer once.
Figures open_and_ask(const Arguments& arguments) {
  const double start = seconds();
  const Engine engine = open(arguments[0]);
  ask(engine, arguments[1], user_name(0));
  return {(seconds() - start) * 1e3};
}

// DB MODEL USER: p50 when cached, straight after an event, and with no cache.
Figures one_user(const Arguments& arguments) {
  const Engine engine = open(arguments[0]);
  const Engine forgetful = open(arguments[0], R"({"cache_mb": 0})");
  const auto median = [&](const Engine& asked, int events) {
    Figures times(events == 0 ? 300 : 15);
    for (double& time : times) {
      view(engine, arguments[2], "i1", events);
      time = ask(asked, arguments[1], arguments[2]);
    }
    return quantile(times, 0.5);
  };
  return {median(engine, 0), median(engine, 1), median(forgetful, 0)};
}

// DB MODEL COUNT: resident megabytes after each fifth of COUNT new users has viewed and asked.
Figures passing_users(const Arguments& arguments) {
  const Engine engine = open(arguments[0]);
  const int count = std::stoi(arguments[2]);
  Figures megabytes;
  for (int n = 1; n <= count; ++n) {
    const std::string user = fmt::format("passer{}", n);
    view(engine, user, fmt::format("i{}", n % 1000));
    ask(engine, arguments[1], user);
    if (n % (count / 5) != 0) continue;
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    megabytes.push_back(pages * getpagesize() / 1e6);
  }
  return megabytes;
}

// DB: events a second singly, in batches of 100, and strictly from 1 and from 8 threads.
Figures observing(const Arguments& arguments) {
  const auto events_a_second = [&](const char* options, int threads, int batch) {
    const Engine engine = open(arguments[0], options);
    return batch * rate(threads, [&](int n) {
             view(engine, user_name(n * 31 % 100'000), fmt::format("i{}", n % 1000), batch);
           });
  };
  const char* strict = R"({"durability": "strict"})";
  return {events_a_second(nullptr, 1, 1), events_a_second(nullptr, 1, 100),
          events_a_second(strict, 1, 1), events_a_second(strict, 8, 1)};
}

}  // namespace

int main(int count, char** words) {
  const std::map<std::string, Figures (*)(const Arguments&)> jobs{
      {"queries", queries}, {"http", over_http},        {"open", open_and_ask},
      {"user", one_user},   {"passing", passing_users}, {"observe", observing}};
  fmt::print("{}\n", fmt::join(jobs.at(words[1])({words + 2, words + count}), " "));
}
