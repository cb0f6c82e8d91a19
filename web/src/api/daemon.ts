// What the control API says of the daemon as a whole.

export interface Settings {
  "download-dir": string;
  "incomplete-dir": string;
  "incomplete-dir-enabled": boolean;
  "label-dirs": Record<string, string>;
  "watch-dir": string;
  "start-added-torrents": boolean;
  "rss-interval-minutes": number;
  "download-queue-size": number;
  "download-queue-enabled": boolean;
  "seed-queue-size": number;
  "seed-queue-enabled": boolean;
  "seed-ratio-limit": number;
  "seed-ratio-limit-enabled": boolean;
  "idle-seeding-limit": number;
  "idle-seeding-limit-enabled": boolean;
  "seed-time-limit": number | null;
  "max-price": number | null;
  "daily-cap": number | null;
  "default-budget": number | null;
  "label-caps": Record<string, number>;
  "speed-limit-down": number;
  "speed-limit-down-enabled": boolean;
  "speed-limit-up": number;
  "speed-limit-up-enabled": boolean;
  "alt-speed-down": number;
  "alt-speed-up": number;
  "alt-speed-enabled": boolean;
  "alt-speed-time-enabled": boolean;
  "alt-speed-time-begin": number;
  "alt-speed-time-end": number;
  "alt-speed-time-day": number;
  "peer-port": number;
  "peer-limit-global": number;
  encryption: string;
  interface: string;
  proxy: string;
  "bank-proxy": string;
  "port-forwarding-enabled": boolean;
  "dht-enabled": boolean;
  "lpd-enabled": boolean;
  "pex-enabled": boolean;
  "member-tracker-enabled": boolean;
  "blocklist-url": string;
  "blocklist-enabled": boolean;
  "default-trackers": string;
  "scrape-paused-torrents-enabled": boolean;
  "seedbox-enabled": boolean;
  "seedbox-space": number;
  "seedbox-budget": number;
  "seedbox-period-minutes": number;
  "patron-enabled": boolean;
  "patron-budget": number;
  "patron-period-minutes": number;
}

export interface Facts extends Settings {
  /** The limit in force, which is the standard price if the user has set none. */
  "max-price": number;
  "max-price-is-standard": boolean;
  "standard-price": number;
  "quid-version": string;
  isolated: boolean;
  "alt-speed-active": boolean;
  "store-error": string;
}

export interface Stats {
  downloadSpeed: number;
  uploadSpeed: number;
  spentToday: number;
  reach: string;
  reachMessage: string;
  "cumulative-stats": { sessionCount: number };
}

export interface LogLine {
  number: number;
  time: number;
  level: string;
  text: string;
}

export interface DaemonMethods {
  "session-get": [object, Facts];
  "session-set": [Partial<Settings>, object];
  "session-stats": [object, Stats];
  "free-space": [{ path: string }, { "size-bytes": number }];
  "blocklist-get": [object, { "blocklist-size": number; updated: number; error: string }];
  "blocklist-update": [object, object];
  "seedbox-get": [object, { status: string }];
  "log-get": [{ level: string; limit: number }, { lines: LogLine[] }];
}
