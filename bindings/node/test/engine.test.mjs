import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { open } from "footpath";

/** Three sessions hold "a", two hold "b", and one holds "c". */
async function trained(t) {
  const folder = mkdtempSync(join(tmpdir(), "footpath-"));
  const engine = open(join(folder, "test.db"));
  t.after(() => engine.close().then(() => rmSync(folder, { recursive: true })));
  await engine.observe([..."ababca"].map((item, at) => ({ user: "112223"[at], item })));
  await engine.train({ model: "popular" });
  return engine;
}

async function exported(engine, user) {
  let text = "";
  await engine.export((lines) => (text += lines), { user });
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

test("a thousand writes at once are all stored, in order", async (t) => {
  const engine = await trained(t);
  const items = Array.from({ length: 1000 }, (_, at) => `/${at}`);
  const writes = items.map((item, at) => engine.observe({ user: "u", item, time: 1e12 + at }));
  engine.putItems({ item: "a", hidden: true });
  await Promise.all([...writes, engine.putItems({ item: "a", hidden: false })]);
  assert.deepEqual(
    (await exported(engine, "u")).map((event) => event.item),
    items,
  );
  assert.equal(engine.recommend()[0].item, "a");
});

test("a failed write does not hold up the next", async (t) => {
  const engine = await trained(t);
  const failed = assert.rejects(engine.observe({ item: "a" }), {
    code: "invalid_argument",
    errno: 1,
  });
  await engine.observe({ user: 2n ** 60n, item: 7, time: new Date("2024-03-05T10:00:00Z") });
  await failed;
  const [{ user, item, time }] = await exported(engine, "1152921504606846976");
  assert.deepEqual([user, item, Date.parse(time)], ["1152921504606846976", "7", 1709632800000]);
});

test("a time in the wrong unit is refused", async (t) => {
  const engine = await trained(t);
  for (const time of [Date.now() / 1000, new Date(1709650800), Date.now() * 1000]) {
    await assert.rejects(engine.observe({ user: "u", item: "a", time }), {
      code: "invalid_argument",
      message: /seconds/,
    });
  }
  assert.equal((await engine.stats()).events, 6);
});

test("an item's dates may be Dates", async (t) => {
  const engine = await trained(t);
  await engine.putItems([
    { item: "a", published: new Date(Date.now() + 3_600_000) },
    { item: "b", expires: new Date(Date.now() - 3_600_000) },
  ]);
  assert.equal(engine.recommend()[0].item, "c");
});

test("a report's users may be numbers, like any id", async (t) => {
  const engine = await trained(t);
  const { warnings } = await engine.report(() => {}, { users: [1], compare: "none" });
  assert.deepEqual(warnings, []);
});

test("close waits for the calls that have begun", async (t) => {
  const engine = await trained(t);
  const order = [];
  await Promise.all([
    engine.train({ model: "pino" }).then(() => order.push("trained")),
    engine[Symbol.asyncDispose]().then(() => order.push("closed")),
  ]);
  assert.deepEqual(order, ["trained", "closed"]);
});

test("queries are answered while training waits for the main thread", async (t) => {
  const engine = await trained(t);
  const stages = [];
  let training = true;
  const done = engine.train({ onProgress: (stage) => stages.push(stage) }).finally(() => {
    training = false;
  });
  while (training) {
    assert.equal(engine.recommend({ model: "popular", user: "1" })[0].item, "c");
    await new Promise(setImmediate);
  }
  await done;
  assert.ok(stages.length > 0);
});

test("a callback's exception cancels the call, and is its rejection", async (t) => {
  const engine = await trained(t);
  const fail = () => {
    throw new RangeError("enough");
  };
  await assert.rejects(engine.train({ model: "pino", onProgress: fail }), RangeError);
  await assert.rejects(engine.export(fail), RangeError);
  await assert.rejects(
    engine.train({ signal: AbortSignal.abort("late") }),
    (why) => why === "late",
  );
  assert.equal(engine.models().length, 1);
});

test("a process can exit, or crash, in the middle of a long call", (t) => {
  const folder = mkdtempSync(join(tmpdir(), "footpath-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const endings = { 3: "process.exit(3)", 1: "process.nextTick(() => { throw 0; })" };
  for (const [status, ending] of Object.entries(endings)) {
    const program = `import { open } from "footpath";
      const engine = open(process.argv[1]);
      await engine.observe({ user: "u", item: "a" });
      await engine.train({ onProgress: () => ${ending} });`;
    const flags = ["--input-type=module", "-e", program, join(folder, "test.db")];
    const child = spawnSync(process.execPath, flags, { timeout: 30_000, killSignal: "SIGKILL" });
    assert.equal(child.status, Number(status));
  }
});

test("any number of calls may be in flight", async (t) => {
  const engines = await Promise.all([trained(t), trained(t)]);
  const calls = Array.from({ length: 2000 }, (_, at) =>
    at % 10 === 9 ? engines[0].observe({ user: "u", item: `/${at}` }) : engines[0].results(),
  );
  await Promise.all([...calls, engines[1].close()]);
  assert.equal((await engines[0].stats()).events, 6 + 200);
});

test("long calls wait their turn, and can be cancelled while they do", async (t) => {
  const engine = await trained(t);
  const control = new AbortController();
  let ended = 0;
  const calls = Array.from({ length: 18 }, () => engine.export(() => {}).then(() => ended++));
  const last = engine.export(assert.fail, { signal: control.signal });
  await setTimeout(0);
  control.abort();
  await assert.rejects(last, { name: "AbortError" });
  assert.equal(ended, 0);
  await Promise.all(calls);
});

test("what C would misread is refused by name", async (t) => {
  const engine = await trained(t);
  const queries = [
    { session: "ab" },
    { user: 2 ** 60 },
    { user: "\ud800" },
    { k: -1 },
    { k: 1.5 },
    { halfLife: 0 },
    { seen: "all" },
    { fallback: "no" },
    { similar_to: "a" },
    { where: { $or: [{ tenant: undefined }] } },
  ];
  for (const query of queries) {
    assert.throws(() => engine.recommend(query), new RegExp(`\\b${Object.keys(query)[0]}\\b`));
  }
  await assert.rejects(engine.observe({ user: "u", item: "a", time: new Date("never") }), /time/);
  await assert.rejects(engine.forget("12"), TypeError);
  await assert.rejects(exported(engine, undefined), { code: "invalid_argument" });
});

test("timers run while a query with a placement waits for the lock", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "footpath-"));
  const path = join(folder, "test.db");
  const engine = open(path);
  t.after(() => engine.close().then(() => rmSync(folder, { recursive: true })));
  await engine.observe({ user: "u", item: "a" });
  const holdLock = `import sqlite3, sys
db = sqlite3.connect(sys.argv[1]); db.execute("BEGIN IMMEDIATE"); print(flush=True); sys.stdin.read()`;
  const other = spawn("python3", ["-c", holdLock, path]);
  t.after(() => other.kill());
  await once(other.stdout, "data");

  const answers = [
    engine.recommend({ placement: "home" }),
    engine.recommendJsonAsync("{}", '{"placement": "home"}').then(JSON.parse),
  ];
  assert.equal(await Promise.race([...answers, setTimeout(200, "timer")]), "timer");
  other.stdin.end();
  const [first, second] = await Promise.all(answers);
  assert.equal(first[0].item, "a");
  assert.ok(first.request && second.request && first.request !== second.request);
});

test("a placement is never stored on the main thread, however it is spelled", async (t) => {
  const engine = await trained(t);
  for (const both of [
    ['{"placement": "a"}'],
    ['{"\\u0070lacement": "a"}'],
    ["{}", '{"placement": "a"}'],
  ]) {
    assert.throws(() => engine.recommendJson(...both), /recommendJsonAsync/);
  }
  assert.match(engine.recommendJson('{"user": "placement", "placement": null}'), /"items"/);
  await assert.rejects(engine.recommend({ placement: "a", k: -1 }), /\bk\b/);
  assert.deepEqual((await engine.results()).placements, []);
});

test("a default that is spelled out overrules the arm", async (t) => {
  const engine = await trained(t);
  const arms = ["a", "b"].map((name) => ({ name, query: { seen: "keep" } }));
  await engine.startExperiment("seen", { placement: "home", arms });
  assert.equal((await engine.recommend({ user: 1, placement: "home" })).length, 3);
  assert.equal((await engine.recommend({ user: 1, placement: "home", seen: "drop" })).length, 1);
});
