// Compiles a loop once for each width of vector, and runs the widest that the processor has.
#pragma once

namespace fp {

#if defined(__x86_64__)
template <class Loop>
[[gnu::target("avx2"), gnu::flatten]] void run_with_avx2(const Loop& loop) {
  loop();
}

template <class Loop>
[[gnu::target("avx512f,avx512bw,avx512vl"), gnu::flatten]] void run_with_avx512(const Loop& loop) {
  loop();
}
#endif

// The compiler neither fuses nor reorders the arithmetic, so every width gives the same bits.
template <class Loop>
void run_wide(const Loop& loop) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
    return run_with_avx512(loop);
  }
  if (__builtin_cpu_supports("avx2")) return run_with_avx2(loop);
#endif
  loop();
}

}  // namespace fp
