// Questions that stay answered.
import { useEffect, useState } from "preact/hooks";
import { type Arguments, call, changeCount, type Method, type Reply } from "../api/client";
import type { TorrentFields } from "../api/torrents";
import { complaint } from "../look/words";

/** Seconds after which a silent connection is taken for dead, as when a phone has changed networks. */
const patience = 60;

/**
 * Runs `ask` now, after each change by the user, and every so many seconds while the page is seen. One run ends before
 * the next begins. Returns what stops it.
 */
export function keepAsking(ask: (signal: AbortSignal) => Promise<void>, seconds?: number) {
  let timer: number | undefined;
  let isRunning = false;
  let isDue = false;
  let isStopped = false;

  function run() {
    clearTimeout(timer);
    isDue = isRunning;
    if (isRunning || isStopped) return;
    isRunning = true;
    void ask(AbortSignal.timeout(patience * 1000)).finally(() => {
      isRunning = false;
      if (isDue) run();
      else if (seconds) timer = window.setTimeout(runIfSeen, seconds * 1000);
    });
  }
  function runIfSeen() {
    if (!document.hidden) run();
  }

  const unsubscribe = changeCount.subscribe(run);
  document.addEventListener("visibilitychange", runIfSeen);
  run();
  return () => {
    isStopped = true;
    unsubscribe();
    document.removeEventListener("visibilitychange", runIfSeen);
  };
}

export interface Answer<T> {
  /** While a new question is out, or has failed, this is the answer to the last. */
  reply?: T;
  problem?: string;
  isCurrent: boolean;
}

/** The answer to a method that only reads. With no arguments, nothing is asked. */
export function useAnswer<M extends Method>(method: M, args: Arguments<M> | null, seconds?: number): Answer<Reply<M>> {
  const question = args && JSON.stringify(args);
  const [last, setLast] = useState<{ question?: string; reply?: Reply<M>; problem?: string }>({});
  useEffect(() => {
    if (question === null) return undefined;
    let isWanted = true;
    const stop = keepAsking(async (signal) => {
      const outcome = await call(method, JSON.parse(question) as Arguments<M>, signal).then(
        (reply) => ({ reply, problem: undefined }),
        (error: unknown) => ({ problem: complaint(error) }),
      );
      if (isWanted) setLast((before) => ({ ...before, ...outcome, question }));
    }, seconds);
    return () => {
      isWanted = false;
      stop();
    };
  }, [method, question, seconds]);
  return { reply: last.reply, problem: last.problem, isCurrent: last.question === question && !last.problem };
}

export function useFields<F extends keyof TorrentFields>(id: number, fields: readonly F[], seconds?: number) {
  return useAnswer("torrent-get", { ids: [id], fields }, seconds).reply?.torrents[0] as
    Pick<TorrentFields, F> | undefined;
}

export async function getFields<F extends keyof TorrentFields>(id: number | string, fields: readonly F[]) {
  const [found] = (await call("torrent-get", { ids: [id], fields })).torrents;
  if (!found) throw new Error("this torrent has been removed");
  return found as Pick<TorrentFields, F>;
}
