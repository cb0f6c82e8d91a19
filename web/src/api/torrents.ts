// What the control API says of torrents. daemon/rpc/schema defines it; these are the parts that the page uses.

/** What the list keeps of every torrent. */
export interface Torrent {
  id: number;
  hashString: string;
  name: string;
  /** A newer daemon may have more words for these two. */
  state: string;
  waitReason: string;
  errorString: string;
  sizeWhenDone: number;
  percentDone: number;
  metadataPercentComplete: number;
  recheckProgress: number;
  rateDownload: number;
  rateUpload: number;
  eta: number;
  addedDate: number;
  labels: string[];
  mode: string;
  price: number | null;
  ownBudget: number | null;
  spent: number;
  earned: number;
  memberSeeders: number | null;
  swarmSeeders: number | null;
}

export interface Peer {
  address: string;
  port: number;
  clientName: string;
  member: string;
  trade: string;
  progress: number;
  rateToClient: number;
  rateToPeer: number;
  spent: number;
  earned: number;
}

export interface Tracker {
  id: number;
  announce: string;
  isMemberTracker: boolean;
  isDefault: boolean;
  lastAnnounceSucceeded: boolean;
  lastAnnounceResult: string;
  seederCount: number;
  leecherCount: number;
}

export interface TorrentFields extends Torrent {
  waitMessage: string;
  waitEnds: number | null;
  remedies: string[];
  comment: string;
  isPrivate: boolean;
  magnetLink: string;
  downloadDir: string;
  currentDir: string;
  pieceCount: number;
  pieceSize: number;
  pieceOrigins: string;
  doneDate: number;
  downloadedEver: number;
  uploadedEver: number;
  uploadRatio: number;
  peersConnected: number;
  copies: number | null;
  maxPrice: number;
  budget: number;
  ownPrice: number | null;
  ownMaxPrice: number | null;
  freeRate: number | null;
  sequentialDownload: boolean;
  bandwidthPriority: number;
  downloadLimit: number;
  downloadLimited: boolean;
  uploadLimit: number;
  uploadLimited: boolean;
  files: { name: string; length: number; bytesCompleted: number }[];
  wanted: number[];
  peers: Peer[];
  trackerStats: Tracker[];
  events: { time: number; text: string; isWarning: boolean }[];
}

/** To `torrent-set`, an empty list means all files. */
export interface FileChoices {
  "files-wanted"?: number[] | "all";
  "files-unwanted"?: number[] | "all";
}

export interface Choices extends FileChoices {
  labels?: string[];
  budget?: number | null;
  maxPrice?: number | null;
  price?: number | null;
  freeRate?: number | null;
  sequentialDownload?: boolean;
  bandwidthPriority?: number;
  downloadLimit?: number;
  downloadLimited?: boolean;
  uploadLimit?: number;
  uploadLimited?: boolean;
  trackerAdd?: string[];
  trackerRemove?: number[];
  peers?: string[];
}

export type Source = { filename: string } | { metainfo: string };

export interface Inspection {
  name: string;
  size: number;
  hash: string;
  files: { path: string; size: number }[];
  duplicate: boolean;
  /** Only a torrent file tells these two. */
  paid?: boolean;
  community?: string;
  link?: { community: string; price: number };
  metainfo?: string;
}

export interface Cost {
  bytes: number;
  price: number | null;
  cost: number;
  budget: number;
}

export interface Summary {
  id: number;
  name: string;
  hashString: string;
}

export interface Added {
  "torrent-added"?: Summary;
  "torrent-duplicate"?: Summary;
}

export interface Created extends Summary {
  done: true;
  magnetLink: string;
  leftOut: { path: string; reason: string }[];
  notice?: string;
}

/** Never optional: a request without `ids` applies to every torrent. */
export interface Selection {
  ids: (number | string)[];
}

export type CostQuestion = (Source | Selection) & FileChoices & { maxPrice?: number };

export interface TorrentMethods {
  "torrent-get": [
    { ids?: Selection["ids"] | "recently-active"; fields: readonly (keyof TorrentFields)[]; format?: "table" },
    { torrents: unknown[]; removed?: number[] },
  ];
  "torrent-inspect": [Source, Inspection];
  "torrent-cost": [CostQuestion, Cost];
  "torrent-add": [Source & Choices & { "download-dir"?: string; paused: boolean }, Added];
  "torrent-set": [Selection & Choices, object];
  "torrent-start": [Selection, object];
  "torrent-start-now": [Selection, object];
  "torrent-stop": [Selection, object];
  "torrent-verify": [Selection, object];
  "torrent-reannounce": [Selection, object];
  "torrent-keep-both": [Selection, object];
  "torrent-replace": [Selection, object];
  "torrent-buy-again": [Selection, object];
  "queue-move-top": [Selection, object];
  "torrent-remove": [Selection & { "delete-local-data": boolean }, { keptFiles?: string[] }];
  "torrent-set-location": [Selection & { location: string; move: boolean }, object];
  "torrent-rename-path": [Selection & { path: string; name: string }, object];
  "torrent-export": [Selection, { name: string; metainfo: string }];
  "torrent-file-link": [Selection & { file?: number }, { path: string; name: string; type: string; notice?: string }];
  "torrent-create": [
    { path: string; free: boolean; price?: number; trackers?: string[]; private?: boolean },
    { job: number },
  ];
  "torrent-create-status": [{ job: number }, { done: false; progress: number } | Created];
  "torrent-create-cancel": [{ job: number }, object];
}
