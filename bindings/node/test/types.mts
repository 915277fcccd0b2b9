// Compiled, never run: the package's types accept right uses and refuse wrong ones.
import { type Hit, open } from "footpath";

await using engine = open("site.db", { readOnly: true });
export const hits: Hit[] = engine.recommend({ session: ["/a", 7], seen: "keep" });
export const filter = engine.recommend({ seen: ["cart"], where: { price: 5 } }).empty?.filter;
export const events: number = (await engine.stats()).events;
await engine.train({ signal: AbortSignal.timeout(9), onProgress: (stage) => stage.length });
const { request } = await engine.recommend({ user: "u1", placement: "home" });
await engine.observe({ user: "u1", item: "a", request });
await engine.startExperiment("size", { placement: "home", arms: [{ name: "a", query: { k: 3 } }] });

// @ts-expect-error: a query with a placement is awaited
engine.recommend({ placement: "home" }).length;
// @ts-expect-error: a session is a list
engine.recommend({ session: "/a" });
// @ts-expect-error: an attribute is not an object
engine.putItems({ item: "a", attributes: { size: { eu: 38 } } });
// @ts-expect-error: there is no such key
engine.observe({ userId: "u1" });
