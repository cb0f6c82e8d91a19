// The page's only way to the daemon. Its addresses are relative, so a proxy may put it under any path.
import { Store } from "../state/store";
import type { CommunityMethods } from "./community";
import type { DaemonMethods } from "./daemon";
import type { RssMethods } from "./rss";
import type { TorrentMethods } from "./torrents";

/** Each method's arguments and reply. */
type Methods = TorrentMethods & CommunityMethods & RssMethods & DaemonMethods;
export type Method = keyof Methods;
export type Arguments<M extends Method> = Methods[M][0];
export type Reply<M extends Method> = Methods[M][1];

/** The page's half of the session. The other half is a cookie, which scripts cannot read. */
const tokenKey = `token ${location.pathname}`;
export const isLoggedIn = new Store(localStorage.getItem(tokenKey) !== null);
addEventListener("storage", () => isLoggedIn.set(localStorage.getItem(tokenKey) !== null));

/** Counts the user's changes, after each of which the views ask anew. */
export const changeCount = new Store(0);

async function post(
  path: string,
  token: string,
  request: Omit<RequestInit, "headers"> & { headers?: Record<string, string> },
) {
  const headers = { ...request.headers, "X-Quid-Page": token };
  const response = await fetch(path, { ...request, method: "POST", headers }).catch(() => {
    throw new Error("the daemon does not answer");
  });
  // Another tab may have logged in since this request left.
  if (response.status === 401 && token === localStorage.getItem(tokenKey)) forgetSession();
  if (!response.ok) {
    const isOurs = response.headers.get("Content-Type")?.startsWith("text/plain");
    throw new Error(isOurs ? await response.text() : `the daemon does not answer (status ${response.status})`);
  }
  return response;
}

function forgetSession() {
  localStorage.removeItem(tokenKey);
  isLoggedIn.set(false);
}

const sessionToken = () => localStorage.getItem(tokenKey) ?? "none";

export async function logIn(user: string, password: string, stay: boolean) {
  const login = btoa(String.fromCharCode(...new TextEncoder().encode(`${user}:${password}`)));
  const response = await post(stay ? "login?stay=1" : "login", "none", {
    headers: { Authorization: `Basic ${login}` },
  });
  localStorage.setItem(tokenKey, ((await response.json()) as { token: string }).token);
  isLoggedIn.set(true);
}

/** Without its token the session is of no use, even if the daemon cannot be told. */
export async function logOut() {
  await post("logout", sessionToken(), { signal: AbortSignal.timeout(5000) }).finally(forgetSession);
}

/** JSON would make an empty box null, which lifts a limit. */
function refuseEmptyNumber(key: string, value: unknown) {
  if (Number.isNaN(value)) throw new Error(`a number is missing for ${key}`);
  return value;
}

/** Throws the daemon's refusal. */
export async function call<M extends Method>(method: M, args: Arguments<M>, signal?: AbortSignal): Promise<Reply<M>> {
  const response = await post("transmission/rpc", sessionToken(), {
    body: JSON.stringify({ method, arguments: args }, refuseEmptyNumber),
    signal,
  });
  const reply = (await response.json()) as { result: string; arguments: Reply<M> };
  if (reply.result !== "success") throw new Error(reply.result);
  return reply.arguments;
}

/** For a method that changes something. */
export function change<M extends Method>(method: M, args: Arguments<M>): Promise<Reply<M>> {
  return call(method, args).finally(() => changeCount.set(changeCount.value + 1));
}
