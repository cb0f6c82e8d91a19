import { change } from "../api/client";
import type { Feed, Rule } from "../api/rss";
import { commaList, countText, plain } from "../look/words";
import { useAnswer } from "../state/asking";
import { useMirror } from "../state/mirror";
import { Dialog } from "../widgets/dialog";
import {
  type Bound,
  credits,
  Flag,
  LimitField,
  NumberField,
  price,
  Section,
  TextField,
  useBound,
  useDraft,
} from "../widgets/fields";
import { Hint, Notice } from "../widgets/parts";

export function FeedEditor({ feed }: { feed?: Feed }) {
  const { changes, field } = useDraft(feed ?? { url: "", name: "", cookies: "" });
  return (
    <Dialog
      title={feed ? "Edit the RSS feed" : "Add an RSS feed"}
      verb={feed ? "Save" : "Add"}
      action={() => change("rss-feed-set", { id: feed?.id, ...changes })}
    >
      <TextField label="Address" bound={field("url")} placeholder="https://…" required autofocus />
      <TextField label="Name" bound={field("name")} placeholder="Optional" />
      <TextField label="Cookies" bound={field("cookies")} placeholder="Only if the site asks for a login" />
    </Dialog>
  );
}

const newRule: Rule = {
  id: 0,
  name: "",
  enabled: true,
  feeds: [],
  contains: "",
  excludes: "",
  regex: false,
  "episodes-once": false,
  "min-size": null,
  "max-size": null,
  labels: [],
  folder: "",
  paused: false,
  cap: 0,
  "period-days": 7,
  "max-price": null,
  budget: null,
  used: 0,
};

function inMebibytes({ value, set }: Bound<number | null>): Bound<number | null> {
  const mebibyte = 2 ** 20;
  return {
    value: value === null ? null : Math.round(value / mebibyte),
    set: (size) => set(size === null ? null : size * mebibyte),
  };
}

function Preview({ rule }: { rule: Rule }) {
  const { reply, problem } = useAnswer("rss-items", { rule, limit: 4 });
  if (problem) return <Notice tone="warning">{problem}</Notice>;
  return (
    <div class="card preview" role="status">
      <b>{reply && `It matches ${countText(reply.total, "item")} now`}</b>
      {reply?.items.map(({ id, title }) => (
        <Hint key={id}>{plain(title)}</Hint>
      ))}
    </div>
  );
}

export function RuleEditor({ rule = newRule, feeds }: { rule?: Rule; feeds: Feed[] }) {
  const { wallet, facts } = useMirror();
  const { values, field } = useDraft(rule);
  const labels = useBound(rule.labels.join(", "));
  const existing = useBound(false);
  const reads = (id: number): Bound<boolean> => ({
    value: values.feeds.includes(id),
    set: (on) => field("feeds").set(on ? [...values.feeds, id] : values.feeds.filter((other) => other !== id)),
  });
  return (
    <Dialog
      title={rule.id ? "Edit the rule" : "Add a rule"}
      verb="Save"
      isWide
      action={() => change("rss-rule-set", { ...values, labels: commaList(labels.value), existing: existing.value })}
    >
      <TextField label="Name" bound={field("name")} required autofocus />
      <TextField
        label="Must contain"
        bound={field("contains")}
        placeholder="Words, with | between alternatives. Empty matches all."
      />
      <TextField label="Must not contain" bound={field("excludes")} />
      <Flag label="These are regular expressions" bound={field("regex")} />
      <Flag label="Take each episode once" bound={field("episodes-once")} />
      <LimitField label="At least" bound={inMebibytes(field("min-size"))} range={{ unit: "MiB" }} usual={100} />
      <LimitField label="At most" bound={inMebibytes(field("max-size"))} range={{ unit: "MiB" }} usual={4096} />
      {feeds.length > 1 && (
        <Section title="Only these feeds">
          {feeds.map(({ id, name }) => (
            <Flag key={id} label={plain(name)} bound={reads(id)} />
          ))}
        </Section>
      )}
      <Preview rule={{ ...values, cap: 0, "period-days": 7, budget: null, "max-price": null, folder: "" }} />
      <Flag label="Also add the items that match now" bound={existing} />
      <Section title="Its torrents">
        <TextField label="Labels" bound={labels} placeholder="Optional, with commas between them" />
        <TextField label="Save in" bound={field("folder")} placeholder="The usual folder" />
        <Flag label="Add them paused" bound={field("paused")} />
      </Section>
      {wallet.member && (
        <Section title="Money">
          <NumberField label="Spending cap" bound={field("cap")} range={credits} />
          <NumberField label="Within" bound={field("period-days")} range={{ unit: "days", min: 1, max: 365 }} />
          <LimitField label="Price limit" bound={field("max-price")} range={price} usual={facts["max-price"]} />
          <LimitField
            label="Budget"
            bound={field("budget")}
            range={{ unit: "credits for each torrent" }}
            usual={1000}
          />
          <Hint>With a spending cap of 0, the rule adds only what is free.</Hint>
        </Section>
      )}
    </Dialog>
  );
}
