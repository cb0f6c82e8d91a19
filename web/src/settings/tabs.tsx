import { change } from "../api/client";
import type { Settings } from "../api/daemon";
import { theme } from "../look/theme";
import { countText, dateText, plain, priceText, sentence } from "../look/words";
import { useAnswer } from "../state/asking";
import { useMirror } from "../state/mirror";
import { useStore } from "../state/store";
import { byText, labelCounts } from "../torrents/filters";
import {
  type Bound,
  credits,
  type Draft,
  Field,
  Flag,
  LimitField,
  minutes,
  NumberField,
  price,
  Section,
  SelectField,
  speed,
  switched,
  TextField,
} from "../widgets/fields";
import { Button, Hint, Notice } from "../widgets/parts";

type TabProps = Draft<Settings>;

/** One label's part of a setting such as `label-caps`. */
function ofLabel<T>(all: Bound<Record<string, T>>, label: string): Bound<T | null> {
  const parts = new Map(Object.entries(all.value));
  return {
    value: parts.get(label) ?? null,
    set: (value) => {
      if (value === null) parts.delete(label);
      else parts.set(label, value);
      all.set(Object.fromEntries(parts));
    },
  };
}

/** A text that is off when it is empty. */
const emptyIfOff = ({ value, set }: Bound<string | null>): Bound<string> => ({
  value: value ?? "",
  set: (text) => set(text || null),
});

/** Those in use, and those that the saved setting names. */
function useLabels(setting: "label-dirs" | "label-caps") {
  const { torrents, facts } = useMirror();
  return [...new Set([...labelCounts(torrents.values()).map(([label]) => label), ...Object.keys(facts[setting])])].sort(
    byText,
  );
}

function Downloads({ values, field }: TabProps) {
  const labels = useLabels("label-dirs");
  const atATime = { unit: "at a time", min: 1 };
  return (
    <>
      <Section title="New torrents">
        <TextField label="Save in" bound={field("download-dir")} required />
        <TextField
          label="Keep incomplete files in"
          bound={emptyIfOff(switched(field("incomplete-dir"), field("incomplete-dir-enabled")))}
          placeholder="The same folder"
        />
        <TextField label="Add torrent files from" bound={field("watch-dir")} placeholder="No folder is watched" />
        <Flag label="Start them at once" bound={field("start-added-torrents")} />
        <NumberField label="Read RSS feeds every" bound={field("rss-interval-minutes")} range={minutes} />
      </Section>
      {labels.length > 0 && (
        <Section title="Where each label's new torrents are saved">
          {labels.map((label) => (
            <TextField
              key={label}
              label={plain(label)}
              bound={emptyIfOff(ofLabel(field("label-dirs"), label))}
              placeholder="The usual folder"
            />
          ))}
        </Section>
      )}
      <Section title="Queue">
        <LimitField
          label="Download at most"
          bound={switched(field("download-queue-size"), field("download-queue-enabled"))}
          range={atATime}
          usual={values["download-queue-size"] || 5}
        />
        <LimitField
          label="Seed at most"
          bound={switched(field("seed-queue-size"), field("seed-queue-enabled"))}
          range={atATime}
          usual={values["seed-queue-size"] || 10}
        />
      </Section>
      <Section title="Stop seeding">
        <LimitField
          label="At a ratio of"
          bound={switched(field("seed-ratio-limit"), field("seed-ratio-limit-enabled"))}
          range={{ step: "any" }}
          usual={values["seed-ratio-limit"] || 2}
        />
        <LimitField label="After" bound={field("seed-time-limit")} range={{ unit: "minutes" }} usual={1440} />
        <LimitField
          label="When idle for"
          bound={switched(field("idle-seeding-limit"), field("idle-seeding-limit-enabled"))}
          range={{ unit: "minutes" }}
          usual={values["idle-seeding-limit"] || 30}
        />
      </Section>
    </>
  );
}

function Money({ field }: TabProps) {
  const standard = useMirror().facts["standard-price"];
  const labels = useLabels("label-caps");
  return (
    <>
      <Section title="Spending">
        <LimitField label="Price limit" bound={field("max-price")} range={price} usual={standard} />
        <LimitField label="Daily cap" bound={field("daily-cap")} range={credits} usual={5000} />
        <LimitField label="Default budget" bound={field("default-budget")} range={credits} usual={5000} />
        <Hint>
          Without a price limit, you pay at most the standard price, which is now {priceText(standard)}. You can give a
          torrent a price limit and a budget of its own, but the daily cap always holds. A day ends at midnight UTC.
        </Hint>
      </Section>
      {labels.length > 0 && (
        <Section title="The most that a label's torrents spend together">
          {labels.map((label) => (
            <LimitField
              key={label}
              label={plain(label)}
              bound={ofLabel(field("label-caps"), label)}
              range={credits}
              usual={1000}
            />
          ))}
        </Section>
      )}
    </>
  );
}

/** It edits minutes after midnight. */
function TimeField({ label, bound }: { label: string; bound: Bound<number> }) {
  const minute = 60_000;
  return (
    <Field label={label}>
      {(id) => (
        <input
          id={id}
          type="time"
          required
          value={new Date(bound.value * minute).toISOString().slice(11, 16)}
          onInput={({ currentTarget }) => {
            if (currentTarget.value) bound.set(currentTarget.valueAsNumber / minute);
          }}
        />
      )}
    </Field>
  );
}

function Speed({ values, field }: TabProps) {
  // Sums of Sunday 1, Monday 2, and so on.
  const days: [number, string][] = [
    [127, "Every day"],
    [62, "Weekdays"],
    [65, "Weekends"],
  ];
  if (!days.some(([sum]) => sum === values["alt-speed-time-day"]))
    days.push([values["alt-speed-time-day"], "Other days"]);
  return (
    <>
      <Section title="Limits">
        <LimitField
          label="Limit download to"
          bound={switched(field("speed-limit-down"), field("speed-limit-down-enabled"))}
          range={speed}
          usual={values["speed-limit-down"] || 100}
        />
        <LimitField
          label="Limit upload to"
          bound={switched(field("speed-limit-up"), field("speed-limit-up-enabled"))}
          range={speed}
          usual={values["speed-limit-up"] || 100}
        />
      </Section>
      <Section title="Slow mode">
        <NumberField label="Slow download" bound={field("alt-speed-down")} range={speed} />
        <NumberField label="Slow upload" bound={field("alt-speed-up")} range={speed} />
        <Flag label="Switch it on by the daemon's clock" bound={field("alt-speed-time-enabled")} />
        {values["alt-speed-time-enabled"] && (
          <>
            <TimeField label="From" bound={field("alt-speed-time-begin")} />
            <TimeField label="Until" bound={field("alt-speed-time-end")} />
            <SelectField label="On" bound={field("alt-speed-time-day")} options={days} />
          </>
        )}
        <Hint>Slow mode leaves room for calls and games. Its switch is at the foot of the page.</Hint>
      </Section>
    </>
  );
}

function BlocklistStatus() {
  const status = useAnswer("blocklist-get", {}, 5).reply;
  return (
    status && (
      <Notice
        tone={status.error ? "warning" : "accent"}
        actions={<Button label="Update now" action={() => change("blocklist-update", {})} />}
      >
        {status.updated > 0
          ? `${countText(status["blocklist-size"], "range")}, from ${dateText(status.updated)}.`
          : "It has not been read yet."}{" "}
        {sentence(status.error)}
      </Notice>
    )
  );
}

function Network({ field }: TabProps) {
  const { facts, stats } = useMirror();
  return (
    <>
      <Section title="Connections">
        {stats.reachMessage && <Hint>{sentence(stats.reachMessage)}</Hint>}
        <NumberField label="Port" bound={field("peer-port")} range={{ min: 1, max: 65535 }} />
        <NumberField label="Most peers" bound={field("peer-limit-global")} range={{ min: 2, max: 65535 }} />
        <SelectField
          label="Encryption"
          bound={field("encryption")}
          options={[
            ["tolerated", "Allow"],
            ["preferred", "Prefer"],
            ["required", "Require"],
          ]}
        />
        <TextField
          label="Only this interface"
          bound={field("interface")}
          placeholder="Any. For a VPN, its name, such as tun0"
        />
        <TextField label="Proxy" bound={field("proxy")} placeholder="None, or socks5://host:port" />
        <TextField
          label="To the bank through"
          bound={field("bank-proxy")}
          placeholder="The same way, or Tor's socks5://…"
        />
      </Section>
      <Section title="Finding peers">
        <Flag
          label="Ask the router to forward the port"
          bound={field("port-forwarding-enabled")}
          disabled={facts.isolated}
        />
        <Flag label="Look in the DHT" bound={field("dht-enabled")} disabled={facts.isolated} />
        <Flag label="Look on the local network" bound={field("lpd-enabled")} disabled={facts.isolated} />
        <Flag label="Ask other peers" bound={field("pex-enabled")} />
        <Flag label="Use the community's tracker" bound={field("member-tracker-enabled")} />
        <Flag label="Ask trackers about paused torrents" bound={field("scrape-paused-torrents-enabled")} />
        <TextField
          label="Default trackers"
          bound={field("default-trackers")}
          rows={3}
          placeholder="For every public torrent, with a URL on each line"
        />
      </Section>
      <Section title="Blocklist">
        <TextField
          label="Address of the list"
          bound={emptyIfOff(switched(field("blocklist-url"), field("blocklist-enabled")))}
          placeholder="None"
        />
        {facts["blocklist-enabled"] && <BlocklistStatus />}
      </Section>
    </>
  );
}

function Community({ field }: TabProps) {
  const { wallet, facts } = useMirror();
  const seedbox = useAnswer("seedbox-get", facts["seedbox-enabled"] ? {} : null, 5).reply;
  if (!wallet.member) return <Hint>These settings are for members. Join a community in the wallet.</Hint>;
  return (
    <>
      <Section title="Seedbox">
        <Flag label="Buy the catalogue's wanted torrents, and sell them again" bound={field("seedbox-enabled")} />
        <NumberField label="Space" bound={field("seedbox-space")} range={{ unit: "MiB" }} />
        <NumberField label="Seedbox's budget" bound={field("seedbox-budget")} range={credits} />
        <NumberField label="Seedbox's period" bound={field("seedbox-period-minutes")} range={minutes} />
        {facts["seedbox-enabled"] && seedbox && <Notice tone="accent">{sentence(seedbox.status)}</Notice>}
      </Section>
      <Section title="Patron">
        <Flag label="Pay members a wage for keeping rare torrents" bound={field("patron-enabled")} />
        <NumberField label="Patron's budget" bound={field("patron-budget")} range={credits} />
        <NumberField label="Patron's period" bound={field("patron-period-minutes")} range={minutes} />
      </Section>
      <Hint>Each spends its budget at most once in its period.</Hint>
    </>
  );
}

function Appearance() {
  const colours = { value: useStore(theme), set: (value: string) => theme.set(value) };
  return (
    <Section title="In this browser">
      <SelectField
        label="Colours"
        bound={colours}
        options={[
          ["system", "As the device"],
          ["light", "Light"],
          ["dark", "Dark"],
        ]}
      />
      <Hint>The daemon runs Quid {useMirror().facts["quid-version"]}.</Hint>
    </Section>
  );
}

export const tabs = { Downloads, Money, Speed, Network, Community, Appearance };
