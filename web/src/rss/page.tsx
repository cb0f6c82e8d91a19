import { useState } from "preact/hooks";
import { CostFigures } from "../adding/cost";
import { call, change } from "../api/client";
import type { Feed, FeedItem, Rule } from "../api/rss";
import { countText, dateText, dayText, numberText, plain, sentence, sizeText } from "../look/words";
import { Frame } from "../shell/frame";
import { useAnswer } from "../state/asking";
import { Dialog, openDialog } from "../widgets/dialog";
import { MenuButton } from "../widgets/menu";
import { Button, Empty, Hint, Problem, Tabs } from "../widgets/parts";
import { type Column, ifAny, Table } from "../widgets/table";
import { FeedEditor, RuleEditor } from "./editors";

/** The daemon refuses an item that costs more than its budget, and then knows the cost. */
async function addItem({ id, title }: FeedItem, limit: number) {
  try {
    await change("rss-item-add", { id, budget: 0 });
  } catch (refusal) {
    const budget = (await call("rss-items", { limit })).items.find((item) => item.id === id)?.cost;
    if (!budget) throw refusal;
    openDialog(
      <Dialog
        title="Add torrent"
        subject={title}
        verb="Download"
        isWide
        action={() => change("rss-item-add", { id, budget })}
      >
        <div class="card cost stack">
          <CostFigures cost={budget} most={budget} note="at most" />
        </div>
      </Dialog>,
    );
  }
}

function Items() {
  const [limit, setLimit] = useState(100);
  const mostItems = 10_000;
  const { reply } = useAnswer("rss-items", { limit }, 3);
  const columns: Column<FeedItem>[] = [
    {
      title: "Title",
      look: "main",
      cell: ({ title, note }) => (
        <>
          {plain(title)}
          {note && <Hint>{sentence(note)}</Hint>}
        </>
      ),
    },
    { title: "Size", look: "figure minor", cell: ({ size }) => ifAny(size, sizeText) },
    { title: "Date", look: "figure minor muted", cell: ({ date }) => dayText(date) },
    {
      title: "",
      look: "buttons",
      cell: (item) =>
        item.state === "added" ? (
          <span class="earned">Added</span>
        ) : (
          item.link && <Button label="Add" action={() => addItem(item, limit)} />
        ),
    },
  ];
  return (
    <>
      <Table
        label="Items"
        columns={columns}
        items={reply?.items ?? []}
        ifEmpty={reply ? "The feeds list nothing yet." : ""}
      />
      {reply && reply.total > limit && limit < mostItems && (
        <div class="row foot">
          <Button label="Show older" look="link" action={() => setLimit(Math.min(limit * 2, mostItems))} />
        </div>
      )}
    </>
  );
}

function askToRemove(title: string, subject: string, remove: () => unknown) {
  openDialog(
    <Dialog title={title} subject={subject} verb="Remove" isDangerous action={remove}>
      <p>The torrents that it has added stay.</p>
    </Dialog>,
  );
}

function feedStatus(feed: Feed) {
  if (!feed.enabled) return <span class="muted">Off</span>;
  if (feed.problem) return <span class="warning">{sentence(feed.problem)}</span>;
  return (
    <span class="muted">
      {feed.busy || feed["last-read"] === null ? "Reading…" : `Read on ${dateText(feed["last-read"])}`}
    </span>
  );
}

const feedColumns: Column<Feed>[] = [
  { title: "RSS feed", look: "main", cell: ({ name }) => plain(name) },
  { title: "Status", look: "prose", cell: feedStatus },
  {
    title: "",
    look: "buttons",
    cell: (feed) => (
      <MenuButton
        label={`Actions for ${plain(feed.name)}`}
        items={() => [
          { label: "Edit…", glyph: "edit", action: () => openDialog(<FeedEditor feed={feed} />) },
          {
            label: feed.enabled ? "Switch off" : "Switch on",
            glyph: feed.enabled ? "pause" : "play",
            action: () => change("rss-feed-set", { id: feed.id, enabled: !feed.enabled }),
          },
          {
            label: "Remove…",
            glyph: "trash",
            action: () =>
              askToRemove("Remove the RSS feed", feed.name, () => change("rss-feed-remove", { id: feed.id })),
          },
        ]}
      />
    ),
  },
];

function spendingText(rule: Rule) {
  if (!rule.enabled) return "Off";
  if (rule.cap === 0) return "Only what is free";
  return `${numberText(rule.used)} of ${countText(rule.cap, "credit")} in ${countText(rule["period-days"], "day")}`;
}

function Rules({ rules, feeds }: { rules: Rule[]; feeds: Feed[] }) {
  const columns: Column<Rule>[] = [
    {
      title: "Rule",
      look: "main",
      cell: ({ name, contains }) => (
        <>
          {plain(name)}
          <Hint>{contains}</Hint>
        </>
      ),
    },
    { title: "Spending cap", look: "prose muted", cell: spendingText },
    {
      title: "",
      look: "buttons",
      cell: (rule) => (
        <MenuButton
          label={`Actions for ${plain(rule.name)}`}
          items={() => [
            { label: "Edit…", glyph: "edit", action: () => openDialog(<RuleEditor rule={rule} feeds={feeds} />) },
            {
              label: rule.enabled ? "Switch off" : "Switch on",
              glyph: rule.enabled ? "pause" : "play",
              action: () => change("rss-rule-set", { ...rule, enabled: !rule.enabled, existing: false }),
            },
            {
              label: "Remove…",
              glyph: "trash",
              action: () => askToRemove("Remove the rule", rule.name, () => change("rss-rule-remove", { id: rule.id })),
            },
          ]}
        />
      ),
    },
  ];
  return (
    <Table
      label="Rules"
      columns={columns}
      items={rules}
      ifEmpty="A rule adds the new items that match it, by itself."
    />
  );
}

export function RssPage() {
  const { reply, problem } = useAnswer("rss-get", {}, 3);
  const [tab, setTab] = useState<"Items" | "Feeds" | "Rules">("Items");
  const feeds = reply?.feeds ?? [];
  const addFeed = () => openDialog(<FeedEditor />);
  if (reply && feeds.length + reply.rules.length === 0) {
    return (
      <Frame title="RSS">
        <Empty
          glyph="rss"
          title="Follow a site's new torrents"
          text="Add its RSS feed. Rules can then add what matches, within a spending cap that you set."
        >
          <Button label="Add a feed…" look="primary" action={addFeed} />
        </Empty>
      </Frame>
    );
  }
  const tools = (
    <>
      <Button label="Add a feed…" glyph="rss" look="tool" action={addFeed} />
      <Button
        label="Add a rule…"
        glyph="add"
        look="tool"
        action={() => {
          setTab("Rules");
          openDialog(<RuleEditor feeds={feeds} />);
        }}
      />
      <Button label="Read now" glyph="recheck" look="tool" action={() => change("rss-refresh", {})} />
    </>
  );
  const failing = feeds.find((feed) => feed.enabled && feed.problem);
  return (
    <Frame title="RSS" tools={tools} look="sheet">
      <Problem
        text={
          problem ??
          (failing && tab !== "Feeds"
            ? `“${plain(failing.name)}” cannot be read. ${sentence(failing.problem)}`
            : undefined)
        }
      />
      <div class="card flush">
        <Tabs label="RSS" names={["Items", "Feeds", "Rules"]} shown={tab} onShow={setTab}>
          {tab === "Items" && <Items />}
          {tab === "Feeds" && (
            <Table label="RSS feeds" columns={feedColumns} items={feeds} ifEmpty="There is no feed." />
          )}
          {tab === "Rules" && <Rules rules={reply?.rules ?? []} feeds={feeds} />}
        </Tabs>
      </div>
    </Frame>
  );
}
