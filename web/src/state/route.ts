// Which view is shown. It is in the address, as in #torrents?label=music, so that Back and bookmarks work.
import { Store } from "./store";

export type Page = "torrents" | "browse" | "wallet" | "rss" | "settings" | "log";
export type Query = Record<string, string | undefined>;

function readRoute(): { page: string; query: Query } {
  const [page, query] = location.hash.slice(1).split("?");
  return { page: page ?? "", query: Object.fromEntries(new URLSearchParams(query)) };
}

export const route = new Store(readRoute());
addEventListener("hashchange", () => route.set(readRoute()));

export function address(page: Page, query: Query = {}) {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `#${page}?${new URLSearchParams(given).toString()}` : `#${page}`;
}

export function go(page: Page, query?: Query) {
  location.hash = address(page, query);
}
