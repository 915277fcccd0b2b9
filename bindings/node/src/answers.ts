import { native, type Pointer } from "./library.js";
import type { Hits, PlacedHits } from "./types.js";

/** Reads an answer, and frees it. */
export function takeHits(answer: Pointer, query: { fields?: unknown; placement?: string }): Hits {
  try {
    const hits: Hits & Partial<Pick<PlacedHits, "request" | "arm">> = Array.from(
      { length: native.answerCount(answer) },
      (_, at) => ({
        item: native.answerItem(answer, at),
        score: native.answerScore(answer, at),
        why: JSON.parse(native.answerWhy(answer, at)),
      }),
    );
    // An arm may ask for fields that the query does not.
    if (query.fields || query.placement) {
      for (const [at, hit] of hits.entries()) {
        const fields = native.answerFields(answer, at);
        if (fields || query.fields) hit.fields = JSON.parse(fields) ?? {};
      }
    }
    const empty = hits.length === 0 && native.answerEmpty(answer);
    if (empty) hits.empty = JSON.parse(empty);
    if (query.placement) {
      hits.request = native.answerRequest(answer);
      const arm = native.answerArm(answer);
      if (arm) hits.arm = arm;
    }
    return hits;
  } finally {
    native.answerFree(answer);
  }
}
