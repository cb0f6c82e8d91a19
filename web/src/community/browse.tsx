import { useState } from "preact/hooks";
import { Sharing } from "../adding/sharing";
import { change } from "../api/client";
import type { CatalogueState, Community, Entry } from "../api/community";
import { Icon } from "../look/icons";
import { countText, dateText, dayText, numberText, plain, sentence, sizeText } from "../look/words";
import { Frame } from "../shell/frame";
import { useAnswer } from "../state/asking";
import { useMirror } from "../state/mirror";
import { address, go, type Query } from "../state/route";
import { isNarrow, useStore } from "../state/store";
import { Joining } from "../wallet/joining";
import { Dialog, openDialog } from "../widgets/dialog";
import { Flag, Select, useDraft } from "../widgets/fields";
import { Button, Empty, Hint, Notice, Problem, SearchBox } from "../widgets/parts";
import { EntryPane } from "./entry";

const orders = [
  ["best", "Best match"],
  ["newest", "Date"],
  ["seeders", "Seeders"],
  ["demand", "Demand"],
  ["size", "Size"],
  ["cost", "Cost"],
  ["name", "Name"],
] as const;
const pageLength = 100;
const mostEntries = 10_000;

function showNotices({ name, contact, notices }: Community) {
  openDialog(
    <Dialog title="Contact and notices" subject={name} verb="Close" isWide>
      {contact && <p>Contact: {plain(contact)}</p>}
      {notices.length === 0 && <Hint>The operator has posted no notices.</Hint>}
      {notices.map(({ number, date, text }) => (
        <div key={number} class="card">
          <Hint>{dateText(date)}</Hint>
          <p class="description">{plain(text)}</p>
        </div>
      ))}
    </Dialog>,
  );
}

function News({ community, state }: { community?: Community; state?: CatalogueState }) {
  const unread = community?.notices.find((notice) => notice.new);
  const pending = community?.pending.length ?? 0;
  return (
    <>
      {unread && (
        <Notice
          tone="accent"
          actions={
            <Button label="Dismiss" action={() => change("community-mark-read", { numbers: [unread.number] })} />
          }
        >
          From the operator: {plain(unread.text)}
        </Notice>
      )}
      {pending > 0 && (
        <Notice tone="accent">
          The operator has yet to approve {countText(pending, "entry", "entries")} of yours.
        </Notice>
      )}
      {state?.problem && (
        <Notice tone="warning">This copy of the catalogue may be out of date. {sentence(state.problem)}</Notice>
      )}
    </>
  );
}

function EntryRow({ entry, isShown, knowsSeeders }: { entry: Entry; isShown: boolean; knowsSeeders: boolean }) {
  return (
    <a class="listing" href={address("browse", { show: entry.hash })} aria-current={isShown}>
      <Icon
        glyph={entry.ours ? "share" : entry.added ? "done" : "file"}
        tone={entry.ours ? "accent" : entry.added ? "earned" : "muted"}
      />
      <span class="name" title={plain(entry.name)}>
        {plain(entry.name)}
      </span>
      <span class="size">{sizeText(entry.size)}</span>
      <span class="date muted">{dayText(entry.date)}</span>
      <span class={`price ${entry.price > 0 ? "spent" : "earned"}`}>
        {entry.price > 0 ? countText(entry.cost, "credit") : "Free"}
      </span>
      <span class="seeders">{knowsSeeders ? numberText(entry.seeders) : ""}</span>
    </a>
  );
}

function NoEntries({ state }: { state: CatalogueState }) {
  if (state.entries > 0) {
    return (
      <Empty
        glyph="search"
        title="Nothing found"
        text="No name, description or tag has all of that. Try fewer words, or just their beginnings."
      />
    );
  }
  if (!state.whole) {
    return (
      <Empty
        glyph="compass"
        title="Reading the catalogue…"
        text="The daemon keeps all of it, so nobody learns what you look for."
      />
    );
  }
  return (
    <Empty
      glyph="compass"
      title="Nothing has been published yet"
      text="Be the first, and earn credits when members download it."
    >
      <Button label="Share your own files…" look="primary" action={() => openDialog(<Sharing />)} />
    </Empty>
  );
}

function Catalogue({ show }: { show?: string }) {
  const narrow = useStore(isNarrow);
  const { values, field } = useDraft({
    words: "",
    tags: [] as string[],
    ours: false,
    order: "best",
  });
  const [limit, setLimit] = useState(pageLength);
  useAnswer("catalogue-refresh", {}, 60);
  const community = useAnswer("community-get", {}, 10).reply;
  const { reply, problem } = useAnswer("catalogue-search", { ...values, limit }, 4);
  const listed = reply?.entries.find(({ hash }) => hash === show);
  // An address may name an entry that the search does not list.
  const lookedUp = useAnswer("catalogue-search", show && reply && !listed ? { words: show } : null, 4).reply;
  const named = listed ?? lookedUp?.entries.find(({ hash }) => hash === show);
  const entry = narrow ? named : (listed ?? (values.words === "" ? named : undefined) ?? reply?.entries[0]);
  const knowsSeeders = reply?.catalogue.knows_seeders ?? false;
  const isCovered = narrow && entry !== undefined;

  const filterBy = (tag: string) => {
    field("tags").set([...new Set([...values.tags, tag])]);
    go("browse");
  };
  const pane = entry && <EntryPane key={entry.hash} entry={entry} knowsSeeders={knowsSeeders} onTag={filterBy} />;
  return (
    <Frame
      title={community ? plain(community.name) : "Browse"}
      look="browse"
      back={isCovered ? () => go("browse") : undefined}
      tools={
        community && (
          <Button label="Contact and notices…" glyph="info" look="tool" action={() => showNotices(community)} />
        )
      }
    >
      <div class="stack" inert={isCovered}>
        <News community={community} state={reply?.catalogue} />
        <div class="row filters">
          <SearchBox label="Search the catalogue" text={values.words} onText={field("words").set} />
          {values.tags.map((tag) => (
            <button
              key={tag}
              type="button"
              class="chip"
              aria-label={`Remove the tag ${tag}`}
              onClick={() => field("tags").set(values.tags.filter((other) => other !== tag))}
            >
              {plain(tag)} <Icon glyph="close" />
            </button>
          ))}
          <span class="hint count">{reply && countText(reply.total, "torrent")}</span>
          <Flag label="Published by me" bound={field("ours")} />
          <Select label="Sort by" bound={field("order")} options={orders} />
        </div>
        <Problem text={problem} />
        <div class="card split">
          {reply?.entries.length === 0 ? (
            <NoEntries state={reply.catalogue} />
          ) : (
            <nav class="listings" aria-label="Catalogue">
              <div class="listing heading" aria-hidden="true">
                <span class="icon" />
                <span class="name">Name</span>
                <span class="size">Size</span>
                <span class="date">Date</span>
                <span class="price">Cost</span>
                <span class="seeders">Seeders</span>
              </div>
              {reply?.entries.map((each) => (
                <EntryRow key={each.hash} entry={each} isShown={each === entry} knowsSeeders={knowsSeeders} />
              ))}
              {reply && reply.total > limit && limit < mostEntries && (
                <div class="row foot">
                  <Button label="Show more" look="link" action={() => setLimit(Math.min(limit * 2, mostEntries))} />
                </div>
              )}
            </nav>
          )}
          {!narrow && pane}
        </div>
      </div>
      {narrow && pane}
    </Frame>
  );
}

export function BrowsePage({ query }: { query: Query }) {
  if (useMirror().wallet.member) return <Catalogue show={query.show} />;
  return (
    <Frame title="Browse">
      <Empty
        glyph="compass"
        title="See what a community shares"
        text="Each community has a catalogue of its members' torrents. Join one with an invite link, and search it here."
      >
        <Button label="Join a community…" look="primary" action={() => openDialog(<Joining />)} />
      </Empty>
    </Frame>
  );
}
