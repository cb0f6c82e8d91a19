import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

/** Long enough for a busy machine. A passing test never waits this long. */
export const patience = 90_000;

export function fromEnvironment(name: string) {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set: run this with ./dev`);
  return value;
}

export async function eventually(what: string, condition: () => Promise<boolean>) {
  const end = performance.now() + patience;
  while (!(await condition())) {
    if (performance.now() > end) throw new Error(`it never came true that ${what}`);
    await sleep(100);
  }
}

/** Runs `quid` on the folder of a daemon or a bank. */
export async function quid(folder: string, ...words: string[]) {
  const { stdout } = await promisify(execFile)(fromEnvironment("QUID"), [...words, "--dir", folder]);
  return stdout.trim();
}

type Json = Record<string, unknown>;

/** A running daemon, as a program other than the page sees it. */
export class Daemon {
  private session = "";

  private constructor(
    readonly folder: string,
    readonly remote: { page: string; url: string; user: string; password: string },
  ) {}

  static async in(folder: string) {
    return new Daemon(folder, JSON.parse(await quid(folder, "remote", "--json")) as Daemon["remote"]);
  }

  async call<Reply = Json>(method: string, args: Json = {}): Promise<Reply> {
    const { url, user, password } = this.remote;
    const response = await fetch(url, {
      method: "POST",
      headers: { Authorization: `Basic ${btoa(`${user}:${password}`)}`, "X-Transmission-Session-Id": this.session },
      body: JSON.stringify({ method, arguments: args }),
    });
    if (response.status === 409) {
      this.session = response.headers.get("X-Transmission-Session-Id") ?? "";
      return this.call(method, args);
    }
    const reply = (await response.json()) as { result: string; arguments: Reply };
    if (reply.result !== "success") throw new Error(`${method}: ${reply.result}`);
    return reply.arguments;
  }

  /** Undefined if no torrent has that name. */
  async field(name: string, field: string) {
    const { torrents } = await this.call<{ torrents: Json[] }>("torrent-get", { fields: ["name", field] });
    return torrents.find((torrent) => torrent.name === name)?.[field];
  }

  async awaitField(name: string, field: string, value: unknown) {
    const wanted = JSON.stringify(value);
    await eventually(
      `${field} of ${name} is ${wanted}`,
      async () => JSON.stringify(await this.field(name, field)) === wanted,
    );
  }
}

/** An ordinary torrent of one piece, which nobody has. */
export function madeUpTorrent(name: string) {
  const info = `d6:lengthi16000e4:name${Buffer.byteLength(name)}:${name}12:piece lengthi16384e6:pieces20:${"x".repeat(20)}e`;
  return Buffer.from(`d4:info${info}e`);
}
