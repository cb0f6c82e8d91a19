// What the control API says of RSS feeds and their rules.
import type { Added } from "./torrents";

export interface Feed {
  id: number;
  name: string;
  url: string;
  cookies: string;
  enabled: boolean;
  busy: boolean;
  "last-read": number | null;
  problem: string;
}

export interface Rule {
  id: number;
  name: string;
  enabled: boolean;
  feeds: number[];
  contains: string;
  excludes: string;
  regex: boolean;
  "episodes-once": boolean;
  "min-size": number | null;
  "max-size": number | null;
  labels: string[];
  folder: string;
  paused: boolean;
  cap: number;
  "period-days": number;
  "max-price": number | null;
  budget: number | null;
  used: number;
}

export interface FeedItem {
  id: number;
  title: string;
  link: string;
  date: number;
  size: number | null;
  cost: number | null;
  state: string;
  note: string;
}

export interface RssMethods {
  "rss-get": [object, { feeds: Feed[]; rules: Rule[] }];
  "rss-feed-set": [Partial<Pick<Feed, "id" | "url" | "name" | "cookies" | "enabled">>, Feed];
  "rss-feed-remove": [{ id: number }, object];
  "rss-refresh": [object, object];
  "rss-rule-set": [Rule & { existing: boolean }, Rule];
  "rss-rule-remove": [{ id: number }, object];
  "rss-items": [{ feed?: number; rule?: Rule; limit: number }, { items: FeedItem[]; total: number }];
  "rss-item-add": [{ id: number; budget: number }, Added];
}
