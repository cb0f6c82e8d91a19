// What the control API says of the wallet and the catalogue.

export interface Account {
  member: true;
  community: string;
  bank: string;
  total: number;
  account: number;
  coins: number;
  promised: number;
  undeposited: number;
  held: number;
  elsewhere: number;
  worth_bytes: number;
  notices: string[];
  closed: boolean;
  removed: boolean;
  linked: boolean;
  locked: boolean;
  superseded: boolean;
  invite_least: number | null;
  audit: { verdict: string; reason: string | null };
}

export type Wallet = Account | { member: false };

export interface Recovery {
  /** Empty on a machine that has just been linked. */
  phrase: string;
  new_phrase: string | null;
  link: string;
}

export interface HistoryLine {
  number: number;
  time: number;
  kind: string;
  change: number;
  amount: number;
  total: number;
  hash: string | null;
  name: string | null;
}

export interface Gift {
  id: number;
  made: number;
  amount: number;
  invite: boolean;
  traceable: boolean;
  state: string;
  link: string | null;
}

export interface Dispute {
  name: string;
  amount: number;
  ends: number;
  explanation: string;
}

export interface Entry {
  hash: string;
  name: string;
  description: string;
  tags: string[];
  size: number;
  date: number;
  price: number;
  cost: number;
  seeders: number;
  magnet: string;
  added: boolean;
  ours: boolean;
}

export interface CatalogueState {
  entries: number;
  whole: boolean;
  knows_seeders: boolean;
  problem: string;
}

export interface Published {
  awaits_approval: boolean;
  notice?: string;
}

export interface Community {
  name: string;
  contact: string;
  notices: { number: number; date: number; text: string; new: boolean }[];
  pending: Entry[];
}

export interface CommunityMethods {
  "wallet-get": [{ refresh?: boolean }, Wallet];
  "wallet-join": [{ link: string }, Recovery];
  "wallet-restore": [{ link: string; phrase: string }, object];
  "wallet-phrase": [object, Recovery];
  "wallet-unlock": [{ phrase: string }, object];
  "wallet-take-over": [object, object];
  "wallet-history": [
    { search: string; limit?: number; csv?: boolean },
    { count: number; lines?: HistoryLine[]; csv?: string },
  ];
  "wallet-turnover": [{ utc_offset: number }, { days: { day: string; spent: number; earned: number }[] }];
  "wallet-disputes": [object, { disputes: Dispute[] }];
  "wallet-gifts": [{ refresh?: boolean }, { gifts: Gift[]; problem: string | null }];
  "wallet-send": [{ amount: number; invite: boolean }, Gift];
  "wallet-receive": [{ link: string }, { amount: number }];
  "wallet-take-back": [{ id: number }, { amount: number }];
  "bans-get": [object, { bans: { peer: string; until: number; reason: string }[] }];
  "bans-lift": [{ peers: string[] }, object];
  "community-get": [object, Community];
  "community-mark-read": [{ numbers: number[] }, object];
  "catalogue-search": [
    { words: string; tags?: string[]; ours?: boolean; order?: string; limit?: number },
    { entries: Entry[]; total: number; catalogue: CatalogueState },
  ];
  "catalogue-refresh": [object, CatalogueState];
  "catalogue-publish": [{ hash: string; name?: string; description: string; tags: string[] }, Published];
  "catalogue-withdraw": [{ hash: string }, object];
  "catalogue-request": [{ hash: string }, object];
  "catalogue-report": [{ hash: string; reason: string }, object];
}
