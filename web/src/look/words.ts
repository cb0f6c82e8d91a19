// Amounts in words, as the desktop client has them.

const figures = (digits: number) =>
  new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const whole = figures(0);
const tenths = figures(1);

export const numberText = (number: number) => whole.format(number);
export const signedText = (number: number) => (number > 0 ? "+" : number < 0 ? "−" : "") + numberText(Math.abs(number));
export const countText = (count: number, one: string, many = `${one}s`) =>
  `${numberText(count)} ${count === 1 ? one : many}`;
export const creditsText = (credits: number) => countText(credits, "credit");
export const priceText = (price: number) => (price === 0 ? "Free for members" : `${creditsText(price)} per GiB`);
export const percentText = (share: number) => `${Math.floor(Math.min(Math.max(share, 0), 1) * 100)}%`;

/** Three figures are enough, and keep columns narrow. */
function scaled(amount: number, step: number, units: string[]) {
  let power = 0;
  while (amount >= step ** (power + 1) && power < units.length - 1) power++;
  const shown = amount / step ** power;
  return `${(power === 0 || shown >= 100 ? whole : tenths).format(shown)} ${units[power] ?? ""}`;
}

export const sizeText = (bytes: number) => scaled(bytes, 1024, ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"]);
/** In thousands, as speed limits are typed. */
export const rateText = (bytesASecond: number) => scaled(bytesASecond, 1000, ["B/s", "kB/s", "MB/s", "GB/s"]);

export function durationText(seconds: number) {
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 48) return `${numberText(Math.floor(hours / 24))} days`;
  if (hours > 0) return `${hours} h ${minutes % 60} min`;
  return minutes > 0 ? `${minutes} min` : `${seconds} s`;
}

function timeFormat(options: Intl.DateTimeFormatOptions) {
  let format: Intl.DateTimeFormat | undefined;
  return (unixTime: number) => {
    format ??= new Intl.DateTimeFormat("en-GB", options);
    // A feed or a catalogue can name a time that no calendar has.
    return Number.isNaN(new Date(unixTime * 1000).getTime()) ? "–" : format.format(unixTime * 1000);
  };
}

export const dayText = timeFormat({ dateStyle: "medium" });
export const dateText = timeFormat({ dateStyle: "medium", timeStyle: "short" });
export const momentText = timeFormat({
  day: "numeric",
  month: "short",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
});

/** A stranger's text, without the marks that reorder it and so could disguise a file's type. */
export const plain = (text: string) => text.replace(/[\u202a-\u202e\u2066-\u2069]/g, "\ufffd");

export function sentence(message: string) {
  // A message may start with a URL or a file's name, whose case matters.
  const text = plain(message.trim()).replace(/^\p{Ll}(?=\p{L}*(\s|$))/u, (letter) => letter.toUpperCase());
  return text === "" || /[.?]$/.test(text) ? text : `${text}.`;
}

export const complaint = (error: unknown) => sentence(error instanceof Error ? error.message : String(error));

export const commaList = (text: string) => [...new Set(text.split(",").map((part) => part.trim()))].filter(Boolean);

/** For comparing without regard to case and accents. */
export const searchKey = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
