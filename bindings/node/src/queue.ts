// Lets any number of calls be asked for at once, though only so many can run.

interface Waiter {
  begin: () => void;
  next?: Waiter;
}

/** Runs at most `room` tasks at a time. The others begin in the order in which they came. */
export class Queue {
  // A linked list, as taking the first of a long array moves all the rest.
  #first: Waiter | undefined;
  #last: Waiter | undefined;

  constructor(private room: number) {}

  /** An abort rejects a task that is still waiting. One that has begun sees to its own. */
  run<Result>(task: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = (): void => reject(signal?.reason);
      signal?.addEventListener("abort", abort);
      this.#add(async () => {
        signal?.removeEventListener("abort", abort);
        try {
          if (!signal?.aborted) resolve(await task());
        } catch (error) {
          reject(error);
        }
        queueMicrotask(() => this.#leave());
      });
    });
  }

  #add(begin: () => void): void {
    if (this.room > 0) {
      this.room -= 1;
      begin();
      return;
    }
    const waiter = { begin };
    if (this.#last) this.#last.next = waiter;
    else this.#first = waiter;
    this.#last = waiter;
  }

  #leave(): void {
    const waiter = this.#first;
    if (!waiter) {
      this.room += 1;
      return;
    }
    this.#first = waiter.next;
    if (!this.#first) this.#last = undefined;
    waiter.begin();
  }
}
