// Chooses among the builds that Highway makes of a file, one for each instruction set.
//
// Highway's own dispatch is in libhwy, which times the clock for 4 ms when it is loaded. Every
// process would pay that.
#pragma once

#include <hwy/detect_targets.h>

#include <initializer_list>
#include <utility>
#include <vector>

#if HWY_TARGETS & HWY_AVX3
#define FOOTPATH_AVX3_BUILD(table) \
  {__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"), N_AVX3::table},
#else
#define FOOTPATH_AVX3_BUILD(table)
#endif
#if HWY_TARGETS & HWY_AVX2
#define FOOTPATH_AVX2_BUILD(table) \
  {__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"), N_AVX2::table},
#else
#define FOOTPATH_AVX2_BUILD(table)
#endif
#if HWY_TARGETS & HWY_SSSE3
#define FOOTPATH_SSSE3_BUILD(table) {__builtin_cpu_supports("ssse3") != 0, N_SSSE3::table},
#else
#define FOOTPATH_SSSE3_BUILD(table)
#endif

// The builds of a table of functions that this processor can run, fastest first.
#define FOOTPATH_RUNNABLE_BUILDS(Table, table)                                      \
  ::kernels::runnable_among<Table>({FOOTPATH_AVX3_BUILD(table) FOOTPATH_AVX2_BUILD( \
      table) FOOTPATH_SSSE3_BUILD(table){true, HWY_STATIC_DISPATCH(table)}})

namespace kernels {

template <class Table>
std::vector<Table> runnable_among(std::initializer_list<std::pair<bool, Table>> builds) {
  std::vector<Table> runnable;
  for (const auto& [can_run, table] : builds) {
    if (can_run) runnable.push_back(table);
  }
  return runnable;
}

}  // namespace kernels
