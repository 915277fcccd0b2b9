// Calls that report progress, or send output, and can be cancelled.
//
// Each is made by a worker thread. Were its callbacks to wait for the main thread's event loop, a
// process that exits meanwhile would hang, as Node waits for native calls to return.
import { Worker } from "node:worker_threads";
import { FootpathError } from "./errors.js";
import type { native } from "./library.js";
import { Queue } from "./queue.js";
import { IN_CALL, type Message, Relay, type Request } from "./relay.js";
import type { LongCallOptions, Sink } from "./types.js";
import { wrongType } from "./values.js";

export type Listeners = Pick<LongCallOptions, "signal" | "onProgress"> & {
  onOutput?: (data: Uint8Array) => unknown;
};

const running = new Set<Relay>();
// Each worker takes megabytes of memory.
const workers = new Queue(16);

process.on("exit", () => {
  for (const relay of running) relay.stop();
  for (const relay of running) Atomics.wait(relay.cells, IN_CALL, 1);
});

export function linesTo(sink: Sink): (data: Uint8Array) => unknown {
  if (typeof sink !== "function") throw wrongType("the sink", "a function", sink);
  return (data) => sink(Buffer.from(data.buffer, data.byteOffset, data.length).toString());
}

/** Gives the JSON that the function returns, if `values` has the slot for it. */
export function longCall<Result>(
  name: keyof typeof native,
  values: unknown[],
  listeners: Listeners,
): Promise<Result> {
  return workers.run(() => callInWorker<Result>(name, values, listeners), listeners.signal);
}

function callInWorker<Result>(
  name: keyof typeof native,
  values: unknown[],
  { signal, onProgress, onOutput }: Listeners,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const relay = new Relay();
    const request: Request = { name, values, cells: relay.cells, hearsProgress: !!onProgress };
    const file = new URL("./long-call-worker.js", import.meta.url);
    const worker = new Worker(file, { workerData: request, execArgv: [] });
    const stop = (): void => relay.stop();
    let thrown: { error: unknown } | undefined;

    function end(settle: () => void): void {
      running.delete(relay);
      signal?.removeEventListener("abort", stop);
      if (thrown) reject(thrown.error);
      else settle();
    }

    function hear(listen: () => unknown): void {
      try {
        listen();
      } catch (error) {
        thrown = { error };
        stop();
      }
      relay.resume();
    }

    running.add(relay);
    signal?.addEventListener("abort", stop);
    worker.on("error", (error) => end(() => reject(error)));
    worker.on("message", (message: Message) => {
      if ("progress" in message) hear(() => onProgress?.(...message.progress));
      else if ("output" in message) hear(() => onOutput?.(message.output));
      else if ("result" in message) end(() => resolve(message.result as Result));
      else if (signal?.aborted && message.failure[1] === "cancelled")
        end(() => reject(signal.reason));
      else end(() => reject(new FootpathError(...message.failure)));
    });
  });
}
